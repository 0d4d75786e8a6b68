package protobuf

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/compat/report"
)

// finding is the particulars of one change.
type finding struct {
	// in is the pair that holds the change, or nil if the change is to a declaration.
	in *pair
	// written and wanted are the element in the writer and in the reader. One may be nil.
	written, wanted protoreflect.Descriptor
	// holders are the writer's and the reader's field that hold an enum that changed.
	holders  [2]field
	old, new string
	// other fills $other in the rule's words.
	other string
	// confluent is Confluent's name for the difference, if it refuses it.
	confluent string
	// show is what a witness holds in the pair's message.
	show []sample
}

func (f finding) element() protoreflect.Descriptor { return cmp.Or(f.wanted, f.written) }

// fields returns the writer's and the reader's field that the change shows in. Either may be nil.
func (f finding) fields() (w, r field) {
	if f.holders[0] != nil {
		return f.holders[0], f.holders[1]
	}
	w, _ = f.written.(field)
	r, _ = f.wanted.(field)
	return w, r
}

func (c *comparison) note(r *rule, f finding) {
	unused := f.in != nil && f.in.unused
	if unused && f.confluent == "" {
		return
	}
	c.verdict = max(c.verdict, r.verdict)
	if c.opts.Brief && r.verdict != report.Incompatible {
		return
	}
	change := report.Change{Kind: r.kind, Path: f.path(), Verdict: r.verdict, Lossy: r.lossy, Old: f.old, New: f.new, ConfluentError: f.confluent}
	if !c.opts.Brief {
		change.Line = c.line(f)
		change.Message, change.Fix = c.words(r, f)
		if r.verdict == report.Incompatible && !r.harmless && !unused {
			change.Witness = c.witness(r, f)
		}
	}
	change.SetReason()
	c.changes = append(c.changes, change)
}

func (c *comparison) words(r *rule, f finding) (message, fix string) {
	fill := func(word string) string {
		switch word {
		case "old":
			return f.old
		case "new":
			return f.new
		case "other":
			return f.other
		case "name":
			if c.opts.Forward {
				return string(cmp.Or(f.written, f.wanted).Name())
			}
			return string(f.element().Name())
		case "advice":
			return c.replacement(f)
		default:
			panic("unknown word in a rule: " + word)
		}
	}
	say := r.backward
	if c.opts.Forward && r.forward.message != "" {
		say = r.forward
	}
	return os.Expand(say.message, fill), os.Expand(say.fix, fill)
}

// replacement advises a new field, under a number that neither version has used or reserved.
func (c *comparison) replacement(f finding) string {
	p := f.in
	if p.written.IsMapEntry() && p.from != nil {
		p = p.from
	}
	if p.free == 0 {
		p.free = freeNumber(p.written, p.wanted)
	}
	return "add a new field instead, with a new name and the number " + strconv.Itoa(int(p.free))
}

func freeNumber(messages ...message) protowire.Number {
	taken := [][2]protowire.Number{{protowire.FirstReservedNumber, protowire.LastReservedNumber + 1}}
	free := protowire.Number(1)
	for _, m := range messages {
		for i := range m.Fields().Len() {
			free = max(free, m.Fields().Get(i).Number()+1)
		}
		for _, ranges := range []protoreflect.FieldRanges{m.ReservedRanges(), m.ExtensionRanges()} {
			for i := range ranges.Len() {
				taken = append(taken, ranges.Get(i))
			}
		}
	}
	slices.SortFunc(taken, func(a, b [2]protowire.Number) int { return cmp.Compare(a[0], b[0]) })
	for _, span := range taken {
		if span[0] <= free && free < span[1] {
			free = span[1]
		}
	}
	return free
}

// path spells the way from a record's message to the change, as in "Order.lines[].price" or "Order.stock{}".
func (f finding) path() string {
	w, r := f.fields()
	last := cmp.Or(r, w)
	if f.in == nil || last == nil && f.element() != f.in.wanted {
		return declaredPath(f.element())
	}
	const shown = 64
	var parts []string
	if last != nil {
		parts = append(parts, step(last))
	}
	p := f.in
	for ; p.from != nil && len(parts) < 2*shown; p = p.from {
		if p.viaWanted.IsList() {
			parts = append(parts, "[]")
		}
		parts = append(parts, step(p.viaWanted))
	}
	if p.from != nil {
		parts = append(parts, "…")
	}
	parts = append(parts, localName(p.wanted))
	slices.Reverse(parts)
	return strings.Join(parts, "")
}

func step(f field) string {
	switch {
	case f.IsExtension():
		return ".(" + string(f.FullName()) + ")"
	case !f.ContainingMessage().IsMapEntry():
		return "." + string(f.Name())
	case f.Number() == 1:
		return "{key}"
	default:
		return "{}"
	}
}

func declaredPath(d protoreflect.Descriptor) string {
	switch d := d.(type) {
	case protoreflect.FileDescriptor:
		return cmp.Or(string(d.Package()), "(file)")
	case protoreflect.EnumValueDescriptor:
		return localName(d.Parent()) + "." + string(d.Name())
	default:
		return localName(d)
	}
}

// line returns the nearest place to the change that is in the edited schema's own text.
func (c *comparison) line(f finding) int {
	edited, side := c.reader, func(_, r protoreflect.Descriptor) protoreflect.Descriptor { return r }
	if c.opts.Forward {
		edited, side = c.writer, func(w, _ protoreflect.Descriptor) protoreflect.Descriptor { return w }
	}
	near := []protoreflect.Descriptor{side(f.written, f.wanted)}
	if near[0] == nil { // it is gone, so point at what declared it
		if parent := f.element().Parent(); parent != nil && parent.Parent() != nil {
			near[0] = edited.Declared(parent.FullName())
		}
	}
	if f.holders[0] != nil {
		near = append(near, side(f.holders[0], f.holders[1]))
	}
	for _, d := range near {
		if d != nil && edited.Line(d) > 0 {
			return edited.Line(d)
		}
	}
	for p := f.in; p != nil; p = p.from {
		if line := edited.Line(side(p.written, p.wanted)); line > 0 {
			return line
		}
		if p.from != nil {
			if line := edited.Line(side(p.viaWritten, p.viaWanted)); line > 0 {
				return line
			}
		}
	}
	return 0
}
