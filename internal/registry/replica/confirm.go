package replica

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/registryd/registryd/internal/registry/catalog"
)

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
	joined := r.join()
	if joined == nil {
		return r.Current(), errStalled
	}
	select {
	case <-joined.done:
		return r.Current(), joined.err
	case <-r.closed.Done():
		return r.Current(), errClosed
	}
}

// join returns the next round, because a query that is under way began too early. It is nil during a stall.
func (r *Replica) join() *round {
	r.waiting.Lock()
	defer r.waiting.Unlock()
	if r.stalled.Load() {
		return nil
	}
	if r.next == nil {
		r.next = &round{done: make(chan struct{})}
		select {
		case r.asked <- struct{}{}:
		default:
		}
	}
	return r.next
}

func (r *Replica) confirmLoop() {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-r.closed.Done():
			return
		case <-r.asked:
			runtime.Gosched() // requests that are ready to run can still join this round
		case <-poll.C:
		}
		r.confirm(r.takeRound())
	}
}

// confirm answers a round within ReadTimeout, though a long replay or a reload may go on after that.
func (r *Replica) confirm(waiters *round) {
	gaveUp := make(chan struct{})
	watchdog := time.AfterFunc(ReadTimeout, func() {
		defer close(gaveUp)
		r.report(errStalled, true)
		waiters.finish(errStalled)
		r.takeRound().finish(errStalled)
	})
	err := r.refresh()
	inTime := watchdog.Stop()
	if !inTime {
		<-gaveUp
	}
	r.report(err, err != nil && !inTime)
	if inTime {
		waiters.finish(err)
	}
}

// report records how the last contact with the database went.
func (r *Replica) report(err error, stalled bool) {
	if r.closed.Err() != nil {
		return
	}
	away := err != nil
	if away || r.Away() {
		r.holdWrites()
	}
	r.stalled.Store(stalled)
	switch {
	case r.away.Swap(away) == away:
	case away:
		r.log.Error("the database is away; answering from memory", "error", err)
	default:
		r.log.Info("the database is back")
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
	// This outlasts the watchdog, so that a query that hangs always counts as a stall.
	ctx, cancel := context.WithTimeout(r.closed, ReadTimeout+pollInterval)
	defer cancel()
	before := r.Current()
	head, err := r.store.Head(ctx)
	if err != nil {
		return err
	}
	// A commit of this node may have overtaken the query, which does not mean that the database went back.
	if now := r.Current(); now != before && now.Head.Revision > head.Revision {
		return nil
	}
	if _, err = r.advance(r.closed, r.store, head); errors.Is(err, errOtherHistory) {
		return r.rewind()
	}
	return err
}
