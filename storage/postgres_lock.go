package storage

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	begin = `BEGIN ISOLATION LEVEL READ COMMITTED`
	// The timeout frees the lock of a node that froze or lost its network in mid-write.
	// An acknowledged ID must be on disk, whatever the server's default.
	lockHead = `SELECT revision, token, format, set_config('idle_in_transaction_session_timeout', '8s', true),
		CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END
		FROM head FOR UPDATE`
	// That timeout does not run once the first of a commit's statements has arrived. So a writer that
	// has waited for evictAfter ends the session that holds the lock, if it has been as silent.
	evictSilentHolder = `SELECT pg_terminate_backend(pid) FROM pg_locks l JOIN pg_stat_activity a USING (pid)
		WHERE l.relation = 'head'::regclass AND l.mode = 'RowShareLock' AND a.datname = current_database() AND a.usename = session_user
		AND a.backend_xid IS NOT NULL AND a.wait_event = 'ClientRead' AND a.state_change < now() - interval '7s'`
	evictAfter = 8 * time.Second
)

// pgTransaction pipelines BEGIN and COMMIT with their neighbours, so a write takes two round trips.
type pgTransaction struct {
	pgConn
	pooled *pgxpool.Conn
}

func (p *postgres) lock(ctx context.Context) (transaction, Head, error) {
	defer time.AfterFunc(evictAfter, func() { _, _ = p.pool.Exec(ctx, evictSilentHolder) }).Stop()
	var (
		tx   pgTransaction
		head Head
	)
	err := p.control.retry(ctx, func() (_ bool, err error) {
		if tx.pooled, err = p.control.pool.Acquire(ctx); err != nil {
			return false, err
		}
		tx.Conn = tx.pooled.Conn()
		if head, err = tx.lock(ctx); err != nil {
			tx.release(ctx)
		}
		return false, err
	})
	return tx, head, err
}

func (t pgTransaction) lock(ctx context.Context) (head Head, err error) {
	batch, err := t.batch(ctx, []statement{{sql: begin}, {sql: lockHead}})
	if err != nil {
		return head, err
	}
	var format int
	batch.QueuedQueries[1].QueryRow(func(row pgx.Row) error { return row.Scan(&head.Revision, &head.Token, &format, nil, nil) })
	if err := t.SendBatch(ctx, batch).Close(); err != nil {
		return head, err
	}
	return head, checkFormat(format)
}

func (t pgTransaction) batch(ctx context.Context, statements []statement) (*pgx.Batch, error) {
	batch := new(pgx.Batch)
	for _, s := range statements {
		if err := t.prepare(ctx, s.sql); err != nil {
			return nil, err
		}
		batch.Queue(s.sql, s.args...)
	}
	return batch, nil
}

// rejectedClasses are the SQLSTATE classes for bad data, broken constraints and exceeded limits.
var rejectedClasses = []string{"22", "23", "54"}

func (t pgTransaction) commit(ctx context.Context, statements []statement) error {
	batch, err := t.batch(ctx, append(statements, statement{sql: "COMMIT"}))
	if err != nil {
		return err
	}
	err = t.SendBatch(ctx, batch).Close()
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains(rejectedClasses, pgErr.Code[:2]) {
		return errors.Join(ErrRejected, err)
	}
	return err
}

func (t pgTransaction) release(ctx context.Context) {
	if t.PgConn().TxStatus() != 'I' {
		// If this fails, the pool closes the connection, which rolls back too.
		_, _ = t.Exec(ctx, "ROLLBACK")
	}
	t.pooled.Release()
}
