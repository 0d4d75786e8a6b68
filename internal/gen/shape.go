package gen

import (
	"math"
	"slices"

	"github.com/registryd/registryd/schema/avro"
)

// minSize returns the fewest bytes that a value of n can take.
func (g *generator) minSize(n *avro.Node) int {
	switch n.Kind {
	case avro.Null:
		return 0
	case avro.Float:
		return 4
	case avro.Double:
		return 8
	case avro.Fixed:
		return n.Size
	case avro.Record:
		size, known := g.minSizes[n.Name]
		if !known {
			g.minSizes[n.Name] = 1 // A record that must hold itself has no values at all.
			for i := range n.Fields {
				size = min(size+g.minSize(n.Fields[i].Type), math.MaxInt32/2)
			}
			g.minSizes[n.Name] = size
		}
		return size
	default:
		return 1
	}
}

// children returns the types directly inside n.
func children(n *avro.Node) []*avro.Node {
	if n.Elem != nil {
		return []*avro.Node{n.Elem}
	}
	all := slices.Clip(n.Branches)
	for i := range n.Fields {
		all = append(all, n.Fields[i].Type)
	}
	return all
}

// reaches reports whether the record named name is n or inside it. With always, it must be in every value of n.
func reaches(n *avro.Node, name string, always bool, seen map[string]bool) bool {
	switch {
	case n.Kind != avro.Record && always, seen[n.Name]:
		return false
	case n.Name == name:
		return true
	case n.Kind == avro.Record:
		seen[n.Name] = true
	}
	return slices.ContainsFunc(children(n), func(child *avro.Node) bool { return reaches(child, name, always, seen) })
}

func (g *generator) isRecursive(n *avro.Node) bool {
	recursive, known := g.recursive[n.Name]
	if !known {
		seen := map[string]bool{}
		recursive = slices.ContainsFunc(children(n), func(child *avro.Node) bool { return reaches(child, n.Name, false, seen) })
		g.recursive[n.Name] = recursive
	}
	return recursive
}

// levels returns how deeply records, arrays and maps nest in n, down to the next recursive record.
func (g *generator) levels(n *avro.Node) int {
	if known, ok := g.nesting[n]; ok {
		return known
	}
	deepest := 0
	for _, child := range children(n) {
		if child.Kind != avro.Record || !g.isRecursive(child) {
			deepest = max(deepest, g.levels(child))
		}
	}
	if n.Kind == avro.Record || n.Elem != nil {
		deepest++
	}
	g.nesting[n] = deepest
	return deepest
}
