package protobuf

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// options describes an element's options. Custom ones that no import declares are lost, as in Confluent.
func (d *describer) options(options proto.Message) (nodes []*node) {
	m := options.ProtoReflect()
	if !m.IsValid() {
		return nil
	}
	if encoded, err := (proto.MarshalOptions{AllowPartial: true}).Marshal(options); err == nil {
		m = m.New()
		decoder := proto.UnmarshalOptions{AllowPartial: true, RecursionLimit: descriptorOptions.RecursionLimit, Resolver: d.types()}
		err = decoder.Unmarshal(encoded, m.Interface())
		d.require(err == nil, "a value in %s is malformed or nested too deeply", string(m.Descriptor().Name()))
	}
	for _, f := range setFields(m) {
		name, value := string(f.Name()), d.fieldValue(f, m.Get(f))
		if f.IsExtension() {
			name = "(" + d.optionName(f.FullName()) + ")"
		}
		if value.kind != listNode {
			nodes = append(nodes, option(name, value))
			continue
		}
		for _, item := range value.children {
			nodes = append(nodes, option(name, item))
		}
	}
	return nodes
}

// optionName leaves out the leading dot, as Confluent's clients expect, unless a nearer name could be meant.
func (d *describer) optionName(name protoreflect.FullName) string {
	first, _, dotted := strings.Cut(string(name), ".")
	hidden := !dotted || d.typeNames.Get(d.declaredTypeNames)[first]
	for scope := protoreflect.FullName(d.file.GetPackage()); scope != "" && !hidden; scope = scope.Parent() {
		nearer := scope.Append(protoreflect.Name(first))
		hidden = d.types().packages[nearer] || d.types().symbols[nearer] != nil
	}
	if hidden {
		return "." + string(name)
	}
	return string(name)
}

func (d *describer) declaredTypeNames() map[string]bool {
	names := map[string]bool{}
	eachMessage("", d.file.GetMessageType(), func(_ protoreflect.FullName, m *descriptorpb.DescriptorProto) {
		names[m.GetName()] = true
		for _, enum := range m.GetEnumType() {
			names[enum.GetName()] = true
		}
	})
	return names
}

func setFields(m protoreflect.Message) (fields []protoreflect.FieldDescriptor) {
	m.Range(func(f protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		fields = append(fields, f)
		return true
	})
	slices.SortFunc(fields, func(a, b protoreflect.FieldDescriptor) int { return cmp.Compare(a.Number(), b.Number()) })
	return fields
}

func (d *describer) fieldValue(f protoreflect.FieldDescriptor, v protoreflect.Value) *node {
	if f.Cardinality() != protoreflect.Repeated {
		return d.value(f, v)
	}
	list := &node{kind: listNode}
	if f.IsList() {
		for i := range v.List().Len() {
			list.children = append(list.children, d.value(f, v.List().Get(i)))
		}
		return list
	}
	v.Map().Range(func(key protoreflect.MapKey, value protoreflect.Value) bool {
		list.children = append(list.children, &node{kind: objectNode, name: key.String(), children: []*node{
			option("key", d.value(f.MapKey(), key.Value())), option("value", d.value(f.MapValue(), value)),
		}})
		return true
	})
	slices.SortFunc(list.children, byName)
	return list
}

func (d *describer) value(f protoreflect.FieldDescriptor, v protoreflect.Value) *node {
	switch f.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		object := &node{kind: objectNode}
		for _, inner := range setFields(v.Message()) {
			object.children = append(object.children, option(inner.TextName(), d.fieldValue(inner, v.Message().Get(inner))))
		}
		return object
	case protoreflect.StringKind:
		return scalar(quote(v.String()))
	case protoreflect.BytesKind:
		return scalar(quote(string(v.Bytes())))
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return scalar(floatText(v.Float(), f.Kind()))
	case protoreflect.EnumKind:
		if known := f.Enum().Values().ByNumber(v.Enum()); known != nil {
			return scalar(string(known.Name()))
		}
	}
	return scalar(v.String())
}

func floatText(value float64, kind protoreflect.Kind) string {
	bits := 64
	if kind == protoreflect.FloatKind {
		bits = 32
	}
	if value == 0 && math.Signbit(value) {
		return "-0.0"
	}
	return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(value, 'g', -1, bits)), "+")
}
