package solver

import (
	"slices"

	"github.com/registryd/registryd/schema/jsonschema"
)

// search looks for a value of one type, backtracking over state.
type search struct {
	*Solver
	goal
	kind jsonschema.Types
	state

	// marks says what is asked of each node so far, and trail lets backtracking undo that.
	marks map[uint64]mark
	trail []marked
}

// state is what the choices so far ask of the value. Its slices are only appended to or replaced.
type state struct {
	// holds are nodes whose own keywords must hold, and avoids single keywords that must fail.
	holds, avoids []*node
	pending       []duty
	// unions counts the writer's unions that were decided.
	unions int
	// conditional caches the result of conditionalNodes.
	conditional []*node
}

type mark uint8

const (
	held mark = 1 << iota
	heldByWriter
	failed
)

type marked struct {
	id     uint64
	before mark
}

var kinds = []jsonschema.Types{
	jsonschema.String, jsonschema.Integer, jsonschema.Fraction, jsonschema.Boolean, jsonschema.Null, jsonschema.Object, jsonschema.Array,
}

func (s *Solver) searchEachType(g goal) (result Result) {
	x := search{Solver: s, goal: g, marks: map[uint64]mark{}}
	for _, x.kind = range kinds {
		if slices.ContainsFunc(g.accept, x.excludesKind) {
			continue
		}
		if r := x.try(way{hold: g.accept, fail: g.reject}, true); r.Outcome > result.Outcome {
			if result = r; r.Outcome == Found {
				break
			}
		}
	}
	return result
}

func (x *search) excludesKind(n *node) bool {
	n = n.Target()
	return n.Never || !n.Types.Allows(x.kind)
}

// try follows one way to its end and then takes it back.
func (x *search) try(w way, first bool) (result Result) {
	saved, marks := x.state, len(x.trail)
	x.conditional = nil
	if w.avoid != nil {
		x.avoids = append(x.avoids, w.avoid)
	}
	if x.demandAll(w.hold, true) && x.demandAll(w.fail, false) {
		result = x.run(first)
	}
	for _, m := range slices.Backward(x.trail[marks:]) {
		x.marks[m.id] = m.before
	}
	x.state, x.trail = saved, x.trail[:marks]
	if w.partial && result.Outcome == None {
		return unknown
	}
	return result
}

func (x *search) demandAll(nodes []*node, accepted bool) bool {
	for _, n := range nodes {
		if !x.demand(n, accepted) {
			return false
		}
	}
	return true
}

// demand asks that a node accept or reject the value. It returns false on a contradiction.
func (x *search) demand(n *node, accepted bool) bool {
	if n == nil {
		return accepted
	}
	x.spend(1)
	switch n, accepted = plain(n, accepted); {
	case x.excludesKind(n):
		return !accepted
	case n.Unconstrained():
		return accepted
	}
	want, opposite := failed, held
	if accepted {
		if want, opposite = held, failed; n.Owner == x.writer {
			want |= heldByWriter
		}
	}
	id := x.id(n)
	before := x.marks[id]
	if before&opposite != 0 || before&want == want {
		return before&opposite == 0
	}
	x.marks[id], x.trail = before|want, append(x.trail, marked{id, before})
	if accepted {
		return x.hold(n)
	}
	x.pending = append(x.pending, duty{kind: mustFail, node: n})
	return true
}

func (x *search) hold(n *node) bool {
	x.holds = append(x.holds, n)
	x.spend((len(n.Prefix) + len(n.AnyOf) + len(n.OneOf)) / 16)
	if n.If != nil {
		x.pending = append(x.pending, duty{kind: meetConditional, node: n})
	}
	if x.kind == jsonschema.Object {
		for i := range n.Dependencies {
			x.pending = append(x.pending, duty{meetDependency, n, i})
		}
	}
	return x.demand(n.Ref, true) && x.demandAll(n.AllOf, true) && (n.Not == nil || x.demand(n.Not, false)) &&
		x.holdUnion(duty{kind: pickAnyOf, node: n}) && x.holdUnion(duty{kind: pickOneOf, node: n})
}

// holdUnion takes at once the only branch that allows the type.
func (x *search) holdUnion(d duty) bool {
	var only *node
	for _, branch := range d.branches() {
		if x.excludesKind(branch) {
			continue
		}
		if only != nil {
			x.pending = append(x.pending, d)
			return true
		}
		only = branch
	}
	return len(d.branches()) == 0 || only != nil && x.demand(only, true)
}

// eagerUnions is how many of the writer's unions are decided before anything else. Knowing the
// writer's branch cuts most of the search, but deciding many unions at once multiplies it.
const eagerUnions = 3

// run goes on from the current state. Until the goal's first rejection has been split, first is true.
func (x *search) run(first bool) Result {
	if !x.spend(1 + len(x.holds)/4 + len(x.pending)/8) {
		return unknown
	}
	if values, finite := x.listed(); finite {
		return x.firstFit(values)
	}
	union := slices.IndexFunc(x.pending, func(d duty) bool { return d.node.Owner == x.writer && d.branches() != nil })
	if union >= 0 && x.unions < eagerUnions {
		x.unions++
		return x.branch(union, first)
	}
	if first && len(x.reject) > 0 {
		// Most ways to fail are ruled out without building anything.
		if i := slices.Index(x.pending, duty{kind: mustFail, node: x.reject[0]}); i >= 0 {
			return x.branch(i, false)
		}
	}
	candidate := x.build()
	switch {
	case candidate.Outcome == None:
		return candidate
	case candidate.Outcome == Unknown && len(x.pending) > 0:
		return x.branch(0, false)
	case candidate.Outcome == Unknown || candidate.size > maxSize:
		return unknown
	}
	if i := x.unmet(&candidate.Value); i >= 0 {
		return x.branch(i, false)
	}
	if union >= 0 && !x.undeclared && len(candidate.Value.Items) > 0 {
		return x.branch(union, false) // which properties are declared depends on the branch
	}
	if x.fit(&candidate.Value) != Found {
		return unknown
	}
	return candidate
}

func (x *search) branch(i int, first bool) (result Result) {
	d := x.pending[i]
	x.pending = slices.Concat(x.pending[:i], x.pending[i+1:])
	for w := range x.ways(d) {
		if r := x.try(w, first); r.Outcome > result.Outcome {
			result = r
		}
		if result.Outcome == Found || x.Exhausted() {
			break
		}
	}
	return result
}

// reach appends a node and all that apply to the same value under it, each once.
func (s *Solver) reach(list []*node, seen map[*node]bool, n *node) []*node {
	if n == nil || seen[n] || !s.spend(1) {
		return list
	}
	seen[n], list = true, append(list, n)
	for sub := range n.InPlace() {
		list = s.reach(list, seen, sub)
	}
	return list
}

// conditionalNodes returns the writer's nodes that may apply to the value besides those that hold.
func (x *search) conditionalNodes() []*node {
	if x.conditional != nil {
		return x.conditional
	}
	list, seen := []*node{}, map[*node]bool{}
	for _, d := range x.pending {
		if d.node.Owner == x.writer {
			for _, branch := range d.branches() {
				list = x.reach(list, seen, branch)
			}
		}
	}
	for _, n := range x.holds {
		if n.Owner == x.writer {
			for sub := range (&node{If: n.If, Then: n.Then, Else: n.Else, Dependencies: n.Dependencies}).InPlace() {
				list = x.reach(list, seen, sub)
			}
		}
	}
	x.conditional = list
	return list
}
