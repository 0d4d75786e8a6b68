package jsonschema

import (
	"errors"
	"time"
	"unicode/utf8"

	"github.com/registryd/registryd/internal/jsontree"
)

// Checker validates values against nodes within a budget. It is not safe for concurrent use.
type Checker struct {
	// Steps is the work that is left: one step for each node tried on a value.
	Steps int
	// Exact makes an Unreadable node an error. Otherwise its unusable keywords are ignored.
	Exact bool

	err     error
	failure failure
	// depth counts the levels of the document, and nesting the nodes, that are being checked.
	depth, nesting int
	// outcomes remembers $refs once the steps fall to rememberAt, so that shared
	// definitions under combinators do not take exponential time.
	outcomes   map[attempt]failure
	rememberAt int
}

type attempt struct {
	node  *Node
	value *jsontree.Value
}

const (
	maxNesting    = 20_000
	rememberAfter = 10_000
	// backtrackingSteps is the price of a match that is not known to take linear time.
	backtrackingSteps   = 50
	stepsPerMillisecond = 100
)

var (
	errTooMuchWork = errors.New("its schema's combinators need too much work")
	errLoop        = errors.New("its schema refers to itself in a loop")
	errUnreadable  = errors.New("its schema has a keyword that cannot be used")
)

// Accepts reports whether v is valid under n. An error means that this could not be decided.
func (c *Checker) Accepts(n *Node, v *jsontree.Value) (bool, error) {
	c.err, c.outcomes, c.rememberAt = nil, nil, c.Steps-rememberAfter
	valid := c.check(n, v, nil)
	return valid && c.err == nil, c.err
}

// PropertySchemas appends the schemas that properties, patternProperties and additionalProperties give a name.
// A pattern that takes too long uses up the steps.
func (c *Checker) PropertySchemas(list []*Node, n *Node, name string) []*Node {
	before := len(list)
	c.err, c.Steps = nil, c.Steps-len(n.PatternProperties)
	if declared := n.Property(name); declared != nil {
		list = append(list, declared)
	}
	for _, p := range n.PatternProperties {
		if c.match(p.Pattern, name) {
			list = append(list, p.Schema)
		}
	}
	if len(list) == before && n.AdditionalProperties != nil {
		list = append(list, n.AdditionalProperties)
	}
	return list
}

func (c *Checker) fail(n *Node, v *jsontree.Value, keyword, name string) bool {
	c.failure = failure{n, v, keyword, name, c.depth}
	return false
}

// check marks in evaluated, unless that is nil, the items or members of v that n evaluates.
func (c *Checker) check(n *Node, v *jsontree.Value, evaluated []bool) bool {
	switch c.Steps--; {
	case c.err != nil:
		return false
	case c.Steps < 0:
		c.err = errTooMuchWork
	case c.nesting > maxNesting:
		c.err = errLoop
	case n.Unreadable && c.Exact:
		c.err = errUnreadable
	case n.Never:
		return c.fail(n, v, "false", "")
	case n.Types != 0 && n.Types&TypeOf(v) == 0:
		return c.fail(n, v, "type", "")
	case n.Const != nil && !n.Const.Has(v):
		return c.fail(n, v, "const", "")
	case n.Enum != nil && !n.Enum.Has(v):
		return c.fail(n, v, "enum", "")
	default:
		c.nesting++
		valid := c.keywords(n, v, evaluated)
		c.nesting--
		return valid
	}
	return false
}

func (c *Checker) keywords(n *Node, v *jsontree.Value, outer []bool) bool {
	var unevaluated *Node
	switch v.Kind {
	case jsontree.Object:
		unevaluated = n.UnevaluatedProperties
	case jsontree.Array:
		unevaluated = n.UnevaluatedItems
	}
	if unevaluated == nil && outer == nil {
		return c.typed(n, v, nil) && c.inPlace(n, v, nil)
	}
	evaluated := make([]bool, len(v.Items))
	if !c.typed(n, v, evaluated) || !c.inPlace(n, v, evaluated) {
		return false
	}
	for i := range v.Items {
		if unevaluated != nil && !evaluated[i] && !c.child(unevaluated, v, i, evaluated) {
			return false
		}
	}
	for i := range outer {
		outer[i] = outer[i] || evaluated[i]
	}
	return true
}

