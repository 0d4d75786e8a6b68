package avro

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/avro/wire"
)

// defaultFault says what is wrong with a default. A greater one is worse.
type defaultFault uint8

const (
	sound defaultFault = iota
	// Confluent accepts these two in a new schema.
	behindGreedyBranch
	unknownSymbol
	// Only a lenient parse accepts these.
	wrongType
	endless
)

var defaultErrors = [...]error{
	behindGreedyBranch: errors.New("it belongs to a union branch that comes after a record, enum, array or map, where Avro Java fails to read it"),
	unknownSymbol:      errors.New("it is not a symbol of the enum"),
	wrongType:          errors.New("it is not a value of the field's type"),
	endless:            errors.New("it contains itself, or grows too large once the defaults inside it are filled in"),
}

// DefaultError says why a reader cannot rely on the field's default, or is nil if it can or there is none.
func (f *Field) DefaultError() error { return defaultErrors[f.defaultFault] }

// AppendDefault writes the field's default in Avro's binary encoding.
func (f *Field) AppendDefault(dst []byte) ([]byte, error) {
	if f.Default == "" {
		return dst, errors.New("the field has no default")
	}
	if f.defaultFault > behindGreedyBranch {
		return dst, f.DefaultError()
	}
	parser := jsontree.NewParser()
	defer parser.Release()
	// The parser has run this very encoding within its budget.
	e := defaultEncoder{buf: dst, json: parser, budget: math.MaxInt}
	e.field(f, reread(parser, f.Default))
	return e.buf, nil
}

// spellDefault returns the text of a field's default. Java reads a quoted number, "NaN" and
// "Infinity" as the default of a float or double, and prints the number.
func spellDefault(fieldType *Node, v *jsontree.Value) string {
	if number, ok := quotedNumber(fieldType, v); ok {
		return string(jsontree.AppendJavaDouble(nil, number))
	}
	return v.String()
}

func quotedNumber(fieldType *Node, v *jsontree.Value) (float64, bool) {
	if v.Kind != jsontree.String || fieldType.Kind != Float && fieldType.Kind != Double {
		return 0, false
	}
	text := strings.TrimSpace(v.Text)
	number, err := strconv.ParseFloat(text, 64)
	if word := jsontree.NonFinite(number); word != "" {
		return number, word == strings.TrimPrefix(text, "+")
	}
	return number, err == nil
}

// defaultEncoder turns defaults from JSON into binary, which is also how they are checked.
type defaultEncoder struct {
	buf  []byte
	json *jsontree.Parser
	// budget is the work left. Defaults nest and unions backtrack, so a short text can ask for any amount.
	budget int
	// filling holds the fields whose defaults are being filled in.
	filling []*Field
}

func (e *defaultEncoder) spend(work int) bool {
	e.budget = max(e.budget-work, -1)
	return e.budget >= 0
}

func (e *defaultEncoder) field(f *Field, v *jsontree.Value) defaultFault {
	if number, ok := quotedNumber(f.Type, v); ok {
		e.real(f.Type, number)
		return sound
	}
	return e.value(f.Type, v)
}

func (e *defaultEncoder) value(n *Node, v *jsontree.Value) defaultFault {
	if !e.spend(1 + len(v.Text) + len(v.Key)) {
		return endless
	}
	switch {
	case n.Kind == Union:
		return e.union(n, v)
	case n.Kind == Record && v.Kind == jsontree.Object:
		return e.record(n, v)
	case n.Kind == Array && v.Kind == jsontree.Array, n.Kind == Map && v.Kind == jsontree.Object:
		return e.collection(n, v)
	case v.Kind == jsontree.String:
		return e.text(n, v.Text)
	case v.IsNumber():
		return e.number(n, v)
	case n.Kind == Boolean && v.Kind == jsontree.Bool:
		e.buf = wire.AppendBool(e.buf, v.Text == "true")
		return sound
	case n.Kind == Null && v.Kind == jsontree.Null:
		return sound
	default:
		return wrongType
	}
}

