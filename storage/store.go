// Package storage keeps the registry's tables in Postgres or in an embedded SQLite
// file. It knows rows and revisions, and none of the rules.
package storage

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/registryd/registryd/api"
)

// Memory as Options.Database gives an embedded database that lasts until it is closed.
const Memory = ":memory:"

// ErrRejected marks a write that the database refused for what it holds. Nothing of it
// was stored. After any other error the outcome of a commit is unknown.
var ErrRejected = errors.New("the database rejected the write")

// Options say which database to open.
type Options struct {
	// Database is a postgres:// URL, the path of an SQLite file, or Memory.
	Database string
}

// Store is an open database, safe for concurrent use.
type Store struct {
	db     database
	shared bool
}

// database is the little that differs between Postgres and SQLite.
type database interface {
	querier
	// urgent is for following the revision, which must not queue behind fetches of texts.
	urgent() querier
	// checkComplete fails while a restore is under way.
	checkComplete(ctx context.Context, q querier) error
	// snapshot runs read on one consistent state.
	snapshot(ctx context.Context, read func(querier) error) error
	// lock shuts out other writers until the transaction ends.
	lock(ctx context.Context) (transaction, Head, error)
	close() error
}

type querier interface {
	// query scans each row into columns and then calls each. Bytes are valid only during that call.
	query(ctx context.Context, s statement, columns []any, each func() error) error
}

type transaction interface {
	querier
	commit(ctx context.Context, statements []statement) error
	release(ctx context.Context)
}

type statement struct {
	sql  string
	args []any
}

func sqlf(sql string, args ...any) statement { return statement{sql, args} }

// connectionString matches Postgres's keyword form, and "user:password@" that is not a path on a Windows drive.
var connectionString = regexp.MustCompile(`host=|password=|^[^/\\]{2,}:.*@|^[^/\\]:[^/\\].*@`)

// Open connects to the database and brings its tables up to date.
func Open(ctx context.Context, opts Options) (*Store, error) {
	scheme, _, isURL := strings.Cut(opts.Database, "://")
	switch {
	case scheme == "postgres" && isURL, scheme == "postgresql" && isURL:
		db, err := openPostgres(ctx, opts.Database)
		if err != nil {
			return nil, err
		}
		return &Store{db: db, shared: true}, nil
	// A connection string taken for a file name would start an empty registry, and show its password in errors.
	case isURL, opts.Database == "", connectionString.MatchString(opts.Database):
		return nil, errors.New("the database must be a postgres:// URL or the path of a file")
	default:
		db, err := openSQLite(ctx, opts.Database)
		if err != nil {
			return nil, err
		}
		return &Store{db: db}, nil
	}
}

// Shared reports whether other processes may write to the database too.
func (s *Store) Shared() bool { return s.shared }

// Close releases the database.
func (s *Store) Close() error { return s.db.close() }

// Tx is the right to write, which one writer in a cluster holds at a time.
type Tx struct {
	// Head is the state of the database, which cannot move until the Tx ends.
	Head Head
	db   database
	tx   transaction
}

// Lock waits for the right to write. The caller must call Release.
func (s *Store) Lock(ctx context.Context) (Tx, error) {
	tx, head, err := s.db.lock(ctx)
	return Tx{head, s.db, tx}, err
}

// Replay is like Store.Replay. It needs no second connection, which a pooler may not have while others wait for the lock.
func (t Tx) Replay(ctx context.Context, from int64, each func(Head, Rows) error) error {
	return replay(ctx, t.tx, from, each)
}

// Contexts returns the row of each context by its name.
func (t Tx) Contexts(ctx context.Context) (map[string]api.ContextMark, error) {
	if err := t.db.checkComplete(ctx, t.tx); err != nil {
		return nil, err
	}
	marks := map[string]api.ContextMark{}
	return marks, readContexts(ctx, t.tx, func(mark api.ContextMark) { marks[mark.Name] = mark })
}

// Commit stores the changes, all or none. Their revisions must continue from Head.
func (t Tx) Commit(ctx context.Context, changes []Change) error {
	statements, err := statementsFor(changes)
	if err != nil {
		return errors.Join(ErrRejected, err)
	}
	return t.tx.commit(ctx, statements)
}

// Release ends the transaction, committed or not.
func (t Tx) Release(ctx context.Context) { t.tx.release(ctx) }
