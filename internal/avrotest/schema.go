// Package avrotest generates random Avro schemas, edits of them and records, for property tests.
package avrotest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

// Generator gives the same results for the same seed.
type Generator struct {
	// Quirks allows what Avro libraries disagree on: moved namespaces, competing aliases,
	// defaults on a later branch, and unions in which a promotion has a choice.
	Quirks bool
	// SplitBlocks writes arrays and maps in several blocks, some of which state their size.
	SplitBlocks bool

	rand  *rand.Rand
	names int
	// named holds the types that a new type may use again.
	named []*avro.Node
}

// New returns a generator.
func New(seed uint64) *Generator { return &Generator{rand: rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](g *Generator, from ...T) T { return from[g.rand.IntN(len(from))] }

func (g *Generator) oneIn(n int) bool { return g.rand.IntN(n) == 0 }

func (g *Generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// Schema returns a record with nested, shared and recursive types.
func (g *Generator) Schema() *avro.Schema {
	for {
		g.named = nil
		if s, ok := g.finish(g.record(3)); ok {
			return s
		}
	}
}

// finish parses a draft, and reports whether it is valid and has values.
func (g *Generator) finish(draft *avro.Node) (*avro.Schema, bool) {
	// An edit may have changed a type under its default.
	if !g.Quirks || g.oneIn(2) {
		for _, n := range g.named {
			for i := range n.Fields {
				if f := &n.Fields[i]; f.Default != "" {
					f.Default = g.defaultFor(f.Type, 3)
				}
			}
		}
	}
	s, err := avro.Parse(text(draft, map[string]bool{}), schema.Options{})
	if err != nil {
		return nil, false
	}
	return s, !slices.ContainsFunc(s.NamedTypes(), func(n *avro.Node) bool { return endless(n, nil) })
}

// endless reports whether the first branches of n lead back into a record on the way.
func endless(n *avro.Node, within []*avro.Node) bool {
	if n.Kind == avro.Union {
		return endless(n.Branches[0], within)
	}
	return slices.Contains(within, n) ||
		slices.ContainsFunc(n.Fields, func(f avro.Field) bool { return endless(f.Type, append(within, n)) })
}

func (g *Generator) define(kind avro.Kind) *avro.Node {
	n := &avro.Node{Kind: kind, Name: pick(g, "a.", "a.", "b.") + g.name("T")}
	g.named = append(g.named, n)
	return n
}

func (g *Generator) record(depth int) *avro.Node {
	n := g.define(avro.Record)
	for range 1 + g.rand.IntN(2+depth) {
		n.Fields = append(n.Fields, g.field(depth-1))
	}
	return n
}

func (g *Generator) field(depth int) avro.Field {
	f := avro.Field{Name: g.name("f"), Type: g.anyType(depth)}
	if g.oneIn(2) {
		f.Default = g.defaultFor(f.Type, 3)
	}
	return f
}

func (g *Generator) anyType(depth int) *avro.Node {
	if !g.oneIn(4) {
		return g.branchType(depth)
	}
	union := &avro.Node{Kind: avro.Union}
	if !g.oneIn(3) {
		union.Branches = append(union.Branches, &avro.Node{Kind: avro.Null})
	}
	for range pick(g, 1, 1, 2, 3) {
		g.addBranch(union, len(union.Branches), depth)
	}
	return union
}

func (g *Generator) addBranch(union *avro.Node, at, depth int) {
	branch := g.branchType(depth)
	if !slices.ContainsFunc(union.Branches, func(b *avro.Node) bool { return g.rivals(b, branch) }) {
		union.Branches = slices.Insert(union.Branches, at, branch)
	}
}

// rivals reports whether two types may not share a union.
func (g *Generator) rivals(a, b *avro.Node) bool {
	number := func(n *avro.Node) bool { return n.Kind >= avro.Int && n.Kind <= avro.Double }
	return a.BranchName() == b.BranchName() || !g.Quirks && number(a) && number(b)
}

func (g *Generator) branchType(depth int) *avro.Node {
	switch choice := g.rand.IntN(16); {
	case choice < 3 && depth > 0:
		return g.record(depth)
	case choice < 5 && depth > 0:
		return &avro.Node{Kind: pick(g, avro.Array, avro.Map), Elem: g.anyType(depth - 1)}
	case choice == 5:
		return pick(g, g.named...)
	case choice == 6:
		n := g.define(avro.Enum)
		n.Symbols = []string{"A", "B", "C", "D"}[:2+g.rand.IntN(3)]
		n.DefaultSymbol = pick(g, "", "A")
		return n
	case choice == 7:
		n := g.define(avro.Fixed)
		n.Size = pick(g, 1, 12, 16)
		g.annotate(n)
		return n
	default:
		return g.primitive()
	}
}

func (g *Generator) primitive() *avro.Node {
	n := &avro.Node{Kind: avro.Boolean + avro.Kind(g.rand.IntN(int(avro.String-avro.Null)))}
	if g.oneIn(3) {
		g.annotate(n)
	}
	return n
}

// annotate gives n one of the logical types that suit it, or none.
func (g *Generator) annotate(n *avro.Node) {
	n.Precision, n.Scale = 2+g.rand.IntN(20), g.rand.IntN(3)
	switch n.Kind {
	case avro.Int:
		n.Logical = pick(g, avro.NoLogical, avro.Date, avro.TimeMillis)
	case avro.Long:
		n.Logical = avro.TimeMicros + avro.Logical(g.rand.IntN(int(avro.Duration-avro.TimeMicros)))
	case avro.Bytes:
		n.Logical = pick(g, avro.NoLogical, avro.Decimal, avro.Decimal, avro.BigDecimal)
	case avro.String:
		n.Logical = pick(g, avro.NoLogical, avro.UUID)
	case avro.Fixed:
		n.Precision = min(n.Precision, 2*n.Size)
		n.Logical = pick(g, avro.NoLogical, avro.Decimal, map[int]avro.Logical{12: avro.Duration, 16: avro.UUID}[n.Size])
	}
}

// defaultFor returns a default as JSON, or "" if the type is too deep for one.
func (g *Generator) defaultFor(n *avro.Node, depth int) string {
	switch n.Kind {
	case avro.Union:
		if g.Quirks && g.oneIn(4) {
			return g.defaultFor(pick(g, n.Branches...), depth)
		}
		return g.defaultFor(n.Branches[0], depth)
	case avro.Record:
		var members []string
		for _, f := range n.Fields {
			if depth == 0 {
				return ""
			}
			value := g.defaultFor(f.Type, depth-1)
			if value == "" {
				return ""
			}
			members = append(members, fmt.Sprintf("%q:%s", f.Name, value))
		}
		return "{" + strings.Join(members, ",") + "}"
	case avro.Array:
		return "[" + g.defaultFor(n.Elem, depth) + "]"
	case avro.Enum:
		return `"` + n.Symbols[len(n.Symbols)-1] + `"`
	case avro.Fixed:
		return `"` + strings.Repeat(`\u0000`, n.Size-1) + `\u0007"`
	}
	if n.Logical == avro.BigDecimal {
		return `"\u0002\u0007\u0002"`
	}
	return map[avro.Kind]string{
		avro.Null: "null", avro.Boolean: "true", avro.Int: "-7", avro.Long: "9007199254740993", avro.Float: "0.25",
		avro.Double: "1e-7", avro.Bytes: `"\u00ff"`, avro.String: `"é"`, avro.Map: "{}",
	}[n.Kind]
}

// text writes a draft without the printer under test.
func text(n *avro.Node, defined map[string]bool) string {
	if defined[n.Name] {
		return `"` + n.Name + `"`
	}
	members := []string{fmt.Sprintf(`"type":%q`, n.Kind)}
	if n.Kind.Named() {
		defined[n.Name] = true
		members = append(members, fmt.Sprintf(`"name":%q`, n.Name), list("aliases", n.Aliases))
	}
	var parts []string
	switch n.Kind {
	case avro.Union:
		for _, branch := range n.Branches {
			parts = append(parts, text(branch, defined))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case avro.Record:
		for _, f := range n.Fields {
			field := fmt.Sprintf(`{"name":%q,"type":%s,%s`, f.Name, text(f.Type, defined), list("aliases", f.Aliases))
			if f.Default != "" {
				field += `,"default":` + f.Default
			}
			parts = append(parts, field+"}")
		}
		members = append(members, `"fields":[`+strings.Join(parts, ",")+"]")
	case avro.Enum:
		if members = append(members, list("symbols", n.Symbols)); n.DefaultSymbol != "" {
			members = append(members, fmt.Sprintf(`"default":%q`, n.DefaultSymbol))
		}
	case avro.Fixed:
		members = append(members, fmt.Sprintf(`"size":%d`, n.Size))
	case avro.Array:
		members = append(members, `"items":`+text(n.Elem, defined))
	case avro.Map:
		members = append(members, `"values":`+text(n.Elem, defined))
	}
	if n.Logical != avro.NoLogical {
		members = append(members, fmt.Sprintf(`"logicalType":%q`, n.Logical))
	}
	if n.Logical == avro.Decimal {
		members = append(members, fmt.Sprintf(`"precision":%d,"scale":%d`, n.Precision, n.Scale))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func list(key string, names []string) string {
	return fmt.Sprintf("%q:%s", key, strings.ReplaceAll(fmt.Sprintf("%q", names), " ", ","))
}
