package protobuf

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile/options"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// repair gives a text that protoc refuses a descriptor of what decides its wire format, or else
// marks it unusable. It fails only if the type of a field is declared nowhere.
func (s *Schema) repair(tree *node) error {
	s.repaired = true
	r := repairer{proto3: tree.label == proto3Syntax}
	file, err := parseText(printFile(r.scope(tree)))
	if err != nil {
		s.unusable = s.explain(unplaced(err))
		return nil
	}
	ignore := reporter.NewReporter(func(reporter.ErrorWithPos) error { return nil }, nil)
	parsed, _ := parser.ResultFromAST(file, false, reporter.NewHandler(ignore))
	_, _ = options.InterpretUnlinkedOptions(parsed)

	// Confluent finds a type in any reference and any built-in file, imported or not.
	reachable := slices.Concat(slices.Collect(closure(slices.Concat(s.imported, s.references), referencesOf)), allBuiltins())
	types := typesOf(slices.Values(reachable))
	compiled := parsed.FileDescriptorProto()
	used, err := resolveLoosely(compiled, types)
	if err != nil && !types.incomplete {
		return err
	}
	if err == nil {
		s.listImports(compiled, reachable, used)
		err = s.adopt(compiled, types)
	}
	if err != nil {
		s.unusable = s.explain(unplaced(err))
	}
	return nil
}

// listImports names the files that exist of those imported, and adds those that were used without an import.
func (s *Schema) listImports(file *descriptorpb.FileDescriptorProto, reachable []dependency, used map[protoreflect.FileDescriptor]bool) {
	for _, d := range reachable {
		if used[d.file] {
			s.imported = append(s.imported, d)
		}
	}
	listed, public := map[string]bool{}, map[string]bool{}
	for _, d := range s.exported {
		public[d.path] = true
	}
	for _, d := range s.imported {
		if listed[d.path] {
			continue
		}
		if listed[d.path] = true; public[d.path] {
			file.PublicDependency = append(file.PublicDependency, int32(len(file.Dependency)))
		}
		file.Dependency = append(file.Dependency, d.path)
	}
}

// repairer copies a tree without what has no bearing on records, and settles each clash as simply as it can.
type repairer struct{ proto3 bool }

// taken are the names of one scope.
type taken map[string]int

func (t taken) claim(name string) string {
	for t[name] > 0 {
		t[name]++
		name = fmt.Sprintf("%s_%d", name, t[name])
	}
	t[name] = 1
	return name
}

func (r repairer) scope(n *node) *node {
	n = n.with(bucketed(n.children)) // as it is stored
	// Types keep their names before fields do. Of two fields with one number the last counts, as in Confluent.
	names, typeNames, owners := taken{}, map[*node]string{}, map[int64]*node{}
	for _, child := range n.children {
		if child.kind == messageNode || child.kind == enumNode {
			typeNames[child] = names.claim(child.name)
		}
		for _, f := range fieldsIn(child) {
			if 1 <= f.number && f.number <= int64(protowire.MaxValidNumber) {
				owners[f.number] = f
			}
		}
	}
	var kept []*node
	for _, child := range n.children {
		var fields []*node
		for _, f := range fieldsIn(child) {
			if owners[f.number] == f {
				fields = append(fields, r.field(f, names))
			}
		}
		switch child.kind {
		case messageNode:
			kept = append(kept, &node{kind: messageNode, name: typeNames[child], children: r.scope(child).children})
		case enumNode:
			kept = append(kept, r.enum(child, typeNames[child], names))
		case oneofNode:
			if len(fields) > 0 {
				kept = append(kept, &node{kind: oneofNode, name: names.claim(child.name), children: fields})
			}
		case optionNode:
			kept = append(kept, r.wireOptions([]*node{child})...)
		default:
			kept = append(kept, fields...)
		}
	}
	return n.with(kept)
}

func fieldsIn(n *node) []*node {
	switch {
	case n.isField():
		return []*node{n}
	case n.kind == oneofNode:
		return slices.DeleteFunc(bucketed(n.children), func(child *node) bool { return !child.isField() })
	default:
		return nil
	}
}

func (r repairer) field(n *node, names taken) *node {
	f := r.scope(n)
	f.name, f.options = names.claim(n.name), r.wireOptions(n.options)
	if r.proto3 && f.label == "required" {
		f.label = ""
	}
	return f
}

