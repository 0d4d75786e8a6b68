package protobuf

import (
	"strconv"
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/schema"
)

// place is where an element is declared, and what its comments say.
type place struct {
	line int
	doc  string
}

// Line returns the line that declares one of the file's own elements, or its package for the file
// itself. It is 0 for an element of another file, and for a schema that came as a descriptor.
func (s *Schema) Line(d protoreflect.Descriptor) int {
	if d.ParentFile() != s.file {
		return 0
	}
	return s.places.Get(s.findPlaces)[d.FullName()].line
}

// findPlaces parses the source again, since few schemas are ever asked and the full syntax tree is large.
func (s *Schema) findPlaces() map[protoreflect.FullName]place {
	file, err := parseText(s.source)
	if err != nil || s.fromDescriptor {
		return nil
	}
	// Asking protocompile for a position costs the length of its line.
	var lines []int
	line, items := 1, file.Items()
	for item, ok := items.First(); ok; item, ok = items.Next(item) {
		info := file.ItemInfo(item)
		line += strings.Count(info.LeadingWhitespace(), "\n")
		lines = append(lines, line)
		line += strings.Count(info.RawText(), "\n")
	}
	tree := treeOf(file)
	places := map[protoreflect.FullName]place{tree.pkg(): {line: lines[tree.first]}}
	var visit func(scope protoreflect.FullName, n *node)
	visit = func(scope protoreflect.FullName, n *node) {
		for _, child := range n.children {
			name := scope.Append(protoreflect.Name(child.name))
			at := place{lines[child.first], docOf(file, child, lines)}
			switch child.kind {
			case groupNode:
				places[scope.Append(protoreflect.Name(strings.ToLower(child.name)))] = at
				fallthrough
			case messageNode, serviceNode:
				places[name] = at
				visit(name, child)
			case enumNode, oneofNode:
				places[name] = at
				visit(scope, child)
			case extendNode, nestedExtendNode:
				visit(scope, child)
			case fieldNode, enumValueNode, rpcNode:
				places[name] = at
			}
		}
	}
	visit(tree.pkg(), tree)
	return places
}

// docOf returns the comments right above a declaration, or else the one after it.
func docOf(file *ast.FileNode, n *node, lines []int) string {
	comments, line := file.TokenInfo(n.first).LeadingComments(), lines[n.first]
	from := comments.Len()
	for ; from > 0; from-- {
		above := comments.Index(from - 1)
		if lines[above.AsItem()]+strings.Count(strings.TrimSpace(above.RawText()), "\n") < line-1 {
			break
		}
		line = lines[above.AsItem()]
	}
	if from == comments.Len() {
		comments, from = file.TokenInfo(n.last).TrailingComments(), 0
	}
	var text []string
	for i := from; i < comments.Len(); i++ {
		comment, marks := comments.Index(i).RawText(), "/"
		if strings.HasPrefix(comment, "/*") {
			comment, marks = strings.TrimSuffix(comment[2:], "*/"), "*"
		}
		for line := range strings.Lines(comment) {
			text = append(text, strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(line), marks)))
		}
	}
	return strings.TrimSpace(strings.Join(text, "\n"))
}

// Outline lists the messages, nested ones too and the first one first, and then the enums and services.
func (s *Schema) Outline() []schema.Element {
	o := outliner{Schema: s, places: s.places.Get(s.findPlaces)}
	tree := s.whole().tree
	o.scope(tree.pkg(), foldMapEntries(tree, everyEntry))
	return append(o.messages, o.others...)
}

type outliner struct {
	*Schema
	places           map[protoreflect.FullName]place
	messages, others []schema.Element
}

func (o *outliner) scope(scope protoreflect.FullName, holder *node) {
	for _, n := range holder.members() {
		name := scope.Append(protoreflect.Name(n.name))
		element := schema.Element{Name: o.unmask(string(name)), Doc: o.places[name].doc}
		switch n.kind {
		case messageNode, groupNode:
			element.Type, element.Children = "message", o.members(name, n)
			o.messages = append(o.messages, element)
			o.scope(name, n)
		case enumNode:
			element.Type, element.Children = "enum", o.members(scope, n)
			o.others = append(o.others, element)
		case serviceNode:
			element.Type, element.Children = "service", o.members(name, n)
			o.others = append(o.others, element)
		}
	}
}

func (o *outliner) members(scope protoreflect.FullName, holder *node) (elements []schema.Element) {
	for _, n := range holder.children {
		element := schema.Element{Name: o.unmask(n.name), Doc: o.places[scope.Append(protoreflect.Name(n.name))].doc}
		switch n.kind {
		case oneofNode:
			for _, member := range o.members(scope, n) {
				member.Type += " (oneof " + element.Name + ")"
				elements = append(elements, member)
			}
			continue
		case fieldNode:
			element.Type, element.Default = strings.TrimSpace(n.label+" "+o.unmask(n.typeText())), optionValue(n.options, "default")
		case groupNode:
			element.Name, element.Type = strings.ToLower(element.Name), strings.TrimSpace(n.label+" "+element.Name)
		case enumValueNode:
			element.Type = strconv.FormatInt(n.number, 10)
		case rpcNode:
			element.Type = o.unmask(n.typ)
		default:
			continue
		}
		elements = append(elements, element)
	}
	return elements
}
