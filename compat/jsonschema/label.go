package jsonschema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/registryd/registryd/schema/jsonschema"
)

// label names a shape so that a reader can tell it from its siblings, which are often all objects.
func (d *differ) label(s shape) string {
	const shown = 5
	if d.probing {
		return ""
	}
	if s.form != formAnyOf && s.form != formOneOf || len(s.node.AnyOf)+len(s.node.OneOf) > shown {
		return s.distinction()
	}
	var names []string
	for _, branch := range s.branches() {
		names = append(names, branch.distinction())
	}
	return strings.Join(names, " or ")
}

// distinction is the summary, or for an untitled object its tag or what it requires.
func (s shape) distinction() string {
	n := s.node
	if title, _ := n.Source.StringMember("title"); !s.whole || title != "" && n.Types == jsonschema.Object || !n.Types.Allows(jsonschema.Object) {
		return s.summary()
	}
	const depth = 2
	switch tag := tagOf(n, depth); {
	case n.If != nil && n.Types == 0:
		return `with "if": ` + keywordText(n, "if")
	case tag != "":
		return "object with " + tag
	case n.Required != nil:
		return "object that requires " + keywordText(n, "required")
	default:
		return s.summary()
	}
}

// tagOf prints a property that has only one value, such as "type": "paid", or returns "".
func tagOf(n *node, depth int) string {
	const searched = 16
	n = n.Target()
	properties := n.Properties[:min(len(n.Properties), searched)]
	for _, p := range properties {
		for _, set := range []*jsonschema.ValueSet{p.Schema.Target().Const, p.Schema.Target().Enum} {
			if set != nil && len(set.Values) == 1 {
				return strconv.Quote(p.Name) + ": " + jsonschema.Excerpt(&set.Values[0])
			}
		}
	}
	if depth == 0 {
		return ""
	}
	below := slices.Clone(n.AllOf[:min(len(n.AllOf), searched)])
	for _, p := range properties {
		below = append(below, p.Schema)
	}
	for _, sub := range below {
		if tag := tagOf(sub, depth-1); tag != "" {
			return tag
		}
	}
	return ""
}
