package replica

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/storage"
)

// maxGroup is how many writes share a commit.
const maxGroup = 256

// ErrAway marks a write that did not reach the database, or whose commit was not confirmed.
var ErrAway = errors.New("the database is unavailable")

type write struct {
	edit     func(*catalog.Draft) error
	deadline time.Time
	err      error
	done     chan struct{}
}

// Write runs edit on a draft of the newest state while no other writer in the cluster runs,
// and commits what it records. If edit fails, nothing of it is kept. edit may be run twice.
func (r *Replica) Write(edit func(*catalog.Draft) error) error {
	if r.stalled.Load() {
		return errors.Join(ErrAway, errStalled)
	}
	w := &write{edit: edit, deadline: time.Now().Add(writeTimeout), done: make(chan struct{})}
	select {
	case r.writes <- w:
	case <-r.closed.Done():
	}
	select {
	case <-w.done:
		return w.err
	case <-r.closed.Done():
		r.workers.Wait() // edit must not outlive this call
		return errors.Join(ErrAway, errClosed)
	}
}

func (r *Replica) commitLoop() {
	for {
		select {
		case <-r.closed.Done():
			return
		case first := <-r.writes:
			r.serve([]*write{first})
		}
	}
}

// serve commits a group and answers its members.
func (r *Replica) serve(group []*write) {
	group, err := r.commit(group, r.gather)
	for _, w := range group {
		own := err
		if errors.Is(err, storage.ErrRejected) && len(group) > 1 { // one's failure must not fail the rest
			_, own = r.commit([]*write{w}, nil)
		}
		if errors.Is(own, storage.ErrRejected) {
			w.err = own
		} else if own != nil {
			w.err = errors.Join(ErrAway, own)
		}
		close(w.done)
	}
}

// gather adds the writes that are waiting.
func (r *Replica) gather(group []*write) []*write {
	for len(group) < maxGroup {
		select {
		case w := <-r.writes:
			group = append(group, w)
		default:
			return group
		}
	}
	return group
}

// commit stores a group in one transaction. If gather is given, it enlarges the group after the
// wait for the lock. An error is the whole group's, since one's answer may rest on another's write.
func (r *Replica) commit(group []*write, gather func([]*write) []*write) ([]*write, error) {
	ctx, cancel := context.WithDeadline(r.closed, group[0].deadline)
	defer cancel()
	tx, err := r.store.Lock(ctx)
	if gather != nil {
		group = gather(group)
	}
	if err != nil {
		return group, err
	}
	ctx, cancel = context.WithTimeout(r.closed, writeTimeout)
	defer cancel()
	defer tx.Release(ctx)
	base, err := r.advance(tx.Head)
	if err != nil {
		return group, err
	}
	if base.Head != tx.Head {
		return group, errOtherHistory
	}
	forgotten := r.pendingReservations()
	result, changes := runEdits(base, forgotten, group)
	if len(changes) > 0 {
		r.committing.Store(result)
		defer r.committing.Store(nil)
		if err := tx.Commit(ctx, changes); err != nil {
			return group, err
		}
	}
	r.advancing.Lock()
	defer r.advancing.Unlock()
	r.forgotten = r.forgotten[len(forgotten):]
	if len(changes) > 0 && r.Current().Head == base.Head { // or else a reader has seen the commit first
		r.current.Store(result)
	}
	return group, nil
}

func (r *Replica) pendingReservations() []*catalog.Catalog {
	r.advancing.Lock()
	defer r.advancing.Unlock()
	return r.forgotten
}

// runEdits applies each write on top of those before it, and numbers the changes.
func runEdits(base *catalog.Catalog, forgotten []*catalog.Catalog, group []*write) (*catalog.Catalog, []storage.Change) {
	result, changes := base, []storage.Change(nil)
	keep := func(d *catalog.Draft) {
		if len(d.Changes) > 0 {
			result, changes = d.Catalog, append(changes, d.Changes...)
		}
	}
	for _, lost := range forgotten {
		draft := result.Draft()
		reserve(draft, lost)
		keep(draft)
	}
	for _, w := range group {
		draft := result.Draft()
		if w.err = w.run(draft); w.err == nil {
			keep(draft)
		}
	}
	token := rand.Int64()
	for i := range changes {
		changes[i].Revision, changes[i].Token = base.Head.Revision+int64(i)+1, token
		result.Head = changes[i].Head()
	}
	return result, changes
}

// run keeps a fault in one write from ending the process, as the HTTP server does for a request.
func (w *write) run(d *catalog.Draft) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return w.edit(d)
}
