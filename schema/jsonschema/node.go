package jsonschema

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
)

// Node is one subschema, with the same fields whatever its draft. The zero Node accepts everything.
type Node struct {
	Owner *Schema
	Index int
	// Source is the subschema as written.
	Source *jsontree.Value
	// Line is its line in the owner's text, or 0 if it is written in an import.
	Line int
	// Digest is equal, within one process, for nodes that have the same validation keywords
	// all the way down. Annotations play no part in it.
	Digest uint64
	// Never marks the schema false.
	Never bool
	// Unreadable marks a node with a keyword that could not be used.
	Unreadable bool

	Ref     *Node
	Types   Types
	Enum    *ValueSet
	Const   *ValueSet
	Default *jsontree.Value

	Minimum, ExclusiveMinimum, Maximum, ExclusiveMaximum, MultipleOf *Number
	// MinimumExcluded and MaximumExcluded are draft 4's boolean exclusiveMinimum and exclusiveMaximum.
	MinimumExcluded, MaximumExcluded bool

	Length  Range
	Pattern *Pattern

	// Prefix holds a tuple's items, and Rest applies to the items after them.
	Prefix                           []*Node
	Rest, Contains, UnevaluatedItems *Node
	// AdditionalItems is that keyword as written. It validates only as Rest, after a tuple.
	AdditionalItems          *Node
	ItemCount, ContainsCount Range
	UniqueItems              bool
	// ContainsEvaluates says that unevaluatedItems skips the items that match Contains.
	ContainsEvaluates bool

	Properties                                                 []Property
	PatternProperties                                          []PatternProperty
	AdditionalProperties, UnevaluatedProperties, PropertyNames *Node
	Required                                                   []string
	Dependencies                                               []Dependency
	PropertyCount                                              Range

	AllOf, AnyOf, OneOf []*Node
	Not, If, Then, Else *Node
	// Choices is set if the node's one union is long and only lists distinct values, each in a branch of its own.
	Choices *ValueSet

	// keywords counts the validation keywords. The two maps exist only for long lists.
	keywords       int
	propertyByName map[string]*Node
	requiredNames  map[string]bool
}

// Property is an entry of the properties keyword.
type Property struct {
	Name   string
	Schema *Node
}

// PatternProperty is an entry of the patternProperties keyword.
type PatternProperty struct {
	Pattern *Pattern
	Schema  *Node
}

// Dependency is what an object must also satisfy when it has the property Name: Schema or, if that is nil, Required.
type Dependency struct {
	Name     string
	Required []string
	Schema   *Node
}

// Range bounds a count. A nil end is not stated.
type Range struct{ Min, Max *int }

// Holds reports whether count is in the range.
func (r Range) Holds(count int) bool {
	return (r.Min == nil || count >= *r.Min) && (r.Max == nil || count <= *r.Max)
}

// Target follows $ref for as long as it is a node's only validation keyword.
func (n *Node) Target() *Node {
	for n.onlyRefers() {
		n = n.Ref
	}
	return n
}

func (n *Node) onlyRefers() bool { return n.Ref != nil && n.keywords == 1 }

// Unconstrained reports whether a parsed node has no validation keyword, as true and {} have none.
func (n *Node) Unconstrained() bool { return n.Source != nil && n.Target().keywords == 0 }

// ContainsRange returns how many items must match Contains.
func (n *Node) ContainsRange() Range {
	if n.ContainsCount.Min == nil {
		return Range{new(1), n.ContainsCount.Max}
	}
	return n.ContainsCount
}

// Item returns the schema of an array's item at a position, or nil.
func (n *Node) Item(position int) *Node {
	if position < len(n.Prefix) {
		return n.Prefix[position]
	}
	return n.Rest
}

