// Package solver looks for a JSON value that some schemas accept and others reject. Finding one
// gives a witness, and showing that there is none proves a change safe, so both come from one search.
//
// The search takes one JSON type at a time. It gathers the nodes that must hold, builds a small value
// from their plain keywords, and branches only on the combinators and rejections that this value gets
// wrong. Whatever it cannot reason about it ignores while building, which keeps None sound,
// and every value is validated before it is returned, which keeps Found sound.
package solver

import (
	"hash/maphash"
	"slices"

	"github.com/registryd/registryd/compat/jsonschema/internal/fixpoint"
	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

type node = jsonschema.Node

// Outcome is how a search ended.
type Outcome uint8

// The outcomes.
const (
	// None: it is proved that there is no such value.
	None Outcome = iota
	// Unknown: the budget ran out, or a keyword is beyond the search.
	Unknown
	// Found: the result holds such a value.
	Found
)

// Result is the answer to a search.
type Result struct {
	Outcome Outcome
	Value   jsontree.Value
	// size is about the length of the value's text.
	size int
}

var unknown = Result{Outcome: Unknown}

// maxSize bounds the text of a value.
const maxSize = 1 << 21

// Properties says which properties the objects in a value may have.
type Properties uint8

// The choices.
const (
	// AnyProperties allows whatever the schemas allow.
	AnyProperties Properties = iota
	// DeclaredOrFreeForm allows those that the writer's schema declares, and any in an object that declares none.
	DeclaredOrFreeForm
	// DeclaredOnly allows those that the writer's schema declares.
	DeclaredOnly
)

// Solver runs searches that share one budget and one memory. It is not safe for concurrent use.
type Solver struct {
	writer     *jsonschema.Schema
	properties Properties
	// checker's steps are the budget of the whole solver.
	checker jsonschema.Checker
	// longestTuple is the position from which no schema tells an array's items apart.
	longestTuple int

	results      fixpoint.Memo[uint64, Result]
	madeIDs      map[*node]uint64
	patternNodes map[string]*node
	taggedUnions map[*node]bool
	depth        int
}

// Budget returns the steps that work on two schemas may take.
func Budget(writer, reader *jsonschema.Schema) int {
	return min(500_000+60*(len(writer.Nodes)+len(reader.Nodes))+len(writer.Text())+len(reader.Text()), 10_000_000)
}

// New returns a solver for the nodes of two schemas, and for nodes that the caller builds from them.
func New(writer, reader *jsonschema.Schema, properties Properties) *Solver {
	s := &Solver{writer: writer, properties: properties, checker: jsonschema.Checker{Steps: Budget(writer, reader), Exact: true}}
	for _, nodes := range [][]*node{writer.Nodes, reader.Nodes} {
		for _, n := range nodes {
			s.longestTuple = max(s.longestTuple, len(n.Prefix))
		}
	}
	return s
}

// Find looks for a value that all of accept accept and all of reject reject.
func (s *Solver) Find(accept, reject []*jsonschema.Node) Result {
	return s.find(goal{accept, reject, s.properties == AnyProperties})
}

// Rejects reports whether a node is known to reject a value.
func (s *Solver) Rejects(n *jsonschema.Node, v *jsontree.Value) bool {
	valid, err := s.checker.Accepts(n, v)
	return !valid && err == nil
}

// Exhausted reports whether the budget has run out, after which every outcome is Unknown.
func (s *Solver) Exhausted() bool { return s.checker.Steps <= 0 }

func (s *Solver) spend(steps int) bool {
	s.checker.Steps -= steps
	return !s.Exhausted()
}

// goal is one question.
type goal struct {
	accept, reject []*node
	// undeclared allows properties that the writer does not declare.
	undeclared bool
}

const maxDepth = 5000

func (s *Solver) find(asked goal) Result {
	if !s.spend(1) || s.depth > maxDepth {
		return unknown
	}
	g := goal{undeclared: asked.undeclared}
	for _, n := range asked.accept {
		g.add(n, true)
	}
	for _, n := range asked.reject {
		g.add(n, false)
	}
	if g.contradicts() {
		return Result{}
	}
	return s.results.Get(s.key(g), func() (Result, bool) {
		s.depth++
		result := s.searchEachType(g)
		if s.depth--; result.Outcome == None && s.Exhausted() {
			result = unknown
		}
		return result, result.Outcome == None
	})
}

// within reports whether outer is proved to accept all that inner accepts, whatever its properties.
func (s *Solver) within(inner, outer *node) bool {
	return s.find(goal{[]*node{inner}, []*node{outer}, true}).Outcome == None
}

func (g *goal) add(n *node, accepted bool) {
	n, accepted = plain(n, accepted)
	switch {
	case accepted && !n.Unconstrained() && !slices.Contains(g.accept, n):
		g.accept = append(g.accept, n)
	case !accepted && !n.Never && !slices.Contains(g.reject, n):
		g.reject = append(g.reject, n)
	}
}

func (g *goal) contradicts() bool {
	for _, rejected := range g.reject {
		if rejected.Unconstrained() || slices.ContainsFunc(g.accept, func(n *node) bool { return same(n, rejected) }) {
			return true
		}
	}
	return slices.ContainsFunc(g.accept, func(n *node) bool { return n.Never })
}

var seed = maphash.MakeSeed()

// key is the same for goals that ask the same of equal nodes, in any order.
func (s *Solver) key(g goal) uint64 {
	type term struct {
		id                 uint64
		accepted, declares bool
	}
	sum := maphash.Comparable(seed, g.undeclared)
	for _, n := range g.accept {
		sum += maphash.Comparable(seed, term{s.id(n), true, n.Owner == s.writer})
	}
	for _, n := range g.reject {
		sum += maphash.Comparable(seed, term{s.id(n), false, n.Owner == s.writer})
	}
	return sum
}

// id is a parsed node's digest, or a serial number for one that was made for a search.
func (s *Solver) id(n *node) uint64 {
	if n.Source != nil {
		return n.Digest
	}
	if s.madeIDs[n] == 0 {
		if s.madeIDs == nil {
			s.madeIDs = map[*node]uint64{}
		}
		s.madeIDs[n] = uint64(len(s.madeIDs) + 1)
	}
	return s.madeIDs[n]
}

// same reports whether two nodes, which may be nil, are known to accept the same values.
func same(a, b *node) bool {
	return a == b || a != nil && b != nil && a.Source != nil && b.Source != nil && a.Target().Digest == b.Target().Digest
}

// The schemas true and false.
var (
	Always = &jsonschema.Node{}
	Never  = &jsonschema.Node{Never: true}
)

// Not returns the node that accepts what n rejects. A made node has Not only through this function.
func Not(n *jsonschema.Node) *jsonschema.Node { return &node{Not: n} }

// AllOf returns the node that accepts what all of the given ones accept.
func AllOf(nodes ...*jsonschema.Node) *jsonschema.Node { return &node{AllOf: nodes} }

// WithProperty returns the node for objects that have a property, with a value that another node accepts.
func WithProperty(name string, value *jsonschema.Node) *jsonschema.Node {
	return &node{Types: jsonschema.Object, Required: []string{name}, Properties: []jsonschema.Property{{Name: name, Schema: value}}}
}

// WithItem returns the node for arrays that have, at a position, an item that another node accepts.
func WithItem(position int, item *jsonschema.Node) *jsonschema.Node {
	return &node{
		Types: jsonschema.Array, ItemCount: jsonschema.Range{Min: new(position + 1)},
		Prefix: append(slices.Repeat([]*node{Always}, position), item),
	}
}

// plain sees through $ref and through the Not of made nodes.
func plain(n *node, accepted bool) (*node, bool) {
	for n.Source == nil && n.Not != nil {
		n, accepted = n.Not, !accepted
	}
	if n == Always {
		return Never, !accepted
	}
	return n.Target(), accepted
}
