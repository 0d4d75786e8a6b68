package protobuf

import (
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// family is a set of scalar types that share an encoding, so that Confluent lets one replace another.
type family uint8

const (
	varint family = iota + 1
	zigzag
	textual
	fixed32
	fixed64
	single
	double
)

func familyOf(k protoreflect.Kind) family { return scalars[k].family }

// scalars gives each scalar type's family and, for whole numbers, its range.
var scalars = [...]struct {
	family family
	min    int64
	max    uint64
}{
	protoreflect.BoolKind:     {varint, 0, 1},
	protoreflect.EnumKind:     {varint, math.MinInt32, math.MaxInt32},
	protoreflect.Int32Kind:    {varint, math.MinInt32, math.MaxInt32},
	protoreflect.Int64Kind:    {varint, math.MinInt64, math.MaxInt64},
	protoreflect.Uint32Kind:   {varint, 0, math.MaxUint32},
	protoreflect.Uint64Kind:   {varint, 0, math.MaxUint64},
	protoreflect.Sint32Kind:   {zigzag, math.MinInt32, math.MaxInt32},
	protoreflect.Sint64Kind:   {zigzag, math.MinInt64, math.MaxInt64},
	protoreflect.Fixed32Kind:  {fixed32, 0, math.MaxUint32},
	protoreflect.Sfixed32Kind: {fixed32, math.MinInt32, math.MaxInt32},
	protoreflect.Fixed64Kind:  {fixed64, 0, math.MaxUint64},
	protoreflect.Sfixed64Kind: {fixed64, math.MinInt64, math.MaxInt64},
	protoreflect.StringKind:   {family: textual},
	protoreflect.BytesKind:    {family: textual},
	protoreflect.FloatKind:    {family: single},
	protoreflect.DoubleKind:   {family: double},
}

// types compares the types of two fields, and reports whether they are close enough for their labels to matter.
func (c *comparison) types(p *pair, w, r field) bool {
	if w.Kind() == r.Kind() && w.Message() == nil && w.Enum() == nil {
		return true
	}
	f := finding{in: p, written: w, wanted: r}
	note := func(rule *rule, confluent string, show ...sample) {
		f.old, f.new, f.confluent, f.show = typeText(w), typeText(r), p.refusal(confluent, w, r), show
		if f.old == f.new {
			f.old, f.new = qualifiedText(w), qualifiedText(r)
		}
		c.note(rule, f)
	}
	switch {
	case (w.Message() == nil) != (r.Message() == nil):
		note(&encodingChanged, "FIELD_KIND_CHANGED", holding(w, 1)...)
		return false
	case w.Message() != nil:
		confluent := ""
		if w.IsMap() != r.IsMap() {
			confluent = "FIELD_KIND_CHANGED"
		} else if !w.IsMap() && localName(w.Message()) != localName(r.Message()) {
			confluent = "FIELD_NAMED_TYPE_CHANGED"
		}
		if w.Kind() != r.Kind() || r.IsMap() && w.Cardinality() != protoreflect.Repeated {
			note(&encodingChanged, confluent, holding(w, 1)...)
			return false
		}
		if p.refusal(confluent, w, r) != "" {
			note(&typeRefused, confluent)
		}
		c.descend(p, w, r)
	case familyOf(w.Kind()) != familyOf(r.Kind()):
		const name = "FIELD_SCALAR_KIND_CHANGED"
		switch show := holding(w, 2); {
		case familyOf(w.Kind()) == zigzag && r.Kind() == protoreflect.BoolKind: // 1 would read as true
			note(&encodingChanged, name, show[1])
		case show[0].number == 0 && (familyOf(r.Kind()) == zigzag || p.written.IsMapEntry() && familyOf(r.Kind()) != textual) && p.confluent:
			note(&typeRefused, name) // a closed enum of nothing but zero
			return true
		default:
			note(&encodingChanged, name, show[0])
		}
		return false
	case w.Enum() != nil && r.Enum() != nil:
		if localName(w.Enum()) != localName(r.Enum()) {
			note(&enumReplaced, "")
		}
		c.enums(finding{in: p, written: w, wanted: r}, w.Enum(), r.Enum())
	case w.Kind() == protoreflect.BytesKind:
		note(&bytesToString, "", holding(w, 1)...)
	default:
		if number, lost := c.lostNumber(w, r); lost {
			note(&narrowed, "", sample{field: w, number: number})
		} else {
			note(&widened, "")
		}
	}
	return true
}

// lostNumber returns a number that w can hold and r cannot, as the bits of an int64 or a uint64.
func (c *comparison) lostNumber(w, r field) (number int64, lost bool) {
	from, to := scalars[w.Kind()], scalars[r.Kind()]
	switch {
	case closed(r):
		number = c.numbersOf(r.Enum()).undeclared
		return number, uint64(number) <= from.max
	case closed(w):
		declared := c.numbersOf(w.Enum())
		if declared.lowest < to.min {
			return declared.lowest, true
		}
		return declared.highest, declared.highest > 0 && uint64(declared.highest) > to.max
	case from.max > to.max:
		return int64(to.max + 1), true
	default:
		return to.min - 1, from.min < to.min
	}
}

// closed reports whether a field holds an enum that admits only the values that it declares.
func closed(f field) bool { return f.Enum() != nil && f.Enum().IsClosed() }

// sameDefault reports whether a field that a record leaves out reads the same. An enum's name that moved is reported as that.
func sameDefault(w, r field) bool {
	if !w.HasDefault() && !r.HasDefault() && !closed(w) && !closed(r) {
		return true
	}
	if w.Enum() != nil && r.Enum() != nil && defaultText(w) == defaultText(r) {
		return true
	}
	plain := func(f field) string {
		switch value := f.Default(); f.Kind() {
		case protoreflect.BytesKind:
			return string(value.Bytes())
		case protoreflect.BoolKind:
			if value.Bool() {
				return "1"
			}
			return "0"
		default:
			return value.String()
		}
	}
	return plain(w) == plain(r)
}

func defaultText(f field) string {
	if f.Kind() == protoreflect.BytesKind {
		return strconv.Quote(string(f.Default().Bytes()))
	}
	text := string(appendScalar(nil, f, f.Default()))
	if f.Kind() != protoreflect.StringKind {
		return strings.Trim(text, `"`)
	}
	return text
}

func typeText(f field) string {
	switch {
	case f.IsMap():
		return "map<" + typeText(f.MapKey()) + ", " + typeText(f.MapValue()) + ">"
	case f.Enum() != nil:
		return localName(f.Enum())
	case f.Kind() == protoreflect.GroupKind:
		return "delimited " + localName(f.Message())
	case f.Message() != nil:
		return localName(f.Message())
	default:
		return f.Kind().String()
	}
}

// qualifiedText tells a message from an enum of the same name.
func qualifiedText(f field) string { return f.Kind().String() + " " + typeText(f) }

func fieldText(f field) string { return strings.TrimSpace(label(f) + " " + typeText(f)) }
