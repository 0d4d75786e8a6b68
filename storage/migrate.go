package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"github.com/golang-migrate/migrate/v4"
	migratedb "github.com/golang-migrate/migrate/v4/database"
	"github.com/golang-migrate/migrate/v4/source/iofs"

	"github.com/registryd/registryd/migrations"
)

// migrateUp runs the pending migrations and records the version in one transaction,
// so a node that is killed on the way leaves nothing behind.
func migrateUp(ctx context.Context, db *sql.DB, dialect, lock string) error {
	// A current database needs no lock, and no right to create tables.
	var current bool
	if db.QueryRowContext(ctx, `SELECT version = $1 AND NOT dirty FROM schema_migrations`, migrations.Latest).Scan(&current) == nil && current {
		return nil
	}
	source, err := iofs.New(migrations.Files, dialect)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	driver := &txDriver{ctx, tx}
	if lock != "" {
		if err := driver.exec(lock); err != nil {
			return err
		}
	}
	if err := driver.exec(`CREATE TABLE IF NOT EXISTS schema_migrations (version BIGINT PRIMARY KEY, dirty BOOLEAN NOT NULL)`); err != nil {
		return err
	}
	migrator, err := migrate.NewWithInstance("iofs", source, dialect, driver)
	if err != nil {
		return err
	}
	if err := migrator.Up(); err != nil && !errors.Is(err, migrate.ErrNoChange) {
		return err
	}
	return tx.Commit()
}

func checkFormat(format int) error {
	if format > migrations.Latest {
		return fmt.Errorf("the database has format %d, newer than this registryd's %d: run a newer release", format, migrations.Latest)
	}
	return nil
}

// txDriver is a golang-migrate driver inside one transaction. The stock drivers commit
// step by step and hold a session lock, which strands a killed node and hangs behind PgBouncer.
type txDriver struct {
	ctx context.Context
	tx  *sql.Tx
}

func (d *txDriver) exec(query string, args ...any) error {
	_, err := d.tx.ExecContext(d.ctx, query, args...)
	return err
}

func (d *txDriver) Run(migration io.Reader) error {
	text, err := io.ReadAll(migration)
	if err != nil {
		return err
	}
	return d.exec(string(text))
}

func (d *txDriver) SetVersion(version int, dirty bool) error {
	if err := d.exec(`DELETE FROM schema_migrations`); err != nil {
		return err
	}
	return d.exec(`INSERT INTO schema_migrations VALUES ($1, $2)`, version, dirty)
}

// Version reports a dirty version as the one before it, so that it is run again.
func (d *txDriver) Version() (version int, dirty bool, err error) {
	err = d.tx.QueryRowContext(d.ctx, `SELECT version, dirty FROM schema_migrations`).Scan(&version, &dirty)
	switch {
	case errors.Is(err, sql.ErrNoRows), dirty && version <= 1:
		return migratedb.NilVersion, false, nil
	case version > migrations.Latest:
		return 0, false, checkFormat(version)
	case dirty:
		version--
	}
	return version, false, err
}

func (*txDriver) Open(string) (migratedb.Driver, error) { return nil, errors.ErrUnsupported }
func (*txDriver) Drop() error                           { return errors.ErrUnsupported }
func (*txDriver) Lock() error                           { return nil }
func (*txDriver) Unlock() error                         { return nil }
func (*txDriver) Close() error                          { return nil }
