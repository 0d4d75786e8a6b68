package jsonschema

import (
	"cmp"
	"path"
	"strings"

	"github.com/registryd/registryd/schema"
)

// Outline returns the top schema with its properties as children.
func (s *Schema) Outline() []schema.Element {
	return []schema.Element{outliner{}.element(s.Name(), s.Root, 0)}
}

// outliner holds the nodes that are already expanded.
type outliner map[*Node]bool

func (o outliner) element(name string, n *Node, depth int) schema.Element {
	own, _ := n.Source.StringMember("description")
	referred, _ := n.Target().Source.StringMember("description")
	e := schema.Element{Name: name, Type: n.Summary(), Doc: cmp.Or(own, referred), Children: o.children(nil, n, depth+1)}
	if n.Default != nil {
		e.Default = string(AppendValue(nil, n.Default))
	}
	return e
}

func (o outliner) children(list []schema.Element, n *Node, depth int) []schema.Element {
	if n == nil || o[n] || depth > schema.DefaultMaxDepth {
		return list
	}
	o[n] = true
	for _, p := range n.Properties {
		list = append(list, o.element(p.Name, p.Schema, depth))
	}
	for _, group := range [][]*Node{{n.Ref, n.Rest}, n.AllOf, n.AnyOf, n.OneOf} {
		for _, sub := range group {
			list = o.children(list, sub, depth+1)
		}
	}
	return list
}

// Summary names a parsed node's type in a few words, such as "array<string>" or "Address or null".
func (n *Node) Summary() string { return n.summary(2) }

func (n *Node) summary(depth int) string {
	ref, _ := n.Source.StringMember("$ref")
	switch {
	case n.Never:
		return "false"
	case ref == "#":
		return cmp.Or(n.Owner.Name(), ref)
	case ref != "":
		return path.Base(ref)
	case n.Types == Array && n.Rest != nil && n.Prefix == nil && depth > 0:
		return "array<" + n.Rest.summary(depth-1) + ">"
	case n.Types != 0:
		return n.Types.String()
	case n.Const != nil:
		return Excerpt(&n.Const.Values[0])
	case n.Enum != nil:
		return "enum"
	case len(n.AnyOf)+len(n.OneOf) > 0:
		return summarize(append(n.AnyOf[:len(n.AnyOf):len(n.AnyOf)], n.OneOf...), " or ", depth)
	case len(n.AllOf) > 0:
		return summarize(n.AllOf, " and ", depth)
	case n.Properties != nil:
		return "object"
	default:
		return "any"
	}
}

func summarize(branches []*Node, separator string, depth int) string {
	const shown = 5
	var names []string
	for i, branch := range branches {
		if i == shown || depth == 0 {
			names = append(names, "…")
			break
		}
		names = append(names, branch.summary(depth-1))
	}
	return strings.Join(names, separator)
}
