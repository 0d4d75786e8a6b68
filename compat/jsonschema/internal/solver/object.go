package solver

import (
	"slices"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

func with(names ...string) *node { return &node{Required: names} }

func without(name string) *node {
	return &node{Properties: []jsonschema.Property{{Name: name, Schema: Never}}}
}

// matches spends the whole budget if the pattern takes too long, so that nothing is concluded from it.
func (s *Solver) matches(p *jsonschema.Pattern, name string) bool {
	valid, _ := s.checker.Accepts(s.patternNode(p), &jsontree.Value{Kind: jsontree.String, Text: name})
	return valid
}

func (s *Solver) patternNode(p *jsonschema.Pattern) *node {
	if s.patternNodes[p.Source] == nil {
		if s.patternNodes == nil {
			s.patternNodes = map[string]*node{}
		}
		s.patternNodes[p.Source] = &node{Pattern: p}
	}
	return s.patternNodes[p.Source]
}

// named reports whether properties or patternProperties covers a name.
func (s *Solver) named(n *node, name string) bool {
	return n.Property(name) != nil ||
		slices.ContainsFunc(n.PatternProperties, func(p jsonschema.PatternProperty) bool { return s.matches(p.Pattern, name) })
}

func (s *Solver) covers(n *node, name string) bool {
	return n.AdditionalProperties != nil || s.named(n, name)
}

func (s *Solver) propertyEvaluated(n *node, name string) evaluation {
	covers := func(sub *node) bool { return s.covers(sub, name) }
	return s.evaluated(n, covers, func(sub *node) *node { return sub.UnevaluatedProperties }, 0)
}

// propertyValue looks for a value for a property, which the given nodes must reject.
func (x *search) propertyValue(name string, reject ...*node) Result {
	if !x.undeclared && !x.declared(name) {
		return Result{}
	}
	g := goal{reject: reject, undeclared: x.undeclared}
	for _, n := range x.holds {
		if n.PropertyNames != nil && x.Rejects(n.PropertyNames, &jsontree.Value{Kind: jsontree.String, Text: name}) {
			return Result{}
		}
		g.accept = x.checker.PropertySchemas(g.accept, n, name)
		if n.UnevaluatedProperties != nil && x.propertyEvaluated(n, name) == nil {
			g.accept = append(g.accept, n.UnevaluatedProperties)
		}
	}
	// A node that may yet apply could declare more inside the value.
	g.undeclared = g.undeclared || slices.ContainsFunc(x.conditionalNodes(), func(n *node) bool { return x.covers(n, name) })
	return x.find(g)
}

func (x *search) buildObject() Result {
	least, most := x.bounds(func(n *node) jsonschema.Range { return n.PropertyCount })
	object := Result{Outcome: Found, Value: jsontree.Value{Kind: jsontree.Object}, size: 2}
	present := map[string]bool{}
	add := func(name string, member Result) {
		present[name], member.Value.Key = true, name
		object.Value.Items = append(object.Value.Items, member.Value)
		object.Outcome, object.size = min(object.Outcome, member.Outcome), min(object.size+len(name)+member.size+4, maxSize+1)
	}
	for _, n := range x.holds {
		for _, name := range n.Required {
			if present[name] {
				continue
			}
			if add(name, x.propertyValue(name)); object.Outcome == None {
				return Result{}
			}
		}
	}
	if max(least, len(present)) > most {
		return Result{}
	}
	for len(present) < least {
		before := len(present)
		names, complete := x.candidateNames(goal{}, object.Value.Items)
		for _, name := range names {
			if !present[name] && len(present) < least {
				if member := x.propertyValue(name); member.Outcome != None {
					add(name, member)
				}
			}
		}
		if len(present) == before && complete {
			return Result{}
		}
		if len(present) == before || x.Exhausted() {
			return unknown
		}
	}
	return object
}

func (x *search) failObject(n *node, yield func(way) bool) bool {
	for _, name := range n.Required {
		if !x.stated(func(h *node) bool { return h.Requires(name) }) && !yield(holding(without(name))) {
			return false
		}
	}
	for _, p := range n.Properties {
		if !x.stated(func(h *node) bool { return same(h.Property(p.Name), p.Schema) }) && !x.failProperty(p.Name, p.Schema, nil, yield) {
			return false
		}
	}
	return x.failOtherProperties(n, yield) && x.failDependencies(n, yield) &&
		failCount(n.PropertyCount, func(r jsonschema.Range) *node { return &node{PropertyCount: r} }, yield)
}

// failProperty yields the object that has a property which its schema rejects, and that the conditions reject.
func (x *search) failProperty(name string, schema *node, conditions evaluation, yield func(way) bool) bool {
	if conditions.always() || x.propertyValue(name, schema).Outcome == None {
		return true
	}
	w := way{hold: []*node{WithProperty(name, Not(schema))}, fail: conditions}
	for _, h := range x.holds {
		if h.UnevaluatedProperties != nil {
			if when := x.propertyEvaluated(h, name); when.sometimes() {
				w.hold = append(w.hold, &node{AnyOf: append(when, WithProperty(name, h.UnevaluatedProperties))})
			}
		}
	}
	return yield(w)
}

// failOtherProperties covers the keywords that apply to names that they do not list.
func (x *search) failOtherProperties(n *node, yield func(way) bool) bool {
	// each fails the schema on every name that is not exempt. Names that are made up meet the goal.
	each := func(schema *node, made goal, exempt func(name string) evaluation) bool {
		if schema == nil || schema.Unconstrained() {
			return true
		}
		names, complete := x.candidateNames(made, nil)
		for _, name := range names {
			if !x.failProperty(name, schema, exempt(name), yield) {
				return false
			}
		}
		return complete || yield(way{partial: true})
	}
	var unmatched goal
	for _, p := range n.PatternProperties {
		x.spend(len(n.PatternProperties) / 64)
		unmatched.reject = append(unmatched.reject, x.patternNode(p.Pattern))
		repeated := func(q jsonschema.PatternProperty) bool {
			return q.Pattern.Source == p.Pattern.Source && x.within(q.Schema, p.Schema)
		}
		if !x.stated(func(h *node) bool { return slices.ContainsFunc(h.PatternProperties, repeated) }) &&
			!each(p.Schema, goal{accept: []*node{x.patternNode(p.Pattern)}}, func(name string) evaluation { return exemptIf(!x.matches(p.Pattern, name)) }) {
			return false
		}
	}
	if n.PropertyNames != nil && !x.stated(func(h *node) bool { return same(h.PropertyNames, n.PropertyNames) }) &&
		!each(Never, goal{reject: []*node{n.PropertyNames}}, func(name string) evaluation {
			valid, _ := x.checker.Accepts(n.PropertyNames, &jsontree.Value{Kind: jsontree.String, Text: name})
			return exemptIf(valid)
		}) {
		return false
	}
	return each(n.AdditionalProperties, unmatched, func(name string) evaluation { return exemptIf(x.named(n, name)) }) &&
		each(n.UnevaluatedProperties, unmatched, func(name string) evaluation { return x.propertyEvaluated(n, name) })
}

var alwaysExempt = evaluation{Always}

func exemptIf(exempt bool) evaluation {
	if exempt {
		return alwaysExempt
	}
	return nil
}

func (x *search) failDependencies(n *node, yield func(way) bool) bool {
	for _, d := range n.Dependencies {
		x.spend(len(n.Dependencies) / 64)
		repeated := func(e jsonschema.Dependency) bool {
			return e.Name == d.Name && same(e.Schema, d.Schema) && slices.Equal(e.Required, d.Required)
		}
		if x.stated(func(h *node) bool { return slices.ContainsFunc(h.Dependencies, repeated) }) {
			continue
		}
		if d.Schema != nil && !yield(holding(with(d.Name), Not(d.Schema))) {
			return false
		}
		for _, name := range d.Required {
			if !yield(holding(with(d.Name), without(name))) {
				return false
			}
		}
	}
	return true
}
