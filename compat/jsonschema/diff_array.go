package jsonschema

import (
	"cmp"
	"strconv"

	"github.com/registryd/registryd/compat/jsonschema/internal/solver"
	"github.com/registryd/registryd/schema/jsonschema"
)

// itemSchemas splits what applies after the tuple as Confluent does: into the schema of a plain list's
// items and that of a tuple's additional ones. A list that must be empty counts as a tuple beside one.
func itemSchemas(n, other *node) (list, additional *node) {
	if n.Prefix != nil || other.Prefix != nil && n.Rest != nil && n.Rest.Never {
		return nil, n.Rest
	}
	return n.Rest, n.AdditionalItems
}

func (d *differ) arrays(p pair) {
	w, r := p.written, p.read
	writtenList, writtenAdditional := itemSchemas(w, r)
	readList, readAdditional := itemSchemas(r, w)
	switch {
	case writtenList != nil && readList != nil:
		d.under(hop{pair: p, kind: toOtherItem}, writtenList, readList)
	case restricting(readList) != nil:
		d.note(&constraintTightened, p, finding{keyword: "items", confluent: "SCHEMA_ADDED", demand: &node{Rest: readList}})
	case restricting(writtenList) != nil:
		d.note(&constraintRelaxed, p, finding{keyword: "items"})
	}
	d.tuples(p, modelOf(cmp.Or(writtenAdditional, w.UnevaluatedItems)), modelOf(cmp.Or(readAdditional, r.UnevaluatedItems)))
	keyword := "additionalItems"
	if w.AdditionalItems == nil && r.AdditionalItems == nil {
		keyword = "items"
	}
	d.contentModel(p, keyword, "ADDITIONAL_ITEMS", toOtherItem, pair{writtenAdditional, readAdditional})
	d.contentModel(p, "unevaluatedItems", "UNEVALUATED_ITEMS", toOtherItem, pair{w.UnevaluatedItems, r.UnevaluatedItems})
	d.counts(p, limit{"minItems", "MIN_ITEMS", false}, limit{"maxItems", "MAX_ITEMS", true}, w.ItemCount, r.ItemCount,
		func(count jsonschema.Range) *node { return &node{ItemCount: count} })
	if w.UniqueItems != r.UniqueItems {
		d.edited(p, "uniqueItems", "UNIQUE_ITEMS", false, r.UniqueItems, &node{UniqueItems: true})
	}
	containing := func(jsonschema.Range) *node { return &node{Contains: r.Contains, ContainsCount: r.ContainsCount} }
	d.counts(p, limit{"minContains", "MIN_CONTAINS", false}, limit{"maxContains", "MAX_CONTAINS", true}, w.ContainsCount, r.ContainsCount, containing)
	if (pair{w.Contains, r.Contains}).differs() {
		d.edited(p, "contains", "", w.Contains != nil, r.Contains != nil, containing(r.ContainsCount))
	}
}

func (d *differ) tuples(p pair, written, read model) {
	w, r := p.written.Prefix, p.read.Prefix
	keyword := "items"
	if max(len(w), len(r)) > 0 && p.read.Source.Member("prefixItems") != nil {
		keyword = "prefixItems"
	}
	for i := range max(len(w), len(r)) {
		step := hop{pair: p, kind: toItem, position: i}
		f := finding{keyword: keyword, name: strconv.Itoa(i), element: &step}
		switch {
		case i < len(w) && i < len(r):
			d.under(step, w[i], r[i])
		case i < len(r):
			if f.new, f.demand = r[i].Summary(), r[i]; written.cover != nil {
				d.covered(&itemAdded, p, f, "ITEM_ADDED", pair{written.cover, r[i]})
				continue
			}
			if written.open && !r[i].Unconstrained() {
				f.confluent = "ITEM_ADDED_TO_OPEN_CONTENT_MODEL"
			}
			d.note(&itemAdded, p, f)
		default:
			if f.old = w[i].Summary(); read.cover != nil {
				f.demand = read.cover
				d.covered(&itemRemoved, p, f, "ITEM_REMOVED", pair{w[i], read.cover})
				continue
			}
			if !read.open && !w[i].Target().Never {
				f.confluent, f.demand = "ITEM_REMOVED_FROM_CLOSED_CONTENT_MODEL", solver.Never
			}
			d.note(&itemRemoved, p, f)
		}
	}
}
