package registry

import (
	"iter"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
)

// ByID returns the schema with an ID, as one of the versions that hold it. The hint is
// Confluent's subject parameter: a context to look in, or a subject that holds the ID.
func (v *View) ByID(id int, hint string) (Record, error) {
	p, err := v.findID(id, hint)
	if err != nil {
		return Record{}, err
	}
	return v.record(p.name, p.version)
}

// IsFinal reports whether a record that ByID recalled is the answer whatever this node has yet to learn.
// It is not if it stands in for a subject that may hold the same number in another context.
func (v *View) IsFinal(r *Record, hint string) bool {
	_, name := subject.Split(hint)
	return name == "" || r.Subject == subject.Canonical(hint)
}

func (v *View) findID(id int, hint string) (place, error) {
	if hint = subject.Canonical(hint); v.visible(hint) {
		hint = v.unalias(hint)
	}
	context, name := subject.Split(hint)
	if name != "" {
		if p := v.holderNamed(hint, id); p.version != nil {
			return p, nil
		}
		for other := range v.namesakes(hint) {
			if p := v.holderNamed(other, id); p.version != nil {
				return p, nil
			}
		}
	}
	if name == "" || context == subject.DefaultContext {
		if p := v.anyHolder(v.catalog.Entry(context, id)); p.version != nil {
			return p, nil
		}
	}
	return place{}, v.miss(api.SchemaNotFound, "Schema %d not found", id)
}

func (v *View) holderNamed(name string, id int) place {
	p := place{name: name}
	if e := v.catalog.Entry(subject.Context(name), id); e != nil && v.visible(name) {
		for version := range v.catalog.HoldersIn(name, e) {
			if p.version == nil || p.version.Deleted || !version.Deleted {
				p.version = version
			}
		}
	}
	return p
}

// anyHolder returns a visible version that holds an entry, a live one if there is any. e may be nil.
func (v *View) anyHolder(e *catalog.Entry) (found place) {
	if e == nil {
		return found
	}
	for s, version := range v.catalog.Holders(e) {
		if v.visible(s.Name) && (found.version == nil || !version.Deleted) {
			if found = (place{s.Name, version}); !version.Deleted {
				break
			}
		}
	}
	return found
}

// MaxID returns the highest ID that a record's context has given.
func (v *View) MaxID(r *Record) int { return v.catalog.Context(r.entry.Context).MaxID }

// Holders lists the subjects that hold an ID, each with its highest such version.
func (v *View) Holders(id int, hint string, deleted bool, page Page) ([]api.SubjectVersion, error) {
	p, err := v.findID(id, hint)
	if err != nil {
		return nil, err
	}
	return paged(func(yield func(api.SubjectVersion) bool) {
		var last api.SubjectVersion
		for s, version := range v.catalog.Holders(p.version.Entry) {
			if version.Deleted && !deleted || !v.visible(s.Name) {
				continue
			}
			if last.Version > 0 && last.Subject != s.Name && !yield(last) {
				return
			}
			last = api.SubjectVersion{Subject: s.Name, Version: int(version.Number)}
		}
		if last.Version > 0 {
			yield(last)
		}
	}, page), nil
}

// withGUID yields a visible holder of each ID that has the GUID, the default context's first.
func (v *View) withGUID(text string) iter.Seq[place] {
	return func(yield func(place) bool) {
		guid, ok := parseGUID(text)
		if !ok {
			return
		}
		for e := range v.catalog.WithGUID(guid) {
			if p := v.anyHolder(e); p.version != nil && !yield(p) {
				return
			}
		}
	}
}

// ByGUID returns the schema with a GUID, as one of the versions that hold it.
func (v *View) ByGUID(guid string) (Record, error) { return v.ByGUIDIn(subject.DefaultContext, guid) }

// ByGUIDIn prefers a context's own schema, because a GUID covers only the names
// of references, and each context has other schemas under those.
func (v *View) ByGUIDIn(context, guid string) (Record, error) {
	var found place
	for p := range v.withGUID(guid) {
		if found.version == nil || p.version.Entry.Context == context && found.version.Entry.Context != context {
			found = p
		}
	}
	if found.version == nil {
		return Record{}, v.miss(api.SchemaNotFound, "Schema %s not found", guid)
	}
	return v.record(found.name, found.version)
}

// IDsOfGUID lists the IDs that have a GUID.
func (v *View) IDsOfGUID(guid string) ([]api.ContextID, error) {
	ids := []api.ContextID{}
	for p := range v.withGUID(guid) {
		ids = append(ids, api.ContextID{Context: p.version.Entry.Context, ID: p.version.Entry.ID()})
	}
	if len(ids) == 0 && v.Stale {
		return nil, errAway
	}
	return ids, nil
}
