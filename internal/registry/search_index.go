package registry

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/storage"
)

const (
	// indexChunk is how many texts the index holds at once.
	indexChunk = 128
	// indexCacheBytes bounds the caches that the index reads through in place of the registry's.
	indexCacheBytes = 16 << 20
)

// nameIndex holds the type and field names of each subject's latest version, one on a line.
type nameIndex struct {
	mutex sync.RWMutex
	names map[*catalog.Entry]string
	// head is the state that names is complete for.
	head storage.Head
	// building is closed when the build under way ends. It is nil if there is none.
	building chan struct{}
}

// catchUp indexes what a view has and the index lacks. That goes on in the background once patience has run out.
func (x *nameIndex) catchUp(v *View, patience time.Duration) {
	ctx, cancel := context.WithTimeout(v.ctx, patience)
	defer cancel()
	for {
		x.mutex.Lock()
		if x.head == v.catalog.Head || v.Stale {
			x.mutex.Unlock()
			return
		}
		started := x.building == nil
		if started {
			x.building = make(chan struct{})
			go x.build(v.registry, v.catalog)
		}
		building := x.building
		x.mutex.Unlock()
		select {
		case <-building:
		case <-ctx.Done():
		}
		if started || ctx.Err() != nil {
			return
		}
	}
}

// build ends at the first failed read, so also when the database is closed. The next search takes it up again.
func (x *nameIndex) build(r *Registry, c *catalog.Catalog) {
	aside := &Registry{store: r.store, options: r.options, heavy: r.heavy, caches: newCaches(indexCacheBytes)}
	defer aside.caches.close()
	v := &View{ctx: context.Background(), registry: aside, catalog: c, caller: access.Anonymous}
	var err error
	for chunk := range slices.Chunk(x.missing(c), indexChunk) {
		if err = x.add(v, chunk); err != nil {
			break
		}
	}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if err == nil {
		x.head = c.Head
	}
	close(x.building)
	x.building = nil
}

// missing returns the entries to index, and drops those that are no longer the latest once they are many.
func (x *nameIndex) missing(c *catalog.Catalog) (entries []*catalog.Entry) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if subjects, _ := c.Size(); len(x.names) > subjects+subjects/4 {
		latest := make(map[*catalog.Entry]bool, subjects)
		for s := range c.Subjects("") {
			latest[shownVersion(s).Entry] = true
		}
		maps.DeleteFunc(x.names, func(e *catalog.Entry, _ string) bool { return !latest[e] })
	}
	queued := map[*catalog.Entry]bool{}
	for s := range c.Subjects("") {
		e := shownVersion(s).Entry
		if _, indexed := x.names[e]; !indexed && !queued[e] {
			entries, queued[e] = append(entries, e), true
		}
	}
	return entries
}

func (x *nameIndex) add(v *View, entries []*catalog.Entry) error {
	if _, err := v.contents(entries); err != nil {
		return err
	}
	for _, e := range entries {
		names, err := v.namesOf(e)
		if err != nil {
			return err
		}
		x.mutex.Lock()
		x.names[e] = names
		x.mutex.Unlock()
	}
	return nil
}

// namesOf returns "" for a schema that does not parse.
func (v *View) namesOf(e *catalog.Entry) (string, error) {
	// An imported text may meet a parser here first, and outside a request a panic would end the process.
	defer func() {
		if p := recover(); p != nil {
			v.registry.options.Log.Error("indexing a schema panicked", "context", e.Context, "id", e.ID(), "panic", p)
		}
	}()
	results, err := v.parseStored([]*catalog.Entry{e})
	if err != nil || results[0].err != nil {
		return "", err
	}
	return namesIn(results[0].schema), nil
}

func namesIn(s schema.Schema) string {
	var (
		names []string
		seen  = map[string]bool{"": true}
		walk  func([]schema.Element)
	)
	add := func(name string) {
		if !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	walk = func(elements []schema.Element) {
		for _, e := range elements {
			add(e.Name)
			for name := range strings.FieldsFuncSeq(e.Type, func(r rune) bool { return strings.ContainsRune(" ,|<>[]()?=", r) }) {
				add(name)
			}
			walk(e.Children)
		}
	}
	add(s.Name())
	walk(s.Outline())
	// Joining one name does not copy it, and it may be a part of the whole text.
	return strings.Clone(strings.Join(names, "\n"))
}
