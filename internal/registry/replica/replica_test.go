package replica

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/pgtest"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/storage"
)

func open(t *testing.T, database string) *Replica {
	t.Helper()
	store, err := storage.Open(t.Context(), storage.Options{Database: database})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	r, err := Open(t.Context(), store, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

// add gives a subject's version the next ID.
func add(name string, number int) func(*catalog.Draft) error {
	return func(d *catalog.Draft) error {
		row := storage.Schema{Context: ".", ID: d.Context(".").MaxID + 1, Type: schema.Avro, Content: &api.Schema{Text: name}}
		copy(row.Hash[:], name)
		d.Record(api.Event{}, storage.Rows{
			Contexts: []api.ContextMark{{Name: ".", MaxID: row.ID}},
			Schemas:  []storage.Schema{row},
			Versions: []storage.Version{{Subject: name, Number: number, Context: ".", ID: row.ID}},
		})
		return nil
	}
}

// writeAsOneGroup keeps the writer busy until all of the edits wait for it.
func writeAsOneGroup(r *Replica, edits []func(*catalog.Draft) error) []error {
	var (
		writers sync.WaitGroup
		errs    = make([]error, len(edits))
	)
	_ = r.Write(func(*catalog.Draft) error {
		for i, edit := range edits {
			writers.Go(func() { errs[i] = r.Write(edit) })
		}
		for len(r.writes) < len(edits) {
			time.Sleep(time.Millisecond)
		}
		return nil
	})
	writers.Wait()
	return errs
}

func TestOneFailureDoesNotFailItsGroup(t *testing.T) {
	t.Parallel()
	errRefused := errors.New("refused")
	for name, create := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return storage.Memory }, "postgres": pgtest.URL} {
		t.Run(name, func(t *testing.T) {
			r := open(t, create(t))
			errs := writeAsOneGroup(r, []func(*catalog.Draft) error{
				add("a", 1),
				add("rejected", -1),
				func(d *catalog.Draft) error { return errors.Join(add("refused", 1)(d), errRefused) },
				func(d *catalog.Draft) error { panic(add("panicked", 1)(d)) },
				add("b", 1),
			})
			if errs[0] != nil || !errors.Is(errs[1], storage.ErrRejected) || !errors.Is(errs[2], errRefused) || errs[3] == nil || errs[4] != nil {
				t.Errorf("the writes ended with %v", errs)
			}
			stored, err := r.load(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range []*catalog.Catalog{r.Current(), stored} {
				if subjects, ids := c.Size(); subjects != 2 || ids != 2 || c.Subject("a") == nil || c.Subject("b") == nil || c.Context(".").MaxID != 2 {
					t.Errorf("there are %d subjects and %d IDs, want only a and b", subjects, ids)
				}
			}
		})
	}
}

func TestWaitingWritesShareACommit(t *testing.T) {
	t.Parallel()
	r := open(t, storage.Memory)
	if err := errors.Join(writeAsOneGroup(r, []func(*catalog.Draft) error{add("a", 1), add("b", 1), add("c", 1)})...); err != nil {
		t.Fatal(err)
	}
	changes, err := r.store.Changes(t.Context(), 1, 10)
	if err != nil || len(changes) != 3 || changes[0].Token != changes[2].Token {
		t.Errorf("got %v and %v, want three changes with one token", changes, err)
	}
}

// This runs in one process, where the race detector sees it.
func TestEveryReplicaSeesAWriteAtOnce(t *testing.T) {
	t.Parallel()
	const writers, writes = 8, 50
	database := pgtest.URL(t)
	replicas := []*Replica{open(t, database), open(t, database)}
	var running sync.WaitGroup
	for w := range writers {
		running.Go(func() {
			for i := range writes {
				name := fmt.Sprint(w, "-", i)
				if err := replicas[w%2].Write(add(name, 1)); err != nil {
					t.Error(err)
				}
				for _, r := range replicas {
					if c, err := r.Confirm(); err != nil || c.Subject(name) == nil {
						t.Errorf("%s is not seen: %v", name, err)
					}
				}
			}
		})
	}
	running.Wait()
	for _, r := range replicas {
		if _, ids := r.Current().Size(); ids != writers*writes {
			t.Errorf("there are %d IDs, want %d", ids, writers*writes)
		}
	}
}

func TestRewindReservesMoreIDsThanOneCommitHolds(t *testing.T) {
	t.Parallel()
	const lost = maxReserved + 10
	database := pgtest.URL(t)
	r := open(t, database)
	backup := pgtest.Dump(t, database, "--clean")
	err := r.Write(func(d *catalog.Draft) (err error) {
		for i := range lost {
			err = errors.Join(err, add(fmt.Sprint(i), 1)(d))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	pgtest.Restore(t, database, backup)
	for began := time.Now(); r.Current().Subject("0") != nil; time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("the replica does not notice")
		}
	}
	stored := open(t, database).Current()
	for id := 1; id <= lost; id++ {
		if e := stored.Entry(".", id); e == nil || !e.Purged() || strings.TrimRight(string(e.Hash[:]), "\x00") != fmt.Sprint(id-1) {
			t.Fatalf("ID %d is %+v, want it purged with its hash", id, e)
		}
	}
}
