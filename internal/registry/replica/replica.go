// Package replica keeps a node's catalog equal to the database. It confirms the revision
// for readers and commits for writers, and in both cases those who wait share one round trip.
package replica

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/storage"
)

const (
	// pollInterval bounds how long a permanent delete takes to reach this node's reads by ID.
	pollInterval = 250 * time.Millisecond
	// ReadTimeout bounds one query.
	ReadTimeout  = 3 * time.Second
	writeTimeout = 10 * time.Second
	loadTimeout  = 2 * time.Minute
	maxArrivals  = 2000
)

// Replica is one node's copy of the index.
type Replica struct {
	store *storage.Store
	log   *slog.Logger

	current atomic.Pointer[catalog.Catalog]
	// committing is the catalog that the commit in flight leads to.
	committing atomic.Pointer[catalog.Catalog]

	// away says that the last contact failed, and stalled that new requests should not wait for the next.
	away, stalled atomic.Bool
	// holdUntil is when writes may go on after the database was away or went back in time.
	holdUntil atomic.Pointer[time.Time]

	waiting  sync.Mutex
	next     *round
	asked    chan struct{}
	writes   chan *write
	arrivals chan *catalog.Entry

	closed  context.Context
	close   context.CancelFunc
	workers sync.WaitGroup
}

// Open loads the index and starts following the database.
func Open(ctx context.Context, store *storage.Store, log *slog.Logger) (*Replica, error) {
	r := &Replica{
		store: store, log: log,
		asked:    make(chan struct{}, 1),
		writes:   make(chan *write, maxGroup),
		arrivals: make(chan *catalog.Entry, maxArrivals),
	}
	loaded, err := r.load(ctx)
	if err != nil {
		return nil, err
	}
	r.current.Store(loaded)
	r.holdUntil.Store(new(time.Time))
	r.closed, r.close = context.WithCancel(context.WithoutCancel(ctx))
	r.workers.Go(r.commitLoop)
	if store.Shared() {
		r.workers.Go(r.confirmLoop)
	}
	return r, nil
}

// Close stops the replica's goroutines. It does not close the store.
func (r *Replica) Close() {
	r.close()
	r.workers.Wait()
}

// Current returns the catalog as it is known, without asking the database.
func (r *Replica) Current() *catalog.Catalog { return r.current.Load() }

// Away reports whether the last attempt to reach the database failed.
func (r *Replica) Away() bool { return r.away.Load() }

// Arrivals delivers the IDs that other nodes add. It drops those that are not taken in time.
func (r *Replica) Arrivals() <-chan *catalog.Entry { return r.arrivals }

func (r *Replica) load(ctx context.Context) (*catalog.Catalog, error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	return catalog.Load(ctx, r.store)
}
