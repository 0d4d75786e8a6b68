package registry

import (
	"encoding/hex"
	"iter"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/storage"
)

// Export writes the whole registry at the view's revision. Settings come last,
// and a version follows those that it refers to.
func (v *View) Export(write func(*api.ExportLine) error) error {
	if err := v.require(access.Admin, ""); err != nil {
		return err
	}
	if v.Stale {
		return errAway
	}
	lines, err := -1, error(nil)
	emit := func(line api.ExportLine) {
		if lines++; err == nil {
			err = write(&line)
		}
	}
	emit(api.ExportLine{Header: &api.ExportHeader{Format: api.ExportFormat, Revision: v.Revision()}})
	for mark := range v.catalog.Contexts() {
		emit(api.ExportLine{Context: &mark})
	}
	for e := range v.catalog.Entries() {
		if e.Purged() {
			emit(api.ExportLine{Purged: &api.PurgedID{Context: e.Context, ID: e.ID(), Hash: hex.EncodeToString(e.Hash[:]), Basis: e.Basis}})
		}
	}
	for chunk := range chunks(v.targetsFirst(), fetchChunk) {
		if err != nil {
			return err
		}
		versions, readErr := v.exportVersions(chunk)
		if readErr != nil {
			return readErr
		}
		for i := range versions {
			emit(api.ExportLine{Version: &versions[i]})
		}
	}
	for row := range v.catalog.Settings("") {
		emit(api.ExportLine{Setting: &row})
	}
	emit(api.ExportLine{End: &api.ExportEnd{Lines: lines}})
	return err
}

// exportVersions reads past the cache, so that a backup does not push out what clients are using.
func (v *View) exportVersions(places []place) ([]api.StoredVersion, error) {
	entries, contents := make([]*catalog.Entry, len(places)), map[storage.Hash]*Content{}
	for i, p := range places {
		entries[i] = p.version.Entry
	}
	if err := v.registry.fetch(v.ctx, entries, func(hash storage.Hash, s api.Schema) { contents[hash] = &Content{Schema: s} }); err != nil {
		return nil, v.unreachable(err)
	}
	records := make([]Record, len(places))
	for i, p := range places {
		if records[i] = newRecord(p.name, p.version, contents[entries[i].Hash]); records[i].Content == nil {
			return nil, errPurgedMeanwhile
		}
	}
	return v.Stored(records...)
}

func (v *View) targetsFirst() iter.Seq[place] {
	return func(yield func(place) bool) {
		seen := map[*catalog.Version]bool{} // only versions that references lead to or from
		var visit func(place) bool
		visit = func(p place) bool {
			if seen[p.version] {
				return true
			}
			if e := p.version.Entry; len(e.References) > 0 || v.isReferenced(p.name, int(p.version.Number), true, nil) {
				seen[p.version] = true
				for _, ref := range e.References {
					if name, target := v.catalog.Target(e.Context, ref); target != nil && !visit(place{name, target}) {
						return false
					}
				}
			}
			return yield(p)
		}
		for s := range v.catalog.Subjects("") {
			for i := range s.Versions {
				if !visit(place{s.Name, &s.Versions[i]}) {
					return
				}
			}
		}
	}
}
