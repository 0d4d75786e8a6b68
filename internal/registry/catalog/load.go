package catalog

import (
	"context"
	"slices"
	"sync"

	"github.com/tidwall/btree"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/storage"
)

// slab is how many entries a load allocates at once, which leaves the collector few objects to mark.
const slab = 256

// loader builds a catalog from whole tables. The large indexes are filled afterwards
// and in order, which is several times faster than row by row.
type loader struct {
	draft         *Draft
	spare         []Entry
	subjects      map[string]*Subject
	hashes, guids []digestItem
	holders       []link
}

// Load returns the catalog of the database as it is now.
func Load(ctx context.Context, store *storage.Store) (*Catalog, error) {
	l := &loader{draft: empty(), subjects: map[string]*Subject{}}
	head, err := store.Load(ctx, l)
	if err != nil {
		return nil, err
	}
	c := l.draft.Catalog
	c.Head = head
	for _, s := range l.subjects {
		s.Versions = slices.Clone(s.Versions) // without its spare capacity
	}
	var filling sync.WaitGroup
	filling.Go(func() { fill(c.hashes, l.hashes) })
	filling.Go(func() { fill(c.guids, l.guids) })
	fill(c.holders, l.holders)
	filling.Wait()
	return c, nil
}

func fill[T any](index *btree.BTreeG[T], items []T) {
	slices.SortFunc(items, func(a, b T) int {
		if index.Less(a, b) {
			return -1
		}
		return 1 // no two are equal
	})
	// Items that come in order leave every node half empty, so a third come in a second pass.
	for i, item := range items {
		if i%3 != 0 {
			index.Load(item)
		}
	}
	var near btree.PathHint
	for i := 0; i < len(items); i += 3 {
		index.SetHint(items[i], &near)
	}
}

func (l *loader) PutContext(row api.ContextMark) { l.draft.putContext(row) }

func (l *loader) PutSetting(row api.Setting) { l.draft.putSetting(row) }

func (l *loader) PutSchema(row storage.Schema) {
	if len(l.spare) == 0 {
		l.spare = make([]Entry, slab)
	}
	e := &l.spare[0]
	l.spare = l.spare[1:]
	l.draft.describe(e, row)
	l.draft.ids.Load(e.key, e)
	l.hashes = append(l.hashes, newDigestItem(e.Hash[:], e.key))
	if !e.Purged() {
		l.guids = append(l.guids, newDigestItem(e.GUID[:], e.key))
	}
	for _, ref := range e.References {
		l.draft.referrers.Set(referenceLink(e, ref))
	}
}

func (l *loader) PutVersion(row storage.Version) {
	s := l.subjects[row.Subject]
	if s == nil {
		s = l.draft.editSubject(row.Subject)
		l.subjects[s.Name] = s
	}
	i, _ := s.search(row.Number)
	l.holders = append(l.holders, l.draft.insertVersion(s, i, row))
}
