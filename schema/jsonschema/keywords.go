package jsonschema

import (
	"math"
	"strconv"

	"github.com/registryd/registryd/internal/jsontree"
)

// firstDraft says when the keywords that draft 4 lacks arrived. In an earlier draft they are unknown.
var firstDraft = map[string]int{
	"const": draft6, "contains": draft6, "propertyNames": draft6,
	"if": draft7, "then": draft7, "else": draft7,
	"dependentRequired": draft2019, "dependentSchemas": draft2019, "minContains": draft2019, "maxContains": draft2019,
	"unevaluatedItems": draft2019, "unevaluatedProperties": draft2019, "$recursiveRef": draft2019,
	"prefixItems": draft2020, "$dynamicRef": draft2020,
}

// keyword reads one member of a subschema.
func (c *compiler) keyword(u *unit, v *jsontree.Value) {
	if u.draft < firstDraft[v.Key] {
		return
	}
	switch n := u.node; v.Key {
	case "$ref", "$dynamicRef", "$recursiveRef":
		c.reference(u, v)
	case "default":
		n.Default = v
	case "type":
		n.Types = c.types(u, v)
	case "enum":
		if c.expect(u, v, jsontree.Array, "an array") {
			n.Enum = NewValueSet(v.Items...)
			u.note(v.Key, hashValue(v))
		}
	case "const":
		n.Const = NewValueSet(*v)
		u.note(v.Key, hashValue(v))

	case "minimum":
		n.Minimum = c.number(u, v)
	case "maximum":
		n.Maximum = c.number(u, v)
	case "exclusiveMinimum":
		n.ExclusiveMinimum, n.MinimumExcluded = c.exclusiveBound(u, v)
	case "exclusiveMaximum":
		n.ExclusiveMaximum, n.MaximumExcluded = c.exclusiveBound(u, v)
	case "multipleOf":
		if n.MultipleOf = c.number(u, v); n.MultipleOf != nil && (n.MultipleOf.sign <= 0 || len(n.MultipleOf.digits) > maxDigits) {
			n.MultipleOf = nil
			c.refuse(u, v, `"multipleOf" must be greater than 0 and have at most %d digits`, maxDigits)
		}

	case "minLength":
		n.Length.Min = c.count(u, v)
	case "maxLength":
		n.Length.Max = c.count(u, v)
	case "pattern":
		if c.expect(u, v, jsontree.String, "a string") {
			n.Pattern = c.pattern(u, v, v.Text)
			u.note(v.Key, hashValue(v))
		}

	case "allOf":
		n.AllOf = append(n.AllOf, c.branches(u, v)...)
	case "anyOf":
		n.AnyOf = c.branches(u, v)
	case "oneOf":
		n.OneOf = c.branches(u, v)
	case "not":
		n.Not = c.subschema(u, v)
	case "if":
		n.If = c.subschema(u, v)
	case "then":
		n.Then = c.subschema(u, v)
	case "else":
		n.Else = c.subschema(u, v)
	default:
		c.arrayKeyword(u, v)
		c.objectKeyword(u, v)
	}
}

func (c *compiler) arrayKeyword(u *unit, v *jsontree.Value) {
	switch n := u.node; v.Key {
	case "items":
		switch {
		case v.Kind != jsontree.Array:
			n.Rest = c.subschema(u, v)
		case u.draft == draft2020:
			c.refuse(u, v, `in draft 2020-12 "items" must be one schema: list a tuple's items under "prefixItems"`)
		default:
			n.Prefix = c.list(u, v)
		}
	case "prefixItems":
		n.Prefix = c.list(u, v)
	case "additionalItems":
		if u.draft < draft2020 {
			n.AdditionalItems = c.subschema(u, v)
		}
	case "unevaluatedItems":
		n.UnevaluatedItems = c.subschema(u, v)
	case "contains":
		if n.Contains, n.ContainsEvaluates = c.subschema(u, v), u.draft == draft2020; n.ContainsEvaluates {
			u.note("contains evaluates", 0)
		}
	case "minItems":
		n.ItemCount.Min = c.count(u, v)
	case "maxItems":
		n.ItemCount.Max = c.count(u, v)
	case "minContains":
		n.ContainsCount.Min = c.count(u, v)
	case "maxContains":
		n.ContainsCount.Max = c.count(u, v)
	case "uniqueItems":
		if n.UniqueItems = c.expect(u, v, jsontree.Bool, "true or false") && v.Text == "true"; n.UniqueItems {
			u.note(v.Key, 0)
		}
	}
}

func (c *compiler) objectKeyword(u *unit, v *jsontree.Value) {
	switch n := u.node; v.Key {
	case "properties":
		entries := c.entries(u, v)
		n.Properties = make([]Property, len(entries))
		for i := range entries {
			n.Properties[i] = Property{entries[i].Key, c.child(u, &entries[i], v.Key, entries[i].Key)}
		}
	case "patternProperties":
		for i := range c.entries(u, v) {
			entry := &v.Items[i]
			if pattern := c.pattern(u, entry, entry.Key); pattern != nil {
				n.PatternProperties = append(n.PatternProperties, PatternProperty{pattern, c.child(u, entry, v.Key, entry.Key)})
			}
		}
	case "additionalProperties":
		n.AdditionalProperties = c.subschema(u, v)
	case "unevaluatedProperties":
		n.UnevaluatedProperties = c.subschema(u, v)
	case "propertyNames":
		n.PropertyNames = c.subschema(u, v)
	case "minProperties":
		n.PropertyCount.Min = c.count(u, v)
	case "maxProperties":
		n.PropertyCount.Max = c.count(u, v)
	case "required":
		for _, name := range c.names(u, v) {
			if !c.dropped[Requirement{n.Index, name}] {
				n.Required = append(n.Required, name)
				u.note(v.Key, hashString(name))
			}
		}
	case "dependencies", "dependentRequired", "dependentSchemas":
		for i := range c.entries(u, v) {
			entry := &v.Items[i]
			d := Dependency{Name: entry.Key}
			if v.Key == "dependentRequired" || v.Key == "dependencies" && entry.Kind == jsontree.Array {
				d.Required = c.names(u, entry)
				u.note("dependencies", mix(hashString(d.Name), hashValue(entry)))
			} else {
				d.Schema = c.child(u, entry, "dependencies", d.Name)
			}
			n.Dependencies = append(n.Dependencies, d)
		}
	}
}

