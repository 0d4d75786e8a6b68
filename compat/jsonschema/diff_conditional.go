package jsonschema

import "github.com/registryd/registryd/compat/jsonschema/internal/solver"

// conditional notes an edit of if, then or else. Under an unchanged condition, it queues a closer look.
func (d *differ) conditional(p pair) {
	w, r := p.written, p.read
	if w.If == nil && r.If == nil {
		return
	}
	if (pair{w.If, r.If}).differs() {
		d.note(&combinatorEdited, p, finding{keyword: "if", demand: &node{If: r.If, Then: r.Then, Else: r.Else}})
		return
	}
	for _, kind := range []hopKind{toThen, toElse} {
		step := hop{parent: d.at, pair: p, kind: kind}
		keyword, schemas := step.outcome()
		if !schemas.differs() {
			continue
		}
		f := finding{keyword: keyword}
		if schemas.read != nil {
			f.demand, f.given = schemas.read, step.condition()
		}
		if schemas.written != nil && schemas.read != nil {
			f.hidden, f.lastResort = true, true
			d.cases = append(d.cases, step)
		}
		d.note(&combinatorEdited, p, f)
	}
}

// compareCases finds the differences inside then and else, which Confluent does not judge and conversion does not fill.
// It runs last, because a subschema is compared once and its other uses may be ones that Confluent refuses.
func (d *differ) compareCases() {
	refusals := d.refusals
	for i := 0; i < len(d.cases); i++ {
		step, first := d.cases[i], len(d.findings)
		keyword, schemas := step.outcome()
		d.at = &step
		d.nodes(schemas.written, schemas.read)
		for j := first; j < len(d.findings); j++ {
			f := &d.findings[j]
			f.within, f.confluent, f.fills = keyword, "", false
		}
	}
	d.refusals = refusals
}

// outcome returns the keyword and the schemas that a step into a conditional leads to.
func (h *hop) outcome() (keyword string, schemas pair) {
	if h.kind == toThen {
		return "then", pair{h.written.Then, h.read.Then}
	}
	return "else", pair{h.written.Else, h.read.Else}
}

// condition returns the node for the values that take a step into a conditional.
func (h *hop) condition() *node {
	if h.kind == toThen {
		return h.written.If
	}
	return solver.Not(h.written.If)
}
