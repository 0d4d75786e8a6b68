package storage

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	connectTimeout = 5 * time.Second
	// Two urgent connections are in use at a time. The rest replace those that hang while they close.
	urgentConnections = 8
	// Unlike a session's lock, a transaction's works through PgBouncer. What the holder did
	// must be visible after the wait, whatever the server's default isolation.
	lockMigrations = `SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
		SET LOCAL idle_in_transaction_session_timeout = '8s';
		SELECT pg_advisory_xact_lock(hashtext('registryd migrations'))`
	// pg_dump's output creates the triggers after all rows and keys.
	findTrigger = `SELECT FROM pg_trigger WHERE tgrelid = 'schemas'::regclass AND tgname = 'schemas_keep_their_meaning'`
)

// strayAt matches a URL whose password has a bare / ? or #, which would make the rest of it show as the database's name.
var strayAt = regexp.MustCompile(`^\w+://[^/?#]*(/[^?]*@|[?#][^=]*@)`)

type postgres struct {
	// pgPool serves texts, the feed and loading; control the writer and the revision.
	pgPool
	control pgPool
}

func openPostgres(ctx context.Context, url string) (*postgres, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || strayAt.MatchString(url) {
		// pgx's message quotes the URL, and cannot always find the password in a malformed one.
		return nil, errors.New("the Postgres URL is not valid: check its parameters, and percent-encode special characters in the password")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(url, "default_query_exec_mode") {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
		config.AfterConnect = markDirect
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	defer db.Close()
	if err := migrateUp(ctx, db, "postgres", lockMigrations); err != nil {
		return nil, fmt.Errorf("open Postgres: %w", err)
	}
	p, control := &postgres{}, config.Copy()
	control.MaxConns = urgentConnections
	if p.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, fmt.Errorf("open Postgres: %w", err)
	}
	if p.control.pool, err = pgxpool.NewWithConfig(ctx, control); err != nil {
		p.pool.Close()
		return nil, fmt.Errorf("open Postgres: %w", err)
	}
	return p, nil
}

func (p *postgres) close() error {
	p.pool.Close()
	p.control.pool.Close()
	return nil
}

func (p *postgres) urgent() querier { return p.control }

func (p *postgres) checkComplete(ctx context.Context, q querier) error {
	found := false
	err := q.query(ctx, sqlf(findTrigger), nil, func() error {
		found = true
		return nil
	})
	if err == nil && !found {
		return errIncomplete
	}
	return err
}

func (p *postgres) snapshot(ctx context.Context, read func(querier) error) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return p.retry(ctx, func() (started bool, err error) {
		err = pgx.BeginTxFunc(ctx, p.pool, options, func(tx pgx.Tx) error {
			started = true
			return read(pgConn{tx.Conn()})
		})
		return started, err
	})
}

type pgPool struct{ pool *pgxpool.Pool }

// retry runs do again on fresh connections if the one it got was dead, as all are after a restart.
// do must be harmless to repeat when it reports that it did not get started.
func (p pgPool) retry(ctx context.Context, do func() (started bool, err error)) error {
	started, err := do()
	if err == nil || started || errors.Is(context.Cause(ctx), context.Canceled) {
		return err
	}
	// After a timeout too: a server that vanished leaves every connection silent.
	if p.pool.Reset(); ctx.Err() == nil {
		_, err = do()
	}
	return err
}

func (p pgPool) query(ctx context.Context, s statement, columns []any, each func() error) error {
	return p.retry(ctx, func() (started bool, err error) {
		err = p.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
			return pgConn{conn.Conn()}.query(ctx, s, columns, func() error {
				started = true
				return each()
			})
		})
		return started, err
	})
}

type pgConn struct{ *pgx.Conn }

// maxPreparedKeys keeps the many shapes of a query for a list of keys from each being prepared.
const maxPreparedKeys = 4

func (c pgConn) query(ctx context.Context, s statement, columns []any, each func() error) error {
	if len(s.args) <= maxPreparedKeys {
		if err := c.prepare(ctx, s.sql); err != nil {
			return err
		}
	}
	rows, err := c.Query(ctx, s.sql, s.args...)
	if err != nil {
		return err
	}
	_, err = pgx.ForEachRow(rows, columns, each)
	return err
}

const directKey = "direct"

// markDirect notes that a connection has a server process to itself. A pooler announces a
// process ID of its own making, and in transaction mode loses named statements.
func markDirect(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var process uint32
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&process)
	conn.PgConn().CustomData()[directKey] = process == conn.PgConn().PID()
	return err
}

// prepare spares the server parsing and planning a statement again, where the connection allows.
func (c pgConn) prepare(ctx context.Context, sql string) (err error) {
	if c.PgConn().CustomData()[directKey] == true {
		_, err = c.Prepare(ctx, sql, sql)
	}
	return err
}