// finish settles what depends on several keywords.
func (c *compiler) finish(u *unit) {
	n := u.node
	if n.Prefix != nil && u.draft < draft2020 {
		n.Rest = n.AdditionalItems
	}
	n.Indexed()
}

func (c *compiler) expect(u *unit, v *jsontree.Value, kind jsontree.Kind, want string) bool {
	if v.Kind != kind {
		c.refuse(u, v, "%q must be %s, not %s", v.Key, want, Excerpt(v))
	}
	return v.Kind == kind
}

func (c *compiler) child(u *unit, v *jsontree.Value, keyword, name string) *Node {
	n := c.node(u.enter(v), u.scope)
	u.node.keywords++
	u.edges = append(u.edges, edge{label: mix(hashString(keyword), hashString(name)), to: n.Index})
	return n
}

func (c *compiler) subschema(u *unit, v *jsontree.Value) *Node { return c.child(u, v, v.Key, "") }

func (c *compiler) list(u *unit, v *jsontree.Value) []*Node {
	if !c.expect(u, v, jsontree.Array, "an array of schemas") {
		return nil
	}
	nodes := make([]*Node, len(v.Items))
	for i := range v.Items {
		nodes[i] = c.child(u, &v.Items[i], v.Key, strconv.Itoa(i))
	}
	u.note(v.Key, 0)
	return nodes
}

// branches reads a combinator. No value can pick a branch from an empty anyOf or oneOf.
func (c *compiler) branches(u *unit, v *jsontree.Value) []*Node {
	nodes := c.list(u, v)
	if nodes != nil && len(nodes) == 0 && v.Key != "allOf" {
		u.node.Never = true
	}
	return nodes
}

func (c *compiler) entries(u *unit, v *jsontree.Value) []jsontree.Value {
	if !c.expect(u, v, jsontree.Object, "an object") {
		return nil
	}
	return v.Items
}

func (c *compiler) names(u *unit, v *jsontree.Value) []string {
	if !c.expect(u, v, jsontree.Array, "an array of property names") {
		return nil
	}
	names := make([]string, 0, len(v.Items))
	for i := range v.Items {
		if item := &v.Items[i]; item.Kind == jsontree.String {
			names = append(names, item.Text)
		} else {
			c.refuse(u, item, "%q must list property names, not %s", v.Key, Excerpt(item))
		}
	}
	return names
}

func (c *compiler) types(u *unit, v *jsontree.Value) (types Types) {
	names := v.Items
	if v.Kind != jsontree.Array || len(names) == 0 {
		names = []jsontree.Value{*v}
	}
	for i := range names {
		var named Types
		for _, known := range typeNames {
			if names[i].Kind == jsontree.String && names[i].Text == known.name {
				named = known.types
			}
		}
		if named == 0 {
			unknown := names[i]
			c.refuse(u, &unknown, "unknown type %s: use string, number, integer, boolean, object, array or null", Excerpt(&unknown))
			return 0
		}
		types |= named
	}
	u.note("type", uint64(types))
	return types
}

func (c *compiler) number(u *unit, v *jsontree.Value) *Number {
	if !v.IsNumber() {
		c.expect(u, v, jsontree.Real, "a number")
		return nil
	}
	u.note(v.Key, hashValue(v))
	return new(ParseNumber(v.Text))
}

func (c *compiler) exclusiveBound(u *unit, v *jsontree.Value) (bound *Number, excludesOther bool) {
	if v.Kind != jsontree.Bool {
		return c.number(u, v), false
	}
	if u.draft != draft4 {
		c.refuse(u, v, `%q must be a number: true and false need "$schema": "http://json-schema.org/draft-04/schema#"`, v.Key)
	}
	u.note(v.Key, hashValue(v))
	return nil, v.Text == "true"
}

func (c *compiler) count(u *unit, v *jsontree.Value) *int {
	if TypeOf(v) != Integer || ParseNumber(v.Text).sign < 0 {
		c.refuse(u, v, "%q must be a whole number that is not negative, not %s", v.Key, Excerpt(v))
		return nil
	}
	u.note(v.Key, hashValue(v))
	count, _ := strconv.ParseFloat(v.Text, 64)
	return new(int(min(count, math.MaxInt/2)))
}

func (c *compiler) pattern(u *unit, at *jsontree.Value, source string) *Pattern {
	if c.patterns[source] == nil {
		pattern, err := NewPattern(source)
		if err != nil {
			u.note("unreadable pattern", hashString(source))
			c.refuse(u, at, "invalid pattern: %v", err)
			return nil
		}
		c.patterns[source] = pattern
	}
	return c.patterns[source]
}
