package protobuf

import (
	"cmp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/schema/protobuf"
)

// fieldSet is a message's fields and the extensions of it that its schema can see.
type fieldSet struct {
	protoreflect.FieldDescriptors
	// extensions are in order of number.
	extensions []field
}

func fieldsOf(s *protobuf.Schema, m message) fieldSet {
	if m.ExtensionRanges().Len() == 0 {
		return fieldSet{m.Fields(), nil}
	}
	return fieldSet{m.Fields(), s.Types().Extensions(m)}
}

func byNumber(a, b field) int { return cmp.Compare(a.Number(), b.Number()) }

func (s fieldSet) all(yield func(field) bool) {
	for i := range s.Len() {
		if !yield(s.Get(i)) {
			return
		}
	}
	slices.Values(s.extensions)(yield)
}

// counterpart returns the field with f's number, or nil. Most are where they were, which spares building an index.
func (s fieldSet) counterpart(f field) field {
	if i := f.Index(); i < s.Len() && s.Get(i).Number() == f.Number() {
		return s.Get(i)
	}
	if i, ok := slices.BinarySearchFunc(s.extensions, f, byNumber); ok {
		return s.extensions[i]
	}
	return s.ByNumber(f.Number())
}

// namesake returns the field with f's name, or nil.
func namesake(in *protobuf.Schema, s fieldSet, f field) field {
	if !f.IsExtension() {
		return s.ByName(f.Name())
	}
	if x, err := in.Types().FindExtensionByName(f.FullName()); err == nil && x.TypeDescriptor().ContainingMessage().FullName() == f.ContainingMessage().FullName() {
		return x.TypeDescriptor()
	}
	return nil
}

func (c *comparison) fields(p *pair) {
	written, wanted := fieldsOf(c.writer, p.written), fieldsOf(c.reader, p.wanted)
	if !p.written.IsMapEntry() && !p.wanted.IsMapEntry() {
		c.annotations(p, p.written, p.wanted)
	}
	survivors := survivingOneofs(p)
	for w := range written.all {
		r := wanted.counterpart(w)
		var moved field
		if r == nil || r.Name() != w.Name() {
			moved = namesake(c.reader, wanted, w)
		}
		if moved != nil {
			c.note(&fieldRenumbered, finding{in: p, written: w, wanted: moved, old: numberText(w), new: numberText(moved), show: holding(w, 1)})
		}
		if r == nil || hidden(r) && !hidden(w) {
			c.removedField(p, w, r == nil && moved == nil, survivors)
		}
		if r != nil {
			if r.Name() != w.Name() && moved == nil && namesake(c.writer, written, r) == nil {
				c.note(&fieldRenamed, finding{in: p, written: w, wanted: r, old: string(w.Name()), new: string(r.Name())})
			}
			c.field(p, w, r)
		}
	}
	for r := range wanted.all {
		if w := written.counterpart(r); w == nil {
			c.addedField(p, written, r)
		} else if hidden(w) && !hidden(r) && required(r) && p.confluent {
			c.note(&requiredAdded, finding{in: p, wanted: r, confluent: "REQUIRED_FIELD_ADDED"})
		}
	}
	c.oneofs(p)
}

func required(f field) bool { return f.Cardinality() == protoreflect.Required }

func numberText(f field) string { return strconv.Itoa(int(f.Number())) }

// refusal returns Confluent's name for a difference, if Confluent sees the fields.
func (p *pair) refusal(name string, fields ...field) string {
	if p.confluent && !slices.ContainsFunc(fields, hidden) {
		return name
	}
	return ""
}

// removedField notes a field that Confluent sees no more. Unless it is gone, its values still have a home.
func (c *comparison) removedField(p *pair, w field, gone bool, survivors map[protoreflect.OneofDescriptor]bool) {
	f := finding{in: p, written: w, other: numberText(w)}
	switch seen := p.confluent && !hidden(w); {
	case seen && required(w):
		f.confluent = "REQUIRED_FIELD_REMOVED"
		c.note(&requiredRemoved, f)
	case seen && survivors[oneofOf(w)]:
		f.confluent, f.other = "ONEOF_FIELD_REMOVED", string(oneofOf(w).Name())
		c.note(&oneofMemberRemoved, f)
	case !gone || c.opts.Brief:
	case p.wanted.ReservedRanges().Has(w.Number()):
		f.old = fieldText(w)
		c.note(&fieldReserved, f)
	default:
		f.old = fieldText(w)
		c.note(&fieldRemoved, f)
	}
}

func (c *comparison) addedField(p *pair, written fieldSet, r field) {
	if !required(r) && (c.opts.Brief || namesake(c.writer, written, r) != nil) {
		return
	}
	f := finding{in: p, wanted: r, new: fieldText(r), other: numberText(r)}
	switch {
	case required(r):
		f.confluent = p.refusal("REQUIRED_FIELD_ADDED", r)
		c.note(&requiredAdded, f)
	case p.written.ReservedRanges().Has(r.Number()):
		c.note(&reservedNumberUsed, f)
	default:
		c.note(&fieldAdded, f)
	}
}

// field compares two fields with one number.
func (c *comparison) field(p *pair, w, r field) {
	if c.opts.Brief && plainAndAlike(w, r) {
		return
	}
	if !p.written.IsMapEntry() {
		c.annotations(p, w, r)
	}
	if !c.types(p, w, r) {
		return
	}
	c.labels(p, w, r)
	if w.Message() == nil && !required(w) && !w.IsList() && !r.IsList() && !p.written.IsMapEntry() && !sameDefault(w, r) {
		c.note(&defaultChanged, finding{in: p, written: w, wanted: r, old: defaultText(w), new: defaultText(r)})
	}
}

// plainAndAlike is the common case, in which nothing can break.
func plainAndAlike(w, r field) bool {
	kind := w.Kind()
	return kind == r.Kind() && kind != protoreflect.EnumKind && familyOf(kind) != 0 &&
		w.Cardinality() == r.Cardinality() && !w.HasDefault() && !r.HasDefault()
}

// label returns the label that a field's declaration shows, which is what Confluent compares.
func label(f field) string {
	switch {
	case f.IsMap():
		return ""
	case f.IsList() || required(f):
		return f.Cardinality().String()
	case f.HasOptionalKeyword() && oneofOf(f) == nil && !f.ContainingMessage().IsMapEntry():
		return "optional"
	default:
		return ""
	}
}

func (c *comparison) labels(p *pair, w, r field) {
	before, after := label(w), label(r)
	if before == after && w.IsMap() == r.IsMap() {
		return
	}
	f := finding{in: p, written: w, wanted: r, old: fieldText(w), new: fieldText(r)}
	if before != "" && after != "" && w.Message() == nil && familyOf(w.Kind()) != textual {
		f.confluent = p.refusal("FIELD_NUMERIC_LABEL_CHANGED", w, r)
	}
	switch {
	case w.Cardinality() == protoreflect.Repeated && r.Cardinality() != protoreflect.Repeated:
		f.show = holding(w, 2)
		c.note(&repeatedToSingle, f)
	case w.IsList() && r.IsMap():
		f.show = holding(w, 2)
		c.note(&listToMap, f)
	case required(r):
		c.note(&madeRequired, f)
	case f.confluent != "":
		c.note(&numericLabelChanged, f)
	case required(w) && !r.IsList():
		c.note(&madeOptional, f)
	case w.IsMap() == r.IsMap():
		c.note(&labelChanged, f)
	}
}
