package registry

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/storage"
)

// Register stores a schema as a subject's next version, or returns the version that already
// holds it. stale says that the latter was answered from memory while the database was away.
func (r *Registry) Register(ctx context.Context, caller *access.Caller, name string, body api.Registration, options RegisterOptions) (_ Record, stale bool, _ error) {
	req := &request{subject: name, Registration: body, RegisterOptions: options}
	v := r.Recall(ctx, caller)
	p, err := v.plan(req)
	// A write catches up under the lock. Any other outcome is an answer, and must be confirmed.
	if err != nil || !p.writes(req) {
		recalled := v
		if v = r.Read(ctx, caller); v.catalog != recalled.catalog && (err != nil || !p.holds(v, req)) || recalled.Stale && !v.Stale {
			p, err = v.plan(req)
		}
		if v.Stale && !hasCode(err, api.Forbidden) && (err != nil || p.existing == nil) {
			return Record{}, false, errAway
		}
	}
	if err != nil {
		return Record{}, false, err
	}
	version := p.existing
	if p.writes(req) {
		err = r.write(ctx, caller, func(t tx) (err error) {
			if p, err = t.replan(p, req); err == nil {
				version, err = t.carryOut(p, req)
			}
			return err
		})
	}
	switch {
	case err != nil:
		return Record{}, false, err
	case version == nil:
		return Record{}, false, p.judge.refuse(p.name, p.refusal)
	}
	record, err := v.record(p.name, version)
	return record, v.Stale && p.existing != nil, err
}

func (p *plan) writes(r *request) bool { return p.existing == nil && (p.refusal == nil || r.Force) }

func (t tx) replan(p *plan, r *request) (*plan, error) {
	if p != nil && p.holds(t.View, r) {
		return p, nil
	}
	return t.plan(r)
}

// carryOut returns the version that holds the plan's schema, adding it if need be, or nil if the plan is a refusal.
func (t tx) carryOut(p *plan, r *request) (*catalog.Version, error) {
	if !p.writes(r) {
		return p.existing, nil
	}
	row := storage.Schema{
		Context: subject.Context(p.name), Hash: p.hash, Basis: p.candidate.links.basis,
		GUID: p.guid, Type: p.content.Type, References: p.content.References, Content: &p.content,
	}
	added := storage.Version{Subject: p.name, Number: p.number, Context: row.Context, Time: time.Now().UnixMilli(), Actor: t.caller.Name}
	if sent := &p.candidate.sent; isProtoText(sent) && sent.Text != p.content.Text {
		added.Source = sent.Text
	}
	var err error
	if p.id != nil {
		row.ID = *p.id
		err = t.importVersion(row, added)
	} else {
		row.ID = t.chooseID(p, &row)
		err = t.addVersion(p, row, added)
	}
	if err != nil {
		return nil, err
	}
	version := t.catalog.Subject(p.name).Version(p.number)
	if unsaved := version.Entry.Unsaved.Load(); unsaved != nil && unsaved.Content == row.Content {
		version.Entry.Unsaved.Store(&catalog.Unsaved{Content: row.Content, Parsed: p.candidate.schema})
	}
	return new(*version), nil
}

// chooseID returns the ID that the content has or once had in its context, or else the next one.
func (t tx) chooseID(p *plan, row *storage.Schema) int {
	var best *catalog.Entry
	for e := range t.catalog.WithHash(row.Context, row.Hash) {
		if !e.Purged() || (best == nil || best.Purged()) && sameBasis(e.Basis, row.Basis) {
			best = e
		}
	}
	// An import keeps its text, which may be the very spelling that was sent.
	if sent := &p.candidate.sent; best == nil && !p.candidate.normalize && sent.Text != p.content.Text {
		hash := identity(sent)
		for e := range t.catalog.WithHash(row.Context, hash) {
			if sameBasis(e.Basis, row.Basis) {
				best, row.Hash, row.GUID, row.Content = e, hash, confluentGUID(sent), sent
			}
		}
	}
	if best != nil {
		return best.ID()
	}
	return t.catalog.Context(row.Context).MaxID + 1
}

