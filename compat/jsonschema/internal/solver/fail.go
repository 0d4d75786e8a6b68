package solver

import (
	"cmp"
	"slices"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// waysToFail yields every way in which a value can break one keyword of n.
// Like the functions that it calls, it stops when yield returns false.
func (x *search) waysToFail(n *node, yield func(way) bool) {
	_ = x.failOwnType(n, yield) && x.failValues(n.Const, yield) && x.failValues(n.Enum, yield) &&
		x.failInPlace(n, yield) && x.failOneOf(n, yield) && (!n.Unreadable || yield(way{partial: true}))
}

func (x *search) failOwnType(n *node, yield func(way) bool) bool {
	switch x.kind {
	case jsonschema.String:
		return failCount(n.Length, func(r jsonschema.Range) *node { return &node{Length: r} }, yield) &&
			(n.Pattern == nil || x.stated(func(h *node) bool { return h.Pattern != nil && h.Pattern.Source == n.Pattern.Source }) ||
				yield(way{avoid: &node{Pattern: n.Pattern}}))
	case jsonschema.Object:
		return x.failObject(n, yield)
	case jsonschema.Array:
		return x.failArray(n, yield)
	default:
		return failNumber(n, yield)
	}
}

// stated reports whether some node that holds passes a test. Without budget it says yes, which ends the search sooner.
func (x *search) stated(test func(*node) bool) bool {
	return !x.spend(len(x.holds)/16) || slices.ContainsFunc(x.holds, test)
}

func failCount(r jsonschema.Range, within func(jsonschema.Range) *node, yield func(way) bool) bool {
	return (r.Min == nil || *r.Min == 0 || yield(holding(within(jsonschema.Range{Max: new(*r.Min - 1)})))) &&
		(r.Max == nil || yield(holding(within(jsonschema.Range{Min: new(*r.Max + 1)}))))
}

func (x *search) failValues(set *jsonschema.ValueSet, yield func(way) bool) bool {
	if set == nil {
		return true
	}
	if !yield(way{avoid: &node{Enum: set}}) {
		return false
	}
	if x.kind != jsonschema.Object && x.kind != jsonschema.Array {
		return true
	}
	// Objects and arrays are built without regard to avoids, so also ask for a larger one.
	longest := 0
	for i := range set.Values {
		longest = max(longest, len(set.Values[i].Items))
	}
	larger := jsonschema.Range{Min: new(longest + 1)}
	return yield(holding(&node{ItemCount: larger, PropertyCount: larger}))
}

func (x *search) failInPlace(n *node, yield func(way) bool) bool {
	for _, part := range append([]*node{n.Ref}, n.AllOf...) {
		if part != nil && !yield(way{fail: []*node{part}}) {
			return false
		}
	}
	if n.Not != nil && !yield(holding(n.Not)) {
		return false
	}
	if len(n.AnyOf) > 0 && !x.stated(func(h *node) bool { return slices.EqualFunc(h.AnyOf, n.AnyOf, same) }) && !yield(way{fail: n.AnyOf}) {
		return false
	}
	if n.If == nil || x.stated(func(h *node) bool { return same(h.If, n.If) && same(h.Then, n.Then) && same(h.Else, n.Else) }) {
		return true
	}
	return (n.Then == nil || yield(holding(n.If, Not(n.Then)))) && (n.Else == nil || yield(holding(Not(n.If), Not(n.Else))))
}

// failOneOf yields the value that matches no branch, and then those that match two.
func (x *search) failOneOf(n *node, yield func(way) bool) bool {
	if len(n.OneOf) == 0 || x.stated(func(h *node) bool { return slices.EqualFunc(h.OneOf, n.OneOf, same) }) {
		return true
	}
	if !yield(way{fail: n.OneOf}) {
		return false
	}
	if n.Choices != nil || x.tagged(n) {
		return true
	}
	possible := slices.DeleteFunc(slices.Clone(n.OneOf), func(branch *node) bool {
		return x.excludesKind(branch) || x.marks[x.id(branch.Target())]&failed != 0
	})
	for i := 0; i+1 < len(possible); i++ {
		if !yield(holding(possible[i], &node{AnyOf: possible[i+1:]})) {
			return false
		}
	}
	return true
}

// tagged reports whether no object can match two branches of n's oneOf, because
// each requires one and the same property to have values of its own.
func (x *search) tagged(n *node) bool {
	if x.kind != jsonschema.Object {
		return false
	}
	tagged, known := x.taggedUnions[n]
	if !known {
		tagged = slices.ContainsFunc(n.OneOf[0].Target().Required, func(name string) bool { return x.tellsApart(n.OneOf, name) })
		if x.taggedUnions == nil {
			x.taggedUnions = map[*node]bool{}
		}
		x.taggedUnions[n] = tagged
	}
	return tagged
}

func (s *Solver) tellsApart(branches []*node, name string) bool {
	seen := map[string]bool{}
	for _, branch := range branches {
		tag := branch.Target().Property(name)
		if !s.spend(1) || tag == nil || !branch.Target().Requires(name) {
			return false
		}
		values := cmp.Or(tag.Target().Const, tag.Target().Enum)
		if values == nil {
			return false
		}
		for _, v := range values.Values {
			if v.Kind != jsontree.String || seen[v.Text] {
				return false
			}
			seen[v.Text] = true
		}
	}
	return true
}

// evaluation lists the conditions under any of which a property or an item counts as evaluated.
// It is empty if that never happens, and starts with Always if it always does.
type evaluation []*node

// evaluated says when n or a node under it evaluates something, given which nodes do so by their own keywords.
// The top node's own unevaluated keyword is left out, and inner is what gives that of the others.
func (s *Solver) evaluated(n *node, covers func(*node) bool, inner func(*node) *node, depth int) (when evaluation) {
	if n == nil {
		return nil
	}
	if depth > maxDepth || !s.spend(1) {
		s.checker.Steps = 0
		return nil
	}
	if covers(n) || depth > 0 && inner(n) != nil {
		return evaluation{Always}
	}
	add := func(sub, condition *node) {
		switch below := s.evaluated(sub, covers, inner, depth+1); {
		case len(below) == 0:
		case condition == nil && below[0] == Always:
			when = append(evaluation{Always}, when...)
		case condition == nil:
			when = append(when, below...)
		case below[0] == Always:
			when = append(when, condition)
		default:
			when = append(when, AllOf(condition, &node{AnyOf: below}))
		}
	}
	for _, part := range append([]*node{n.Ref}, n.AllOf...) {
		add(part, nil)
	}
	for _, branch := range slices.Concat(n.AnyOf, n.OneOf) {
		add(branch, branch)
	}
	if n.If != nil {
		add(n.If, n.If)
		add(n.Then, n.If)
		add(n.Else, Not(n.If))
	}
	for _, d := range n.Dependencies {
		add(d.Schema, &node{Types: jsonschema.Object, Required: []string{d.Name}})
	}
	return when
}

func (e evaluation) always() bool { return len(e) > 0 && e[0] == Always }

func (e evaluation) sometimes() bool { return len(e) > 0 && e[0] != Always }
