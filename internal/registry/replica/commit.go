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
	if errors.Is(err, context.DeadlineExceeded) {
		// Those behind have little time left. The next write then waits long enough to evict a silent holder.
		group = r.gather(group)
	}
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
	for {
		err := r.locked(group[0].deadline, func(ctx context.Context, tx storage.Tx) error {
			base, err := r.advance(ctx, tx, tx.Head)
			switch {
			case err != nil:
				return err
			case base.Head != tx.Head, r.Away(), time.Now().Before(*r.holdUntil.Load()):
				return errTooEarly
			case gather != nil:
				group = gather(group)
			}
			result, changes := runEdits(base, group)
			return r.publish(ctx, tx, base, result, changes)
		})
		if errors.Is(err, errTooEarly) || errors.Is(err, errOtherHistory) {
			if err = r.settle(group[0].deadline); err == nil {
				continue
			}
		}
		return group, err
	}
}

var errTooEarly = errors.New("the database has only just come back")

// settle waits, without the lock, until this node and the others have seen what became of the database.
func (r *Replica) settle(deadline time.Time) error {
	if _, err := r.Confirm(); err != nil {
		return err
	}
	until := *r.holdUntil.Load()
	if until.After(deadline) || time.Now().After(deadline) {
		return errTooEarly
	}
	select {
	case <-time.After(time.Until(until)):
		return nil
	case <-r.closed.Done():
		return errClosed
	}
}

// locked runs do while no other writer in the cluster runs, if the lock comes before the deadline.
func (r *Replica) locked(deadline time.Time, do func(context.Context, storage.Tx) error) error {
	ctx, cancel := context.WithDeadline(r.closed, deadline)
	defer cancel()
	tx, err := r.store.Lock(ctx)
	if err != nil {
		return err
	}
	ctx, cancel = context.WithTimeout(r.closed, writeTimeout)
	defer cancel()
	defer tx.Release(ctx)
	return do(ctx, tx)
}

// publish commits the changes that lead from base to result, and makes result current.
func (r *Replica) publish(ctx context.Context, tx storage.Tx, base, result *catalog.Catalog, changes []storage.Change) error {
	if len(changes) == 0 {
		return nil
	}
	result.Head = number(changes, base.Head)
	r.committing.Store(result)
	defer r.committing.Store(nil)
	if err := tx.Commit(ctx, changes); err != nil || r.current.CompareAndSwap(base, result) {
		return err
	}
	// A reader has moved on first: past this commit, or to a server that took over without it.
	now := r.Current()
	for i := range changes {
		for _, row := range changes[i].Rows.Schemas {
			if e := now.Entry(row.Context, row.ID); e == nil || e.Hash != row.Hash {
				return errors.New("the database lost the commit")
			}
		}
	}
	return nil
}

// runEdits applies each write on top of those before it.
func runEdits(base *catalog.Catalog, group []*write) (*catalog.Catalog, []storage.Change) {
	result, changes := base, []storage.Change(nil)
	for _, w := range group {
		draft := result.Draft()
		if w.err = w.run(draft); w.err == nil && len(draft.Changes) > 0 {
			result, changes = draft.Catalog, append(changes, draft.Changes...)
		}
	}
	return result, changes
}

// number gives one commit's changes their revisions and token, and returns the state that they lead to.
func number(changes []storage.Change, after storage.Head) storage.Head {
	head := storage.Head{Revision: after.Revision, Token: rand.Int64()}
	for i := range changes {
		head.Revision++
		changes[i].Revision, changes[i].Token = head.Revision, head.Token
	}
	return head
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
