package catalog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/storage"
)

// randomRows returns a change that the rules could make. Digests collide in their indexed start, and often whole.
func randomRows(random *rand.Rand, c *Catalog) (rows storage.Rows) {
	mark := c.Context([]string{".z", ".", ".a"}[random.IntN(3)])
	name := subject.Join(mark.Name, fmt.Sprint("s", random.IntN(20)))
	s := c.Subject(name)
	if s != nil && random.IntN(3) == 0 {
		v := s.Versions[random.IntN(len(s.Versions))]
		if !v.Deleted {
			return storage.Rows{Versions: []storage.Version{{Step: storage.SoftDeleted, Subject: name, Number: int(v.Number)}}}
		}
		if len(holdersOf(c, v.Entry)) == 1 {
			rows.Schemas = []storage.Schema{v.Entry.Tombstone()}
		}
		rows.Versions = []storage.Version{{Step: storage.Removed, Subject: name, Number: int(v.Number)}}
		return rows
	}
	id := 1 + random.IntN(400)
	if e := c.Entry(mark.Name, id); e == nil || e.Purged() {
		row := storage.Schema{Context: mark.Name, ID: id, Type: schema.Avro, Content: &api.Schema{Text: "text"}}
		row.Hash[0], row.Hash[20], row.GUID[0], row.GUID[12] = byte(id%50), byte(id%3), byte(id%70), byte(id%4)
		if id%5 == 0 {
			row.Type, row.References = schema.JSON, []api.Reference{{Name: "n", Subject: fmt.Sprint("s", id%20), Version: 1}}
		}
		mark.MaxID = max(mark.MaxID, id)
		rows.Contexts, rows.Schemas = []api.ContextMark{mark}, []storage.Schema{row}
	}
	rows.Versions = []storage.Version{{Subject: name, Number: s.NextVersion(), Context: mark.Name, ID: id, Actor: fmt.Sprint("a", id%2)}}
	return rows
}

func holdersOf(c *Catalog, e *Entry) (holders []string) {
	for s, v := range c.Holders(e) {
		holders = append(holders, fmt.Sprint(s.Name, "/", v.Number))
	}
	return holders
}

// describeAll prints what each index answers.
func describeAll(c *Catalog) string {
	var lines []string
	list := func(entries func(func(*Entry) bool)) (ids []string) {
		for e := range entries {
			ids = append(ids, fmt.Sprint(e.Context, "#", e.ID()))
		}
		return ids
	}
	for e := range c.Entries() {
		lines = append(lines, fmt.Sprint(*e.traits, e.ID(), e.Hash, e.GUID, holdersOf(c, e), list(c.WithHash(e.Context, e.Hash)), list(c.WithGUID(e.GUID))))
	}
	for s := range c.Subjects("") {
		for _, v := range s.Versions {
			referrers := slices.Sorted(slices.Values(list(c.Referrers(s.Name, int(v.Number)))))
			lines = append(lines, fmt.Sprint(s.Name, v.Number, v.Deleted, v.Actor(), v.Entry == c.Entry(v.Entry.Context, v.Entry.ID()), v.Entry.ID(), referrers))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestLoadEqualsTheChangesThatLedToIt(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	store, err := storage.Open(t.Context(), storage.Options{Database: storage.Memory})
	must(err)
	defer store.Close()
	random := rand.New(rand.NewPCG(1, 2))
	loaded, err := Load(t.Context(), store)
	must(err)
	for round := range 6 {
		before, draft := describeAll(loaded), loaded.Draft()
		for i := range 300 {
			draft.Record(api.Event{Revision: loaded.Head.Revision + int64(i) + 1}, randomRows(random, draft.Catalog))
		}
		if describeAll(loaded) != before {
			t.Fatalf("round %d: a draft changed the catalog that it came from", round)
		}
		tx, err := store.Lock(t.Context())
		must(err)
		must(tx.Commit(t.Context(), draft.Changes))
		tx.Release(t.Context())
		loaded, err = Load(t.Context(), store)
		must(err)
		if describeAll(loaded) != describeAll(draft.Catalog) {
			t.Fatalf("round %d: the loaded catalog differs from the draft", round)
		}
	}
}
