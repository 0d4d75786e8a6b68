package jsonschema

import (
	"regexp"
	"strconv"

	"github.com/registryd/registryd/compat/jsonschema/internal/solver"
	"github.com/registryd/registryd/schema/jsonschema"
)

// hop is the last step of the way from the top of a document to a value. The top itself is nil.
type hop struct {
	parent *hop
	// pair holds the nodes that the step starts from.
	pair
	kind     hopKind
	name     string
	position int
}

// pair is the writer's and the reader's node for one value.
type pair struct{ written, read *node }

type hopKind uint8

const (
	toProperty hopKind = iota
	toOtherProperty
	toItem
	toOtherItem
	// toDependency stays at the object, which has the property name.
	toDependency
	// toThen and toElse stay at the value, which meets or fails the condition.
	toThen
	toElse
)

var plainName = regexp.MustCompile(`^[\pL_$][\pL\pN_$-]*$`)

// rootName starts every path: the title if it is one word, and otherwise "$".
func rootName(s *jsonschema.Schema) string {
	if plainName.MatchString(s.Name()) {
		return s.Name()
	}
	return "$"
}

func (h *hop) appendPath(path []byte) []byte {
	if h == nil {
		return path
	}
	switch path = h.parent.appendPath(path); h.kind {
	case toProperty:
		return appendProperty(path, h.name)
	case toOtherProperty:
		return append(path, ".*"...)
	case toItem:
		return append(path, "["+strconv.Itoa(h.position)+"]"...)
	case toOtherItem:
		return append(path, "[]"...)
	default:
		return path
	}
}

func appendProperty(path []byte, name string) []byte {
	if plainName.MatchString(name) {
		return append(append(path, '.'), name...)
	}
	return append(strconv.AppendQuote(append(path, '['), name), ']')
}

// leadingTo returns the node for documents that have, at the end of the way, a value that inner accepts.
func (h *hop) leadingTo(inner *node) *node {
	for ; h != nil; h = h.parent {
		switch h.kind {
		case toProperty:
			inner = solver.WithProperty(h.name, inner)
		case toOtherProperty:
			inner = solver.Not(forOtherProperties(h.written, solver.Not(inner)))
		case toItem:
			inner = solver.WithItem(h.position, inner)
		case toOtherItem:
			inner = solver.Not(forOtherItems(h.written, solver.Not(inner)))
		case toDependency:
			inner = solver.AllOf(solver.WithProperty(h.name, solver.Always), inner)
		case toThen, toElse:
			inner = solver.AllOf(h.condition(), inner)
		}
		inner = solver.AllOf(h.written, inner)
	}
	return inner
}

// forOtherProperties returns a node that applies a schema to the properties that n does not name.
func forOtherProperties(n, schema *node) *node {
	others := &node{AdditionalProperties: schema}
	for _, p := range n.Properties {
		others.Properties = append(others.Properties, jsonschema.Property{Name: p.Name, Schema: solver.Always})
	}
	for _, p := range n.PatternProperties {
		others.PatternProperties = append(others.PatternProperties, jsonschema.PatternProperty{Pattern: p.Pattern, Schema: solver.Always})
	}
	return others.Indexed()
}

// forOtherItems returns a node that applies a schema to the items after n's tuple.
func forOtherItems(n, schema *node) *node {
	others := &node{Rest: schema}
	for range n.Prefix {
		others.Prefix = append(others.Prefix, solver.Always)
	}
	return others
}