// typed checks the keywords that apply to the type of v.
func (c *Checker) typed(n *Node, v *jsontree.Value, evaluated []bool) bool {
	switch v.Kind {
	case jsontree.Integer, jsontree.Real:
		broken := brokenByNumber(n, v.Text)
		return broken == "" || c.fail(n, v, broken, "")
	case jsontree.String:
		return (n.Length == Range{} || c.count(n, v, n.Length, utf8.RuneCountInString(v.Text), "minLength", "maxLength")) &&
			(n.Pattern == nil || c.match(n.Pattern, v.Text) || c.fail(n, v, "pattern", ""))
	case jsontree.Array:
		return c.array(n, v, evaluated)
	case jsontree.Object:
		return c.object(n, v, evaluated)
	default:
		return true
	}
}

func brokenByNumber(n *Node, text string) string {
	if n.Minimum == nil && n.Maximum == nil && n.ExclusiveMinimum == nil && n.ExclusiveMaximum == nil && n.MultipleOf == nil {
		return ""
	}
	switch x := ParseNumber(text); {
	case n.Minimum != nil && x.Compare(*n.Minimum) < 0:
		return "minimum"
	case n.Maximum != nil && x.Compare(*n.Maximum) > 0:
		return "maximum"
	case n.ExclusiveMinimum != nil && x.Compare(*n.ExclusiveMinimum) <= 0, n.MinimumExcluded && n.Minimum != nil && x.Compare(*n.Minimum) == 0:
		return "exclusiveMinimum"
	case n.ExclusiveMaximum != nil && x.Compare(*n.ExclusiveMaximum) >= 0, n.MaximumExcluded && n.Maximum != nil && x.Compare(*n.Maximum) == 0:
		return "exclusiveMaximum"
	case n.MultipleOf != nil && !x.IsMultipleOf(*n.MultipleOf):
		return "multipleOf"
	default:
		return ""
	}
}

func (c *Checker) count(n *Node, v *jsontree.Value, bounds Range, count int, lower, upper string) bool {
	if bounds.Min != nil && count < *bounds.Min {
		return c.fail(n, v, lower, "")
	}
	return bounds.Holds(count) || c.fail(n, v, upper, "")
}

// match spends the whole budget on a timeout, so that one slow pattern is waited for only once.
func (c *Checker) match(p *Pattern, s string) bool {
	if c.err != nil {
		return false
	}
	if p.backtracking != nil {
		defer c.chargeSince(time.Now())
	}
	matched, err := p.Match(s)
	if err != nil {
		c.err, c.Steps = err, 0
	}
	return matched
}

// chargeSince makes slow matches use up the budget too. Quick ones have a fixed price, so that their outcome does not vary.
func (c *Checker) chargeSince(start time.Time) {
	c.Steps -= backtrackingSteps + int(time.Since(start)/time.Millisecond)*stepsPerMillisecond
}

// child checks the item or member of v at a position.
func (c *Checker) child(n *Node, v *jsontree.Value, i int, evaluated []bool) bool {
	if n.Never && v.Kind == jsontree.Object {
		return c.fail(n, v, "additionalProperties", v.Items[i].Key)
	}
	c.depth++
	valid := c.check(n, &v.Items[i], nil)
	c.depth--
	if valid && evaluated != nil {
		evaluated[i] = true
	}
	return valid
}

func (c *Checker) array(n *Node, v *jsontree.Value, evaluated []bool) bool {
	if !c.count(n, v, n.ItemCount, len(v.Items), "minItems", "maxItems") {
		return false
	}
	for i := range v.Items {
		if item := n.Item(i); item != nil && !c.child(item, v, i, evaluated) {
			return false
		}
	}
	if n.UniqueItems && !NewValueSet(v.Items...).distinct() {
		return c.fail(n, v, "uniqueItems", "")
	}
	if n.Contains == nil {
		return true
	}
	if !n.ContainsEvaluates {
		evaluated = nil
	}
	matches := 0
	for i := range v.Items {
		if c.child(n.Contains, v, i, evaluated) {
			matches++
		}
	}
	return n.ContainsRange().Holds(matches) || c.fail(n, v, "contains", "")
}

