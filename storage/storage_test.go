package storage

import (
	"database/sql"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/pgtest"
	"github.com/registryd/registryd/internal/testproc"
	"github.com/registryd/registryd/migrations"
	"github.com/registryd/registryd/schema"
)

// seeded is a database that holds ID 1, and a connection to it such as an operator would have.
type seeded struct {
	database string
	operator *sql.DB
}

func onEachDatabase(t *testing.T, test func(*testing.T, seeded)) {
	t.Parallel()
	for driver, create := range map[string]func(testing.TB) string{
		"sqlite": func(t testing.TB) string { return filepath.Join(t.TempDir(), "registryd.db") },
		"pgx":    pgtest.URL,
	} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			s := seeded{database: create(t)}
			must(t, s.with(t, func(store *Store) error {
				return commit(t, store, Rows{Contexts: []api.ContextMark{{Name: ".", MaxID: 1}}, Schemas: []Schema{live(`"long"`)}})
			}))
			var err error
			s.operator, err = sql.Open(driver, s.database)
			must(t, err)
			defer s.operator.Close()
			test(t, s)
		})
	}
}

func (s seeded) with(t *testing.T, do func(*Store) error) error {
	store, err := Open(t.Context(), Options{Database: s.database})
	if err != nil {
		return err
	}
	defer store.Close()
	return do(store)
}

func (s seeded) exec(statement string) error {
	_, err := s.operator.Exec(statement)
	return err
}

// wantIntact opens the database and wants ID 1 as it was written.
func (s seeded) wantIntact(t *testing.T) {
	t.Helper()
	var text string
	must(t, s.with(t, func(store *Store) error {
		return store.Contents(t.Context(), ".", []int{1}, func(_ Hash, content api.Schema) { text = content.Text })
	}))
	if text != `"long"` {
		t.Errorf("ID 1 names %q", text)
	}
}

// live returns ID 1 with a text.
func live(text string) Schema {
	row := Schema{Context: ".", ID: 1, Type: schema.Avro, Content: &api.Schema{Text: text}}
	copy(row.Hash[:], text)
	return row
}

func commit(t *testing.T, store *Store, steps ...Rows) error {
	tx, err := store.Lock(t.Context())
	if err != nil {
		return err
	}
	defer tx.Release(t.Context())
	var changes []Change
	for i, rows := range steps {
		changes = append(changes, Change{Event: api.Event{Revision: tx.Head.Revision + int64(i) + 1}, Rows: rows})
	}
	return tx.Commit(t.Context(), changes)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, what string, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("%s: got %v, want an error with %q", what, err, phrase)
	}
}

const reuseRefused = "an ID never names a second schema"

func TestTriggersRefuseToReuseAnID(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s seeded) {
		statements := []string{
			`UPDATE schemas SET text = guid`, `UPDATE schemas SET hash = guid`, `UPDATE schemas SET id = 2`,
			`UPDATE schemas SET context = '.other'`, `DELETE FROM schemas`,
			`UPDATE contexts SET max_id = 0`, `UPDATE contexts SET name = '.other'`, `DELETE FROM contexts`,
		}
		if strings.HasPrefix(s.database, "postgres") {
			statements = append(statements, `TRUNCATE schemas CASCADE`, `TRUNCATE contexts`)
		}
		for _, statement := range statements {
			wantError(t, statement, s.exec(statement), reuseRefused)
		}
		s.wantIntact(t)
	})
}

func TestPurgedIDTakesOnlyItsOwnSchemaBack(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s seeded) {
		only := func(row Schema) Rows { return Rows{Schemas: []Schema{row}} }
		own, purged := live(`"long"`), Schema{Context: ".", ID: 1, Hash: live(`"long"`).Hash, Purged: true}
		own.References = []api.Reference{{Name: "n", Subject: "s", Version: 1}}
		must(t, s.with(t, func(store *Store) error {
			wantError(t, "over a live ID", commit(t, store, only(live(`"int"`))), ErrRejected.Error())
			must(t, commit(t, store, only(purged), only(own), only(purged)))
			wantError(t, "over a purged ID", commit(t, store, only(live(`"int"`))), reuseRefused)
			return commit(t, store, only(own))
		}))
		s.wantIntact(t)
	})
}

func TestDirtyVersionLeftByAnotherToolIsRepaired(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s seeded) {
		must(t, s.exec(`UPDATE schema_migrations SET dirty = TRUE; DROP TABLE settings`))
		s.wantIntact(t)
		var clean bool
		must(t, s.operator.QueryRow(`SELECT NOT dirty AND NOT EXISTS (SELECT 1 FROM settings) FROM schema_migrations`).Scan(&clean))
		if !clean {
			t.Error("the version is still dirty")
		}
	})
}

func TestNewerFormatIsRefused(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s seeded) {
		for _, dirty := range []bool{false, true} {
			must(t, s.exec(fmt.Sprintf(`UPDATE schema_migrations SET version = %d, dirty = %v`, migrations.Latest+1, dirty)))
			wantError(t, "open", s.with(t, func(*Store) error { return nil }), "run a newer release")
		}
	})
}

func TestLastMigrationSetsTheFormat(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s seeded) {
		var format, version int
		must(t, s.operator.QueryRow(`SELECT format, version FROM head, schema_migrations`).Scan(&format, &version))
		files, err := fs.Glob(migrations.Files, "*/*.up.sql")
		must(t, err)
		if format != migrations.Latest || version != migrations.Latest || len(files) != 2*migrations.Latest {
			t.Errorf("format %d, version %d and files %v disagree with migrations.Latest", format, version, files)
		}
	})
}

func TestMistypedURLIsRefusedWithoutItsPassword(t *testing.T) {
	unused, err := testproc.FreeAddr()
	must(t, err)
	t.Chdir(t.TempDir())
	for _, form := range []string{
		"postgres:/u:secret@ADDRESS/db", "u:secret@ADDRESS", "user:secret@ADDRESS/db", "user=u password=secret",
		"postgres://ADDRESS/secret==@ADDRESS/db", "postgres://ADDRESS?secret@ADDRESS/db", "postgres://ADDRESS#secret@ADDRESS/db",
	} {
		_, err := Open(t.Context(), Options{Database: strings.ReplaceAll(form, "ADDRESS", unused)})
		if wantError(t, form, err, "URL"); strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%s: %v", form, err)
		}
	}
	must(t, seeded{database: "registry@home.db"}.with(t, func(*Store) error { return nil }))
}

func TestDatabaseWithoutItsTriggersIsNotLoaded(t *testing.T) {
	t.Parallel()
	s := seeded{database: pgtest.URL(t)}
	must(t, s.with(t, func(store *Store) error {
		pgtest.Execute(t, s.database, `DROP FUNCTION refuse_id_reuse CASCADE`)
		_, err := store.Load(t.Context(), nil)
		wantError(t, "load", err, "incomplete")
		return nil
	}))
}
