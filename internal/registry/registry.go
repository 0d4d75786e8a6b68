// Package registry holds the rules: identity, versions, levels, modes, deletes and
// references, over an in-memory catalog. It knows no HTTP and no SQL.
//
// Reads go through a View, which is one caller's sight of one revision. Writes are
// methods of Registry. A failure that the caller should see is an *api.Error.
package registry

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/registry/replica"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/storage"
)

// The limits that apply where Options has zero.
const (
	DefaultMaxSchemaBytes = 8 << 20
	DefaultMaxHeavy       = 4
	DefaultMaxReferences  = 1000
	DefaultMaxNameLength  = 1024
	DefaultCacheBytes     = 256 << 20
)

// Options are a registry's limits. The zero value is the defaults.
type Options struct {
	// MaxSchemaBytes limits the text of a submitted schema.
	MaxSchemaBytes int
	// MaxHeavy is how many large schemas are parsed or compared at once. Others wait.
	MaxHeavy int
	// MaxDepth limits the nesting of brackets in a schema.
	MaxDepth int
	// MaxReferences limits a schema's direct references.
	MaxReferences int
	// MaxNameLength limits a subject's name, in bytes.
	MaxNameLength int
	// CacheBytes bounds the texts and parsed schemas kept in memory.
	CacheBytes int
	// Log is told when the database goes and comes. Nil discards.
	Log *slog.Logger
}

// Registry is one node, safe for concurrent use.
type Registry struct {
	store   *storage.Store
	replica *replica.Replica
	options Options
	caches  caches
	heavy   chan struct{}

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Open loads the registry that store holds and warms its caches.
func Open(ctx context.Context, store *storage.Store, options Options) (*Registry, error) {
	options.MaxSchemaBytes = cmp.Or(options.MaxSchemaBytes, DefaultMaxSchemaBytes)
	options.MaxHeavy = cmp.Or(options.MaxHeavy, DefaultMaxHeavy)
	options.MaxDepth = cmp.Or(options.MaxDepth, schema.DefaultMaxDepth)
	options.MaxReferences = cmp.Or(options.MaxReferences, DefaultMaxReferences)
	options.MaxNameLength = cmp.Or(options.MaxNameLength, DefaultMaxNameLength)
	options.CacheBytes = cmp.Or(options.CacheBytes, DefaultCacheBytes)
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	rep, err := replica.Open(ctx, store, options.Log)
	if err != nil {
		return nil, err
	}
	r := &Registry{store: store, replica: rep, options: options, caches: newCaches(options.CacheBytes), heavy: make(chan struct{}, options.MaxHeavy)}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	r.stop = stop
	if err := r.warm(ctx); err != nil {
		options.Log.Warn("the cache could not be warmed; schemas are fetched as they are asked for", "error", err)
	}
	r.workers.Go(func() { r.fetchArrivals(background) })
	return r, nil
}

// Close stops the registry's goroutines. It does not close the store.
func (r *Registry) Close() {
	r.stop()
	r.workers.Wait()
	r.replica.Close()
	r.caches.close()
}

// Status is what a node knows of itself, for probes and metrics.
type Status struct {
	Revision      int64
	Subjects, IDs int
	DatabaseAway  bool
	CachedBytes   uint64
}

// Status answers from memory.
func (r *Registry) Status() Status {
	c := r.replica.Current()
	subjects, ids := c.Size()
	return Status{c.Head.Revision, subjects, ids, r.replica.Away(), r.caches.size()}
}

// Read returns a view that holds every write acknowledged, by any node, before the call.
// If the database is away, it is the last known one and marked Stale.
func (r *Registry) Read(ctx context.Context, caller *access.Caller) *View {
	c, err := r.replica.Confirm()
	return &View{ctx: ctx, registry: r, catalog: c, caller: caller, Stale: err != nil}
}

// Recall returns a view of what this node knows, without asking the database. It is
// for reads by ID, whose answers never change; after a miss there, use Read.
func (r *Registry) Recall(ctx context.Context, caller *access.Caller) *View {
	return &View{ctx: ctx, registry: r, catalog: r.replica.Current(), caller: caller, Stale: r.replica.Away()}
}

// tx is a view whose catalog is a draft.
type tx struct {
	*View
	draft *catalog.Draft
}

func (v *View) on(draft *catalog.Draft) tx {
	return tx{&View{ctx: v.ctx, registry: v.registry, catalog: draft.Catalog, caller: v.caller}, draft}
}

func (t tx) record(event api.Event, rows storage.Rows) {
	event.Time, event.Actor = time.Now(), t.caller.Name
	t.draft.Record(event, rows)
}

// write runs edit under the cluster's lock and commits what it records.
func (r *Registry) write(ctx context.Context, caller *access.Caller, edit func(tx) error) error {
	var done *catalog.Draft
	err := r.replica.Write(func(draft *catalog.Draft) error {
		done = draft
		return edit(r.Recall(ctx, caller).on(draft))
	})
	if errors.Is(err, replica.ErrAway) {
		r.options.Log.Warn("a write failed", "error", err)
		return fail(api.Unavailable, "The database is unavailable, so the write is not confirmed. It is safe to send it again.")
	}
	if err == nil {
		r.caches.settle(done)
	}
	return err
}
