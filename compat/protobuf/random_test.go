package protobuf_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// A model is a small file that is easy to edit at random. Some of its prints are invalid, and are skipped.
type model struct {
	syntax   string
	messages []modelMessage
	enums    [2][]modelValue
}

type modelMessage struct {
	name   string
	fields []modelField
}

type modelField struct {
	name, label, key, typ, oneof string
	number, variant              int
}

type modelValue struct {
	name   string
	number int
}

type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 1))} }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) syntax() string { return pick(g, "proto2", "proto3", "proto3", "2023") }

func (g generator) typ() string {
	return pick(g, strings.Fields(`int32 int64 uint32 uint64 bool sint32 sint64 fixed32 sfixed32 fixed64 sfixed64 float double
		string bytes string bytes int32 int64 bool E0 E0 E1 E1 M0 M1 M1 M2`)...)
}

func (g generator) key() string {
	return pick(g, "string", "int32", "int64", "uint32", "bool", "sint32")
}

func (g generator) label(f *modelField) {
	f.label, f.key, f.oneof = pick(g, "", "", "", "", "optional", "repeated", "repeated", "required", "map", "oneof", "oneof"), "", ""
	switch f.label {
	case "map":
		f.key = g.key()
	case "oneof":
		f.oneof = pick(g, "x", "y")
	}
}

func (g generator) field(name string, number int) modelField {
	f := modelField{name: name, number: number, typ: g.typ(), variant: g.IntN(8)}
	g.label(&f)
	return f
}

func (g generator) model() model {
	m := model{syntax: g.syntax()}
	for i := range 3 {
		message := modelMessage{name: fmt.Sprint("M", i)}
		for j := range g.IntN(5) {
			message.fields = append(message.fields, g.field(fmt.Sprint("f", j), j+1))
		}
		m.messages = append(m.messages, message)
	}
	for i := range m.enums {
		for j := range 1 + g.IntN(3) {
			m.enums[i] = append(m.enums[i], modelValue{fmt.Sprintf("V%d_%d", i, j), j * pick(g, 1, 1, 1, -1)})
		}
	}
	return m
}

func (g generator) edit(m model) model {
	m.messages = slices.Clone(m.messages)
	message := &m.messages[g.IntN(len(m.messages))]
	message.fields = slices.Clone(message.fields)
	values := &m.enums[g.IntN(2)]
	*values = slices.Clone(*values)
	v := g.IntN(len(*values))
	switch g.IntN(16) {
	case 0:
		m.syntax = g.syntax()
	case 1:
		m.messages = slices.Insert(m.messages, g.IntN(3), modelMessage{name: "Added"})
	case 2:
		m.messages[0], m.messages[1] = m.messages[1], m.messages[0]
	case 3:
		*values = slices.Insert(*values, v+g.IntN(2), modelValue{"ADDED", g.IntN(5)})
	case 4:
		(*values)[v] = pick(g, modelValue{"RENAMED", (*values)[v].number}, modelValue{(*values)[v].name, g.IntN(5)})
	case 5:
		if len(*values) > 1 {
			*values = slices.Delete(*values, v, v+1)
		}
	case 6:
		message.fields = append(message.fields, g.field("added", 1+g.IntN(8)))
	default:
		if len(message.fields) > 0 {
			g.editField(message, g.IntN(len(message.fields)))
		}
	}
	return m
}

func (g generator) editField(message *modelMessage, i int) {
	switch f := &message.fields[i]; g.IntN(10) {
	case 0:
		message.fields = slices.Delete(message.fields, i, i+1)
	case 1:
		f.name = "renamed"
	case 2:
		f.number = 1 + g.IntN(8)
	case 3:
		f.number, message.fields[0].number = message.fields[0].number, f.number
	case 4:
		f.variant = g.IntN(8)
	case 5, 6:
		g.label(f)
	default:
		f.typ = g.typ()
	}
}