func (c *Checker) object(n *Node, v *jsontree.Value, evaluated []bool) bool {
	if !c.count(n, v, n.PropertyCount, len(v.Items), "minProperties", "maxProperties") {
		return false
	}
	present := members{object: v}
	for _, name := range n.Required {
		if present.get(name) == nil {
			return c.fail(n, v, "required", name)
		}
	}
	for i := range v.Items {
		if !c.member(n, v, i, evaluated) {
			return false
		}
	}
	for _, d := range n.Dependencies {
		if present.get(d.Name) == nil {
			continue
		}
		for _, name := range d.Required {
			if present.get(name) == nil {
				return c.fail(n, v, "dependencies", name)
			}
		}
		if d.Schema != nil && !c.check(d.Schema, v, evaluated) {
			return false
		}
	}
	return true
}

func (c *Checker) member(n *Node, v *jsontree.Value, i int, evaluated []bool) bool {
	name := v.Items[i].Key
	if n.PropertyNames != nil && !c.check(n.PropertyNames, &jsontree.Value{Kind: jsontree.String, Text: name}, nil) {
		return c.fail(n, v, "propertyNames", name)
	}
	declared := n.Property(name)
	if declared != nil && !c.child(declared, v, i, evaluated) {
		return false
	}
	covered := declared != nil
	for _, p := range n.PatternProperties {
		if c.match(p.Pattern, name) {
			if covered = true; !c.child(p.Schema, v, i, evaluated) {
				return false
			}
		}
	}
	return covered || n.AdditionalProperties == nil || c.child(n.AdditionalProperties, v, i, evaluated)
}

// inPlace checks the subschemas that apply to v itself.
func (c *Checker) inPlace(n *Node, v *jsontree.Value, evaluated []bool) bool {
	if n.Ref != nil && !c.reference(n.Ref, v, evaluated) {
		return false
	}
	for _, part := range n.AllOf {
		if !c.check(part, v, evaluated) {
			return false
		}
	}
	enough := 1
	if evaluated != nil {
		enough = len(n.AnyOf)
	}
	if len(n.AnyOf) > 0 && c.branches(n, n.AnyOf, v, evaluated, enough) == 0 {
		return false
	}
	if len(n.OneOf) > 0 {
		if matches := c.branches(n, n.OneOf, v, evaluated, 2); matches != 1 {
			return matches > 1 && c.fail(n, v, "oneOf", "")
		}
	}
	if n.Not != nil && c.check(n.Not, v, nil) {
		return c.fail(n, v, "not", "")
	}
	if n.If == nil {
		return true
	}
	outcome := n.Else
	if c.check(n.If, v, evaluated) {
		outcome = n.Then
	}
	return outcome == nil || c.check(outcome, v, evaluated)
}

// branches counts the branches that accept v, up to enough. If there is none, the failure
// is that of the only branch that is meant for such a value, or else that of the union.
func (c *Checker) branches(n *Node, branches []*Node, v *jsontree.Value, evaluated []bool, enough int) (matches int) {
	if n.Choices != nil && n.Choices.Has(v) {
		return 1
	}
	var nearest failure
	near := 0
	for _, branch := range branches {
		if c.check(branch, v, evaluated) {
			if matches++; matches == enough {
				break
			}
		} else if f := c.failure; (f.keyword != "type" || f.depth > c.depth) && (f.keyword != "const" || f.depth > c.depth+1) {
			nearest, near = f, near+1
		}
	}
	if c.failure = nearest; near != 1 {
		c.fail(n, v, "anyOf", "")
	}
	return matches
}

func (c *Checker) reference(target *Node, v *jsontree.Value, evaluated []bool) bool {
	if c.Steps > c.rememberAt || evaluated != nil || target.Ref == nil && len(target.AllOf)+len(target.AnyOf)+len(target.OneOf) == 0 {
		return c.check(target, v, evaluated)
	}
	outcome, known := c.outcomes[attempt{target, v}]
	if !known {
		if !c.check(target, v, nil) {
			outcome = c.failure
		}
		if c.outcomes == nil {
			c.outcomes = map[attempt]failure{}
		}
		c.outcomes[attempt{target, v}] = outcome
	}
	c.failure = outcome
	return outcome.node == nil
}
