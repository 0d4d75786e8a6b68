package jsonschema

import (
	"cmp"
	"os"
	"strings"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// change returns a finding's entry in the report, still without words.
func (f *finding) change(root string) report.Change {
	path := f.at.appendPath([]byte(root))
	return report.Change{Kind: f.kind, Path: string(f.element.appendPath(path)), Old: f.old, New: f.new, ConfluentError: f.confluent}
}

// describe adds the line, the message and the fix to a change whose verdict and reason are settled.
func (f *finding) describe(c *report.Change, forward bool) {
	c.Line = f.line(forward)
	message, advice := f.what, f.rule
	if f.within != "" {
		message, advice = `under "`+f.within+`", `+message, &withinCase
	}
	switch {
	case c.Reason == report.ByWitness:
		message += ": " + advice.harm
	case c.Reason == report.ByConfluentRule && f.searched:
		message += ": Confluent's rules refuse this, though no record was found that it breaks"
	case c.Reason == report.ByConfluentRule:
		message += ": Confluent's rules refuse this"
	case c.Reason == report.Unproved:
		message += ": this could not be proved safe"
	case advice.safe != "" && (!f.fills || c.Verdict == report.MigrationRequired):
		message += ": " + advice.safe
	}
	words := f.words(forward)
	c.Message = words.fill(message)
	switch {
	case c.Verdict != report.Incompatible:
	case f.draftMatters():
		c.Message += `; it is written the same in both schemas, but "$schema" changed, and drafts read it differently`
		c.Fix = `keep "$schema" as it was, or remove the keyword that only one of the drafts applies`
	case forward:
		c.Fix = words.fill(advice.forwardFix)
	default:
		c.Fix = words.fill(advice.fix)
	}
}

// draftMatters reports whether the difference is in text that was not edited, in schemas of different drafts.
func (f *finding) draftMatters() bool {
	from, _ := f.written.Owner.Root.Source.StringMember("$schema")
	to, _ := f.read.Owner.Root.Source.StringMember("$schema")
	if from == to {
		return false
	}
	written, read := f.written.Source, f.read.Source
	if read.Member(f.keyword) != nil {
		written, read = written.Member(f.keyword), read.Member(f.keyword)
	}
	return written != nil && jsonschema.Equal(written, read) && !refers(read) && (f.keyword == "" || read.Member("$ref") == nil)
}

// refers reports whether a value has a $ref below its top, whose target may be what changed.
func refers(v *jsontree.Value) bool {
	for i := range v.Items {
		if item := &v.Items[i]; item.Member("$ref") != nil || refers(item) {
			return true
		}
	}
	return false
}

// template gives the words that start with $ in the texts of a rule.
type template map[string]string

func (t template) fill(text string) string {
	return os.Expand(text, func(word string) string { return t[word] })
}

func (f *finding) words(forward bool) template {
	from, to, added, removed, records, reader := f.old, f.new, "added", "removed", "old records", "the new schema"
	into, outOf := "to", "from"
	if forward {
		into, outOf = outOf, into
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
	if strings.HasSuffix(from, "…") { // too long to quote
		undo = "keep " + subject + " as it was"
	}
	return template{
		"name": f.name, "keyword": f.keyword, "from": from, "to": to, "edit": edit, "undo": undo,
		"into": into, "outof": outOf, "added": added, "removed": removed, "records": records, "reader": reader,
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
