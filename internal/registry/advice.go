package registry

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

const (
	// maxTypos is how many edits apart two names may be and still look like one.
	maxTypos = 2
	// maxNameComparisons bounds the search for near names in one batch.
	maxNameComparisons = 5_000_000
)

// advisor adds what a deploy gate should mention although it refuses nothing.
type advisor struct {
	view *View
	// batch holds the subjects being checked, which a new name is not a misspelling of.
	batch map[string]bool
	// others are the remaining live subjects, listed on first use.
	others      []knownName
	comparisons int
}

type knownName struct {
	name string
	// whole is the name in lower case, and stem is that without the usual suffix.
	whole, stem word
}

type word struct {
	text    string
	letters letterCounts
}

func (v *View) advisor(items []item) *advisor {
	a := &advisor{view: v, batch: map[string]bool{}}
	for i := range items {
		a.batch[subject.Canonical(items[i].subject)] = true
	}
	return a
}

func (a *advisor) advise(p *plan, result *api.Result) {
	if result.Outcome == api.Unchanged {
		if latest := p.subject.Latest(); latest.Number != p.existing.Number {
			result.Warnings = append(result.Warnings, fmt.Sprintf("This is version %d, and registering it again does not make it the latest, which is version %d.",
				p.existing.Number, latest.Number))
		}
		return
	}
	if result.Outcome == api.NewSubject {
		result.SimilarSubject = a.similar(p.name)
	} else {
		result.Dependents = a.view.dependents(p.subject)
	}
	if !isKeySubject(p.name) {
		return
	}
	if result.Outcome != api.NewSubject {
		result.Warnings = append(result.Warnings,
			"This is a key's schema. Any change gives it a new ID, the ID is part of the key's bytes, and so equal keys move to other partitions and no longer compact together.")
	}
	if field, found := findMap(p.candidate.schema.Outline()); found {
		result.Warnings = append(result.Warnings,
			fmt.Sprintf("This key holds a map (%s). A map's entries have no fixed order, so equal keys can have different bytes and go to different partitions.", field))
	}
}

func isKeySubject(name string) bool { return strings.HasSuffix(name, "-key") }

func findMap(elements []schema.Element) (name string, found bool) {
	for _, e := range elements {
		if strings.Contains(e.Type, "map<") {
			return e.Name, true
		}
		if name, found = findMap(e.Children); found {
			return name, true
		}
	}
	return "", false
}

// dependents returns the other subjects whose latest version refers to a version of s.
func (v *View) dependents(s *catalog.Subject) (names []string) {
	for version := range s.Newest(true) {
		for e := range v.catalog.Referrers(s.Name, int(version.Number)) {
			for holder, held := range v.catalog.Holders(e) {
				if holder.Name != s.Name && held == holder.Latest() && v.visible(holder.Name) {
					names = append(names, holder.Name)
				}
			}
		}
	}
	return sortedSet(names)
}

// similar returns the existing subject that a new name was most likely meant to be, or "".
func (a *advisor) similar(name string) (best string) {
	if a.others == nil {
		a.others = []knownName{}
		for s := range a.view.subjects(subject.AnyContext, Live) {
			if !a.batch[s.Name] {
				a.others = append(a.others, describeName(s.Name))
			}
		}
	}
	if a.comparisons += len(a.others); a.comparisons > maxNameComparisons {
		return ""
	}
	wanted := describeName(name)
	fewest := maxTypos + 1
	for i := range a.others {
		other := &a.others[i]
		edits := min(other.whole.edits(&wanted.whole), other.stem.edits(&wanted.stem))
		if edits < fewest && edits <= len(other.stem.text)/3 {
			best, fewest = other.name, edits
		}
	}
	return best
}

// describeName ignores case and the usual suffix, so that "Orders" is found to be near "orders-value".
func describeName(name string) knownName {
	lower := strings.ToLower(name)
	return knownName{name, newWord(lower), newWord(strings.TrimSuffix(lower, "-value"))}
}

func newWord(text string) word {
	w := word{text: text}
	for _, r := range text {
		w.letters[int(r)%len(w.letters)]++
	}
	return w
}

// edits returns the edit distance, or anything above maxTypos if it is that.
func (w *word) edits(other *word) int {
	if w.letters.distance(&other.letters) > 2*maxTypos {
		return maxTypos + 1
	}
	return levenshtein.ComputeDistance(w.text, other.text)
}

// letterCounts rules out most names without the cost of an edit distance: one edit changes at most two counts by one.
type letterCounts [16]int16

func (a *letterCounts) distance(b *letterCounts) (sum int) {
	for i, count := range a {
		sum += int(max(count-b[i], b[i]-count))
	}
	return sum
}
