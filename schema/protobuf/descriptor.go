package protobuf

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/registryd/registryd/schema/internal/lazy"
)

// descriptorOptions leaves custom options undecoded, whatever extensions the program has linked.
var descriptorOptions = proto.UnmarshalOptions{RecursionLimit: 100, AllowPartial: true, Resolver: &Types{}}

// decodeDescriptor returns the FileDescriptorProto that a text holds in base64, or nil.
func decodeDescriptor(text string) *descriptorpb.FileDescriptorProto {
	if strings.ContainsAny(text, ";{") {
		return nil
	}
	raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	file := &descriptorpb.FileDescriptorProto{}
	if err != nil || descriptorOptions.Unmarshal(raw, file) != nil || file.Name == nil && file.Package == nil && len(file.MessageType) == 0 {
		return nil
	}
	return file
}

// descriptorText prints a descriptor, so that it is stored and checked as any text is.
func (s *Schema) descriptorText(file *descriptorpb.FileDescriptorProto) (string, error) {
	find, draft := s.finder(), &Schema{}
	for _, path := range file.GetDependency() {
		if found := find(path); found != nil {
			draft.imported = append(draft.imported, dependency{path, found})
		}
	}
	// The file may use options that it declares. If it is invalid, compiling its text says why.
	own, _ := runtimeFile(file, visible(draft.imported))
	tree, err := draft.describe(file, own)
	if err != nil {
		return "", err
	}
	return printFile(tree), nil
}

// describer turns a descriptor into a tree.
type describer struct {
	file *descriptorpb.FileDescriptorProto
	// types finds custom options. Few files have any, so it is called only for those.
	types     func() *Types
	typeNames lazy.Value[map[string]bool]
	err       error
}

func (s *Schema) describe(file *descriptorpb.FileDescriptorProto, own protoreflect.FileDescriptor) (*node, error) {
	var types lazy.Value[*Types]
	d := describer{file: file, types: func() *Types {
		return types.Get(func() *Types {
			return visible(append([]dependency{{Schema: &Schema{file: own}}}, s.imported...))
		})
	}}
	root := &node{kind: fileNode, label: "syntax = " + quote(file.GetSyntax())}
	if d.proto2() {
		root.label = proto2Syntax
	} else if d.editions() {
		root.label = "edition = " + quote(strings.TrimPrefix(file.GetEdition().String(), "EDITION_"))
	}
	if file.GetPackage() != "" {
		root.name = d.fullName(file.GetPackage())
	}
	for _, path := range file.GetDependency() {
		root.children = append(root.children, &node{kind: importNode, name: path})
	}
	for _, i := range file.GetPublicDependency() {
		if 0 <= i && int(i) < len(root.children) {
			root.children[i].kind = publicImportNode
		}
	}
	root.children = append(root.children, d.options(file.GetOptions())...)
	root.children = append(root.children, d.withMessages(d.extends(extendNode, file.GetExtension()), file.GetMessageType())...)
	for _, enum := range file.GetEnumType() {
		root.children = append(root.children, d.enum(enum))
	}
	for _, service := range file.GetService() {
		root.children = append(root.children, d.service(service))
	}
	return root, d.err
}

func (d *describer) proto2() bool   { return d.file.GetSyntax() == "" || d.file.GetSyntax() == "proto2" }
func (d *describer) editions() bool { return d.file.GetSyntax() == "editions" }

func (d *describer) require(ok bool, format, subject string) {
	if !ok && d.err == nil {
		d.err = fmt.Errorf(format, subject)
	}
}

// name and fullName keep a descriptor's strings from being read as syntax once they are printed.
func (d *describer) name(name string) string {
	d.require(protoreflect.Name(name).IsValid(), "%q is not a valid name", name)
	return name
}

func (d *describer) fullName(name string) string {
	d.require(protoreflect.FullName(strings.TrimPrefix(name, ".")).IsValid(), "%q is not a valid name", name)
	return name
}

