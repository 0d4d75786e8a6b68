package jsonschema

import (
	"fmt"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// Converter carries documents from one schema to another. It is safe for concurrent use.
type Converter struct {
	writer, reader *jsonschema.Schema
	defaults       *defaults
}

// NewConverter returns a converter, or a *report.IncompatibleError if the change is incompatible.
// Of the options, only Lenient counts.
func NewConverter(writer, reader *jsonschema.Schema, opts report.Options) (*Converter, error) {
	c := &Converter{writer: writer, reader: reader}
	if writer.Root.Digest == reader.Root.Digest {
		return c, nil
	}
	j := newJudge(writer, reader, report.Options{Lenient: opts.Lenient})
	if r := j.report(); r.Verdict == report.Incompatible {
		return nil, &report.IncompatibleError{Report: r}
	}
	c.defaults = j.defaults
	return c, nil
}

// Unchanged reports whether Convert only validates, and returns every document as it is.
func (c *Converter) Unchanged() bool { return c.defaults == nil }

// Convert appends a document as the reader needs it. It must be valid under the writer and, once required
// defaults are filled in, under the reader. One that needs no default keeps its bytes; any other
// is printed compactly, with its keys in their order and its numbers as they were written.
func (c *Converter) Convert(dst, doc []byte) ([]byte, error) {
	parser := jsontree.NewParser()
	defer parser.Release()
	v, err := jsonschema.ReadDocument(parser, doc)
	if err != nil {
		return dst, err
	}
	if err = c.writer.ValidateValue(v, len(doc)); err != nil {
		return dst, fmt.Errorf("invalid under the writer's schema: %w", err)
	}
	if c.writer.Root.Digest != c.reader.Root.Digest {
		err = c.reader.ValidateValue(v, len(doc))
	}
	if err == nil {
		return append(dst, doc...), nil
	}
	if c.defaults != nil {
		f := filler{defaults: c.defaults, checker: c.reader.Checker(len(doc))}
		f.fill(c.reader.Root, v, 0)
		if err = c.reader.ValidateValue(v, len(doc)); err == nil {
			return jsonschema.AppendValue(dst, v), nil
		}
	}
	return dst, fmt.Errorf("invalid under the reader's schema: %w", err)
}

// filler adds defaults to one document. It gives up silently, since the result is validated.
type filler struct {
	*defaults
	checker jsonschema.Checker
}

// maxFillDepth stops at schemas that refer to themselves without reading anything.
const maxFillDepth = 20_000

func (f *filler) fill(n *node, v *jsontree.Value, depth int) {
	if f.checker.Steps--; n == nil || v.Kind < jsontree.Array || f.checker.Steps < 0 || depth > maxFillDepth {
		return
	}
	for _, sub := range f.applying(n, v) {
		f.fill(sub, v, depth+1)
	}
	for i := range v.Items {
		switch item := &v.Items[i]; {
		case item.Kind < jsontree.Array:
		case v.Kind == jsontree.Array:
			f.fill(n.Item(i), item, depth+1)
		default:
			for _, schema := range f.checker.PropertySchemas(nil, n, item.Key) {
				f.fill(schema, item, depth+1)
			}
		}
	}
	for _, name := range n.Required {
		if v.Kind == jsontree.Object && f.filled[jsonschema.Requirement{Node: n.Index, Name: name}] && v.Member(name) == nil {
			member := jsonschema.CloneValue(defaultOf(n.Property(name)))
			member.Key = name
			v.Items = append(v.Items, member)
		}
	}
}

// applying returns the subschemas that v itself must satisfy.
func (f *filler) applying(n *node, v *jsontree.Value) []*node {
	nodes := append([]*node{n.Ref, f.branch(n.AnyOf, v), f.branch(n.OneOf, v)}, n.AllOf...)
	if n.If != nil && f.accepts(n.If, v) {
		nodes = append(nodes, n.Then)
	} else if n.If != nil {
		nodes = append(nodes, n.Else)
	}
	for _, d := range n.Dependencies {
		if v.Member(d.Name) != nil {
			nodes = append(nodes, d.Schema)
		}
	}
	return nodes
}

// branch returns the first branch that defaults make v valid under, or nil if one accepts it already.
func (f *filler) branch(branches []*node, v *jsontree.Value) (chosen *node) {
	for _, branch := range branches {
		if f.accepts(branch, v) {
			return nil
		}
		if chosen == nil && f.accepts(f.relaxed.Nodes[branch.Index], v) {
			chosen = branch
		}
	}
	return chosen
}

func (f *filler) accepts(n *node, v *jsontree.Value) bool {
	valid, _ := f.checker.Accepts(n, v)
	return valid
}
