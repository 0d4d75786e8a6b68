package jsonschema

import (
	"cmp"

	"github.com/registryd/registryd/compat/jsonschema/internal/fixpoint"
	"github.com/registryd/registryd/compat/jsonschema/internal/solver"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// differ lists the differences between two schemas, each at the first path that reaches it,
// and applies Confluent's rules to them. Whether one does harm is for the solver to say.
type differ struct {
	opts report.Options
	// names matches property names against patterns, within a budget.
	names    jsonschema.Checker
	findings []finding
	refusals int
	visited  map[shapePair]bool
	// cases are the steps into an edited then or else that are still to be taken.
	cases []hop

	walk
	accepted fixpoint.Memo[shapePair, refused]
	// probes is the budget that is left for trying pairs of branches.
	probes int
}

// walk is where the differ stands.
type walk struct {
	at *hop
	// probing is set while the differ only counts refusals, to see whether two branches match.
	probing bool
	// blame is the name of an outer refusal, which the refusals inside it are reported under.
	blame string
}

type shapePair struct {
	written, read shape
}

type refused bool

// finding is one difference.
type finding struct {
	*rule
	at *hop
	pair
	// keyword is where the difference is written. name is the property or branch that it concerns.
	keyword, name string
	// element is the step from the pair to the property or item that it concerns.
	element  *hop
	old, new string
	// confluent is the name under which Confluent refuses the difference, or "".
	confluent string
	// demand is what the reader may newly ask of the value, or of the element if that is an item. It may be nil.
	// given narrows the values concerned, if they are not all of the writer's.
	demand, given *node
	// fills says that name is newly required and has a default.
	fills bool
	// hidden findings are reported only if they do harm.
	hidden bool
	// lastResort findings are blamed only for harm that no other explains.
	lastResort bool
	// within is "then" or "else" for a difference inside that keyword.
	within string
	// searched says that a witness was looked for.
	searched bool
}

// lenientlyAllowed are the differences that only the STRICT policy refuses.
var lenientlyAllowed = map[string]bool{
	"ADDITIONAL_PROPERTIES_NARROWED": true, "ADDITIONAL_PROPERTIES_REMOVED": true,
	"UNEVALUATED_PROPERTIES_NARROWED": true, "UNEVALUATED_PROPERTIES_REMOVED": true,
	"OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL":              true,
	"REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL": true,
	"PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL":                 true,
	"PROPERTY_ADDED" + notCovered:                                true,
	"PROPERTY_REMOVED" + notCovered:                              true,
}

const notCovered = "_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL"

func (d *differ) underPolicy(confluent string) string {
	if d.opts.Lenient && lenientlyAllowed[confluent] {
		return ""
	}
	return confluent
}

func (d *differ) note(r *rule, p pair, f finding) {
	if f.confluent = d.underPolicy(f.confluent); f.confluent != "" {
		d.refusals++
		f.confluent = cmp.Or(d.blame, f.confluent)
	}
	if d.probing || d.opts.Brief && f.confluent == "" && f.demand == nil {
		return
	}
	f.rule, f.at, f.pair = r, d.at, p
	if f.old == "" && f.new == "" && f.element == nil && f.name == "" {
		f.old, f.new = keywordText(p.written, f.keyword), keywordText(p.read, f.keyword)
	}
	d.findings = append(d.findings, f)
}

// probeSteps is the price of a probe that has to be remembered.
const probeSteps = 4

// accepts reports whether Confluent lets one shape become another.
func (d *differ) accepts(w, r shape) bool {
	if w.identical(r) {
		return true
	}
	if d.probes--; d.probes < 0 {
		return false
	}
	if w.form == formConst && r.form == formConst {
		return r.node.Const.Has(&w.node.Const.Values[0])
	}
	d.probes -= probeSteps
	return !bool(d.accepted.Get(shapePair{w, r}, func() (refused, bool) {
		outer, refusals := d.walk, d.refusals
		d.probing = true
		d.compareShapes(w, r)
		ok := d.refusals == refusals
		d.walk, d.refusals = outer, refusals
		return refused(!ok), ok
	}))
}

// under compares two nodes that one more step leads to.
func (d *differ) under(step hop, w, r *node) {
	if (d.probing || d.opts.Brief) && w.Target().Digest == r.Target().Digest {
		return
	}
	step.parent = d.at
	d.at = &step
	d.nodes(w, r)
	d.at = step.parent
}

func (d *differ) nodes(w, r *node) {
	if w != w.Target() && r != r.Target() {
		d.annotations(pair{w, r})
	}
	d.shapes(shapeOf(w), shapeOf(r), true)
}

// shapes compares two shapes once. If they are counterparts, it also compares what their nodes have outside any shape.
func (d *differ) shapes(w, r shape, counterparts bool) {
	switch key := (shapePair{w, r}); {
	case d.probing:
		if !d.accepts(w, r) {
			d.refusals++
		}
	case d.opts.Brief && w.identical(r) || d.visited[key]:
	default:
		d.visited[key] = true
		if counterparts {
			d.uncompared(pair{w.node, r.node})
		}
		d.compareShapes(w, r)
	}
}

// explain runs a comparison that shows the cause of a refusal, and notes the fallback if it shows none.
func (d *differ) explain(p pair, fallback *rule, f finding, compare func()) {
	before, outer := d.refusals, d.blame
	if !d.probing {
		d.blame = cmp.Or(outer, d.underPolicy(f.confluent))
		compare()
		d.blame = outer
	}
	if d.refusals == before {
		d.note(fallback, p, f)
	}
}

func (d *differ) compareShapes(w, r shape) {
	p := pair{w.node, r.node}
	switch {
	case d.wrapped(w, r) || d.unwrapped(w, r):
	case !w.alike(r):
		d.otherForm(w, r)
	case w.combines():
		d.combinators(w, r)
	case w.form == formEnum:
		d.enums(p)
	case w.form == formConst:
		if !r.node.Const.Has(&w.node.Const.Values[0]) {
			d.note(&constraintChanged, p, finding{keyword: "const", confluent: "ENUM_ARRAY_CHANGED", demand: &node{Const: r.node.Const}})
		}
	case w.form == formNot:
		d.negation(p)
	case w.form == formTyped:
		d.typed(w, r)
	}
}

func (d *differ) typed(w, r shape) {
	p := pair{w.node, r.node}
	if w.node.Types == 0 && r.node.Types != 0 {
		d.note(&typeChanged, p, finding{keyword: "type", old: "any", new: r.node.Types.String(), demand: &node{Types: r.node.Types}})
	} else if w.node.Types != 0 && r.node.Types == 0 {
		d.note(&typeChanged, p, finding{keyword: "type", old: w.node.Types.String(), new: "any"})
	}
	switch w.typed {
	case jsonschema.String:
		d.strings(p)
	case jsonschema.Integer, jsonschema.Numeric:
		d.numbers(p, w.typed, r.typed)
	case jsonschema.Object:
		d.objects(p)
	case jsonschema.Array:
		d.arrays(p)
	}
}

// otherForm notes that a value is described in another way altogether.
func (d *differ) otherForm(w, r shape) {
	p := pair{w.node, r.node}
	f := finding{keyword: r.keyword(), old: d.label(w), new: d.label(r), demand: r.node, given: w.values()}
	if w.form == formNothing || r.form == formAnything || isConnectBytes(w.node) && isConnectBytes(r.node) {
		d.note(&typeChanged, p, f)
		return
	}
	f.confluent = "TYPE_CHANGED"
	d.explain(p, &typeChanged, f, func() {
		if r.combines() && w.form != formAnything {
			d.leftovers(w, r, []shape{w}, r.branches(), f.confluent, f.confluent)
		}
	})
}

func isConnectBytes(n *node) bool {
	connectType, _ := n.Source.StringMember("connect.type")
	return connectType == "bytes"
}

func (d *differ) negation(p pair) {
	w, r := shapeOf(p.written.Not), shapeOf(p.read.Not)
	if !w.identical(r) {
		f := finding{keyword: "not", demand: solver.Not(p.read.Not)}
		if !d.accepts(r, w) {
			f.confluent = "NOT_TYPE_EXTENDED"
		}
		d.note(&combinatorEdited, p, f)
	}
}

// uncompared notes the differences that Confluent's rules pass over, whatever the type.
func (d *differ) uncompared(p pair) {
	d.annotations(p)
	d.conditional(p)
	if p.read.Unreadable && p.differs() {
		d.note(&unreadable, p, finding{demand: &node{Unreadable: true}, hidden: true})
	}
}

// differs reports whether two nodes, which may be nil, have other validation keywords.
func (p pair) differs() bool {
	if p.written == nil || p.read == nil {
		return p.written != p.read
	}
	return p.written.Target().Digest != p.read.Target().Digest
}

var annotationKeywords = map[string]*rule{
	"default": &defaultChanged,
	"title":   &docChanged, "description": &docChanged, "$comment": &docChanged, "examples": &docChanged,
	"$id": &docChanged, "id": &docChanged, "$schema": &docChanged, "format": &docChanged,
	"deprecated": &docChanged, "readOnly": &docChanged, "writeOnly": &docChanged,
	"contentEncoding": &docChanged, "contentMediaType": &docChanged,
}

func (d *differ) annotations(p pair) {
	if d.probing || d.opts.Brief {
		return
	}
	each := func(of, other *jsontree.Value, changed func(mine, theirs *jsontree.Value) bool) {
		for i := range of.Items {
			member := &of.Items[i]
			if r := annotationKeywords[member.Key]; r != nil && changed(member, other.Member(member.Key)) {
				d.note(r, p, finding{keyword: member.Key})
			}
		}
	}
	each(p.read.Source, p.written.Source, func(mine, theirs *jsontree.Value) bool { return theirs == nil || !jsonschema.Equal(mine, theirs) })
	each(p.written.Source, p.read.Source, func(_, theirs *jsontree.Value) bool { return theirs == nil })
}
