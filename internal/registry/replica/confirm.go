package replica

import (
	"context"
	"errors"
	"time"

	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/storage"
)

// replayPage is how many changes one query brings.
const replayPage = 2000

var (
	errStalled = errors.New("the database is not answering")
	errClosed  = errors.New("the registry is shutting down")
)

// round is one revision query and the readers that wait for it.
type round struct {
	done chan struct{}
	err  error
}

// Confirm returns a catalog that holds every write committed before the call.
// If the database is away it returns the last known catalog, and an error.
func (r *Replica) Confirm() (*catalog.Catalog, error) {
	if !r.store.Shared() {
		return r.Current(), nil
	}
	if r.stalled.Load() {
		return r.Current(), errStalled
	}
	// A query that is under way began too early, so this joins the one after it.
	r.waiting.Lock()
	if r.next == nil {
		r.next = &round{done: make(chan struct{})}
		signal(r.asked)
	}
	joined := r.next
	r.waiting.Unlock()
	select {
	case <-joined.done:
		return r.Current(), joined.err
	case <-r.closed.Done():
		return r.Current(), errClosed
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (r *Replica) confirmLoop() {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-r.closed.Done():
			return
		case <-r.asked:
			if r.stalled.Load() { // those who joined during the query that timed out need not wait for another
				r.takeRound().finish(errStalled)
				continue
			}
		case <-poll.C:
		}
		waiters := r.takeRound()
		waiters.finish(r.refresh())
	}
}

func (r *Replica) takeRound() *round {
	r.waiting.Lock()
	defer r.waiting.Unlock()
	taken := r.next
	r.next = nil
	return taken
}

func (w *round) finish(err error) {
	if w != nil {
		w.err = err
		close(w.done)
	}
}

func (r *Replica) refresh() error {
	ctx, cancel := context.WithTimeout(r.closed, ReadTimeout)
	defer cancel()
	before := r.Current()
	head, err := r.store.Head(ctx)
	// A commit of this node may have overtaken the query, which does not mean that the database went back.
	if now := r.Current(); err == nil && head != now.Head && (now == before || head.Revision >= now.Head.Revision) {
		_, err = r.advance(head)
	}
	if r.closed.Err() != nil {
		return errClosed
	}
	r.stalled.Store(err != nil && ctx.Err() != nil)
	if away := err != nil; r.away.Swap(away) != away {
		if away {
			r.log.Error("the database is away; answering from memory", "error", err)
		} else {
			r.log.Info("the database is back")
		}
	}
	return err
}

// advance brings the current catalog to head, or past it.
func (r *Replica) advance(head storage.Head) (*catalog.Catalog, error) {
	r.advancing.Lock()
	defer r.advancing.Unlock()
	known := r.Current()
	if known.Head == head {
		return known, nil
	}
	next := r.committing.Load()
	if next == nil || next.Head != head {
		var err error
		if next, err = r.replay(known); errors.Is(err, errOtherHistory) {
			next, err = r.reload(known)
		}
		if err != nil {
			return nil, err
		}
	}
	r.current.Store(next)
	return next, nil
}

var errOtherHistory = errors.New("the database no longer holds this node's last change")

// replay applies the changes that follow a catalog. Each page starts with the last
// change already applied, whose token shows that the history is still the same one.
func (r *Replica) replay(known *catalog.Catalog) (*catalog.Catalog, error) {
	draft := known.Draft()
	for more := true; more; {
		ctx, cancel := context.WithTimeout(r.closed, ReadTimeout)
		changes, err := r.store.Changes(ctx, draft.Head.Revision, replayPage)
		cancel()
		if err != nil {
			return nil, err
		}
		more = len(changes) == replayPage
		if draft.Head.Revision > 0 {
			if len(changes) == 0 || changes[0].Head() != draft.Head {
				return nil, errOtherHistory
			}
			changes = changes[1:]
		}
		for i := range changes {
			if changes[i].Revision != draft.Head.Revision+1 {
				return nil, errOtherHistory
			}
			draft.Apply(changes[i].Rows)
			draft.Head = changes[i].Head()
			r.announce(draft.Catalog, changes[i].Rows.Schemas)
		}
	}
	return draft.Catalog, nil
}

func (r *Replica) announce(c *catalog.Catalog, rows []storage.Schema) {
	for _, row := range rows {
		select {
		case r.arrivals <- c.Entry(row.Context, row.ID):
		default:
		}
	}
}
