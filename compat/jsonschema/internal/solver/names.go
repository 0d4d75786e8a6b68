package solver

import (
	"slices"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// declared reports whether a writer who keeps to its schema may send a property.
func (x *search) declared(name string) bool {
	freeForm := x.properties == DeclaredOrFreeForm
	for _, n := range x.holds {
		if n.Owner == x.writer {
			if x.declares(n, name) {
				return true
			}
			freeForm = freeForm && len(n.Properties)+len(n.PatternProperties)+len(n.Required) == 0
		}
	}
	return freeForm || slices.ContainsFunc(x.conditionalNodes(), func(n *node) bool { return x.declares(n, name) })
}

func (s *Solver) declares(n *node, name string) bool {
	describes := func(sub *node) bool { return sub != nil && !sub.Target().Never && !sub.Unconstrained() }
	isMap := describes(n.AdditionalProperties) || describes(n.UnevaluatedProperties) || describes(n.PropertyNames) ||
		n.PropertyCount.Min != nil && *n.PropertyCount.Min > len(n.Properties)
	return isMap || n.Requires(name) || s.named(n, name) ||
		slices.ContainsFunc(n.Dependencies, func(d jsonschema.Dependency) bool { return d.Name == name || slices.Contains(d.Required, name) })
}

// candidateNames returns the names that an object could have, as far as the goal's nodes tell them apart: those that
// they mention, and a new one for each combination of their patterns. New names meet made and are not among taken.
func (x *search) candidateNames(made goal, taken []jsontree.Value) (names []string, complete bool) {
	for _, n := range x.holds {
		if n.AdditionalProperties != nil && n.AdditionalProperties.Never && n.PatternProperties == nil {
			names = make([]string, len(n.Properties))
			for i, p := range n.Properties {
				names[i] = p.Name
			}
			return names, true
		}
	}
	m := namer{Solver: x.Solver, seen: map[string]bool{}, complete: true}
	var nodes []*node
	reached := map[*node]bool{}
	for _, n := range slices.Concat(x.holds, x.accept, x.reject) {
		nodes = x.reach(nodes, reached, n)
	}
	for _, n := range nodes {
		m.gather(n)
	}
	for i := range taken {
		m.mention(taken[i].Key)
	}
	mentioned := make([]jsontree.Value, len(m.names))
	for i, name := range m.names {
		mentioned[i] = jsontree.Value{Kind: jsontree.String, Text: name}
	}
	x.spend(len(mentioned) / 4)
	m.invent(goal{
		accept: append([]*node{{Types: jsonschema.String}}, made.accept...),
		reject: append([]*node{{Enum: jsonschema.NewValueSet(mentioned...)}}, made.reject...),
	}, m.tests)
	return m.names, m.complete
}

type namer struct {
	*Solver
	names []string
	seen  map[string]bool
	// tests are the patterns and propertyNames schemas that tell other names apart.
	tests    []*node
	invented int
	complete bool
}

// maxInvented leaves budget for using the names, when many patterns overlap.
const maxInvented = 32

func (m *namer) mention(names ...string) {
	for _, name := range names {
		if !m.seen[name] {
			m.seen[name], m.names = true, append(m.names, name)
		}
	}
}

func (m *namer) gather(n *node) {
	for _, p := range n.Properties {
		m.mention(p.Name)
	}
	m.mention(n.Required...)
	for _, d := range n.Dependencies {
		m.mention(d.Name)
		m.mention(d.Required...)
	}
	test := func(t *node) {
		if t != nil && m.spend(len(m.tests)/16) && !slices.ContainsFunc(m.tests, func(other *node) bool { return same(t, other) }) {
			m.tests = append(m.tests, t)
		}
	}
	for _, p := range n.PatternProperties {
		test(m.patternNode(p.Pattern))
	}
	test(n.PropertyNames)
}

// invent adds a name for each way in which one that meets the goal can pass and fail the tests.
func (m *namer) invent(g goal, tests []*node) {
	if m.invented == maxInvented {
		m.complete = false
		return
	}
	result := m.find(g)
	switch {
	case result.Outcome == None:
	case len(tests) > 0 && !m.Exhausted():
		m.invent(goal{accept: g.accept, reject: append(slices.Clip(g.reject), tests[0])}, tests[1:])
		m.invent(goal{accept: append(slices.Clip(g.accept), tests[0]), reject: g.reject}, tests[1:])
	case result.Outcome == Found && len(tests) == 0:
		m.invented++
		m.mention(result.Value.Text)
	default:
		m.complete = false
	}
}
