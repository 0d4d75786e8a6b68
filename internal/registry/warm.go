package registry

import (
	"context"
	"iter"
	"slices"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/storage"
)

// warmChunk is small, so that large schemas do not overshoot the cache by much.
const warmChunk = 64

// warm loads schemas until the cache is full, so that they outlive the database.
func (r *Registry) warm(ctx context.Context) error {
	var filled uint64
	for chunk := range chunks(mostUsedFirst(r.replica.Current()), warmChunk) {
		size, err := r.preload(ctx, chunk)
		if filled += size; err != nil || filled+size > r.caches.contents.GetMaximum() {
			return err
		}
	}
	return nil
}

// mostUsedFirst yields every subject's newest version, which producers use, then the ones before those, and so on.
func mostUsedFirst(c *catalog.Catalog) iter.Seq[*catalog.Entry] {
	return func(yield func(*catalog.Entry) bool) {
		var histories [][]catalog.Version
		for s := range c.Subjects("") {
			histories = append(histories, s.Versions)
		}
		for len(histories) > 0 {
			longer := histories[:0]
			for _, versions := range histories {
				last := len(versions) - 1
				if !yield(versions[last].Entry) {
					return
				}
				if last > 0 {
					longer = append(longer, versions[:last])
				}
			}
			histories = longer
		}
	}
}

// preload puts entries in the cache, and returns how much of it they take.
func (r *Registry) preload(ctx context.Context, entries []*catalog.Entry) (size uint64, err error) {
	entries = slices.DeleteFunc(entries, func(e *catalog.Entry) bool { return r.caches.content(e) != nil })
	err = r.fetch(ctx, entries, func(hash storage.Hash, s api.Schema) {
		content := NewContent(s)
		size += uint64(content.weight())
		r.caches.contents.Set(hash, content)
	})
	return size, err
}

// fetchArrivals keeps the cache warm with what other nodes register.
func (r *Registry) fetchArrivals(ctx context.Context) {
	arrivals := r.replica.Arrivals()
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-arrivals:
			entries := []*catalog.Entry{first}
			for len(arrivals) > 0 && len(entries) < fetchChunk {
				entries = append(entries, <-arrivals)
			}
			_, _ = r.preload(ctx, entries) // whoever needs one that is missing fetches it
		}
	}
}
