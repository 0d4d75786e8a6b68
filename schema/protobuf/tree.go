package protobuf

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// nodeKind is the sort of a declaration. Siblings are printed in this order.
type nodeKind uint8

const (
	importNode nodeKind = iota
	publicImportNode
	reservedNode
	optionNode
	fieldNode
	enumValueNode
	rpcNode
	oneofNode
	extensionsNode
	nestedExtendNode
	groupNode
	messageNode
	enumNode
	extendNode
	serviceNode
	fileNode

	// The values of options. An object's children are optionNodes.
	scalarNode
	listNode
	objectNode
)

// node is a declaration as it is written. A tree is never changed once it belongs to a Schema.
type node struct {
	kind nodeKind
	// name is a file's package, an import's path, an extend's message and a scalar's text.
	name string
	// label is a field's label, or a file's syntax statement.
	label string
	// typ is a field's or a map value's type, the list of a reserved or extensions statement, or an rpc's signature.
	typ string
	// key is a map's key type.
	key    string
	number int64
	// options are those in square brackets.
	options []*node
	// children are the declarations in braces, or an option's one value.
	children []*node
	// first and last are the declaration's tokens in the source.
	first, last ast.Token
}

const (
	proto2Syntax = `syntax = "proto2"`
	proto3Syntax = `syntax = "proto3"`
)

func (n *node) pkg() protoreflect.FullName { return protoreflect.FullName(n.name) }

func (n *node) isField() bool { return n.kind == fieldNode || n.kind == groupNode }

// isBlock reports whether n's children belong to the scope that n is in.
func (n *node) isBlock() bool {
	return n.kind == oneofNode || n.kind == extendNode || n.kind == nestedExtendNode
}

// declaresMessage reports whether n takes up message indexes in its scope.
func (n *node) declaresMessage() bool {
	return n.kind == messageNode || n.kind == groupNode || n.isBlock() && slices.ContainsFunc(n.children, (*node).declaresMessage)
}

// members returns the declarations in n's scope, with those in oneofs and extends in place of their block.
func (n *node) members() []*node {
	if !slices.ContainsFunc(n.children, (*node).isBlock) {
		return n.children
	}
	var all []*node
	for _, child := range n.children {
		if child.isBlock() {
			all = append(all, child.children...)
		} else {
			all = append(all, child)
		}
	}
	return all
}

func (n *node) with(children []*node) *node {
	changed := *n
	changed.children = children
	return &changed
}

func option(name string, value *node) *node {
	return &node{kind: optionNode, name: name, children: []*node{value}}
}

func scalar(text string) *node { return &node{kind: scalarNode, name: text} }

// optionValue returns the text of a scalar option among the given nodes, or "".
func optionValue(among []*node, name string) string {
	for _, n := range among {
		if n.kind == optionNode && n.name == name {
			return n.children[0].name
		}
	}
	return ""
}

func treeOf(file *ast.FileNode) *node {
	root := &node{kind: fileNode, children: declarations(file, file.Decls)}
	if file.Syntax != nil {
		root.label = "syntax = " + quote(file.Syntax.Syntax.AsString())
	} else if file.Edition != nil {
		root.label = "edition = " + quote(file.Edition.Edition.AsString())
	}
	for _, decl := range file.Decls {
		if statement, ok := decl.(*ast.PackageNode); ok && root.name == "" {
			root.name, root.first = identifier(statement.Name), statement.Start()
		}
	}
	for _, n := range root.children {
		if n.kind == nestedExtendNode {
			n.kind = extendNode
		}
	}
	return root
}

