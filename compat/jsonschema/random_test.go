package jsonschema_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
)

// generator draws schemas, edits and documents from so small a vocabulary that they often meet.
type generator struct{ *rand.Rand }

type object = map[string]any

var (
	names    = []string{"a", "b", "ab"}
	types    = []string{"string", "integer", "number", "boolean", "null", "object", "object", "array"}
	patterns = []string{"^a", "b$", "^[ab]+$", "^.{2}$"}
	scalars  = []any{"", "a", "b", "ab", "abc", 0, 1, 2, 3, -1, 6, 0.5, 1.5, true, false, nil}
	keywords = []string{
		"type", "type", "type", "enum", "const", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "pattern", "minItems", "maxItems", "uniqueItems", "minContains", "maxContains",
		"minProperties", "maxProperties", "required", "required", "dependentRequired", "default", "default",
		"properties", "properties", "properties", "patternProperties", "additionalProperties", "unevaluatedProperties",
		"propertyNames", "dependentSchemas", "items", "prefixItems", "contains", "unevaluatedItems",
		"allOf", "anyOf", "oneOf", "not", "if", "then", "else",
	}
	firstNestingKeyword = slices.Index(keywords, "properties")
)

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

func (g generator) schema(depth int) any {
	if g.IntN(12) == 0 {
		return g.IntN(2) == 0
	}
	s := object{}
	for range 1 + g.IntN(3) {
		g.addKeyword(s, depth)
	}
	return s
}

func (g generator) addKeyword(s object, depth int) {
	keyword := pick(g, keywords)
	if depth <= 0 {
		keyword = pick(g, keywords[:firstNestingKeyword])
	}
	s[keyword] = g.keywordValue(keyword, depth-1)
	if keyword == "if" {
		s["then"] = g.schema(depth - 1)
	}
}

func (g generator) keywordValue(keyword string, depth int) any {
	inner := func() any {
		if g.IntN(10) == 0 {
			return object{"$ref": "#"}
		}
		return g.schema(depth)
	}
	switch keyword {
	case "type":
		if list := slices.Compact([]string{pick(g, types), pick(g, types)}); g.IntN(3) == 0 {
			return list
		}
		return pick(g, types)
	case "enum":
		return []any{g.document(1), pick(g, scalars)}
	case "const", "default":
		return pick(g, scalars)
	case "multipleOf":
		return pick(g, []any{0.5, 2, 3})
	case "pattern":
		return pick(g, patterns)
	case "uniqueItems":
		return true
	case "required":
		return []string{pick(g, names)}
	case "dependentRequired":
		return object{pick(g, names): []string{pick(g, names)}}
	case "properties":
		return object{pick(g, names): inner(), pick(g, names): inner()}
	case "patternProperties":
		return object{pick(g, patterns): inner()}
	case "dependentSchemas":
		return object{pick(g, names): g.schema(depth)}
	case "additionalProperties", "unevaluatedProperties", "unevaluatedItems", "items":
		return pick(g, []any{false, inner()})
	case "prefixItems", "allOf", "anyOf", "oneOf":
		return []any{g.schema(depth), g.schema(depth), g.schema(depth)}[g.IntN(3):]
	case "propertyNames", "contains", "not", "if", "then", "else":
		return g.schema(depth)
	default:
		return g.IntN(4)
	}
}

// subschemas lists the objects in a schema that are schemas.
func subschemas(s any) (list []object) {
	o, ok := s.(object)
	if !ok {
		return nil
	}
	list = append(list, o)
	for _, keyword := range slices.Sorted(maps.Keys(o)) {
		if slices.Index(keywords, keyword) < firstNestingKeyword {
			continue
		}
		children, isList := o[keyword].([]any)
		if keyword == "properties" || keyword == "patternProperties" || keyword == "dependentSchemas" {
			for _, name := range slices.Sorted(maps.Keys(o[keyword].(object))) {
				children = append(children, o[keyword].(object)[name])
			}
		} else if !isList {
			children = []any{o[keyword]}
		}
		for _, child := range children {
			list = append(list, subschemas(child)...)
		}
	}
	return list
}

// declareAll lists every name in each open object, so that no document sends one that is undeclared.
func declareAll(root object) {
	for _, s := range subschemas(root) {
		if s["additionalProperties"] == false || s["properties"] == nil && s["required"] == nil && s["patternProperties"] == nil {
			continue
		}
		for _, name := range names {
			if declared := properties(s); declared[name] == nil {
				declared[name] = true
			}
		}
	}
}

func properties(s object) object {
	if s["properties"] == nil {
		s["properties"] = object{}
	}
	return s["properties"].(object)
}

func (g generator) edit(root object) {
	s := pick(g, subschemas(root))
	switch present := slices.Sorted(maps.Keys(s)); {
	case len(present) == 0 || g.IntN(4) == 0:
		g.addKeyword(s, 2)
	case g.IntN(4) == 0:
		name := pick(g, names)
		property, isObject := properties(s)[name].(object)
		if !isObject {
			property = object{}
		}
		property["default"], properties(s)[name], s["required"] = pick(g, scalars), property, []string{name}
	default:
		keyword := pick(g, present)
		if delete(s, keyword); g.IntN(2) == 0 && slices.Contains(keywords, keyword) {
			s[keyword] = g.keywordValue(keyword, 1)
		}
	}
}

// pair returns a schema and an edit of it.
func (g generator) pair() (before, after string) {
	root := object{}
	for range 1 + g.IntN(4) {
		g.addKeyword(root, 3)
	}
	text := func() string {
		root["$schema"] = "https://json-schema.org/draft/2020-12/schema"
		return string(marshal(root))
	}
	declareAll(root)
	before = text()
	for range 1 + g.IntN(2) {
		g.edit(root)
	}
	return before, text()
}

func (g generator) document(depth int) any {
	switch kind := g.IntN(5); {
	case depth > 0 && kind < 2:
		o := object{}
		for range g.IntN(4) {
			o[pick(g, names)] = g.document(depth - 1)
		}
		return o
	case depth > 0 && kind == 2:
		list := []any{}
		for range g.IntN(4) {
			list = append(list, g.document(depth-1))
		}
		return list
	default:
		return pick(g, scalars)
	}
}

func marshal(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}