func (t tx) addVersion(p *plan, row storage.Schema, added storage.Version) error {
	rows, err := t.rowsFor(row, added)
	if err != nil {
		return notPermitted(err)
	}
	// A schema that comes back leaves its soft-deleted place, unless something refers to that.
	if e := t.catalog.Entry(row.Context, row.ID); e != nil {
		for old := range t.catalog.HoldersIn(p.name, e) {
			if old.Deleted && !t.isReferenced(p.name, int(old.Number), true, nil) {
				rows.Versions = append(rows.Versions, storage.Version{Step: storage.Removed, Subject: p.name, Number: int(old.Number)})
			}
		}
	}
	action := api.Registered
	if p.refusal != nil {
		action = api.Forced
	}
	t.record(api.Event{Action: action, Subject: p.name, Version: added.Number, ID: row.ID}, rows)
	return nil
}

// importVersion adds a version in IMPORT mode. Sending it again changes nothing, except that it undoes a soft delete.
func (t tx) importVersion(row storage.Schema, added storage.Version) error {
	rows, err := t.rowsFor(row, added)
	if err != nil {
		return notPermitted(err)
	}
	if old := t.catalog.Subject(added.Subject).Version(added.Number); old != nil {
		if !old.Deleted {
			return nil
		}
		rows.Versions = append([]storage.Version{{Step: storage.Removed, Subject: added.Subject, Number: added.Number}}, rows.Versions...)
	}
	t.record(api.Event{Action: api.Imported, Subject: added.Subject, Version: added.Number, ID: row.ID}, rows)
	return nil
}

func notPermitted(conflict error) error { return fail(api.NotPermitted, "%v", conflict) }

var errOutOfRange = errors.New("IDs and version numbers end at 2147483647")

// rowsFor returns the rows that put a schema under an ID and that ID at a version.
// Every version is added through it, and it never lets either come to mean something else.
func (t tx) rowsFor(row storage.Schema, added storage.Version) (rows storage.Rows, err error) {
	if row.ID > math.MaxInt32 || added.Number > math.MaxInt32 {
		return rows, errOutOfRange
	}
	if rows, err = t.claim(row); err != nil {
		return rows, err
	}
	if old := t.catalog.Subject(added.Subject).Version(added.Number); old != nil && old.Entry.ID() != row.ID {
		return rows, fail(api.NotPermitted, "Version %d of subject '%s' already holds ID %d, and cannot be overwritten with ID %d.",
			added.Number, added.Subject, old.Entry.ID(), row.ID)
	}
	added.ID = row.ID
	rows.Versions = []storage.Version{added}
	return rows, nil
}

// claim returns the rows, if any are needed, that make an ID name a content.
func (t tx) claim(row storage.Schema) (rows storage.Rows, err error) {
	e := t.catalog.Entry(row.Context, row.ID)
	if e != nil && (e.Hash != row.Hash || e.Purged() && !sameBasis(e.Basis, row.Basis)) {
		return rows, fail(api.NotPermitted, "Overwrite new schema with id %d in context %s is not permitted: that ID names another schema, or did before a permanent delete.",
			row.ID, row.Context)
	}
	if e != nil && e.Purged() && !row.Purged && e.Basis != 0 && row.Basis == 0 {
		return rows, fail(api.NotPermitted, "ID %d in context %s was permanently deleted, and comes back only after the versions that it refers to.", row.ID, row.Context)
	}
	if e == nil || e.Purged() && !row.Purged {
		rows.Schemas = []storage.Schema{row}
	}
	old := t.catalog.Context(row.Context)
	if mark := (api.ContextMark{Name: row.Context, MaxID: max(old.MaxID, row.ID), Deleted: old.Deleted && row.Purged}); mark != old || e == nil {
		rows.Contexts = []api.ContextMark{mark}
	}
	return rows, nil
}
