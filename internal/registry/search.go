package registry

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

// maxMatchedNames is how many of a schema's matching names a Hit lists.
const maxMatchedNames = 3

// Query selects subjects in every context.
type Query struct {
	// Text is an ID, a GUID, or a part, in any case, of a subject's name or of a type
	// or field name in its latest version. Empty matches all.
	Text string
	// Type, if set, keeps only subjects whose latest version has that format.
	Type schema.Type
	// Deleted adds the subjects that have only soft-deleted versions. An ID or GUID always finds those.
	Deleted bool
	// Patience is how long the search waits for the index of names to catch up.
	Patience time.Duration
}

// Hits are the subjects that match: by ID or GUID, then by their own name, then by a name in their schema.
type Hits struct {
	// Unindexed counts the subjects whose type and field names could not be searched yet.
	Unindexed int

	view    *View
	wanted  needle
	matches []match
}

// Len returns the number of hits.
func (h *Hits) Len() int { return len(h.matches) }

// Hit is a subject's latest version, and why it matches.
type Hit struct {
	Stub
	Level report.Level
	// Previous is the version before it, or nil.
	Previous *Stub
	// Holder is the version that has the ID or GUID, or nil.
	Holder *Stub
	// Names are the first type and field names that match.
	Names []string
}

type match struct {
	subject *catalog.Subject
	holder  *catalog.Version
	names   string
}

// Search finds subjects. The first one with a text starts the index of names.
func (b *Browser) Search(v *View, q Query) *Hits {
	if q.Text != "" {
		b.index.catchUp(v, q.Patience)
	}
	var (
		byID, byName, within []match
		unindexed            int
		holders              = v.holdersOf(q.Text)
		wanted               = newNeedle(q.Text)
	)
	b.index.mutex.RLock()
	defer b.index.mutex.RUnlock()
	for s := range v.subjects(subject.AnyContext, LiveAndDeleted) {
		switch shown := shownVersion(s); {
		case q.Type != "" && shown.Entry.Type != q.Type:
		case holders[s] != nil:
			byID = append(byID, match{subject: s, holder: holders[s]})
		case shown.Deleted && !q.Deleted:
		case wanted.in(s.Name):
			byName = append(byName, match{subject: s})
		default:
			if names, indexed := b.index.names[shown.Entry]; !indexed {
				unindexed++
			} else if wanted.in(names) && v.seesImports(shown.Entry) {
				within = append(within, match{subject: s, names: names})
			}
		}
	}
	return &Hits{unindexed, v, wanted, slices.Concat(byID, byName, within)}
}

// shownVersion returns the latest version or, if all are deleted, the last.
func shownVersion(s *catalog.Subject) *catalog.Version {
	return cmp.Or(s.Latest(), &s.Versions[len(s.Versions)-1])
}

// holdersOf returns each subject's highest version with the ID or GUID that a text spells.
func (v *View) holdersOf(text string) map[*catalog.Subject]*catalog.Version {
	holders := map[*catalog.Subject]*catalog.Version{}
	for e := range v.entriesNamed(text) {
		for s, version := range v.catalog.Holders(e) {
			holders[s] = version
		}
	}
	return holders
}

func (v *View) entriesNamed(text string) iter.Seq[*catalog.Entry] {
	if guid, ok := parseGUID(text); ok {
		return v.catalog.WithGUID(guid)
	}
	var entries []*catalog.Entry
	if id, err := strconv.ParseInt(text, 10, 32); err == nil {
		for mark := range v.catalog.Contexts() {
			if e := v.catalog.Entry(mark.Name, int(id)); e != nil {
				entries = append(entries, e)
			}
		}
	}
	return slices.Values(entries)
}

// At returns one hit.
func (h *Hits) At(i int) Hit {
	m := h.matches[i]
	s, shown := m.subject, shownVersion(m.subject)
	hit := Hit{Stub: newStub(s.Name, shown), Level: h.view.effectiveConfig(s.Name).Level}
	for version := range s.Newest(true) {
		if version.Number < shown.Number {
			hit.Previous = new(newStub(s.Name, version))
			break
		}
	}
	if m.holder != nil {
		hit.Holder = new(newStub(s.Name, m.holder))
	}
	for name := range strings.Lines(m.names) {
		if name = strings.TrimSuffix(name, "\n"); h.wanted.in(name) {
			if hit.Names = append(hit.Names, name); len(hit.Names) == maxMatchedNames {
				break
			}
		}
	}
	return hit
}

// needle is a text to find in any case, without the cost of a lower-case copy of all that is searched.
type needle struct {
	text string
	// lower and upper are the bytes that a match can start with.
	lower, upper byte
}

func newNeedle(text string) needle {
	if text == "" {
		return needle{}
	}
	return needle{text, strings.ToLower(text)[0], strings.ToUpper(text)[0]}
}

func (n needle) in(s string) bool {
	for i := 0; i+len(n.text) <= len(s); i++ {
		if n.text == "" || (s[i] == n.lower || s[i] == n.upper || s[i] == n.text[0]) && strings.EqualFold(s[i:i+len(n.text)], n.text) {
			return true
		}
	}
	return false
}
