package registry

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
)

// Show picks items of a listing by whether they are soft-deleted.
type Show uint8

// The choices.
const (
	Live Show = iota
	LiveAndDeleted
	DeletedOnly
)

func (s Show) includes(deleted bool) bool {
	return s == LiveAndDeleted || deleted == (s == DeletedOnly)
}

// subjects yields the visible subjects under a prefix: in its context, or in all after ":*:".
func (v *View) subjects(prefix string, show Show) iter.Seq[*catalog.Subject] {
	start := ""
	if !strings.HasPrefix(prefix, subject.AnyContext) {
		start = subject.Canonical(prefix)
	}
	return func(yield func(*catalog.Subject) bool) {
		for s := range v.catalog.Subjects(start) {
			if subject.Matches(prefix, s.Name) && show.includes(s.Latest() == nil) && v.visible(s.Name) && !yield(s) {
				return
			}
		}
	}
}

// Subjects lists qualified names. A subject counts as deleted when all its versions are.
func (v *View) Subjects(prefix string, show Show, page Page) []string {
	return paged(func(yield func(string) bool) {
		for s := range v.subjects(prefix, show) {
			if !yield(s.Name) {
				return
			}
		}
	}, page)
}

// Versions lists a subject's version numbers. With negative, those of soft-deleted versions are negated.
func (v *View) Versions(requested string, show Show, negative bool, page Page) ([]int, error) {
	s, err := v.subject(requested, show != Live)
	if err != nil {
		return nil, err
	}
	return paged(func(yield func(int) bool) {
		for _, version := range s.Versions {
			number := int(version.Number)
			if negative && version.Deleted {
				number = -number
			}
			if show.includes(version.Deleted) && !yield(number) {
				return
			}
		}
	}, page), nil
}

// subject returns a subject that has a version to show.
func (v *View) subject(requested string, deleted bool) (*catalog.Subject, error) {
	name, err := v.enter(access.Read, requested)
	if err != nil {
		return nil, err
	}
	s := v.catalog.Subject(name)
	if s == nil || !deleted && s.Latest() == nil {
		return nil, v.noSubject(name)
	}
	return s, nil
}

// pick returns a numbered or the latest version, or nil. The latest is always a live one.
func pick(s *catalog.Subject, number int, deleted bool) *catalog.Version {
	if number == api.Latest {
		return s.Latest()
	}
	if version := s.Version(number); version != nil && (deleted || !version.Deleted) {
		return version
	}
	return nil
}

// find returns a version of a subject, or of its namesake in another context.
func (v *View) find(requested string, number int, deleted bool) (place, error) {
	name, err := v.enter(access.Read, requested)
	if err != nil {
		return place{}, err
	}
	s := v.catalog.Subject(name)
	if version := pick(s, number, deleted); version != nil {
		return place{name, version}, nil
	}
	for other := range v.namesakes(name) {
		if version := pick(v.catalog.Subject(other), number, deleted); version != nil {
			return place{other, version}, nil
		}
	}
	if s == nil || !deleted && s.Latest() == nil {
		return place{}, v.noSubject(name)
	}
	return place{}, v.noVersion(number)
}

// Version returns one version of a subject.
func (v *View) Version(requested string, number int, deleted bool) (Record, error) {
	p, err := v.find(requested, number, deleted)
	if err != nil {
		return Record{}, err
	}
	return v.record(p.name, p.version)
}

// WithProperties returns the newest version whose metadata has all the given properties.
func (v *View) WithProperties(requested string, properties map[string]string, deleted bool) (Record, error) {
	s, err := v.subject(requested, deleted)
	if err != nil {
		return Record{}, err
	}
	versions := slices.Collect(s.Newest(deleted))
	contents, err := v.contents(entriesOf(versions))
	if err != nil {
		return Record{}, err
	}
	for i, content := range contents {
		matches := content.Metadata != nil
		for key, wanted := range properties {
			value, ok := property(content.Metadata, key)
			matches = matches && ok && value == wanted
		}
		if matches {
			return newRecord(s.Name, versions[i], content), nil
		}
	}
	return Record{}, v.miss(api.SchemaNotFound, "Schema not found")
}

// ReferencedBy lists the IDs that refer directly to a version, which may be soft-deleted.
func (v *View) ReferencedBy(requested string, number int, deleted bool, page Page) ([]int, error) {
	target, err := v.find(requested, number, true)
	if err != nil {
		return nil, err
	}
	var referrers []*catalog.Entry
	for e := range v.catalog.Referrers(target.name, int(target.version.Number)) {
		if p := v.anyHolder(e); p.version != nil && (deleted || !p.version.Deleted) {
			referrers = append(referrers, e)
		}
	}
	slices.SortStableFunc(referrers, func(a, b *catalog.Entry) int { return cmp.Compare(a.Context, b.Context) })
	ids := []int{}
	for _, e := range paged(slices.Values(referrers), page) {
		ids = append(ids, e.ID())
	}
	return ids, nil
}

// Dependents lists the other subjects whose latest version refers to any version of this one.
func (v *View) Dependents(requested string) ([]string, error) {
	s, err := v.subject(requested, true)
	if err != nil {
		return nil, err
	}
	return v.dependents(s), nil
}

// Contexts lists the contexts whose name starts with prefix. The default one always exists, and comes first.
func (v *View) Contexts(prefix string, page Page) []string {
	names := []string{subject.DefaultContext}
	for mark := range v.catalog.Contexts() {
		if mark.Name != subject.DefaultContext && !mark.Deleted && v.seesInto(mark.Name) {
			names = append(names, mark.Name)
		}
	}
	prefix, _ = subject.ParseContext(prefix)
	return paged(slices.Values(slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })), page)
}

func (v *View) seesInto(context string) bool {
	scope := subject.Join(context, "")
	return v.visible(scope) || len(v.Subjects(scope, LiveAndDeleted, Page{Limit: 1})) > 0
}
