package jsonschema

import (
	"slices"

	"github.com/registryd/registryd/compat/jsonschema/internal/solver"
	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// defaults are the newly required properties that conversion fills in. Every document
// that relaxed accepts is valid under the reader once they are filled in.
type defaults struct {
	filled map[jsonschema.Requirement]bool
	// relaxed is the reader without those requirements.
	relaxed *jsonschema.Schema
}

// planDefaults returns nil if no default can be used.
func planDefaults(writer, reader *jsonschema.Schema, findings []finding) *defaults {
	filled := map[jsonschema.Requirement]bool{}
	for i := range findings {
		if f := &findings[i]; f.fills {
			filled[jsonschema.Requirement{Node: f.read.Index, Name: f.name}] = true
		}
	}
	for len(filled) > 0 {
		before := len(filled)
		a := fillAudit{
			filled: filled, solver: solver.New(writer, reader, solver.AnyProperties),
			checker: jsonschema.Checker{Steps: solver.Budget(writer, reader)}, visited: map[fillSite]bool{},
		}
		if a.visit(reader.Root, nil); a.checker.Steps <= 0 || a.solver.Exhausted() {
			break
		}
		if len(filled) == before {
			return &defaults{filled, reader.Without(filled)}
		}
	}
	return nil
}

// fillAudit walks the reader and strikes out each default that another keyword might object to.
type fillAudit struct {
	filled  map[jsonschema.Requirement]bool
	solver  *solver.Solver
	checker jsonschema.Checker
	visited map[fillSite]bool
}

type fillSite struct {
	node   *node
	guards uint64
}

// guard is a node that also applies to the value being filled, and whose outcome filling must not spoil.
type guard struct {
	node *node
	role role
	// rival is set for a node within another branch of a oneOf: it holds the chosen branch and that other one.
	rival [2]*node
}

type role uint8

const (
	staysValid role = 1 << iota
	staysInvalid
	// encloses marks a node that the filling one is a part of.
	encloses
)

// forbidding objects to every default, at any depth.
var forbidding = guard{node: &node{Enum: jsonschema.NewValueSet(jsontree.Value{Kind: jsontree.Object})}, role: staysValid}

func (a *fillAudit) visit(n *node, guards []guard) {
	if n == nil {
		return
	}
	site := fillSite{node: n}
	for _, g := range guards {
		site.guards += (g.node.Digest + 1) * uint64(2*g.role+1)
	}
	if a.checker.Steps -= 1 + len(guards); a.visited[site] || a.checker.Steps <= 0 {
		return
	}
	a.visited[site] = true
	own := a.with(guards, guard{node: n, role: staysValid | encloses})
	all := a.beside(own, n, nil)
	for _, name := range n.Required {
		requirement := jsonschema.Requirement{Node: n.Index, Name: name}
		if a.filled[requirement] && slices.ContainsFunc(all, func(g guard) bool { return a.objects(g, name, defaultOf(n.Property(name))) }) {
			delete(a.filled, requirement)
		}
	}
	for sub := range n.InPlace() {
		if sub == n.If || sub == n.Not {
			a.visit(sub, []guard{forbidding})
		} else {
			a.visit(sub, a.beside(own, n, sub))
		}
	}
	for _, p := range n.Properties {
		a.visit(p.Schema, a.below(all, p.Schema, func(g *node) []*node {
			return append(a.checker.PropertySchemas(nil, g, p.Name), g.UnevaluatedProperties)
		}))
	}
	for _, sub := range otherPropertySchemas(n) {
		a.visit(sub, a.below(all, sub, func(g *node) []*node {
			schemas := append(otherPropertySchemas(g), g.UnevaluatedProperties)
			for _, p := range g.Properties {
				if g != n || sub != n.AdditionalProperties {
					schemas = append(schemas, p.Schema)
				}
			}
			return schemas
		}))
	}
	for position, sub := range append(slices.Clip(n.Prefix), n.Rest) {
		a.visit(sub, a.below(all, sub, func(g *node) []*node {
			if position < len(n.Prefix) {
				return []*node{g.Item(position), g.UnevaluatedItems}
			}
			return append([]*node{g.Rest, g.UnevaluatedItems}, g.Prefix[min(position, len(g.Prefix)):]...)
		}))
	}
	for _, sub := range []*node{n.Contains, n.UnevaluatedItems, n.UnevaluatedProperties} {
		a.visit(sub, []guard{forbidding})
	}
}

func otherPropertySchemas(n *node) []*node {
	schemas := []*node{n.AdditionalProperties}
	for _, p := range n.PatternProperties {
		schemas = append(schemas, p.Schema)
	}
	return schemas
}

func (a *fillAudit) with(guards []guard, g guard) []guard {
	if a.checker.Steps -= 1 + len(guards)/16; slices.Contains(guards, g) {
		return guards
	}
	return append(slices.Clip(guards), g)
}

// expand adds a guard and those that apply to the same value under it.
func (a *fillAudit) expand(guards []guard, g guard) []guard {
	if g.node == nil || g.role == 0 || a.checker.Steps <= 0 || slices.Contains(guards, g) {
		return guards
	}
	guards = a.with(guards, g)
	for sub := range g.node.InPlace() {
		guards = a.expand(guards, guard{sub, roleOf(sub, g.node, g.role), g.rival})
	}
	return guards
}

func roleOf(sub, parent *node, outer role) role {
	if sub == parent.If || sub == parent.Not || slices.Contains(parent.OneOf, sub) {
		return staysValid | staysInvalid
	}
	return outer
}

// beside adds the guards that n's other subschemas make for the chosen one, which may be nil.
func (a *fillAudit) beside(guards []guard, n, chosen *node) []guard {
	if a.checker.Steps -= (len(n.AllOf) + len(n.AnyOf) + len(n.OneOf)) / 16; a.checker.Steps <= 0 {
		return guards
	}
	inAnyOf, inOneOf := slices.Contains(n.AnyOf, chosen), slices.Contains(n.OneOf, chosen)
	others := *n
	if inAnyOf {
		others.AnyOf = nil
	}
	if inOneOf {
		others.OneOf = nil
		for _, rival := range n.OneOf {
			if rival != chosen {
				guards = a.expand(guards, guard{rival, staysInvalid, [2]*node{chosen, rival}})
			}
		}
	}
	for sub := range others.InPlace() {
		if sub != chosen {
			guards = a.expand(guards, guard{node: sub, role: roleOf(sub, n, staysValid)})
		}
	}
	return guards
}

// below returns the guards of a property or an item, given the schemas that each guard has for it.
func (a *fillAudit) below(guards []guard, sub *node, schemas func(*node) []*node) (inner []guard) {
	if sub == nil || !sub.Target().Types.Allows(jsonschema.Object|jsonschema.Array) {
		return nil
	}
	for _, g := range guards {
		if comparesWhole(g.node) && !a.excluded(g) {
			return []guard{forbidding}
		}
		inner = a.expand(inner, guard{g.node.Contains, staysValid | staysInvalid, g.rival})
		for _, schema := range schemas(g.node) {
			if schema != sub && (g.role&encloses == 0 || schema != g.node.UnevaluatedProperties && schema != g.node.UnevaluatedItems) {
				inner = a.expand(inner, guard{schema, g.role &^ encloses, g.rival})
			}
		}
	}
	return inner
}

// comparesWhole reports whether a node compares objects or arrays with other values.
func comparesWhole(n *node) bool {
	return n.UniqueItems || slices.ContainsFunc([]*jsonschema.ValueSet{n.Enum, n.Const}, func(set *jsonschema.ValueSet) bool {
		return set != nil && slices.ContainsFunc(set.Values, func(v jsontree.Value) bool { return v.Kind >= jsontree.Array })
	})
}

// excluded reports whether a guard is in a branch that no value shares with the chosen one.
func (a *fillAudit) excluded(g guard) bool {
	return g.rival[0] != nil && a.solver.Find(g.rival[:], nil).Outcome == solver.None
}

// objects reports whether adding a property might spoil a guard.
func (a *fillAudit) objects(g guard, name string, value *jsontree.Value) bool {
	n := g.node
	if !n.Types.Allows(jsonschema.Object) {
		return false
	}
	spoils := n.Unreadable || comparesWhole(n) || slices.ContainsFunc(n.Dependencies, func(d jsonschema.Dependency) bool {
		return d.Name == name || g.role&staysInvalid != 0 && slices.Contains(d.Required, name)
	})
	if g.role&staysInvalid != 0 {
		spoils = spoils || n.PropertyCount.Min != nil || n.Requires(name) && !a.filled[jsonschema.Requirement{Node: n.Index, Name: name}]
	}
	if g.role&staysValid != 0 {
		schemas := a.checker.PropertySchemas(nil, n, name)
		if schemas == nil && n.UnevaluatedProperties != nil && g.role&encloses == 0 {
			schemas = []*node{n.UnevaluatedProperties}
		}
		rejects := func(schema *node, v *jsontree.Value) bool {
			valid, _ := a.checker.Accepts(schema, v)
			return !valid
		}
		spoils = spoils || n.PropertyCount.Max != nil || rejects(solver.AllOf(schemas...), value) ||
			n.PropertyNames != nil && rejects(n.PropertyNames, &jsontree.Value{Kind: jsontree.String, Text: name})
	}
	return spoils && !a.excluded(g)
}
