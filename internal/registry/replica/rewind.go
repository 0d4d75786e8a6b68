package replica

import (
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/storage"
)

// systemActor is the author of the writes that a node makes by itself.
const systemActor = "registryd"

// reload reads everything again after a restore or a failover that lost commits.
// The caller holds advancing.
func (r *Replica) reload(known *catalog.Catalog) (*catalog.Catalog, error) {
	r.log.Warn("the database went back in time; reloading", "knownRevision", known.Head.Revision)
	r.stalled.Store(true)
	loaded, err := r.load(r.closed)
	if err != nil {
		return nil, err
	}
	r.stalled.Store(false)
	r.forgotten = append(r.forgotten, known)
	// Every commit reserves the forgotten IDs first. This one tells the other nodes without delay.
	go func() { _ = r.Write(func(*catalog.Draft) error { return nil }) }()
	return loaded, nil
}

// reserve records the IDs of a lost history as purged. Records that carry them exist, so
// no other schema may have them, and registering the same content again brings them back.
func reserve(d *catalog.Draft, lost *catalog.Catalog) {
	missing := map[string][]storage.Schema{}
	for e := range lost.Entries() {
		if d.Entry(e.Context, e.ID()) == nil {
			missing[e.Context] = append(missing[e.Context], e.Tombstone())
		}
	}
	for old := range lost.Contexts() {
		mark := d.Context(old.Name)
		if mark.MaxID >= old.MaxID && len(missing[old.Name]) == 0 {
			continue
		}
		mark.MaxID = max(mark.MaxID, old.MaxID)
		d.Record(api.Event{Time: time.Now(), Actor: systemActor, Action: api.IDsReserved, Subject: subject.Join(mark.Name, ""), ID: mark.MaxID},
			storage.Rows{Contexts: []api.ContextMark{mark}, Schemas: missing[old.Name]})
	}
}
