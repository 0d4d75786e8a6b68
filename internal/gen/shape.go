package gen

import (
	"slices"

	"github.com/registryd/registryd/schema/avro"
)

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
