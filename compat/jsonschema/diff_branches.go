package jsonschema

import (
	"cmp"
	"slices"

	"github.com/registryd/registryd/compat/jsonschema/internal/solver"
)

// wrapped handles a plain schema that became one branch of a combinator, and reports whether that is the case.
func (d *differ) wrapped(w, r shape) bool {
	if !r.combines() || w.combines() && (w.form != formSideBySide || r.criterion() == formAllOf) {
		return false
	}
	branches := r.branches()
	if r.criterion() == formAllOf && len(branches) != 1 {
		return false
	}
	i := slices.IndexFunc(branches, w.identical)
	if i < 0 {
		i = slices.IndexFunc(branches, func(branch shape) bool { return d.accepts(w, branch) })
	}
	if i >= 0 {
		d.shapes(w, branches[i], false)
		d.leftovers(w, r, nil, slices.Delete(branches, i, i+1), "", "")
	}
	return i >= 0
}

// unwrapped handles an allOf or a single branch that became one of its parts, and reports whether that is the case.
func (d *differ) unwrapped(w, r shape) bool {
	if !w.combines() || r.combines() {
		return false
	}
	branches := w.branches()
	if w.criterion() != formAllOf && len(branches) != 1 || r.form == formAnything {
		return false
	}
	i := slices.IndexFunc(branches, func(branch shape) bool { return d.accepts(branch, r) })
	if i >= 0 {
		d.shapes(branches[i], r, false)
		d.leftovers(w, r, slices.Delete(branches, i, i+1), nil, "", "")
	}
	return i >= 0
}

var combinatorNames = map[form]string{formTypeList: "a list of types", formAllOf: "allOf", formAnyOf: "anyOf", formOneOf: "oneOf"}

func (d *differ) combinators(w, r shape) {
	p, written, read := pair{w.node, r.node}, w.branches(), r.branches()
	from, to := w.criterion(), r.criterion()
	whole := finding{keyword: r.keyword(), old: w.summary(), new: r.summary(), demand: r.node}
	if from != to {
		f := whole
		if w.form != formSideBySide && r.form != formSideBySide {
			f.old, f.new = combinatorNames[w.form], combinatorNames[r.form]
		}
		if to != formAnyOf && (len(written) != 1 || len(read) != 1 && to != formOneOf) && (len(read) != 1 || from != formAllOf) {
			f.confluent = "COMBINED_TYPE_CHANGED"
			d.note(&combinatorSwapped, p, f)
			return
		}
		f.demand = nil
		d.note(&combinatorSwapped, p, f)
	}
	var onRemoved, onAdded string
	if len(written) > len(read) && from != formAllOf {
		onRemoved = "SUM_TYPE_NARROWED"
	} else if len(written) < len(read) && to == formAllOf {
		onAdded = "PRODUCT_TYPE_EXTENDED"
	}
	gone, fresh := d.matchBranches(w, r, written, read)
	if len(gone) == 0 || len(fresh) == 0 {
		d.leftovers(w, r, gone, fresh, onRemoved, onAdded)
		return
	}
	whole.confluent = cmp.Or(onRemoved, onAdded, "COMBINED_TYPE_SUBSCHEMAS_CHANGED")
	d.explain(p, &combinatorEdited, whole, func() { d.leftovers(w, r, gone, fresh, whole.confluent, whole.confluent) })
}

// matchBranches compares as many pairs of branches as can be matched, and returns the rest.
func (d *differ) matchBranches(w, r shape, written, read []shape) (gone, fresh []shape) {
	m := matching{differ: d, written: written, read: read, partner: slices.Repeat([]int{-1}, len(read))}
	unchanged := map[uint64][]int{}
	for j, branch := range read {
		unchanged[branch.node.Digest] = append(unchanged[branch.node.Digest], j)
	}
	var changed []int
	for i, branch := range written {
		twins := unchanged[branch.node.Digest]
		if k := slices.IndexFunc(twins, func(j int) bool { return branch.identical(read[j]) }); k >= 0 {
			m.partner[twins[k]] = i
			twins[k], unchanged[branch.node.Digest] = twins[0], twins[1:]
		} else {
			changed = append(changed, i)
		}
	}
	for _, i := range changed {
		if d.probes -= len(read) / 64; d.probes < 0 || !m.place(i, make([]bool, len(read))) {
			gone = append(gone, written[i])
		}
	}
	refused := len(gone) > 0 && slices.Contains(m.partner, -1)
	for j, i := range m.partner {
		switch {
		case i < 0:
			fresh = append(fresh, read[j])
		case refused && w.form == formSideBySide && written[i].combines() != read[j].combines():
			// Such a match is an accident, and would hide which keyword changed.
			gone, fresh = append(gone, written[i]), append(fresh, read[j])
		default:
			d.branchPair(w, r, written[i], read[j])
		}
	}
	return gone, fresh
}

