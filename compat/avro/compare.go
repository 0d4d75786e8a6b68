package avro

import (
	"os"
	"slices"
	"strings"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema/avro"
)

// Compare reports what becomes of records written under one schema and read under another.
// Kind, Old and New lead from the writer to the reader, also under opts.Forward.
func Compare(writer, reader *avro.Schema, opts report.Options) report.Report {
	p := newPlanner(writer, reader, false)
	if p.identical {
		return report.New(nil)
	}
	return judge(p, p.resolve(writer.Root, reader.Root), writer, reader, opts)
}

// auditor walks a plan and notes each change once, at the first path that reaches it.
type auditor struct {
	*planner
	opts report.Options
	root *step
	// edited is the schema that lines refer to.
	edited *avro.Schema

	// trail leads from the root to the step at hand.
	trail []hop
	// union is the last step on the trail that picks a branch of the reader.
	union     *step
	verdict   report.Verdict
	changes   []report.Change
	witnesses *witnessMaker

	confluent      confluentChecker
	askedConfluent bool
	refusal        string
}

// hop is a way into a step: a field or branch of the writer, or a collection's items.
type hop struct {
	from  *step
	index int
}

func judge(p *planner, root *step, writer, reader *avro.Schema, opts report.Options) report.Report {
	a := auditor{planner: p, opts: opts, root: root, edited: reader, trail: make([]hop, 0, 4)}
	if opts.Forward {
		a.edited = writer
	}
	a.audit(root)
	if !p.derived && !p.identical && (a.verdict == report.Incompatible || p.fieldAliases) {
		a.agreeWithConfluent()
	}
	for i := range a.changes {
		a.changes[i].SetReason()
	}
	result := report.New(a.changes)
	result.Verdict = a.verdict
	return result
}

// confluentRefusal asks about the whole before any part. On recursive types the checker
// remembers guesses, which are right only for the question that came first.
func (a *auditor) confluentRefusal() string {
	if !a.askedConfluent {
		a.askedConfluent, a.refusal = true, a.confluent.refusal(a.root.writer, a.root.reader)
	}
	return a.refusal
}

// confluentError returns the error type of a change at the step at hand. Confluent blames a
// union for any fault inside it, unless another branch would do.
func (a *auditor) confluentError(r *rule) string {
	switch {
	case r.confluent == "" || a.derived || a.confluentRefusal() == "":
		return ""
	case a.union == nil || r.confluent == checkerThrows:
		return r.confluent
	case a.confluent.accepts(a.union.writer, a.union.reader):
		return ""
	default:
		return missingUnionBranch
	}
}

// agreeWithConfluent sees to it that some change has a ConfluentError if Confluent refuses.
func (a *auditor) agreeWithConfluent() {
	refusal := a.confluentRefusal()
	if refusal == "" || slices.ContainsFunc(a.changes, func(c report.Change) bool { return c.ConfluentError != "" }) {
		return
	}
	if first := slices.IndexFunc(a.changes, func(c report.Change) bool { return c.Verdict == report.Incompatible }); first >= 0 {
		a.changes[first].ConfluentError = refusal
	} else {
		a.note(&aliasMatchesOtherBranch, finding{step: a.root})
	}
}

// finding is the particulars of one change.
type finding struct {
	step *step
	// written and wanted are the writer's and the reader's field, if the change is about one.
	written, wanted *avro.Field
	old, new        string
	// other fills $other in the rule's words.
	other string
	// member is the symbol or field of the writer that a witness should show.
	member int
}

// wants records the rule's verdict, and reports whether the change is to be listed.
func (a *auditor) wants(r *rule) bool {
	a.verdict = max(a.verdict, r.verdict)
	return !a.opts.Brief || r.verdict == report.Incompatible
}

// noteTypes notes a change whose old and new are the step's two types.
func (a *auditor) noteTypes(r *rule, s *step) {
	if a.wants(r) {
		a.note(r, finding{step: s, old: s.writer.String(), new: s.reader.String()})
	}
}

