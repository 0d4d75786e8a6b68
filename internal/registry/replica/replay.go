package replica

import (
	"context"
	"errors"
	"time"

	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/storage"
)

var errOtherHistory = errors.New("the database no longer holds this node's last change")

// history is the store, or the transaction that holds its lock.
type history interface {
	Replay(ctx context.Context, from int64, each func(storage.Head, storage.Rows) error) error
}

// advance brings the current catalog to head, or past it. The writer and the
// revision query may both be at it, and neither waits for the other.
func (r *Replica) advance(ctx context.Context, source history, head storage.Head) (*catalog.Catalog, error) {
	for {
		known := r.Current()
		if known.Head == head {
			return known, nil
		}
		next := r.committing.Load()
		if next == nil || next.Head != head {
			var err error
			if next, err = r.replay(ctx, source, known); err != nil {
				return nil, err
			}
		}
		if next.Head != head && next.Head.Revision <= head.Revision {
			return nil, errOtherHistory
		}
		if r.current.CompareAndSwap(known, next) {
			return next, nil
		}
		if now := r.Current(); now.Head.Revision > head.Revision {
			return now, nil
		}
	}
}

// replay applies the changes that follow a catalog. It starts with the last change
// already applied, whose token shows that the history is still the same one.
func (r *Replica) replay(ctx context.Context, source history, known *catalog.Catalog) (*catalog.Catalog, error) {
	// A long replay may take its time, as long as rows keep coming.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(ReadTimeout, func() { cancel(errStalled) })
	defer silence.Stop()
	draft, joined := known.Draft(), known.Head.Revision == 0
	err := source.Replay(ctx, known.Head.Revision, func(head storage.Head, rows storage.Rows) error {
		silence.Reset(ReadTimeout)
		switch {
		case head == known.Head:
			joined = true
		case joined && head.Revision == draft.Head.Revision+1:
			draft.Apply(rows)
			draft.Head = head
			r.announce(draft.Catalog, rows.Schemas)
		default:
			return errOtherHistory
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case !joined:
		return nil, errOtherHistory
	case draft.Head == known.Head:
		return known, nil
	}
	return draft.Catalog, nil
}

func (r *Replica) announce(c *catalog.Catalog, rows []storage.Schema) {
	for _, row := range rows {
		if row.Purged {
			continue
		}
		select {
		case r.arrivals <- c.Entry(row.Context, row.ID):
		default:
		}
	}
}
