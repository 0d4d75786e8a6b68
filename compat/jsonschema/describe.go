package jsonschema

import (
	"cmp"
	"os"

	"github.com/registryd/registryd/compat/report"
)

// change returns a finding's entry in the report, still without words.
func (f *finding) change(root string) report.Change {
	path := f.at.appendPath([]byte(root))
	return report.Change{Kind: f.kind, Path: string(f.element.appendPath(path)), Old: f.old, New: f.new, ConfluentError: f.confluent}
}

// describe adds the line, the message and the fix to a change whose verdict and reason are settled.
func (f *finding) describe(c *report.Change, forward bool) {
	c.Line = f.line(forward)
	message := f.what
	switch {
	case c.Reason == report.ByWitness:
		message += ": " + f.harm
	case c.Reason == report.ByConfluentRule:
		message += ": Confluent's rules refuse this, though no record was found that it breaks"
	case c.Reason == report.Unproved:
		message += ": this could not be proved safe"
	case f.safe != "" && (!f.fills || c.Verdict == report.MigrationRequired):
		message += ": " + f.safe
	}
	words := f.words(forward)
	if c.Message = words.fill(message); c.Verdict == report.Incompatible && forward {
		c.Fix = words.fill(f.forwardFix)
	} else if c.Verdict == report.Incompatible {
		c.Fix = words.fill(f.fix)
	}
}

// template gives the words that start with $ in the texts of a rule.
type template map[string]string

func (t template) fill(text string) string {
	return os.Expand(text, func(word string) string { return t[word] })
}

func (f *finding) words(forward bool) template {
	from, to, added, removed, records, reader := f.old, f.new, "added", "removed", "old records", "the new schema"
	if forward {
		from, to, added, removed, records, reader = to, from, removed, added, "new records", "the old schema"
	}
	subject := `"` + f.keyword + `"`
	if f.name != "" {
		subject = `the entry "` + f.name + `" of ` + subject
	}
	edit, undo := "changed from "+from+" to "+to, "set "+subject+" back to "+from
	switch {
	case from == to:
		edit, undo = "changed", "keep "+subject+" and the schemas that it refers to as they were"
	case from == "":
		edit, undo = "was added, as "+to, "remove "+subject
	case to == "":
		edit, undo = "was removed", "keep "+subject+" as "+from
	}
	return template{
		"name": f.name, "keyword": f.keyword, "from": from, "to": to, "edit": edit, "undo": undo,
		"added": added, "removed": removed, "records": records, "reader": reader,
	}
}

// line returns the nearest line in the edited schema's own text.
func (f *finding) line(forward bool) int {
	edited := func(p pair) *node {
		if forward {
			return p.written
		}
		return p.read
	}
	if n := edited(f.pair); n.Line > 0 {
		if line := f.element.line(n); line > 0 && f.keyword != "required" {
			return line
		}
		return int(cmp.Or(n.Source.Member(f.keyword), n.Source).Line)
	}
	for h := f.at; h != nil; h = h.parent {
		if n := edited(h.pair); n.Line > 0 {
			return cmp.Or(h.line(n), n.Line)
		}
	}
	return edited(f.pair).Owner.Root.Line
}

// line returns the line of the property or item of n that the hop leads to, or 0.
func (h *hop) line(n *node) int {
	switch {
	case h == nil:
		return 0
	case h.kind == toProperty && n.Property(h.name) != nil:
		return n.Property(h.name).Line
	case h.kind == toItem && h.position < len(n.Prefix):
		return n.Prefix[h.position].Line
	default:
		return 0
	}
}
