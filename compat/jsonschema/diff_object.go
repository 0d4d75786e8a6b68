package jsonschema

import (
	"cmp"
	"slices"

	"github.com/registryd/registryd/compat/jsonschema/internal/solver"
	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// restricting returns n, or nil if it accepts everything.
func restricting(n *node) *node {
	if n == nil || n.Unconstrained() {
		return nil
	}
	return n.Target()
}

// defaultOf returns the default that stands in a property's schema or behind its $ref, or nil.
func defaultOf(property *node) *jsontree.Value {
	if property == nil {
		return nil
	}
	return cmp.Or(property.Default, property.Target().Default)
}

func (d *differ) objects(p pair) {
	w, r := p.written, p.read
	for _, property := range w.Properties {
		if read := r.Property(property.Name); read != nil {
			d.under(hop{pair: p, name: property.Name}, property.Schema, read)
		} else {
			d.propertyRemoved(p, property)
		}
	}
	for _, property := range r.Properties {
		if w.Property(property.Name) == nil {
			d.propertyAdded(p, property)
		}
	}
	d.required(p)
	d.contentModel(p, "additionalProperties", "ADDITIONAL_PROPERTIES", toOtherProperty, pair{w.AdditionalProperties, r.AdditionalProperties})
	d.contentModel(p, "unevaluatedProperties", "UNEVALUATED_PROPERTIES", toOtherProperty, pair{w.UnevaluatedProperties, r.UnevaluatedProperties})
	d.counts(p, limit{"minProperties", "MIN_PROPERTIES", false}, limit{"maxProperties", "MAX_PROPERTIES", true}, w.PropertyCount, r.PropertyCount,
		func(count jsonschema.Range) *node { return &node{PropertyCount: count} })
	d.dependencies(p)
	d.patternProperties(p)
	if (pair{w.PropertyNames, r.PropertyNames}).differs() {
		d.edited(p, "propertyNames", "", w.PropertyNames != nil, r.PropertyNames != nil, &node{PropertyNames: r.PropertyNames})
	}
}

// model is how an object treats a name that it does not declare, or an array a position after its tuple.
// If it is neither open nor has a cover, it is closed.
type model struct {
	open  bool
	cover *node
}

func modelOf(other *node) model {
	if other = restricting(other); other != nil && other.Never {
		return model{}
	}
	return model{open: other == nil, cover: other}
}

func (d *differ) propertyModel(n *node, name string) model {
	if matched := d.names.PropertySchemas(nil, &node{PatternProperties: n.PatternProperties}, name); matched != nil {
		return model{cover: matched[0]}
	}
	m := modelOf(cmp.Or(n.AdditionalProperties, n.UnevaluatedProperties))
	m.open = m.open && n.PatternProperties == nil
	return m
}

func constraining(name string, schema *node) *node {
	return &node{Properties: []jsonschema.Property{{Name: name, Schema: schema}}}
}

// covered notes an element that is compared with the schema for all others.
func (d *differ) covered(r *rule, p pair, f finding, confluent string, elements pair) {
	if d.accepts(shapeOf(elements.written), shapeOf(elements.read)) {
		d.note(r, p, f)
		return
	}
	before := d.refusals
	if f.confluent, f.hidden = d.underPolicy(confluent+notCovered), false; f.confluent == "" {
		// LENIENT allows the difference itself, but those behind it still count.
		d.under(*f.element, elements.written, elements.read)
	}
	if d.refusals == before {
		f.confluent = cmp.Or(f.confluent, "TYPE_CHANGED")
		d.note(r, p, f)
	}
}

func (d *differ) propertyRemoved(p pair, property jsonschema.Property) {
	name := property.Name
	f := finding{keyword: "properties", name: name, element: &hop{pair: p, name: name}, old: property.Schema.Summary()}
	switch m := d.propertyModel(p.read, name); {
	case m.open || property.Schema.Target().Never:
		// An unevaluatedProperties further out may have relied on the declaration.
		f.lastResort, f.demand = true, constraining(name, solver.Never)
		d.note(&propertyRemoved, p, f)
	case m.cover != nil:
		f.demand = constraining(name, solver.AllOf(d.names.PropertySchemas([]*node{m.cover}, p.read, name)...))
		d.covered(&propertyRemovedUnderCover, p, f, "PROPERTY_REMOVED", pair{property.Schema, m.cover})
	default:
		f.confluent, f.demand = "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL", constraining(name, solver.Never)
		d.note(&propertyRemovedFromClosed, p, f)
	}
}

func (d *differ) propertyAdded(p pair, property jsonschema.Property) {
	name := property.Name
	f := finding{
		keyword: "properties", name: name, element: &hop{pair: p, name: name},
		new: property.Schema.Summary(), demand: constraining(name, property.Schema),
	}
	required, m := p.read.Requires(name), d.propertyModel(p.written, name)
	fills := required && defaultOf(property.Schema) != nil
	if m.cover != nil {
		cover := f
		cover.hidden = required
		d.covered(&propertyAddedUnderCover, p, cover, "PROPERTY_ADDED", pair{m.cover, property.Schema})
	}
	switch refusedIfOpen := m.open && !property.Schema.Unconstrained(); {
	case required && !fills:
		if refusedIfOpen {
			f.confluent = "REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL"
		} else if !m.open {
			f.confluent = "REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL"
		}
		if !p.written.Requires(name) {
			f.demand = &node{Required: []string{name}}
		}
		if refusedIfOpen && !d.opts.Lenient {
			d.note(&requiredPropertyAddedToOpen, p, f)
		} else {
			d.note(&requiredPropertyAdded, p, f)
		}
	case fills && refusedIfOpen && !d.opts.Lenient:
		f.confluent = "REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL"
		d.note(&propertyAddedToOpen, p, f)
	case fills:
		f.fills, f.demand = true, &node{Required: []string{name}}
		d.note(&defaultedPropertyAdded, p, f)
	case refusedIfOpen:
		f.confluent = "OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL"
		d.note(&propertyAddedToOpen, p, f)
	case m.cover == nil:
		d.note(&propertyAdded, p, f)
	}
}

func (d *differ) required(p pair) {
	w, r := p.written, p.read
	about := func(name, from, to string) finding {
		return finding{keyword: "required", name: name, element: &hop{pair: p, name: name}, old: from, new: to}
	}
	for _, name := range r.Required {
		had, has := w.Property(name) != nil, r.Property(name) != nil
		if w.Requires(name) || has && !had {
			continue
		}
		f := about(name, "optional", "required")
		f.demand = &node{Required: []string{name}}
		if f.fills = defaultOf(r.Property(name)) != nil; f.fills {
			d.note(&requiredWithDefault, p, f)
			continue
		}
		if had && has {
			f.confluent = "REQUIRED_ATTRIBUTE_ADDED"
		}
		d.note(&requiredAdded, p, f)
	}
	for _, name := range w.Required {
		if !r.Requires(name) && (w.Property(name) == nil || r.Property(name) != nil) {
			d.note(&requiredRemoved, p, about(name, "required", "optional"))
		}
	}
}

// contentModel compares a keyword for the properties or items that are not listed.
func (d *differ) contentModel(p pair, keyword, confluent string, others hopKind, schemas pair) {
	w, r := restricting(schemas.written), restricting(schemas.read)
	f := finding{keyword: keyword}
	wasClosed, isClosed := w != nil && w.Never, r != nil && r.Never
	switch {
	case w == nil && r == nil || wasClosed && isClosed:
	case wasClosed || r == nil:
		d.note(&modelOpened, p, f)
	case isClosed || w == nil:
		if f.confluent = confluent + "_NARROWED"; isClosed {
			f.confluent = confluent + "_REMOVED"
		}
		if others == toOtherItem {
			f.demand = forOtherItems(p.read, r)
		} else {
			f.demand = forOtherProperties(p.read, r)
		}
		d.note(&modelClosed, p, f)
	default:
		d.under(hop{pair: p, kind: others}, w, r)
	}
}

func (d *differ) dependencies(p pair) {
	type key struct {
		name     string
		isSchema bool
	}
	if p.written.Dependencies == nil && p.read.Dependencies == nil {
		return
	}
	before := map[key]jsonschema.Dependency{}
	for _, w := range p.written.Dependencies {
		before[key{w.Name, w.Schema != nil}] = w
	}
	for _, r := range p.read.Dependencies {
		w, had := before[key{r.Name, r.Schema != nil}]
		delete(before, key{r.Name, r.Schema != nil})
		f := finding{keyword: dependencyKeyword(p.read, r), name: r.Name, new: dependencyText(r), demand: &node{Dependencies: []jsonschema.Dependency{r}}}
		switch {
		case !had && r.Schema != nil:
			f.confluent = "DEPENDENCY_SCHEMA_ADDED"
		case !had:
			f.confluent = "DEPENDENCY_ARRAY_ADDED"
		case r.Schema != nil:
			d.under(hop{pair: p, kind: toDependency, name: r.Name}, w.Schema, r.Schema)
			continue
		case subset(r.Required, w.Required):
			if f.old, f.demand = dependencyText(w), nil; !subset(w.Required, r.Required) {
				d.note(&dependencyRelaxed, p, f)
			}
			continue
		case subset(w.Required, r.Required):
			f.old, f.confluent = dependencyText(w), "DEPENDENCY_ARRAY_EXTENDED"
		default:
			f.old, f.confluent = dependencyText(w), "DEPENDENCY_ARRAY_CHANGED"
		}
		d.note(&dependencyTightened, p, f)
	}
	for _, w := range p.written.Dependencies {
		if _, removed := before[key{w.Name, w.Schema != nil}]; removed {
			d.note(&dependencyRelaxed, p, finding{keyword: dependencyKeyword(p.written, w), name: w.Name, old: dependencyText(w)})
		}
	}
}

// dependencyKeyword returns the keyword that a dependency is written under.
func dependencyKeyword(n *node, d jsonschema.Dependency) string {
	keyword := "dependentRequired"
	if d.Schema != nil {
		keyword = "dependentSchemas"
	}
	if n.Source.Member(keyword) == nil {
		return "dependencies"
	}
	return keyword
}

func subset(names, of []string) bool {
	all := (&node{Required: of}).Indexed()
	return !slices.ContainsFunc(names, func(name string) bool { return !all.Requires(name) })
}

func dependencyText(d jsonschema.Dependency) string {
	if d.Schema != nil {
		return jsonschema.Excerpt(d.Schema.Source)
	}
	names := jsontree.Value{Kind: jsontree.Array}
	for _, name := range d.Required {
		names.Items = append(names.Items, jsontree.Value{Kind: jsontree.String, Text: name})
	}
	return jsonschema.Excerpt(&names)
}

func (d *differ) patternProperties(p pair) {
	if d.probing || p.written.PatternProperties == nil && p.read.PatternProperties == nil {
		return
	}
	before := map[string]*node{}
	for _, w := range p.written.PatternProperties {
		before[w.Pattern.Source] = w.Schema
	}
	for i, r := range p.read.PatternProperties {
		w := before[r.Pattern.Source]
		if delete(before, r.Pattern.Source); (pair{w, r.Schema}).differs() {
			f := finding{keyword: "patternProperties", name: r.Pattern.Source, new: jsonschema.Excerpt(r.Schema.Source)}
			if f.demand = (&node{PatternProperties: p.read.PatternProperties[i : i+1]}); w != nil {
				f.old = jsonschema.Excerpt(w.Source)
			}
			d.note(&patternPropertyEdited, p, f)
		}
	}
	var uncovered *node
	if others := restricting(cmp.Or(p.read.AdditionalProperties, p.read.UnevaluatedProperties)); others != nil && len(before) > 0 {
		uncovered = forOtherProperties(p.read, others)
	}
	for _, w := range p.written.PatternProperties {
		if before[w.Pattern.Source] != nil {
			f := finding{keyword: "patternProperties", name: w.Pattern.Source, old: jsonschema.Excerpt(w.Schema.Source)}
			f.demand = uncovered
			d.note(&patternPropertyEdited, p, f)
		}
	}
}
