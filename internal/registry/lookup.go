package registry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
)

const (
	// closestAmong is how many of the newest versions a failed lookup is compared with.
	closestAmong = 10
	// shownChanges is how many differences a one-line summary names.
	shownChanges = 3
)

// Lookup returns the version of a subject that holds a schema.
func (v *View) Lookup(requested string, s api.Schema, normalize, deleted bool) (Record, error) {
	name, err := v.enter(access.Read, requested)
	if err != nil {
		return Record{}, err
	}
	record, err := v.lookupIn(name, s, normalize, deleted)
	// A subject that could not be searched may hold the schema, so no later one answers for it.
	if err == nil || hasCode(err, api.Unavailable) {
		return record, err
	}
	for other := range v.namesakes(name) {
		if record, err := v.lookupIn(other, s, normalize, deleted); err == nil || hasCode(err, api.Unavailable) {
			return record, err
		}
	}
	if v.Stale {
		return Record{}, errAway
	}
	return Record{}, err
}

func (v *View) lookupIn(name string, s api.Schema, normalize, deleted bool) (Record, error) {
	versions := v.catalog.Subject(name)
	exists := versions.Latest() != nil || deleted && versions != nil
	if isBlank(s.Text) {
		if !exists {
			return Record{}, v.noSubject(name)
		}
		return Record{}, v.miss(api.SchemaNotFound, "Schema not found")
	}
	config := v.effectiveConfig(name)
	c, err := v.candidate(name, s, normalize || isTrue(config.Normalize))
	if err != nil {
		return Record{}, err
	}
	in := search{name: name, deleted: deleted, anySpelling: true}
	version, err := v.match(c, in)
	if version == nil && err == nil && exists {
		var changed bool
		if changed, err = v.inherit(c, name, &config); changed {
			version, err = v.match(c, in)
		}
	}
	switch {
	case err != nil:
		return Record{}, err
	case version != nil:
		return v.record(name, version)
	case !exists:
		return Record{}, v.noSubject(name)
	default:
		return Record{}, v.miss(api.SchemaNotFound, "Schema not found%s", v.closest(c, in))
	}
}

// closest says which version is most like a schema that was not found, and how they differ.
func (v *View) closest(c *candidate, in search) string {
	versions := paged(v.catalog.Subject(in.name).Newest(in.deleted), Page{Limit: closestAmong})
	results, err := v.parseStored(entriesOf(versions))
	if err != nil {
		return ""
	}
	var (
		best    *catalog.Version
		changes []report.Change
	)
	for i, p := range results {
		if p.err != nil {
			continue
		}
		if found := v.Compare(p.schema, c.schema, report.Options{}).Changes; best == nil || len(found) < len(changes) {
			best, changes = versions[i], found
		}
	}
	if best == nil {
		return ""
	}
	return fmt.Sprintf(". The closest is version %d, which differs in %s.", best.Number, v.difference(c, best.Entry, changes))
}

func (v *View) difference(c *candidate, e *catalog.Entry, changes []report.Change) string {
	var parts []string
	for _, change := range changes[:min(len(changes), shownChanges)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", change.Path, change.Kind))
	}
	if more := len(changes) - shownChanges; more > 0 {
		parts = append(parts, fmt.Sprintf("%d more places", more))
	}
	if !slices.Equal(e.References, c.sent.References) {
		parts = append(parts, "its references")
	}
	if content, err := v.content(e); err == nil && !sameAnnotations(&content.Schema, &c.sent) {
		parts = append(parts, "its metadata or rules")
	}
	if len(parts) == 0 {
		return "its docs, aliases, options or other annotations"
	}
	return strings.Join(parts, ", ")
}