func (e *defaultEncoder) number(n *Node, v *jsontree.Value) defaultFault {
	if n.Kind == Float || n.Kind == Double {
		number, _ := strconv.ParseFloat(v.Text, 64) // out of range is an infinity, as in Java
		e.real(n, number)
		return sound
	}
	number, ok := v.Int(64)
	if !ok || n.Kind != Long && (n.Kind != Int || number != int64(int32(number))) {
		return wrongType
	}
	e.buf = wire.AppendLong(e.buf, number)
	return sound
}

func (e *defaultEncoder) real(n *Node, number float64) {
	if math.IsNaN(number) {
		number = wire.NaN()
	}
	if n.Kind == Float {
		e.buf = wire.AppendFloat(e.buf, float32(number))
	} else {
		e.buf = wire.AppendDouble(e.buf, number)
	}
}

func (e *defaultEncoder) text(n *Node, text string) defaultFault {
	switch n.Kind {
	case String:
		e.buf = wire.AppendString(e.buf, text)
	case Bytes:
		e.buf = wire.AppendBytes(e.buf, latin1(text))
	case Fixed: // Java pads or cuts a default of another length
		if !e.spend(n.Size) {
			return endless
		}
		padded := make([]byte, n.Size)
		copy(padded, latin1(text))
		e.buf = append(e.buf, padded...)
	case Enum:
		symbol := n.Index(text)
		if symbol < 0 {
			return unknownSymbol
		}
		e.buf = wire.AppendLong(e.buf, int64(symbol))
	default:
		return wrongType
	}
	return sound
}

// latin1 returns the bytes that a default's characters stand for, with '?' for one above 255 as in Java.
func latin1(text string) []byte {
	raw := make([]byte, 0, len(text))
	for _, r := range text {
		if r > math.MaxUint8 {
			r = '?'
		}
		raw = append(raw, byte(r))
	}
	return raw
}

// union takes the first branch that v has the shape of.
func (e *defaultEncoder) union(n *Node, v *jsontree.Value) defaultFault {
	start, fault := len(e.buf), sound
	for i, branch := range n.Branches {
		e.buf = wire.AppendLong(e.buf[:start], int64(i))
		if tried := e.value(branch, v); tried != wrongType {
			return max(fault, tried)
		}
		// Java stops at the first record, enum, array or map, whatever the value.
		e.spend(len(branch.Fields))
		if branch.Kind == Enum || branch.Kind == Array || branch.Kind == Map && v.Kind == jsontree.Object ||
			slices.ContainsFunc(branch.Fields, func(f Field) bool { return f.Default == "" }) {
			fault = behindGreedyBranch
		}
	}
	return wrongType
}

func (e *defaultEncoder) collection(n *Node, v *jsontree.Value) (fault defaultFault) {
	if len(v.Items) > 0 {
		e.buf = wire.AppendLong(e.buf, int64(len(v.Items)))
	}
	for i := 0; i < len(v.Items) && fault < wrongType; i++ {
		if n.Kind == Map {
			e.buf = wire.AppendString(e.buf, v.Items[i].Key)
		}
		fault = max(fault, e.value(n.Elem, &v.Items[i]))
	}
	e.buf = append(e.buf, 0)
	return fault
}

func (e *defaultEncoder) record(n *Node, v *jsontree.Value) (fault defaultFault) {
	if !e.spend(len(n.Fields) + len(v.Items)) {
		return endless
	}
	given := make([]*jsontree.Value, len(n.Fields))
	for i := range v.Items {
		if at := n.Index(v.Items[i].Key); at >= 0 {
			given[at] = &v.Items[i]
		}
	}
	for i := 0; i < len(given) && fault < wrongType; i++ {
		if given[i] != nil {
			fault = max(fault, e.value(n.Fields[i].Type, given[i]))
		} else {
			fault = max(fault, e.fill(&n.Fields[i]))
		}
	}
	return fault
}

// fill writes the default of a field that a record's default leaves out.
func (e *defaultEncoder) fill(f *Field) defaultFault {
	const maxFilling = 100
	if f.Default == "" {
		return wrongType
	}
	if len(e.filling) == maxFilling || slices.Contains(e.filling, f) || !e.spend(len(f.Default)) {
		return endless
	}
	e.filling = append(e.filling, f)
	fault := e.field(f, reread(e.json, f.Default))
	e.filling = e.filling[:len(e.filling)-1]
	return fault
}
