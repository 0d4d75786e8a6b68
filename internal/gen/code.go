package gen

import (
	"strconv"
	"strings"

	"github.com/registryd/registryd/schema/avro"
)

// The functions here write the statements for one value. value is an addressable expression,
// and depth counts the loops around it, which keeps their variables apart.

// target returns the expression for what a pointer to an n points to.
func target(n *avro.Node, pointer string) string {
	if n.Logical == avro.Decimal {
		return pointer
	}
	return "*" + pointer
}

// receiver returns value in a form that a method call or an array's index can follow.
func receiver(value string) string { return strings.TrimPrefix(value, "*") }

// operand returns value in a form that a slice's or map's index can follow.
func operand(value string) string {
	if strings.HasPrefix(value, "*") {
		return "(" + value + ")"
	}
	return value
}

func address(value string) string {
	if pointer, ok := strings.CutPrefix(value, "*"); ok {
		return pointer
	}
	return "&" + value
}

func local(name string, depth int) string {
	if depth == 0 {
		return name
	}
	return name + strconv.Itoa(depth+1)
}

func (g *generator) encodeMember(m member) {
	if !m.pointer {
		g.encode(m.node, m.value, 0)
		return
	}
	g.line("if w.Present(%s != nil) {", m.value)
	g.encode(m.node, target(m.node, m.value), 0)
	g.line("}")
}

func (g *generator) encode(n *avro.Node, value string, depth int) {
	if s, ok := g.scalarOf(n); ok {
		g.line("dst = "+s.encode, value)
		return
	}
	switch optional := n.Optional(); {
	case n.Kind == avro.Null:
	case n.Kind == avro.Bytes:
		g.line("dst = %s(dst, %s)", g.from("wire", "AppendBytes"), value)
	case n.Kind == avro.Fixed:
		g.line("dst = append(dst, %s[:]...)", receiver(value))
	case n.Kind == avro.Array:
		g.encodeArray(n, value, depth)
	case n.Kind == avro.Map:
		key, entry := local("key", depth), local("value", depth)
		g.line("dst = w.Count(dst, len(%s))", value)
		if n.Elem.Kind == avro.Null {
			g.line("for %s := range %s {", key, value)
		} else {
			g.line("for %s, %s := range %s {", key, entry, value)
		}
		g.line("dst = w.String(dst, %s)", key)
		g.encode(n.Elem, entry, depth+1)
		g.line("}\ndst = append(dst, 0)")
	case optional != nil:
		null := n.Index("null")
		g.line("if %s == nil {\ndst = %s\n} else {\ndst = %s", value, g.appendIndex(null), g.appendIndex(1-null))
		g.encode(optional, target(optional, value), depth)
		g.line("}")
	default:
		g.line("dst = %s.appendAvro(dst, w)", receiver(value))
	}
}

func (g *generator) encodeArray(n *avro.Node, value string, depth int) {
	count := "Count"
	if g.minSizes.Of(n.Elem) == 0 {
		count = "CountEmpty"
	}
	g.line("dst = w.%s(dst, len(%s))", count, value)
	if n.Elem.Kind != avro.Null {
		i := local("i", depth)
		g.line("for %s := range %s {", i, value)
		g.encode(n.Elem, operand(value)+"["+i+"]", depth+1)
		g.line("}")
	}
	g.line("dst = append(dst, 0)")
}

func (g *generator) decodeMember(m member) {
	if m.pointer {
		g.decodePointer(m.node, m.value, m.value, 0)
	} else {
		g.decode(m.node, m.value, 0)
	}
}

// decodePointer reads an n into what old points to, or into a new one, and sets pointer to that.
func (g *generator) decodePointer(n *avro.Node, pointer, old string, depth int) {
	if n.Logical != avro.Decimal {
		g.line("%s = avroio.OrNew(%s)", pointer, old)
	}
	g.decode(n, target(n, pointer), depth)
}

func (g *generator) decode(n *avro.Node, value string, depth int) {
	if s, ok := g.scalarOf(n); ok {
		g.line("%s, p = %s", value, s.decode)
		return
	}
	switch optional := n.Optional(); {
	case n.Kind == avro.Null:
	case n.Kind == avro.Bytes:
		g.line("%s, p = r.Bytes(p, %[1]s)", value)
	case n.Kind == avro.Fixed:
		g.line("p = r.Fixed(p, %s[:])", receiver(value))
	case n.Kind == avro.Enum:
		g.line("%s, p = avroio.Symbol(r, p, symbolsOf%s)", value, g.goNames[n.Name])
	case n.Kind == avro.Array:
		items, i := local("items", depth), local("i", depth)
		block := g.blocks("StartArray", value, g.minSizes.Of(n.Elem))
		if n.Elem.Kind == avro.Null {
			g.line("avroio.Extend(%s, %s)\n}", address(value), block)
			return
		}
		g.line("%s := avroio.Extend(%s, %s)\nfor %s := range %[1]s {", items, address(value), block, i)
		g.decode(n.Elem, items+"["+i+"]", depth+1)
		g.line("}\n}")
	case n.Kind == avro.Map:
		key, entry := local("key", depth), local("value", depth)
		block := g.blocks("StartMap", value, g.minSizes.OfItem(n))
		g.line("for range %s.Len {\nvar %s string\nvar %s %s\n%[2]s, p = r.String(p)", block, key, entry, g.goType(n.Elem, ""))
		g.decode(n.Elem, entry, depth+1)
		g.line("%s[%s] = %s\n}\n}", operand(value), key, entry)
	case optional != nil:
		g.line("if p = r.Union(p, 2); r.Branch == %d {\n%s = nil\n} else {", n.Index("null"), value)
		g.decodePointer(optional, value, value, depth)
		g.line("}")
	default:
		g.line("p = %s.decodeAvro(r, p)", receiver(value))
	}
}

// blocks opens the loop over a collection's blocks and returns its variable.
func (g *generator) blocks(start, value string, itemSize int) string {
	block := g.locals.claim("block")
	g.line("var %s avroio.Block", block)
	g.line("for %[1]s, p = avroio.%s(r, p, %s, %d); %[1]s.Len > 0; %[1]s, p = r.NextBlock(p, %[1]s) {", block, start, address(value), itemSize)
	return block
}
