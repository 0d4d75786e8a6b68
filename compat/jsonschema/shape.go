package jsonschema

import (
	"github.com/registryd/registryd/compat/jsonschema/internal/solver"
	"github.com/registryd/registryd/schema/jsonschema"
)

type node = jsonschema.Node

// shape is a node, or some of its keywords, as Confluent's rules see it: a schema has one form,
// a list of types is an anyOf, and keywords of several forms side by side are an allOf.
type shape struct {
	node *node
	form form
	// typed is the type whose keywords a formTyped stands for.
	typed jsonschema.Types
	// whole says that the shape is all of its node.
	whole bool
}

type form uint8

const (
	formAnything form = iota
	formNothing
	formTyped
	formEnum
	formConst
	formNot
	formAllOf
	formAnyOf
	formOneOf
	formTypeList
	formSideBySide
)

var formKeywords = [...]string{
	formTyped: "type", formEnum: "enum", formConst: "const", formNot: "not",
	formAllOf: "allOf", formAnyOf: "anyOf", formOneOf: "oneOf", formTypeList: "type", formSideBySide: "",
}

func (s shape) keyword() string { return formKeywords[s.form] }

func shapeOf(n *node) shape {
	n = n.Target()
	s := shape{node: n, form: formSideBySide}
	var buffer [4]shape
	if n.Never {
		s.form = formNothing
	} else if parts := appendParts(buffer[:0], n); len(parts) == 0 && n.Ref == nil {
		s.form = formAnything
	} else if len(parts) == 1 && n.Ref == nil {
		s = parts[0]
	}
	s.whole = true
	return s
}

// appendParts lists the forms that a node has keywords of, apart from its $ref.
func appendParts(parts []shape, n *node) []shape {
	for f, present := range [...]bool{
		formEnum: n.Enum != nil, formConst: n.Const != nil, formNot: n.Not != nil,
		formAllOf: n.AllOf != nil, formAnyOf: n.AnyOf != nil, formOneOf: n.OneOf != nil,
	} {
		if present {
			parts = append(parts, shape{node: n, form: form(f)})
		}
	}
	switch single := n.Types&(n.Types-1) == 0 || n.Types == jsonschema.Numeric; {
	case !single:
		return append(parts, shape{node: n, form: formTypeList})
	case n.Types != 0:
		return append(parts, shape{node: n, form: formTyped, typed: n.Types})
	}
	for _, t := range impliedTypes(n).Split() {
		parts = append(parts, shape{node: n, form: formTyped, typed: t})
	}
	return parts
}

// impliedTypes returns the types that a node has keywords for.
func impliedTypes(n *node) (types jsonschema.Types) {
	var unbounded jsonschema.Range
	if n.Length != unbounded || n.Pattern != nil {
		types |= jsonschema.String
	}
	if n.Minimum != nil || n.Maximum != nil || n.ExclusiveMinimum != nil || n.ExclusiveMaximum != nil || n.MultipleOf != nil {
		types |= jsonschema.Numeric
	}
	if n.Prefix != nil || n.Rest != nil || n.AdditionalItems != nil || n.UnevaluatedItems != nil || n.Contains != nil ||
		n.ItemCount != unbounded || n.UniqueItems {
		types |= jsonschema.Array
	}
	if n.Properties != nil || n.PatternProperties != nil || n.AdditionalProperties != nil || n.UnevaluatedProperties != nil ||
		n.PropertyNames != nil || n.Required != nil || n.Dependencies != nil || n.PropertyCount != unbounded {
		types |= jsonschema.Object
	}
	return types
}

func (s shape) combines() bool { return s.form >= formAllOf }

// criterion returns formAllOf, formAnyOf or formOneOf for a shape that combines others.
func (s shape) criterion() form {
	switch s.form {
	case formTypeList:
		return formAnyOf
	case formSideBySide:
		return formAllOf
	default:
		return s.form
	}
}

func (s shape) branches() (list []shape) {
	var nodes []*node
	switch n := s.node; s.form {
	case formTypeList:
		for _, t := range n.Types.Split() {
			list = append(list, shape{node: n, form: formTyped, typed: t})
		}
	case formSideBySide:
		if list = appendParts(nil, n); n.Ref != nil {
			nodes = []*node{n.Ref}
		}
	case formAllOf:
		nodes = n.AllOf
	case formAnyOf:
		nodes = n.AnyOf
	case formOneOf:
		nodes = n.OneOf
	}
	// Confluent counts a branch once, however often it is written.
	last := make(map[uint64]*node, len(nodes))
	for _, n := range nodes {
		n = n.Target()
		if twin := last[n.Digest]; twin == nil || !jsonschema.Equal(twin.Source, n.Source) {
			last[n.Digest], list = n, append(list, shapeOf(n))
		}
	}
	return list
}

// alike reports whether two shapes are compared keyword by keyword.
func (s shape) alike(other shape) bool {
	return s.combines() && other.combines() || s.form == other.form && (s.typed == other.typed || s.typed&other.typed != 0)
}

// identical reports whether two shapes are known to validate alike.
func (s shape) identical(other shape) bool {
	return s.node.Digest == other.node.Digest && s.form == other.form && s.typed == other.typed
}

// values returns a node for the values that the shape stands for.
func (s shape) values() *node {
	if s.whole {
		return s.node
	}
	return solver.AllOf(s.node, &node{Types: s.typed})
}

func (s shape) summary() string {
	n := s.node
	switch {
	case s.whole:
		if title, _ := n.Source.StringMember("title"); title != "" && n.Types == jsonschema.Object {
			return "object " + title
		}
		return n.Summary()
	case s.form == formTyped:
		return s.typed.String()
	default:
		return keywordText(n, s.keyword())
	}
}

// keywordText returns a keyword's value as written, or "" if it is absent.
func keywordText(n *node, keyword string) string {
	if v := n.Source.Member(keyword); v != nil {
		return jsonschema.Excerpt(v)
	}
	return ""
}
