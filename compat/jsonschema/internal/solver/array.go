package solver

import (
	"slices"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// itemEvaluated says when unevaluatedItems skips a position. With byContains, an item that
// might match a contains keyword counts as evaluated, and without, it does not.
func (s *Solver) itemEvaluated(n *node, position int, byContains bool) evaluation {
	covers := func(sub *node) bool { return sub.Item(position) != nil || byContains && sub.ContainsEvaluates }
	return s.evaluated(n, covers, func(sub *node) *node { return sub.UnevaluatedItems }, 0)
}

// itemGoal returns what is asked of the item at a position.
func (x *search) itemGoal(position int) goal {
	g := goal{undeclared: x.undeclared}
	for _, n := range x.holds {
		if item := n.Item(position); item != nil {
			g.accept = append(g.accept, item)
		} else if n.UnevaluatedItems != nil && x.itemEvaluated(n, position, true) == nil {
			g.accept = append(g.accept, n.UnevaluatedItems)
		}
		// Like a node that may yet apply, the writer's contains could declare more inside the item.
		g.undeclared = g.undeclared || n.Contains != nil && n.Owner == x.writer
	}
	g.undeclared = g.undeclared ||
		slices.ContainsFunc(x.conditionalNodes(), func(n *node) bool { return n.Item(position) != nil || n.Contains != nil })
	return g
}

func (g goal) accepting(nodes ...*node) goal {
	g.accept = slices.Concat(g.accept, nodes)
	return g
}

// tail returns a position from which all items are alike.
func (x *search) tail() int {
	tail := x.longestTuple
	for _, n := range x.holds {
		tail = max(tail, len(n.Prefix))
	}
	return tail
}

// quota counts the items that match one contains keyword.
type quota struct {
	schema *node
	jsonschema.Range
	count int
}

func (x *search) buildArray() Result {
	least, most := x.bounds(func(n *node) jsonschema.Range { return n.ItemCount })
	var quotas []quota
	for _, n := range x.holds {
		if n.Contains != nil {
			quotas = append(quotas, quota{schema: n.Contains, Range: n.ContainsRange()})
		}
	}
	tail := x.tail()
	if least > most || slices.ContainsFunc(quotas, func(q quota) bool { return x.unreachable(q, quotas, tail, most) }) {
		return Result{}
	}
	for position := range min(least, tail+1) {
		if x.find(x.itemGoal(position)).Outcome == None {
			return Result{}
		}
	}
	unique := x.stated(func(n *node) bool { return n.UniqueItems })
	array := Result{Outcome: Found, Value: jsontree.Value{Kind: jsontree.Array}, size: 2}
	for position := 0; position < least || slices.ContainsFunc(quotas, quota.unmet); position++ {
		g := x.itemGoal(position)
		if unique && x.spend(position/4) {
			g.reject = []*node{{Enum: jsonschema.NewValueSet(array.Value.Items...)}}
		}
		item := x.nextItem(g, quotas, position < max(least, tail))
		if array.size += item.size + 1; item.Outcome != Found || position >= most || array.size > maxSize {
			return unknown
		}
		array.Value.Items = append(array.Value.Items, item.Value)
	}
	return array
}

func (q quota) unmet() bool { return q.count < *q.Min }

// unreachable reports whether it is certain that too few items can match.
func (x *search) unreachable(q quota, all []quota, tail, most int) bool {
	for _, other := range all {
		if other.Max != nil && *other.Max < *q.Min && x.within(q.schema, other.schema) {
			return true
		}
	}
	possible := 0
	for position := 0; position <= tail && position < most && possible < *q.Min; position++ {
		if x.find(x.itemGoal(position).accepting(q.schema)).Outcome != None {
			if possible++; position == tail {
				possible += most - tail - 1
			}
		}
	}
	return possible < *q.Min
}

// nextItem returns an item that counts towards an unmet quota or, if mayIdle, any that overfills none.
func (x *search) nextItem(g goal, quotas []quota, mayIdle bool) (item Result) {
	var wanted []*node
	for _, q := range quotas {
		if q.unmet() {
			wanted = append(wanted, q.schema)
		} else if q.Max != nil && q.count >= *q.Max {
			g.reject = append(g.reject, q.schema)
		}
	}
	for n := len(wanted); item.Outcome != Found && (n > 0 || n == 0 && mayIdle); n-- {
		item = x.find(g.accepting(wanted[:n]...))
	}
	for i := range quotas {
		if item.Outcome == Found && !x.Rejects(quotas[i].schema, &item.Value) {
			quotas[i].count++
		}
	}
	return item
}

func (x *search) failArray(n *node, yield func(way) bool) bool {
	for position := range max(x.tail(), len(n.Prefix)) + 1 {
		if item := n.Item(position); item != nil {
			if !x.failItem(position, item, nil, yield) {
				return false
			}
		} else if n.UnevaluatedItems != nil && !x.failItem(position, n.UnevaluatedItems, x.itemEvaluated(n, position, false), yield) {
			return false
		}
	}
	containing := func(count jsonschema.Range) *node {
		if count.Max != nil && *count.Max == 0 {
			return &node{Rest: Not(n.Contains)}
		}
		if count.Min == nil {
			count.Min = new(0)
		}
		return &node{Contains: n.Contains, ContainsCount: count}
	}
	return failCount(n.ItemCount, func(r jsonschema.Range) *node { return &node{ItemCount: r} }, yield) &&
		(n.Contains == nil || failCount(n.ContainsRange(), containing, yield)) &&
		(!n.UniqueItems || x.stated(func(h *node) bool { return h.UniqueItems }) || x.failUnique(yield))
}

// failItem yields the array that has an item which its schema rejects, and that the conditions reject.
func (x *search) failItem(position int, schema *node, conditions evaluation, yield func(way) bool) bool {
	if conditions.always() || x.find(x.itemGoal(position).accepting(Not(schema))).Outcome == None {
		return true
	}
	w := way{hold: []*node{WithItem(position, Not(schema))}, fail: conditions}
	for _, h := range x.holds {
		if h.UnevaluatedItems != nil {
			if when := x.itemEvaluated(h, position, true); when.sometimes() {
				w.hold = append(w.hold, &node{AnyOf: append(when, WithItem(position, h.UnevaluatedItems))})
			}
		}
	}
	return yield(w)
}

// failUnique yields arrays that have one value at two positions.
func (x *search) failUnique(yield func(way) bool) bool {
	_, most := x.bounds(func(n *node) jsonschema.Range { return n.ItemCount })
	for second := 1; second < min(x.tail()+2, most); second++ {
		for first := range second {
			a, b := x.itemGoal(first), x.itemGoal(second)
			a.undeclared = a.undeclared || b.undeclared
			twin, w := x.find(a.accepting(b.accept...)), way{partial: true}
			if twin.Outcome == Found {
				value := &node{Const: jsonschema.NewValueSet(twin.Value)}
				w.hold = []*node{WithItem(first, value), WithItem(second, value)}
			}
			if twin.Outcome != None && !yield(w) {
				return false
			}
		}
	}
	return true
}
