package jsonschema

import (
	"cmp"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// limit is a keyword that bounds a number or a count.
type limit struct {
	keyword, confluent string
	// upper says that a smaller value is the tighter one.
	upper bool
}

// bound notes a limit that was added, removed or moved. order compares the reader's value with the writer's.
func bound[T any](d *differ, p pair, l limit, w, r *T, order func(r, w T) int, demand func() *node) {
	f := finding{keyword: l.keyword}
	switch {
	case w == nil && r == nil:
	case r == nil:
		d.note(&constraintRelaxed, p, f)
	case w == nil:
		f.confluent, f.demand = l.confluent+"_ADDED", demand()
		d.note(&constraintTightened, p, f)
	case order(*r, *w) == 0:
	case order(*r, *w) > 0 == l.upper:
		d.note(&constraintRelaxed, p, f)
	default:
		if f.confluent, f.demand = l.confluent+"_INCREASED", demand(); l.upper {
			f.confluent = l.confluent + "_DECREASED"
		}
		d.note(&constraintTightened, p, f)
	}
}

// counts compares a pair of keywords such as minLength and maxLength.
func (d *differ) counts(p pair, lower, upper limit, w, r jsonschema.Range, within func(jsonschema.Range) *node) {
	bound(d, p, lower, w.Min, r.Min, cmp.Compare, func() *node { return within(jsonschema.Range{Min: r.Min}) })
	bound(d, p, upper, w.Max, r.Max, cmp.Compare, func() *node { return within(jsonschema.Range{Max: r.Max}) })
}

// edited notes a keyword that was added, removed or changed. Confluent refuses the first and the last, unless it has no name for them.
func (d *differ) edited(p pair, keyword, confluent string, had, has bool, demand *node) {
	f, r, suffix := finding{keyword: keyword, demand: demand}, &constraintChanged, "_CHANGED"
	if !has {
		d.note(&constraintRelaxed, p, finding{keyword: keyword})
		return
	}
	if !had {
		r, suffix = &constraintTightened, "_ADDED"
	}
	if confluent != "" {
		f.confluent = confluent + suffix
	}
	d.note(r, p, f)
}

func (d *differ) strings(p pair) {
	w, r := p.written, p.read
	d.counts(p, limit{"minLength", "MIN_LENGTH", false}, limit{"maxLength", "MAX_LENGTH", true}, w.Length, r.Length,
		func(length jsonschema.Range) *node { return &node{Length: length} })
	if (w.Pattern == nil) != (r.Pattern == nil) || w.Pattern != nil && w.Pattern.Source != r.Pattern.Source {
		d.edited(p, "pattern", "PATTERN", w.Pattern != nil, r.Pattern != nil, &node{Pattern: r.Pattern})
	}
}

func (d *differ) numbers(p pair, from, to jsonschema.Types) {
	w, r, order := p.written, p.read, jsonschema.Number.Compare
	if from != to {
		f := finding{keyword: "type", old: from.String(), new: to.String()}
		if to == jsonschema.Integer {
			f.confluent, f.demand, f.given = "TYPE_NARROWED", &node{Types: to}, &node{Types: from}
		}
		d.note(&typeChanged, p, f)
	}
	atLeast := func() *node { return &node{Minimum: r.Minimum, MinimumExcluded: r.MinimumExcluded} }
	atMost := func() *node { return &node{Maximum: r.Maximum, MaximumExcluded: r.MaximumExcluded} }
	bound(d, p, limit{"minimum", "MINIMUM", false}, w.Minimum, r.Minimum, order, atLeast)
	bound(d, p, limit{"maximum", "MAXIMUM", true}, w.Maximum, r.Maximum, order, atMost)
	bound(d, p, limit{"exclusiveMinimum", "EXCLUSIVE_MINIMUM", false}, w.ExclusiveMinimum, r.ExclusiveMinimum, order,
		func() *node { return &node{ExclusiveMinimum: r.ExclusiveMinimum} })
	bound(d, p, limit{"exclusiveMaximum", "EXCLUSIVE_MAXIMUM", true}, w.ExclusiveMaximum, r.ExclusiveMaximum, order,
		func() *node { return &node{ExclusiveMaximum: r.ExclusiveMaximum} })
	if w.MinimumExcluded != r.MinimumExcluded && r.ExclusiveMinimum == nil {
		d.edited(p, "exclusiveMinimum", "", false, r.MinimumExcluded, atLeast())
	}
	if w.MaximumExcluded != r.MaximumExcluded && r.ExclusiveMaximum == nil {
		d.edited(p, "exclusiveMaximum", "", false, r.MaximumExcluded, atMost())
	}
	d.multiples(p, w.MultipleOf, r.MultipleOf)
}

func (d *differ) multiples(p pair, w, r *jsonschema.Number) {
	switch {
	case w == r || w != nil && r != nil && w.Compare(*r) == 0:
	case w != nil && r != nil && w.IsMultipleOf(*r):
		d.note(&constraintRelaxed, p, finding{keyword: "multipleOf"})
	case w != nil && r != nil && r.IsMultipleOf(*w):
		d.note(&constraintTightened, p, finding{keyword: "multipleOf", confluent: "MULTIPLE_OF_EXPANDED", demand: &node{MultipleOf: r}})
	default:
		d.edited(p, "multipleOf", "MULTIPLE_OF", w != nil, r != nil, &node{MultipleOf: r})
	}
}

func (d *differ) enums(p pair) {
	removed, added := missingFrom(p.read.Enum, p.written.Enum), missingFrom(p.written.Enum, p.read.Enum)
	if removed != "" {
		f := finding{keyword: "enum", name: removed, old: removed, confluent: "ENUM_ARRAY_NARROWED", demand: &node{Enum: p.read.Enum}}
		if added != "" {
			f.confluent = "ENUM_ARRAY_CHANGED"
		}
		d.note(&enumValueRemoved, p, f)
	}
	if added != "" {
		d.note(&enumValueAdded, p, finding{keyword: "enum", name: added, new: added})
	}
}

// missingFrom prints the values of other that a set lacks, or returns "".
func missingFrom(set, other *jsonschema.ValueSet) string {
	missing := jsontree.Value{Kind: jsontree.Array}
	for i := range other.Values {
		if !set.Has(&other.Values[i]) {
			missing.Items = append(missing.Items, other.Values[i])
		}
	}
	switch len(missing.Items) {
	case 0:
		return ""
	case 1:
		return jsonschema.Excerpt(&missing.Items[0])
	default:
		return jsonschema.Excerpt(&missing)
	}
}
