package registry

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/maypok86/otter/v2"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/registry/replica"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/storage"
)

const (
	// entryOverhead is about what a cache entry costs beyond its text.
	entryOverhead = 400
	maxSpellings  = 100_000
	// fetchChunk is how many texts one query brings.
	fetchChunk = 256
)

// parsedSizes say about how much memory a parsed schema holds, for its length of text.
var parsedSizes = map[schema.Type]struct{ perByte, fixed int }{
	schema.Avro:     {4, 0},
	schema.Protobuf: {22, 3 << 10},
	schema.JSON:     {24, 4 << 10},
}

// Content is what an ID names, ready to be sent.
type Content struct {
	api.Schema
	// Fields is the JSON of Schema without its braces.
	Fields []byte
}

// NewContent encodes a schema for replies.
func NewContent(s api.Schema) *Content {
	// With invalid UTF-8 allowed, no value of this type fails to encode.
	encoded, _ := json.Marshal(&s, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return &Content{s, encoded[1 : len(encoded)-1]}
}

// spelling is a request as it was sent. Producers repeat theirs, so it is parsed only once.
type spelling struct {
	sent      storage.Hash
	basis     int64
	normalize bool
}

// caches hold only what can never be wrong: their keys name unchanging things.
type caches struct {
	contents  *otter.Cache[storage.Hash, *Content]
	parsed    *otter.Cache[*catalog.Entry, parsed]
	spellings *otter.Cache[spelling, storage.Hash]
}

// parsed is a stored schema's parsed form, or why it has none.
type parsed struct {
	schema schema.Schema
	err    error
	size   int
}

func weight(bytes int) uint32 { return uint32(min(bytes+entryOverhead, math.MaxUint32)) }

func (c *Content) weight() uint32 { return weight(len(c.Text) + len(c.Fields)) }

func newCaches(bytes int) caches {
	return caches{
		contents: otter.Must(&otter.Options[storage.Hash, *Content]{
			MaximumWeight: uint64(bytes/2 + 1),
			Weigher:       func(_ storage.Hash, c *Content) uint32 { return c.weight() },
		}),
		parsed: otter.Must(&otter.Options[*catalog.Entry, parsed]{
			MaximumWeight: uint64(bytes/2 + 1),
			Weigher: func(e *catalog.Entry, p parsed) uint32 {
				return weight(p.size*parsedSizes[e.Type].perByte + parsedSizes[e.Type].fixed)
			},
		}),
		spellings: otter.Must(&otter.Options[spelling, storage.Hash]{MaximumSize: maxSpellings}),
	}
}

func (c caches) size() uint64 { return c.contents.WeightedSize() + c.parsed.WeightedSize() }

func (c caches) close() {
	c.contents.StopAllGoroutines()
	c.parsed.StopAllGoroutines()
	c.spellings.StopAllGoroutines()
}

// settle moves the contents of a committed draft from their entries into the cache, and drops what it purged.
func (c caches) settle(committed *catalog.Draft) {
	for i := range committed.Changes {
		for _, row := range committed.Changes[i].Rows.Schemas {
			if row.Purged {
				c.contents.Invalidate(row.Hash)
				continue
			}
			c.contents.Set(row.Hash, NewContent(*row.Content))
			committed.Entry(row.Context, row.ID).Unsaved.Store(nil)
		}
	}
}

func (c caches) content(e *catalog.Entry) *Content {
	if content, ok := c.contents.GetIfPresent(e.Hash); ok {
		return content
	}
	if unsaved := e.Unsaved.Load(); unsaved != nil {
		return NewContent(*unsaved.Content)
	}
	return nil
}

// fetch reads the contents of entries from the database. One that was purged meanwhile is left out.
func (r *Registry) fetch(ctx context.Context, entries []*catalog.Entry, each func(storage.Hash, api.Schema)) error {
	for chunk := range slices.Chunk(entries, fetchChunk) {
		ids, wanted := map[string][]int{}, map[storage.Hash]*catalog.Entry{}
		for _, e := range chunk {
			if wanted[e.Hash] == nil {
				ids[e.Context], wanted[e.Hash] = append(ids[e.Context], e.ID()), e
			}
		}
		for contextName := range ids {
			ctx, cancel := context.WithCancel(ctx)
			silence := time.AfterFunc(replica.ReadTimeout, cancel) // large texts may take longer than that in all
			err := r.store.Contents(ctx, contextName, ids[contextName], func(hash storage.Hash, s api.Schema) {
				silence.Reset(replica.ReadTimeout)
				if e := wanted[hash]; e != nil {
					s.Type, s.References = e.Type, e.References
					each(hash, s)
				}
			})
			silence.Stop()
			cancel()
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// contents returns the content of each entry, with no query per entry.
func (v *View) contents(entries []*catalog.Entry) ([]*Content, error) {
	found := make([]*Content, len(entries))
	var missing []*catalog.Entry
	for i, e := range entries {
		if found[i] = v.registry.caches.content(e); found[i] == nil {
			missing = append(missing, e)
		}
	}
	if len(missing) == 0 {
		return found, nil
	}
	if v.Stale {
		return nil, errAway
	}
	fetched := map[storage.Hash]*Content{}
	err := v.registry.fetch(v.ctx, missing, func(hash storage.Hash, s api.Schema) {
		fetched[hash] = NewContent(s)
		v.registry.caches.contents.Set(hash, fetched[hash])
	})
	if err != nil {
		return nil, v.unreachable(err)
	}
	for i, e := range entries {
		if found[i] == nil {
			if found[i] = fetched[e.Hash]; found[i] == nil {
				return nil, errPurgedMeanwhile
			}
		}
	}
	return found, nil
}

var errPurgedMeanwhile = fail(api.Unavailable, "A schema was permanently deleted while it was being read. Try again.")

func (v *View) unreachable(cause error) error {
	if v.ctx.Err() == nil {
		v.registry.options.Log.Warn("a read failed", "error", cause)
	}
	return errAway
}

func (v *View) content(e *catalog.Entry) (*Content, error) {
	if content := v.registry.caches.content(e); content != nil {
		return content, nil
	}
	found, err := v.contents([]*catalog.Entry{e})
	if err != nil {
		return nil, err
	}
	return found[0], nil
}
