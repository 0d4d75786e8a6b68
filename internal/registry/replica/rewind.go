package replica

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/storage"
)

const (
	// systemActor is the author of the writes that a node makes by itself.
	systemActor = "registryd"
	// holdTime gives every node a few polls in which to reserve the IDs that only it has seen.
	holdTime = 4 * pollInterval
	// maxReserved is how many lost IDs one commit records.
	maxReserved = 5000
)

func (r *Replica) holdWrites() { r.holdUntil.Store(new(time.Now().Add(holdTime))) }

// rewind follows a database that lost commits, in a restore or a failover. Records carry the lost
// IDs, so they are reserved first. Until that is done the node keeps its catalog, and writes nothing.
func (r *Replica) rewind() error {
	for {
		lost := r.Current()
		if err := r.raiseMarks(lost); err != nil {
			return fmt.Errorf("the database went back in time, and the lost IDs cannot be reserved: %w", err)
		}
		r.log.Warn("the database went back in time; reloading", "knownRevision", lost.Head.Revision)
		loaded, err := r.load(r.closed)
		if err != nil {
			return err
		}
		if loaded, err = r.reserve(loaded, lost); err != nil {
			return err
		}
		r.holdWrites()
		if r.current.CompareAndSwap(lost, loaded) { // or else a last commit to the old server was acknowledged meanwhile
			return nil
		}
	}
}

func reservation(mark api.ContextMark) api.Event {
	return api.Event{Time: time.Now(), Actor: systemActor, Action: api.IDsReserved, Subject: subject.Join(mark.Name, ""), ID: mark.MaxID}
}

// raiseMarks keeps other nodes from giving out a lost ID. It cannot wait for the reload, which may take seconds.
func (r *Replica) raiseMarks(lost *catalog.Catalog) error {
	return r.locked(time.Now().Add(writeTimeout), func(ctx context.Context, tx storage.Tx) error {
		stored, err := tx.Contexts(ctx)
		if err != nil {
			return err
		}
		var changes []storage.Change
		for mark := range lost.Contexts() {
			if old, found := stored[mark.Name]; !found || old.MaxID < mark.MaxID {
				mark.Deleted = !found || old.Deleted
				changes = append(changes, storage.Change{Event: reservation(mark), Rows: storage.Rows{Contexts: []api.ContextMark{mark}}})
			}
		}
		if len(changes) == 0 {
			return nil
		}
		number(changes, tx.Head)
		return tx.Commit(ctx, changes)
	})
}

// reserve records the lost IDs as purged, so that registering the same content again brings each back.
func (r *Replica) reserve(loaded, lost *catalog.Catalog) (*catalog.Catalog, error) {
	missing, reused := map[string][]*catalog.Entry{}, map[string][]int{}
	for e := range lost.Entries() {
		if now := loaded.Entry(e.Context, e.ID()); now == nil {
			missing[e.Context] = append(missing[e.Context], e)
		} else if now.Hash != e.Hash {
			reused[e.Context] = append(reused[e.Context], e.ID())
		}
	}
	for name, ids := range reused {
		r.log.Error("the database lost IDs and has given them to other schemas; records that carry them may be misread",
			"context", name, "count", len(ids), "lowest", slices.Min(ids), "highest", slices.Max(ids))
	}
	for _, entries := range missing {
		for chunk := range slices.Chunk(entries, maxReserved) {
			err := r.locked(time.Now().Add(writeTimeout), func(ctx context.Context, tx storage.Tx) (err error) {
				if loaded, err = r.replay(ctx, tx, loaded); err == nil {
					loaded, err = bury(ctx, tx, loaded.Draft(), chunk)
				}
				return err
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return loaded, nil
}

// bury commits tombstones for those of one context's entries that no other node has buried yet.
func bury(ctx context.Context, tx storage.Tx, draft *catalog.Draft, entries []*catalog.Entry) (*catalog.Catalog, error) {
	mark := draft.Context(entries[0].Context)
	var rows storage.Rows
	for _, e := range entries {
		if draft.Entry(e.Context, e.ID()) == nil {
			rows.Schemas, mark.MaxID = append(rows.Schemas, e.Tombstone()), max(mark.MaxID, e.ID())
		}
	}
	if len(rows.Schemas) == 0 {
		return draft.Catalog, nil
	}
	rows.Contexts = []api.ContextMark{mark}
	draft.Record(reservation(mark), rows)
	draft.Head = number(draft.Changes, tx.Head)
	return draft.Catalog, tx.Commit(ctx, draft.Changes)
}
