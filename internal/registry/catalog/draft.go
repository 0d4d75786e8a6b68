package catalog

import (
	"slices"
	"sync/atomic"
	"unique"

	"github.com/tidwall/btree"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/storage"
)

// degree is a compromise: a write copies one node on each level of each tree.
const degree = 16

var serial atomic.Uint64

// Draft is a private copy of a catalog that can be changed. Dropping it undoes the changes.
// Once its Catalog is shared, or drafted again, it must not be changed further.
type Draft struct {
	*Catalog
	// Changes lists what was recorded, in order.
	Changes []storage.Change
	editor  uint64
}

func empty() *Draft {
	options := btree.Options{Degree: degree, NoLocks: true}
	return &Draft{editor: serial.Add(1), Catalog: &Catalog{
		SettingsEdition: serial.Add(1),
		contexts:        btree.NewMap[string, contextRow](degree),
		settings:        btree.NewMap[string, *api.Setting](degree),
		subjects:        btree.NewMap[string, *Subject](degree),
		ids:             btree.NewMap[idKey, *Entry](degree),
		hashes:          btree.NewBTreeGOptions(byDigest, options),
		guids:           btree.NewBTreeGOptions(byDigest, options),
		holders:         btree.NewBTreeGOptions(byID, options),
		referrers:       btree.NewBTreeGOptions(byVersion, options),
	}}
}

// Draft starts a change of the catalog.
func (c *Catalog) Draft() *Draft {
	// Copy writes to its receiver, which readers share, so it is called on a shallow copy.
	return &Draft{editor: serial.Add(1), Catalog: &Catalog{
		Head:            c.Head,
		SettingsEdition: c.SettingsEdition,
		contexts:        new(*c.contexts).Copy(),
		settings:        new(*c.settings).Copy(),
		subjects:        new(*c.subjects).Copy(),
		ids:             new(*c.ids).Copy(),
		hashes:          new(*c.hashes).Copy(),
		guids:           new(*c.guids).Copy(),
		holders:         new(*c.holders).Copy(),
		referrers:       new(*c.referrers).Copy(),
	}}
}

// KeepSubjects makes the subjects read from the draft so far stay as they are: later changes copy them.
func (d *Draft) KeepSubjects() { d.editor = serial.Add(1) }

// Record applies a new change and keeps it for the commit.
func (d *Draft) Record(event api.Event, rows storage.Rows) {
	d.Apply(rows)
	d.Changes = append(d.Changes, storage.Change{Event: event, Rows: rows})
}

// Apply makes the draft reflect rows.
func (d *Draft) Apply(rows storage.Rows) {
	for _, row := range rows.Contexts {
		d.putContext(row)
	}
	for _, row := range rows.Schemas {
		d.putSchema(row)
	}
	for _, row := range rows.Versions {
		d.putVersion(row)
	}
	for _, row := range rows.Settings {
		d.putSetting(row)
	}
}

// putContext adds or replaces a context.
func (d *Draft) putContext(mark api.ContextMark) {
	row, known := d.contexts.Get(mark.Name)
	if !known {
		row = newContextRow(mark.Name, d.contexts.Len())
	}
	row.ContextMark = mark
	d.contexts.Set(mark.Name, row)
}

// putSetting replaces a scope's row, or removes it if it is empty.
func (d *Draft) putSetting(row api.Setting) {
	d.SettingsEdition = serial.Add(1)
	if row.Config == nil && row.Mode == "" {
		d.settings.Delete(row.Subject)
	} else {
		d.settings.Set(row.Subject, &row)
	}
}

// putSchema adds, purges or restores an ID.
func (d *Draft) putSchema(row storage.Schema) {
	e := new(Entry)
	d.describe(e, row)
	if old, replaced := d.ids.Load(e.key, e); replaced {
		d.guids.Delete(newDigestItem(old.GUID[:], old.key))
		for _, ref := range old.References {
			d.referrers.Delete(referenceLink(old, ref))
		}
	}
	d.hashes.Set(newDigestItem(e.Hash[:], e.key))
	if !e.Purged() {
		d.guids.Set(newDigestItem(e.GUID[:], e.key))
	}
	for _, ref := range e.References {
		d.referrers.Set(referenceLink(e, ref))
	}
}

// describe fills in a new entry.
func (d *Draft) describe(e *Entry, row storage.Schema) {
	context, _ := d.contexts.Get(row.Context)
	e.traits, e.Hash, e.GUID, e.Basis, e.key = context.plain[row.Type], row.Hash, row.GUID, row.Basis, context.key(row.ID)
	if e.traits == nil || len(row.References) > 0 {
		e.traits = &traits{context.Name, row.Type, row.References}
	}
	if row.Content != nil {
		e.Unsaved.Store(&Unsaved{Content: row.Content})
	}
}

func referenceLink(from *Entry, ref api.Reference) link {
	return link{from.key, subject.In(from.Context, ref.Subject), int32(ref.Version)}
}

// putVersion adds, soft-deletes or removes a version.
func (d *Draft) putVersion(row storage.Version) {
	s := d.editSubject(row.Subject)
	i, _ := s.search(row.Number)
	switch row.Step {
	case storage.Added:
		d.holders.Load(d.insertVersion(s, i, row))
	case storage.SoftDeleted:
		s.Versions[i].Deleted = true
	case storage.Removed:
		d.holders.Delete(link{s.Versions[i].Entry.key, s.Name, int32(row.Number)})
		if s.Versions = slices.Delete(s.Versions, i, i+1); len(s.Versions) == 0 {
			d.subjects.Delete(sortKey(s.Name))
		}
	}
}

// insertVersion puts a version at its index, and returns its link for the holders.
func (d *Draft) insertVersion(s *Subject, i int, row storage.Version) link {
	e := d.Entry(row.Context, row.ID)
	s.Versions = slices.Insert(s.Versions, i, Version{e, row.Time, unique.Make(row.Actor), int32(row.Number), row.Deleted})
	return link{e.key, s.Name, int32(row.Number)}
}

// editSubject returns a subject that only this draft sees, copying it on first use.
func (d *Draft) editSubject(name string) *Subject {
	old := d.Subject(name)
	if old != nil && old.editor == d.editor {
		return old
	}
	s := &Subject{Name: name, editor: d.editor}
	if old != nil {
		s.Name, s.Versions = old.Name, append(make([]Version, 0, len(old.Versions)+1), old.Versions...)
	}
	d.subjects.Set(sortKey(s.Name), s)
	return s
}