func (d *differ) branchPair(w, r, written, read shape) {
	d.shapes(written, read, written.node != w.node && read.node != r.node)
}

// matching is a maximum bipartite matching of branches, found by augmenting paths.
type matching struct {
	*differ
	written, read []shape
	// partner gives, for each of the reader's branches, the index of the writer's or -1.
	partner []int
}

func (m *matching) place(i int, tried []bool) bool {
	for _, free := range []bool{true, false} {
		for j, partner := range m.partner {
			if (partner < 0) != free || tried[j] || !m.accepts(m.written[i], m.read[j]) {
				continue
			}
			if tried[j] = true; free || m.place(partner, tried) {
				m.partner[j] = i
				return true
			}
		}
	}
	return false
}

// leftovers notes the branches of w and r that have no match, pairing those that look like edits of each other.
func (d *differ) leftovers(w, r shape, gone, fresh []shape, onRemoved, onAdded string) {
	if d.probes < 0 {
		return // the caller gives up
	}
	p := pair{w.node, r.node}
	fresh = slices.Clone(fresh)
	var unions []shape
	if !d.probing && len(gone) > 0 && r.criterion() != formAllOf {
		unions = slices.DeleteFunc(r.branches(), func(s shape) bool { return !s.combines() || s.criterion() == formAllOf })
	}
	for _, branch := range gone {
		name := d.label(branch)
		f := finding{keyword: w.keyword(), name: name, old: name}
		switch j := d.mostSimilar(branch, fresh); {
		case j >= 0:
			d.branchPair(w, r, branch, fresh[j])
			fresh = slices.Delete(fresh, j, j+1)
		case w.form == formSideBySide && !branch.whole:
			d.note(&constraintRelaxed, p, finding{keyword: branch.keyword(), old: f.old})
		case w.criterion() == formAllOf:
			d.note(&partRemoved, p, f)
		case !w.combines():
			return // the caller reports that the value has another type
		default:
			f.confluent, f.demand, f.given = onRemoved, r.node, branch.values()
			if slices.ContainsFunc(unions, func(union shape) bool { return d.accepts(branch, union) }) {
				d.note(&branchNested, p, f)
			} else {
				d.note(&branchRemoved, p, f)
			}
		}
	}
	var overlap *node
	if r.form == formOneOf {
		overlap = &node{AnyOf: []*node{solver.Not(&node{AnyOf: r.node.OneOf}), {OneOf: r.node.OneOf}}}
		if len(fresh) == 0 && !w.identical(r) {
			d.note(&branchesOverlap, p, finding{keyword: "oneOf", demand: overlap, hidden: true})
		}
	}
	for _, branch := range fresh {
		name := d.label(branch)
		f := finding{keyword: r.keyword(), name: name, new: name, confluent: onAdded, demand: branch.node}
		switch {
		case r.form == formSideBySide && !branch.whole:
			f.keyword, f.name = branch.keyword(), ""
			d.note(&constraintTightened, p, f)
		case r.criterion() == formAllOf:
			d.note(&partAdded, p, f)
		default:
			if f.confluent, f.demand = "", nil; overlap != nil {
				f.demand = &node{AnyOf: []*node{solver.Not(branch.node), overlap}}
			}
			d.note(&branchAdded, p, f)
		}
	}
}

// mostSimilar returns the index of the candidate that is most likely an edit of a branch, or -1.
func (d *differ) mostSimilar(branch shape, candidates []shape) int {
	best, bestScore := -1, 0
	for j, candidate := range candidates {
		if d.probes -= 1 + len(branch.node.Properties)/16; d.probes < 0 {
			break
		}
		if !branch.alike(candidate) {
			continue
		}
		score := 1
		for _, p := range branch.node.Properties {
			if other := candidate.node.Property(p.Name); other != nil {
				score += propertyLikeness(p.Schema.Target(), other.Target())
			}
		}
		if score > bestScore {
			best, bestScore = j, score
		}
	}
	return best
}

// propertyLikeness lets a const, which usually names the branch, outweigh all other properties.
func propertyLikeness(a, b *node) int {
	const decisive = 1 << 16
	switch {
	case a.Const != nil && b.Const != nil && !a.Const.Has(&b.Const.Values[0]):
		return -decisive
	case a.Const != nil && b.Const != nil:
		return decisive
	case a.Digest == b.Digest:
		return 2
	default:
		return 1
	}
}