func (d *describer) message(m *descriptorpb.DescriptorProto) *node {
	members := d.options(m.GetOptions())
	for _, r := range m.GetReservedRange() {
		members = append(members, rangeNode(reservedNode, r.GetStart(), r.GetEnd()-1, int32(protowire.MaxValidNumber)))
	}
	members = append(members, d.reservedNames(m.GetReservedName())...)
	oneofs := make([]*node, len(m.GetOneofDecl()))
	for _, f := range m.GetField() {
		field, i := d.field(f), int(f.GetOneofIndex())
		if f.OneofIndex == nil || f.GetProto3Optional() {
			members = append(members, field)
			continue
		}
		if d.require(0 <= i && i < len(oneofs), "the field %q is in a oneof that does not exist", f.GetName()); d.err != nil {
			break
		}
		if oneof := m.GetOneofDecl()[i]; oneofs[i] == nil {
			oneofs[i] = &node{kind: oneofNode, name: d.name(oneof.GetName()), children: d.options(oneof.GetOptions())}
			members = append(members, oneofs[i])
		}
		if field.label != "repeated" && field.label != "required" {
			field.label = ""
		}
		oneofs[i].children = append(oneofs[i].children, field)
	}
	for _, r := range m.GetExtensionRange() {
		extensions := rangeNode(extensionsNode, r.GetStart(), r.GetEnd()-1, int32(protowire.MaxValidNumber))
		extensions.options = d.options(r.GetOptions())
		members = append(members, extensions)
	}
	members = d.withMessages(append(members, d.extends(nestedExtendNode, m.GetExtension())...), m.GetNestedType())
	for _, enum := range m.GetEnumType() {
		members = append(members, d.enum(enum))
	}
	return &node{kind: messageNode, name: d.name(m.GetName()), children: members}
}

// withMessages adds a scope's messages to its members. A group, or the block that holds it, takes its message's place.
func (d *describer) withMessages(members []*node, messages []*descriptorpb.DescriptorProto) []*node {
	type site struct{ group, holder *node }
	groups := map[string]site{}
	members = slices.DeleteFunc(members, func(member *node) bool {
		if !member.declaresMessage() {
			return false
		}
		for _, n := range append([]*node{member}, member.children...) {
			if n.kind == groupNode {
				d.require(groups[n.name].group == nil, "two groups share the message %q", n.name)
				groups[n.name] = site{n, member}
			}
		}
		return true
	})
	var names []string
	for _, m := range messages {
		n := d.message(m)
		names = append(names, n.name)
		if at, ok := groups[n.name]; ok {
			delete(groups, n.name)
			at.group.children, n = n.children, at.holder
		}
		if len(members) == 0 || members[len(members)-1] != n {
			members = append(members, n)
		}
	}
	for _, n := range (&node{children: members}).members() {
		if n.declaresMessage() {
			if d.require(len(names) > 0 && names[0] == n.name, "no text can declare the group %q at its message's index", n.name); d.err == nil {
				names = names[1:]
			}
		}
	}
	d.require(len(groups) == 0, "%s", "a group has no message beside it")
	return members
}

func (d *describer) extends(kind nodeKind, extensions []*descriptorpb.FieldDescriptorProto) (blocks []*node) {
	shared := map[string]*node{}
	for _, x := range extensions {
		field, block := d.field(x), shared[x.GetExtendee()]
		if block == nil || field.kind == groupNode {
			block = &node{kind: kind, name: d.fullName(x.GetExtendee())}
			if blocks = append(blocks, block); field.kind != groupNode {
				shared[block.name] = block
			}
		}
		block.children = append(block.children, field)
	}
	return blocks
}