// Indexed makes Property and Requires fast on a node that is complete, and returns it.
func (n *Node) Indexed() *Node {
	if len(n.Properties) > shortList {
		n.propertyByName = make(map[string]*Node, len(n.Properties))
		for _, p := range n.Properties {
			n.propertyByName[p.Name] = p.Schema
		}
	}
	if len(n.Required) > shortList {
		n.requiredNames = make(map[string]bool, len(n.Required))
		for _, name := range n.Required {
			n.requiredNames[name] = true
		}
	}
	return n
}

// Property returns the schema that the properties keyword gives a name, or nil.
func (n *Node) Property(name string) *Node {
	if n.propertyByName != nil {
		return n.propertyByName[name]
	}
	for _, p := range n.Properties {
		if p.Name == name {
			return p.Schema
		}
	}
	return nil
}

// Requires reports whether the required keyword lists a name.
func (n *Node) Requires(name string) bool {
	if n.requiredNames != nil {
		return n.requiredNames[name]
	}
	return slices.Contains(n.Required, name)
}

// choices returns the value for the Choices field.
func (n *Node) choices() *ValueSet {
	if (n.AnyOf == nil) == (n.OneOf == nil) || len(n.AnyOf)+len(n.OneOf) <= shortList {
		return nil
	}
	var values []jsontree.Value
	for _, branch := range slices.Concat(n.AnyOf, n.OneOf) {
		branch = branch.Target()
		set := cmp.Or(branch.Const, branch.Enum)
		if set == nil || len(set.Values) != 1 || branch.keywords != 1+min(int(branch.Types), 1) || !branch.Types.Allows(TypeOf(&set.Values[0])) {
			return nil
		}
		values = append(values, set.Values[0])
	}
	if set := NewValueSet(values...); set.distinct() {
		return set
	}
	return nil
}

// InPlace yields the subschemas that apply to the same value as n, whether or not they must hold.
func (n *Node) InPlace() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, group := range [...][]*Node{{n.Ref}, n.AllOf, n.AnyOf, n.OneOf, {n.Not, n.If, n.Then, n.Else}} {
			for _, sub := range group {
				if sub != nil && !yield(sub) {
					return
				}
			}
		}
		for _, d := range n.Dependencies {
			if d.Schema != nil && !yield(d.Schema) {
				return
			}
		}
	}
}

// Types is a set of JSON types. The empty set stands for a type keyword that is absent.
type Types uint8

// The types. A number is an Integer or a Fraction.
const (
	String Types = 1 << iota
	Integer
	Fraction
	Boolean
	Null
	Object
	Array

	Numeric = Integer | Fraction
)

var typeNames = []struct {
	name  string
	types Types
}{
	{"string", String}, {"number", Numeric}, {"integer", Integer}, {"boolean", Boolean},
	{"object", Object}, {"array", Array}, {"null", Null},
}

// Allows reports whether a value of one of the other types may pass.
func (t Types) Allows(other Types) bool { return t == 0 || t&other != 0 }

// Split returns the types as the type keyword would list them.
func (t Types) Split() []Types {
	var list []Types
	for _, known := range typeNames {
		if t&known.types == known.types {
			list, t = append(list, known.types), t&^known.types
		}
	}
	return list
}

func (t Types) String() string {
	if t == 0 {
		return "any"
	}
	var names []string
	for _, known := range typeNames {
		if t&known.types == known.types || t == Fraction && known.types == Numeric {
			names, t = append(names, known.name), t&^known.types
		}
	}
	return strings.Join(names, " or ")
}

// TypeOf returns the one type of a value.
func TypeOf(v *jsontree.Value) Types {
	if v.Kind == jsontree.Real && ParseNumber(v.Text).IsInteger() {
		return Integer
	}
	return typeOfKind[v.Kind]
}

var typeOfKind = [...]Types{
	jsontree.Null: Null, jsontree.Bool: Boolean, jsontree.Integer: Integer, jsontree.Real: Fraction,
	jsontree.String: String, jsontree.Array: Array, jsontree.Object: Object,
}