func (r repairer) wireOptions(all []*node) []*node {
	return slices.DeleteFunc(slices.Clone(all), func(o *node) bool {
		isFeature := strings.HasPrefix(o.name, "features") && !strings.Contains(o.name, "(")
		return o.name != "packed" && (r.proto3 || o.name != "default" && !isFeature)
	})
}

func (r repairer) enum(n *node, name string, names taken) *node {
	enum, numbers := &node{kind: enumNode, name: name}, map[int64]bool{}
	for _, v := range n.children {
		if v.kind == enumValueNode && !numbers[v.number] && math.MinInt32 <= v.number && v.number <= math.MaxInt32 {
			numbers[v.number] = true
			enum.children = append(enum.children, &node{kind: enumValueNode, name: names.claim(v.name), number: v.number})
		}
	}
	if r.proto3 || len(numbers) == 0 {
		zero := slices.IndexFunc(enum.children, func(v *node) bool { return v.number == 0 })
		if zero < 0 {
			zero = len(enum.children)
			enum.children = append(enum.children, &node{kind: enumValueNode, name: names.claim(name + "_0")})
		}
		enum.children[0], enum.children[zero] = enum.children[zero], enum.children[0]
	}
	for _, child := range n.children {
		if child.kind == optionNode {
			enum.children = append(enum.children, r.wireOptions([]*node{child})...)
		}
	}
	return enum
}

// resolveLoosely looks for each field's type in every enclosing scope, and returns the files that it used.
func resolveLoosely(file *descriptorpb.FileDescriptorProto, types *Types) (used map[protoreflect.FileDescriptor]bool, err error) {
	const messageType, enumType = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE, descriptorpb.FieldDescriptorProto_TYPE_ENUM
	pkg := protoreflect.FullName(file.GetPackage())
	local, entries := map[protoreflect.FullName]descriptorpb.FieldDescriptorProto_Type{}, map[protoreflect.FullName]bool{}
	declareEnums := func(scope protoreflect.FullName, enums []*descriptorpb.EnumDescriptorProto) {
		for _, e := range enums {
			local[scope.Append(protoreflect.Name(e.GetName()))] = enumType
		}
	}
	declareEnums(pkg, file.GetEnumType())
	eachMessage(pkg, file.GetMessageType(), func(name protoreflect.FullName, m *descriptorpb.DescriptorProto) {
		local[name], entries[name] = messageType, m.GetOptions().GetMapEntry()
		declareEnums(name, m.GetEnumType())
	})
	used = map[protoreflect.FileDescriptor]bool{}
	typeOf := func(name protoreflect.FullName) descriptorpb.FieldDescriptorProto_Type {
		if local[name] != 0 {
			return local[name]
		}
		switch d := types.symbols[name].(type) {
		case protoreflect.MessageDescriptor:
			used[d.ParentFile()] = true
			return messageType
		case protoreflect.EnumDescriptor:
			used[d.ParentFile()] = true
			return enumType
		default:
			return 0
		}
	}
	eachField(file, func(message protoreflect.FullName, f *descriptorpb.FieldDescriptorProto) {
		defer settleOptions(f)
		if f.TypeName == nil {
			return
		}
		name, absolute := strings.CutPrefix(f.GetTypeName(), ".")
		for scope := message; ; scope = scope.Parent() {
			if absolute {
				scope = ""
			}
			full := scope.Append(protoreflect.Name(name))
			if found := typeOf(full); found != 0 {
				if f.TypeName = new("." + string(full)); f.Type == nil {
					f.Type = &found
				}
				return
			}
			if scope == "" {
				break
			}
		}
		if entries[message] {
			f.Type, f.TypeName = descriptorpb.FieldDescriptorProto_TYPE_BYTES.Enum(), nil
		} else if err == nil {
			err = fmt.Errorf("field %s.%s: unknown type %s", message, f.GetName(), f.GetTypeName())
		}
	})
	return used, err
}

// settleOptions applies the options that had to wait for the field's type, and drops those that do not fit it.
func settleOptions(f *descriptorpb.FieldDescriptorProto) {
	if f.Label == nil {
		f.Label = descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL.Enum()
	}
	if f.Options == nil {
		return
	}
	repeated := f.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REPEATED
	for _, o := range f.Options.UninterpretedOption {
		if o.GetName()[0].GetNamePart() == "default" && !repeated && f.GetType() == descriptorpb.FieldDescriptorProto_TYPE_ENUM {
			f.DefaultValue = o.IdentifierValue
		}
	}
	f.Options.UninterpretedOption = nil
	switch protoreflect.Kind(f.GetType()) {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind, protoreflect.GroupKind:
		f.Options.Packed = nil
	}
}