func (d *describer) field(f *descriptorpb.FieldDescriptorProto) *node {
	n := &node{kind: fieldNode, name: d.name(f.GetName()), number: int64(f.GetNumber())}
	switch label := protoreflect.Cardinality(f.GetLabel()); {
	case label != protoreflect.Optional || d.proto2() || f.GetProto3Optional():
		n.label = label.String()
	}
	switch kind := protoreflect.Kind(f.GetType()); {
	case kind == protoreflect.GroupKind:
		n.kind, n.typ, n.name = groupNode, "group", d.name(string(protoreflect.FullName(f.GetTypeName()).Name()))
		d.require(strings.ToLower(n.name) == f.GetName(), "the group field %q is not named after its message", f.GetName())
	case f.Type == nil || kind == protoreflect.MessageKind || kind == protoreflect.EnumKind:
		n.typ = d.fullName(f.GetTypeName())
	default:
		n.typ = kind.String()
	}
	if f.DefaultValue != nil {
		n.options = append(n.options, option("default", scalar(d.defaultValue(f))))
	}
	if f.JsonName != nil && f.GetJsonName() != jsonName(f.GetName()) {
		n.options = append(n.options, option("json_name", scalar(quote(f.GetJsonName()))))
	}
	n.options = append(n.options, d.options(f.GetOptions())...)
	return n
}

func (d *describer) defaultValue(f *descriptorpb.FieldDescriptorProto) string {
	text := f.GetDefaultValue()
	switch kind := protoreflect.Kind(f.GetType()); {
	case f.Type == nil:
	case kind == protoreflect.StringKind:
		return quote(text)
	case kind == protoreflect.BytesKind: // in C's escapes, which Go has too but for \'
		raw, err := strconv.Unquote(`"` + strings.NewReplacer(`\\`, `\\`, `\'`, `'`).Replace(text) + `"`)
		d.require(err == nil, "%q is not a valid default", text)
		return quote(raw)
	case kind == protoreflect.FloatKind || kind == protoreflect.DoubleKind:
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return floatText(value, kind)
		}
	}
	_, err := strconv.ParseFloat(text, 64)
	d.require(err == nil || protoreflect.Name(text).IsValid(), "%q is not a valid default", text)
	return text
}

func (d *describer) enum(e *descriptorpb.EnumDescriptorProto) *node {
	n := &node{kind: enumNode, name: d.name(e.GetName()), children: d.options(e.GetOptions())}
	for _, r := range e.GetReservedRange() {
		n.children = append(n.children, rangeNode(reservedNode, r.GetStart(), r.GetEnd(), math.MaxInt32))
	}
	n.children = append(n.children, d.reservedNames(e.GetReservedName())...)
	for _, v := range e.GetValue() {
		n.children = append(n.children,
			&node{kind: enumValueNode, name: d.name(v.GetName()), number: int64(v.GetNumber()), options: d.options(v.GetOptions())})
	}
	return n
}

func (d *describer) service(s *descriptorpb.ServiceDescriptorProto) *node {
	n := &node{kind: serviceNode, name: d.name(s.GetName()), children: d.options(s.GetOptions())}
	for _, m := range s.GetMethod() {
		n.children = append(n.children, &node{kind: rpcNode, name: d.name(m.GetName()), children: d.options(m.GetOptions()),
			typ: signature(m.GetClientStreaming(), d.fullName(m.GetInputType()), m.GetServerStreaming(), d.fullName(m.GetOutputType()))})
	}
	return n
}

func (d *describer) reservedNames(names []string) (nodes []*node) {
	for _, name := range names {
		text := quote(name)
		if d.editions() {
			text = d.name(name)
		}
		nodes = append(nodes, &node{kind: reservedNode, typ: text, number: math.MaxInt64})
	}
	return nodes
}

func rangeNode(kind nodeKind, first, last, highest int32) *node {
	n := &node{kind: kind, typ: strconv.Itoa(int(first)), number: int64(first)}
	if last != first && last == highest {
		n.typ += " to max"
	} else if last != first {
		n.typ += " to " + strconv.Itoa(int(last))
	}
	return n
}
