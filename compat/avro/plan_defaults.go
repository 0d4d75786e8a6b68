package avro

import (
	"math"
	"slices"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/avro"
)

// inDefault reports whether a default in the writer's schema holds a value of the record.
// Java applies aliases by rebuilding the writer's schema, and checks its defaults anew.
func (p *planner) inDefault(record *avro.Node) bool {
	if p.derived {
		return false
	}
	if p.inDefaults == nil {
		p.inDefaults = map[*avro.Node]bool{}
		parser := jsontree.NewParser()
		defer parser.Release()
		for _, n := range p.writer.NamedTypes() {
			for i := range n.Fields {
				if f := &n.Fields[i]; strings.Contains(f.Default, "{") {
					v, _ := parser.Parse(f.Default, math.MaxInt)
					p.markRecords(f.Type, v)
				}
			}
		}
	}
	return p.inDefaults[record]
}

func (p *planner) markRecords(n *avro.Node, v *jsontree.Value) {
	switch {
	case n.Kind == avro.Union:
		// With a second branch of the same shape the default may stay valid.
		fits := func(b *avro.Node) bool { return hasShapeOf(b, v) }
		if i := slices.IndexFunc(n.Branches, fits); i >= 0 && !slices.ContainsFunc(n.Branches[i+1:], fits) {
			p.markRecords(n.Branches[i], v)
		}
	case n.Elem != nil:
		for i := range v.Items {
			p.markRecords(n.Elem, &v.Items[i])
		}
	case n.Kind == avro.Record && v.Kind == jsontree.Object:
		p.inDefaults[n] = true
		for i := range v.Items {
			if at := n.Index(v.Items[i].Key); at >= 0 {
				p.markRecords(n.Fields[at].Type, &v.Items[i])
			}
		}
	}
}

// hasShapeOf reports whether v is an array or object, and n a type whose values are written as such.
func hasShapeOf(n *avro.Node, v *jsontree.Value) bool {
	return v.Kind == jsontree.Array && n.Kind == avro.Array || v.Kind == jsontree.Object && takesObject(n)
}