func (a *auditor) note(r *rule, f finding) {
	if !a.wants(r) {
		return
	}
	c := report.Change{Kind: r.kind, Path: a.path(f), Verdict: r.verdict, Lossy: r.lossy, Old: f.old, New: f.new}
	c.ConfluentError = a.confluentError(r)
	if !a.opts.Brief {
		c.Line = a.line(f)
		c.Message, c.Fix = a.words(r, f)
		if r.verdict == report.Incompatible {
			c.Witness = a.witness(r, f, c.Path)
		}
	}
	a.changes = append(a.changes, c)
}

func (a *auditor) words(r *rule, f finding) (message, fix string) {
	fill := func(word string) string {
		switch word {
		case "old":
			return f.old
		case "new":
			return f.new
		case "other":
			return f.other
		case "field":
			return f.fieldName()
		case "example":
			return exampleDefault(f.wanted.Type)
		case "oldname":
			return aliasFor(f.step.writer, f.step.reader)
		case "newname":
			return f.step.reader.Name
		default:
			panic("unknown word in a rule: " + word)
		}
	}
	say := r.backward
	if a.opts.Forward {
		say = r.forward
	}
	return os.Expand(say.message, fill), os.Expand(say.fix, fill)
}

func (f finding) fieldName() string {
	switch {
	case f.wanted != nil:
		return f.wanted.Name
	case f.written != nil:
		return f.written.Name
	default:
		return ""
	}
}

// aliasFor spells the writer's name as an alias on the reader, or on one of its branches.
func aliasFor(writer, reader *avro.Node) string {
	inNamespace := func(n *avro.Node) bool { return n.Namespace() != "" }
	if !inNamespace(writer) && (inNamespace(reader) || slices.ContainsFunc(reader.Branches, inNamespace)) {
		return "." + writer.Name
	}
	return writer.Name
}

// path spells the trail, as in "Order.lines[].price" or "Order.method(Card).number".
func (a *auditor) path(f finding) string {
	const shownAtEachEnd = 32
	var b strings.Builder
	b.Grow(48)
	b.WriteString(shortName(a.root.reader.BranchName()))
	for i := 0; i < len(a.trail); i++ {
		if i == shownAtEachEnd && len(a.trail) > 2*shownAtEachEnd {
			b.WriteString("…")
			i = len(a.trail) - shownAtEachEnd
		}
		switch s, index := a.trail[i].from, a.trail[i].index; {
		case s.action == mapFields:
			b.WriteString("." + s.reader.Fields[s.targets[index]].Name)
		case s.action == eachItem && s.writer.Kind == avro.Array:
			b.WriteString("[]")
		case s.action == eachItem:
			b.WriteString("{}")
		case s.action == toUnion && s.reader.Optional() == nil:
			b.WriteString("(" + shortName(s.inner.reader.BranchName()) + ")")
		}
	}
	if name := f.fieldName(); name != "" {
		b.WriteString("." + name)
	}
	return b.String()
}

// line returns the nearest place on the trail that is in the edited schema's own text.
func (a *auditor) line(f finding) int {
	side := func(s *step, written, wanted *avro.Field) (*avro.Node, *avro.Field) {
		if a.opts.Forward {
			return s.writer, written
		}
		return s.reader, wanted
	}
	if n, field := side(f.step, f.written, f.wanted); a.edited.Defines(n) {
		if field != nil {
			return int(field.Line)
		}
		if f.step.writer.Kind == f.step.reader.Kind {
			return int(n.Line)
		}
	}
	for _, h := range slices.Backward(a.trail) {
		if s := h.from; s.action == mapFields {
			if n, field := side(s, &s.writer.Fields[h.index], &s.reader.Fields[s.targets[h.index]]); a.edited.Defines(n) {
				return int(field.Line)
			}
		}
	}
	return 1
}
