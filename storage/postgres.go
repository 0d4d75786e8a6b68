package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	connectTimeout = 5 * time.Second
	// The writer, the revision query and fetches of texts must not wait for each other.
	minPoolSize = 8
	// The timeout frees the lock of a node that froze or lost its network in mid-write.
	// An acknowledged ID must be on disk, whatever the server's default.
	lockHead = `SELECT revision, token, set_config('idle_in_transaction_session_timeout', '8s', true),
		CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END
		FROM head FOR UPDATE`
	// Unlike a session's lock, a transaction's works through PgBouncer.
	lockMigrations = `SELECT pg_advisory_xact_lock(hashtext('registryd migrations'))`
)

type postgres struct{ pool *pgxpool.Pool }

func openPostgres(ctx context.Context, url string) (*postgres, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx's message quotes the URL, and cannot always find the password in a malformed one.
		return nil, errors.New("the Postgres URL is not valid: check its parameters, and percent-encode special characters in the password")
	}
	config.MaxConns = max(config.MaxConns, minPoolSize)
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(url, "default_query_exec_mode") {
		// Named statements do not survive PgBouncer's transaction mode.
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	defer db.Close()
	if err := migrateUp(ctx, db, "postgres", lockMigrations); err != nil {
		return nil, fmt.Errorf("open Postgres: %w", err)
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open Postgres: %w", err)
	}
	return &postgres{pool}, nil
}

func (p *postgres) close() error {
	p.pool.Close()
	return nil
}

// retry runs do again on fresh connections if the one it got was dead, as all are after a restart.
// do must be harmless to repeat when it reports that it did not get started.
func (p *postgres) retry(ctx context.Context, do func() (started bool, err error)) error {
	started, err := do()
	if err == nil || started || ctx.Err() != nil {
		return err
	}
	p.pool.Reset()
	_, err = do()
	return err
}

func (p *postgres) query(ctx context.Context, s statement, columns []any, each func() error) error {
	return p.retry(ctx, func() (started bool, err error) {
		err = pgQuerier{p.pool}.query(ctx, s, columns, func() error {
			started = true
			return each()
		})
		return started, err
	})
}

func (p *postgres) snapshot(ctx context.Context, read func(querier) error) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, p.pool, options, func(tx pgx.Tx) error { return read(pgQuerier{tx}) })
}

type pgQuerier struct {
	on interface {
		Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	}
}

func (q pgQuerier) query(ctx context.Context, s statement, columns []any, each func() error) error {
	rows, err := q.on.Query(ctx, s.sql, s.args...)
	if err != nil {
		return err
	}
	_, err = pgx.ForEachRow(rows, columns, each)
	return err
}

// pgTransaction pipelines BEGIN and COMMIT with their neighbours, so a write takes two round trips.
type pgTransaction struct{ conn *pgxpool.Conn }

func (p *postgres) lock(ctx context.Context) (transaction, Head, error) {
	var (
		tx   pgTransaction
		head Head
	)
	err := p.retry(ctx, func() (_ bool, err error) {
		if tx.conn, err = p.pool.Acquire(ctx); err != nil {
			return false, err
		}
		var batch pgx.Batch
		batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
		batch.Queue(lockHead).QueryRow(func(row pgx.Row) error { return row.Scan(&head.Revision, &head.Token, nil, nil) })
		if err = tx.conn.SendBatch(ctx, &batch).Close(); err != nil {
			tx.release(ctx)
		}
		return false, err
	})
	return tx, head, err
}

// rejectedClasses are the SQLSTATE classes for bad data, broken constraints and exceeded limits.
var rejectedClasses = []string{"22", "23", "54"}

func (t pgTransaction) commit(ctx context.Context, statements []statement) error {
	var batch pgx.Batch
	for _, s := range statements {
		batch.Queue(s.sql, s.args...)
	}
	batch.Queue("COMMIT")
	err := t.conn.SendBatch(ctx, &batch).Close()
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains(rejectedClasses, pgErr.Code[:2]) {
		return errors.Join(ErrRejected, err)
	}
	return err
}

func (t pgTransaction) release(ctx context.Context) {
	if t.conn.Conn().PgConn().TxStatus() != 'I' {
		// If this fails, the pool closes the connection, which rolls back too.
		_, _ = t.conn.Exec(ctx, "ROLLBACK")
	}
	t.conn.Release()
}