func (m model) String() string {
	var b strings.Builder
	keyword := "syntax"
	if m.syntax == "2023" {
		keyword = "edition"
	}
	fmt.Fprintf(&b, "%s = %q;\npackage p;\n", keyword, m.syntax)
	for _, message := range m.messages {
		fmt.Fprintf(&b, "message %s {\n", message.name)
		for _, oneof := range []string{"", "x", "y"} {
			var members string
			for _, f := range message.fields {
				if f.oneof == oneof {
					members += "  " + m.declare(f) + "\n"
				}
			}
			if oneof != "" && members != "" {
				members = "  oneof " + oneof + " {\n" + members + "  }\n"
			}
			b.WriteString(members)
		}
		b.WriteString("}\n")
	}
	for i, values := range m.enums {
		fmt.Fprintf(&b, "enum E%d {", i)
		if m.syntax == "2023" && i == 1 {
			b.WriteString(" option features.enum_type = CLOSED;")
		}
		for _, v := range values {
			fmt.Fprintf(&b, " %s = %d;", v.name, v.number)
		}
		b.WriteString(" }\n")
	}
	return b.String()
}

func (m model) declare(f modelField) string {
	label, typ := f.label, f.typ
	var options []string
	isMessage, isText := typ[0] == 'M', typ == "string" || typ == "bytes"
	if label == "required" && (isMessage || m.syntax == "proto3") { // a cycle of required messages has no records
		label = ""
	}
	switch single := label != "repeated" && label != "map"; {
	case f.variant > 1:
	case isMessage && m.syntax == "2023" && label != "map":
		options = append(options, "features.message_encoding = DELIMITED")
	case single && m.syntax != "proto3" && isText:
		options = append(options, fmt.Sprintf(`default = "%c"`, 'a'+f.variant))
	case single && m.syntax != "proto3" && strings.Contains(typ, "int"):
		options = append(options, fmt.Sprint("default = ", f.variant+1))
	case label == "repeated" && m.syntax != "2023" && !isMessage && !isText:
		options = append(options, fmt.Sprint("packed = ", f.variant == 0))
	}
	switch {
	case label == "map":
		label, typ = "", "map<"+f.key+", "+typ+">"
	case label == "oneof" || label == "optional" && m.syntax == "2023":
		label = ""
	case label == "required" && m.syntax == "2023":
		label, options = "", append(options, "features.field_presence = LEGACY_REQUIRED")
	case label == "" && m.syntax == "proto2":
		label = "optional"
	}
	text := fmt.Sprintf("%s %s %s = %d", label, typ, f.name, f.number)
	if len(options) > 0 {
		text += " [" + strings.Join(options, ", ") + "]"
	}
	return text + ";"
}

// value returns a message of edge values.
func (g generator) value(m protoreflect.MessageDescriptor, depth int) protoreflect.Message {
	value := dynamicpb.NewMessage(m)
	for i := range m.Fields().Len() {
		f := m.Fields().Get(i)
		switch {
		case f.Cardinality() != protoreflect.Required && (depth > 2 || g.IntN(3) == 0):
		case f.IsMap():
			for range 1 + g.IntN(2) {
				value.Mutable(f).Map().Set(g.single(f.MapKey(), depth).MapKey(), g.single(f.MapValue(), depth))
			}
		case f.IsList():
			for range 1 + g.IntN(3) {
				value.Mutable(f).List().Append(g.single(f, depth))
			}
		default:
			value.Set(f, g.single(f, depth))
		}
	}
	return value
}

func (g generator) single(f protoreflect.FieldDescriptor, depth int) protoreflect.Value {
	n := pick[int64](g, 0, 1, 2, -1, math.MaxInt32, math.MinInt32, math.MaxUint32, math.MaxInt64, math.MinInt64)
	if f.Message() != nil {
		return protoreflect.ValueOf(g.value(f.Message(), depth+1))
	}
	if e := f.Enum(); e != nil && (e.IsClosed() || g.IntN(3) > 0) {
		n = int64(e.Values().Get(g.IntN(e.Values().Len())).Number())
	}
	return protoreflect.ValueOf(map[string]any{
		"bool": n != 0, "enum": protoreflect.EnumNumber(n), "float": float32(n), "double": float64(n),
		"int32": int32(n), "sint32": int32(n), "sfixed32": int32(n), "uint32": uint32(n), "fixed32": uint32(n),
		"int64": n, "sint64": n, "sfixed64": n, "uint64": uint64(n), "fixed64": uint64(n),
		"string": pick(g, "", "é"), "bytes": pick(g, []byte{}, []byte{0xff}),
	}[f.Kind().String()])
}
