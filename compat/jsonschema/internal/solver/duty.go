package solver

import (
	"iter"
	"slices"

	"github.com/registryd/registryd/internal/jsontree"
)

// duty is a demand that can be met in several ways.
type duty struct {
	kind dutyKind
	node *node
	// dependency is an index into the node's dependencies.
	dependency int
}

type dutyKind uint8

const (
	mustFail dutyKind = iota
	pickAnyOf
	pickOneOf
	meetConditional
	meetDependency
)

// way is one way to meet a duty.
type way struct {
	hold, fail []*node
	avoid      *node
	// partial marks a way that tries only some of the values that it stands for.
	partial bool
}

func holding(nodes ...*node) way { return way{hold: nodes} }

func (d duty) branches() []*node {
	switch d.kind {
	case pickAnyOf:
		return d.node.AnyOf
	case pickOneOf:
		return d.node.OneOf
	default:
		return nil
	}
}

func (x *search) ways(d duty) iter.Seq[way] {
	return func(yield func(way) bool) {
		switch n := d.node; d.kind {
		case mustFail:
			x.waysToFail(n, yield)
		case meetConditional:
			_ = yield(holding(Not(n.If), n.Else)) && yield(holding(n.If, n.Then))
		case meetDependency:
			dep := n.Dependencies[d.dependency]
			_ = yield(holding(without(dep.Name))) && yield(holding(with(dep.Name), with(dep.Required...), dep.Schema))
		default:
			for i, branch := range d.branches() {
				w := holding(branch)
				if d.kind == pickOneOf && !x.tagged(n) && x.spend(len(n.OneOf)/16) {
					w.fail = slices.Concat(n.OneOf[:i], n.OneOf[i+1:])
				}
				if !yield(w) {
					return
				}
			}
		}
	}
}

// unmet returns the position of a duty that a value does not meet, a rejection if there is one, or -1.
func (x *search) unmet(v *jsontree.Value) int {
	for _, rejections := range []bool{true, false} {
		for i, d := range x.pending {
			if (d.kind == mustFail) == rejections && !x.meets(d, v) {
				return i
			}
		}
	}
	return -1
}

func (x *search) meets(d duty, v *jsontree.Value) bool {
	var part node
	switch n := d.node; d.kind {
	case mustFail:
		return x.Rejects(n, v)
	case pickAnyOf:
		part.AnyOf = n.AnyOf
	case pickOneOf:
		part.OneOf = n.OneOf
	case meetConditional:
		part.If, part.Then, part.Else = n.If, n.Then, n.Else
	case meetDependency:
		part.Dependencies = n.Dependencies[d.dependency : d.dependency+1]
	}
	valid, _ := x.checker.Accepts(&part, v)
	return valid
}
