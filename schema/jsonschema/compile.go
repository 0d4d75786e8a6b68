package jsonschema

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema"
)

// maxScopes bounds how often dynamic anchors can make one subschema be compiled.
const maxScopes = 32

// compiler turns the subschemas that a document's top reaches into nodes.
type compiler struct {
	resolver
	schema  *Schema
	dropped map[Requirement]bool

	known    map[scopedValue]*Node
	scopes   map[scope]*scope
	patterns map[string]*Pattern
	// units runs parallel to schema.Nodes, and is also the queue of nodes to read.
	units   []*unit
	problem *problem
}

type scopedValue struct {
	value *jsontree.Value
	scope *scope
}

// unit is a node and what is needed of it only while compiling.
type unit struct {
	place
	node  *Node
	scope *scope
	draft int
	vertex
}

// problem is the first keyword that could not be used.
type problem struct {
	place
	message string
}

func (p *problem) errorIn(d *document, text string) error {
	if p.base.document != d {
		return &schema.Error{Message: "in a referenced schema: " + p.message}
	}
	return schema.ErrorAt(text, p.value.Offset, p.message)
}

// compile sets the nodes of s.
func compile(s *Schema, dropped map[Requirement]bool) *problem {
	c := compiler{
		resolver: resolver{top: s.document, members: map[*jsontree.Value]*members{}},
		schema:   s, dropped: dropped,
		known: map[scopedValue]*Node{}, scopes: map[scope]*scope{}, patterns: map[string]*Pattern{},
	}
	s.Root = c.node(place{s.document.root, s.document.top}, nil)
	for i := 0; i < len(c.units); i++ {
		c.read(c.units[i])
	}
	c.cutReferenceLoops()
	setDigests(c.units)
	for _, n := range s.Nodes {
		n.Choices = n.choices()
	}
	return c.problem
}

// node returns the node of a subschema, queueing it to be read if it is new.
func (c *compiler) node(at place, outer *scope) *Node {
	inner, tooMany := outer, false
	if outer.extendedBy(at.base) {
		key := scope{outer, at.base}
		if tooMany = c.scopes[key] == nil && len(c.scopes) == maxScopes; !tooMany {
			inner = cmp.Or(c.scopes[key], &key)
			c.scopes[key] = inner
		}
	}
	if n := c.known[scopedValue{at.value, inner}]; n != nil && !tooMany {
		return n
	}
	n := &Node{Owner: c.schema, Index: len(c.units), Source: at.value}
	if at.base.document == c.top {
		n.Line = int(at.value.Line)
	}
	u := &unit{place: at, node: n, scope: inner, draft: cmp.Or(at.base.document.draft, c.top.draft, draft7)}
	c.units, c.schema.Nodes = append(c.units, u), append(c.schema.Nodes, n)
	if tooMany {
		c.refuse(u, at.value, "dynamic anchors combine in more than %d ways", maxScopes)
	} else {
		c.known[scopedValue{at.value, inner}] = n
	}
	return n
}

// refuse notes that a value cannot be used.
func (c *compiler) refuse(u *unit, v *jsontree.Value, format string, args ...any) {
	u.node.Unreadable = true
	u.note("unreadable", hashValue(v))
	if c.problem == nil {
		c.problem = &problem{place{v, u.base}, fmt.Sprintf(format, args...)}
	}
}

func (c *compiler) read(u *unit) {
	v := u.value
	switch {
	case u.node.Unreadable:
	case v.Kind == jsontree.Bool:
		if u.node.Never = v.Text == "false"; u.node.Never {
			u.note("false", 0)
		}
	case v.Kind != jsontree.Object:
		c.refuse(u, v, "a schema must be an object, true or false, but here is %s", Excerpt(v))
	case u.draft < draft2019 && v.Member("$ref") != nil:
		// These drafts ignore the keywords beside a $ref.
		u.node.Default = v.Member("default")
		c.reference(u, v.Member("$ref"))
	default:
		for i := range v.Items {
			c.keyword(u, &v.Items[i])
		}
		c.finish(u)
	}
}

func (c *compiler) reference(u *unit, v *jsontree.Value) {
	if !c.expect(u, v, jsontree.String, "a string") {
		return
	}
	target, err := c.resolve(v.Text, u.base)
	if err != nil {
		c.refuse(u, v, "%v", err)
		return
	}
	if _, anchor, _ := strings.Cut(v.Text, "#"); v.Key != "$ref" && target.base.dynamic[anchor] == target.value {
		target = cmp.Or(u.scope.bound(anchor), target)
	}
	n := c.node(target, u.scope)
	u.note(v.Key, hashString(v.Text))
	u.edges = append(u.edges, edge{label: hashString(v.Key), to: n.Index, reference: true})
	if u.node.Ref == nil {
		u.node.Ref = n
	} else {
		u.node.AllOf = append(u.node.AllOf, n)
	}
}

// cutReferenceLoops refuses $refs that lead only to each other, and points every chain of them at its end.
func (c *compiler) cutReferenceLoops() {
	walkOf := make([]int, len(c.units))
	for i, u := range c.units {
		var chain []*Node
		n := u.node
		for ; n.onlyRefers() && walkOf[n.Index] == 0; n = n.Ref {
			walkOf[n.Index], chain = i+1, append(chain, n)
		}
		if walkOf[n.Index] == i+1 {
			c.refuse(c.units[n.Index], n.Source, "this $ref leads back to itself without reaching a schema")
			n.Ref = nil
		}
		end := n.Target()
		for _, link := range chain {
			if link != end {
				link.Ref = end
			}
		}
	}
}