func declarations[T ast.Node](file *ast.FileNode, decls []T) []*node {
	nodes := make([]*node, 0, len(decls))
	for _, decl := range decls {
		if n := declaration(file, decl); n != nil {
			n.first, n.last = decl.Start(), decl.End()
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func declaration(file *ast.FileNode, decl ast.Node) *node {
	switch d := decl.(type) {
	case *ast.ImportNode:
		if d.Public != nil {
			return &node{kind: publicImportNode, name: d.Name.AsString()}
		}
		return &node{kind: importNode, name: d.Name.AsString()}
	case *ast.OptionNode:
		parts := make([]string, len(d.Name.Parts))
		for i, part := range d.Name.Parts {
			parts[i] = part.Value()
		}
		return option(strings.Join(parts, "."), valueOf(file, d.Val))
	case *ast.MessageNode:
		return &node{kind: messageNode, name: d.Name.Val, children: declarations(file, d.Decls)}
	case *ast.FieldNode:
		return &node{kind: fieldNode, label: labelOf(d.Label), typ: identifier(d.FldType), name: d.Name.Val,
			number: numberOf(d.Tag), options: compactOptions(file, d.Options)}
	case *ast.MapFieldNode:
		return &node{kind: fieldNode, key: d.MapType.KeyType.Val, typ: identifier(d.MapType.ValueType), name: d.Name.Val,
			number: numberOf(d.Tag), options: compactOptions(file, d.Options)}
	case *ast.GroupNode:
		return &node{kind: groupNode, label: labelOf(d.Label), typ: "group", name: d.Name.Val,
			number: numberOf(d.Tag), options: compactOptions(file, d.Options), children: declarations(file, d.Decls)}
	case *ast.OneofNode:
		return &node{kind: oneofNode, name: d.Name.Val, children: declarations(file, d.Decls)}
	case *ast.EnumNode:
		return &node{kind: enumNode, name: d.Name.Val, children: declarations(file, d.Decls)}
	case *ast.EnumValueNode:
		number, _ := d.Number.AsInt64()
		return &node{kind: enumValueNode, name: d.Name.Val, number: number, options: compactOptions(file, d.Options)}
	case *ast.ReservedNode:
		items := rangeTexts(d.Ranges)
		for _, name := range d.Names {
			items = append(items, quote(name.AsString()))
		}
		for _, name := range d.Identifiers {
			items = append(items, name.Val)
		}
		return &node{kind: reservedNode, typ: strings.Join(items, ", ")}
	case *ast.ExtensionRangeNode:
		return &node{kind: extensionsNode, typ: strings.Join(rangeTexts(d.Ranges), ", "), options: compactOptions(file, d.Options)}
	case *ast.ExtendNode:
		return &node{kind: nestedExtendNode, name: identifier(d.Extendee), children: declarations(file, d.Decls)}
	case *ast.ServiceNode:
		return &node{kind: serviceNode, name: d.Name.Val, children: declarations(file, d.Decls)}
	case *ast.RPCNode:
		return &node{kind: rpcNode, name: d.Name.Val, children: declarations(file, d.Decls),
			typ: signature(d.Input.Stream != nil, identifier(d.Input.MessageType), d.Output.Stream != nil, identifier(d.Output.MessageType))}
	default:
		return nil
	}
}

func identifier(n ast.IdentValueNode) string { return string(n.AsIdentifier()) }

// numberOf returns 0 for a missing number, which the parser lets pass.
func numberOf(tag *ast.UintLiteralNode) int64 {
	if tag == nil {
		return 0
	}
	return int64(min(tag.Val, math.MaxInt64))
}

func labelOf(label ast.FieldLabel) string {
	if label.IsPresent() {
		return label.Val
	}
	return ""
}

func signature(streamsIn bool, in string, streamsOut bool, out string) string {
	if streamsIn {
		in = "stream " + in
	}
	if streamsOut {
		out = "stream " + out
	}
	return "(" + in + ") returns (" + out + ")"
}

func compactOptions(file *ast.FileNode, options *ast.CompactOptionsNode) []*node {
	if options == nil {
		return nil
	}
	return declarations(file, options.Options)
}

func rangeTexts(ranges []*ast.RangeNode) (texts []string) {
	number := func(n ast.IntValueNode) string {
		if value, ok := n.AsUint64(); ok {
			return strconv.FormatUint(value, 10)
		}
		value, _ := n.AsInt64()
		return strconv.FormatInt(value, 10)
	}
	for _, r := range ranges {
		text := number(r.StartVal)
		if r.Max != nil {
			text += " to max"
		} else if r.EndVal != nil {
			text += " to " + number(r.EndVal)
		}
		texts = append(texts, text)
	}
	return texts
}

func valueOf(file *ast.FileNode, value ast.Node) *node {
	switch v := value.(type) {
	case ast.StringValueNode:
		return scalar(quote(v.AsString()))
	case *ast.ArrayLiteralNode:
		list := &node{kind: listNode}
		for _, element := range v.Elements {
			list.children = append(list.children, valueOf(file, element))
		}
		return list
	case *ast.MessageLiteralNode:
		object := &node{kind: objectNode}
		for _, field := range v.Elements {
			object.children = append(object.children, option(field.Name.Value(), valueOf(file, field.Val)))
		}
		return object
	case ast.CompositeNode: // a signed number or a dotted name
		var text strings.Builder
		for _, part := range v.Children() {
			text.WriteString(file.NodeInfo(part).RawText())
		}
		return scalar(text.String())
	default:
		return scalar(file.NodeInfo(v).RawText())
	}
}
