package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

const (
	sqliteOptions     = "?_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)"
	sqliteConnections = 4
)

// embedded is an SQLite database. It has one owner, whose one writer needs no further lock.
type embedded struct {
	db    *sql.DB
	owner *flock.Flock
}

func openSQLite(ctx context.Context, path string) (_ *embedded, err error) {
	e, connections := &embedded{}, 1
	if path != Memory {
		if e.owner, err = own(path); err != nil {
			return nil, err
		}
		connections = sqliteConnections
	}
	if e.db, err = sql.Open("sqlite", "file:"+url.PathEscape(path)+sqliteOptions); err == nil {
		e.db.SetMaxOpenConns(connections)
		e.db.SetMaxIdleConns(connections)
		err = migrateUp(ctx, e.db, "sqlite", "")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), e.close())
	}
	return e, nil
}

// own takes the lock that makes this process the file's only server, under whatever name it is reached.
func own(path string) (*flock.Flock, error) {
	// A link can be followed only once its file exists.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o644)
		if err != nil {
			return nil, err
		}
		_ = file.Close()
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	lock := flock.New(target + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	if !locked {
		return nil, fmt.Errorf("%s is in use by another registryd: an embedded database has one server, and several need Postgres", path)
	}
	return lock, nil
}

func (e *embedded) close() (err error) {
	if e.db != nil {
		err = e.db.Close()
	}
	if e.owner != nil {
		err = errors.Join(err, e.owner.Unlock())
	}
	return err
}

// uninterrupted keeps a cancelled call from closing its connection, which for Memory is the database.
// A local query ends by itself.
var uninterrupted = context.WithoutCancel

func (e *embedded) query(ctx context.Context, s statement, columns []any, each func() error) error {
	rows, err := e.db.QueryContext(uninterrupted(ctx), s.sql, s.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := each(); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (e *embedded) urgent() querier { return e }

// checkComplete has nothing to check, because a file is restored while its server is stopped.
func (e *embedded) checkComplete(context.Context, querier) error { return nil }

// snapshot needs no transaction, because the owner does not write while it loads.
func (e *embedded) snapshot(_ context.Context, read func(querier) error) error { return read(e) }

func (e *embedded) lock(ctx context.Context) (transaction, Head, error) {
	head, err := readHead(ctx, e)
	return e, head, err
}

func (e *embedded) release(context.Context) {}

func (e *embedded) commit(ctx context.Context, statements []statement) error {
	ctx = uninterrupted(ctx)
	tx, err := e.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, s := range statements {
		if _, err := tx.ExecContext(ctx, s.sql, s.args...); err != nil {
			if e, ok := errors.AsType[*sqlite.Error](err); ok && e.Code()&0xff == sqlitelib.SQLITE_CONSTRAINT {
				return errors.Join(ErrRejected, err)
			}
			return err
		}
	}
	return tx.Commit()
}
