package avrotest

import (
	"slices"

	"github.com/registryd/registryd/schema/avro"
)

// Edit returns s with one to three changes, which may or may not be compatible.
func (g *Generator) Edit(s *avro.Schema) *avro.Schema {
	for {
		d := draft{copies: map[*avro.Node]*avro.Node{}}
		root := d.copy(s.Root)
		g.named = d.named
		for range pick(g, 1, 1, 2, 3) {
			if place := pick(g, append(d.places, nil)...); place == nil {
				g.editNamed(root)
			} else {
				g.edit(place)
			}
		}
		if edited, ok := g.finish(root); ok && edited.Text() != s.Text() {
			return edited
		}
	}
}

// draft is a copy of a schema that may be changed.
type draft struct {
	copies map[*avro.Node]*avro.Node
	named  []*avro.Node
	// places are the spots that hold a type.
	places []**avro.Node
}

func (d *draft) copy(n *avro.Node) *avro.Node {
	if done := d.copies[n]; done != nil {
		return done
	}
	c := new(*n)
	c.Aliases, c.Symbols = slices.Clone(n.Aliases), slices.Clone(n.Symbols)
	c.Fields, c.Branches = slices.Clone(n.Fields), slices.Clone(n.Branches)
	if n.Kind.Named() {
		d.copies[n], d.named = c, append(d.named, c)
	}
	visit := func(place **avro.Node) {
		*place = d.copy(*place)
		d.places = append(d.places, place)
	}
	for i := range c.Fields {
		visit(&c.Fields[i].Type)
	}
	for i := range c.Branches {
		visit(&c.Branches[i])
	}
	if c.Elem != nil {
		visit(&c.Elem)
	}
	return c
}

func (g *Generator) edit(place **avro.Node) {
	switch n := *place; {
	case n.Kind == avro.Union:
		g.editUnion(place)
	case g.oneIn(6):
		union := &avro.Node{Kind: avro.Union, Branches: []*avro.Node{{Kind: avro.Null}, n}}
		shuffle(g, union.Branches)
		*place = union
	case g.oneIn(12):
		*place = g.branchType(1)
	case n.Kind.Named():
		g.editNamed(n)
	case g.oneIn(3):
		g.annotate(n)
	case n.Kind >= avro.Int && n.Kind < avro.Double:
		*place = &avro.Node{Kind: pick(g, n.Kind+1, avro.Double)}
	case n.Kind == avro.Bytes || n.Kind == avro.String:
		*place = &avro.Node{Kind: avro.Bytes + avro.String - n.Kind}
	}
}

func shuffle[T any](g *Generator, items []T) {
	g.rand.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

// withoutOne returns a copy that lacks one item, unless it is the only one.
func withoutOne[T any](g *Generator, items []T) []T {
	if len(items) < 2 {
		return items
	}
	i := g.rand.IntN(len(items))
	return slices.Concat(items[:i], items[i+1:])
}

func (g *Generator) editUnion(place **avro.Node) {
	switch n := *place; g.rand.IntN(5) {
	case 0:
		shuffle(g, n.Branches)
	case 1:
		n.Branches = withoutOne(g, n.Branches)
	case 2:
		*place = pick(g, n.Branches...)
	default:
		g.addBranch(n, pick(g, 0, len(n.Branches)), 1)
	}
}

func (g *Generator) editNamed(n *avro.Node) {
	switch {
	case g.oneIn(8):
		n.Aliases, n.Name = pick(g, nil, []string{n.Name}, []string{n.Name}), n.Namespace()+"."+g.name("T")
	case g.Quirks && g.oneIn(4):
		n.Name = "c." + n.ShortName()
	case g.Quirks && g.oneIn(8):
		n.Aliases = []string{pick(g, g.named...).Name}
	case g.Quirks && g.oneIn(8):
		n.Name = "c." + pick(g, g.named...).ShortName()
	case n.Kind == avro.Record:
		g.editFields(n)
	case n.Kind == avro.Enum:
		added := []string{g.name("S")}
		n.Symbols = pick(g, slices.Concat(n.Symbols, added), slices.Concat(added, n.Symbols), withoutOne(g, n.Symbols))
	case g.oneIn(2):
		g.annotate(n)
	default:
		n.Size++
	}
}

func (g *Generator) editFields(n *avro.Node) {
	f := &n.Fields[g.rand.IntN(len(n.Fields))]
	switch choice := g.rand.IntN(8); {
	case choice == 0:
		shuffle(g, n.Fields)
	case choice == 1:
		n.Fields = withoutOne(g, n.Fields)
	case choice == 2:
		f.Aliases, f.Name = []string{f.Name}, g.name("f")
	case choice == 3 && g.Quirks:
		f.Aliases = []string{pick(g, n.Fields...).Name}
	default:
		added := g.field(1)
		if !g.oneIn(4) {
			added.Default = g.defaultFor(added.Type, 3)
		}
		n.Fields = slices.Insert(n.Fields, g.rand.IntN(len(n.Fields)+1), added)
	}
}
