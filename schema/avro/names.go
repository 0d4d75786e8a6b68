package avro

import (
	"hash/maphash"
	"slices"
	"strings"
)

func splitName(full string) (namespace, short string) {
	dot := strings.LastIndexByte(full, '.')
	return full[:max(dot, 0)], full[dot+1:]
}

// qualify returns the full name that name has inside a namespace.
func qualify(name, namespace string) string {
	switch dot := strings.LastIndexByte(name, '.'); {
	case dot == 0:
		return name[1:]
	case dot > 0 || namespace == "":
		return name
	default:
		return namespace + "." + name
	}
}

// ValidName reports whether s may name a field, a symbol, or a type without its namespace.
func ValidName(s string) bool {
	for i := range len(s) {
		if c := s[i]; (c|0x20)-'a' >= 26 && c != '_' && (i == 0 || c-'0' > 9) {
			return false
		}
	}
	return s != ""
}

// scope maps full names to the types that imports offer. It is a binary trie over the names'
// hashes that never changes, so a schema's scope shares almost all of its memory with those
// of its imports, and a long chain or a ladder of diamonds costs little per link.
type scope struct {
	halves [2]*scope
	// A leaf has a node.
	node *Node
	hash uint64
	// top marks the top type of an import, which the canonical print leaves as a bare name.
	top bool
}

func leaf(n *Node, top bool) *scope {
	return &scope{node: n, hash: maphash.String(nameSeed, n.Name), top: top}
}

// find returns the leaf of a full name, or nil.
func (s *scope) find(name string) *scope {
	if s == nil {
		return nil
	}
	for hash := maphash.String(nameSeed, name); s != nil && s.node == nil; hash >>= 1 {
		s = s.halves[hash&1]
	}
	if s == nil || s.node.Name != name {
		return nil
	}
	return s
}

// split returns the halves that s has, or as a leaf would have, at a depth.
func (s *scope) split(depth int) [2]*scope {
	halves := s.halves
	if s.node != nil {
		halves[s.hash>>depth&1] = s
	}
	return halves
}

// merge returns the names of both scopes, and calls conflict for each that they define differently.
func merge(a, b *scope, depth int, conflict func(name string)) *scope {
	switch {
	case a == nil:
		return b
	case b == nil || a == b:
		return a
	case a.node != nil && b.node != nil && a.hash == b.hash:
		if !sameDefinition(a.node, b.node) {
			conflict(a.node.Name)
		}
		if b.top && !a.top {
			return b
		}
		return a
	}
	left, right := a.split(depth), b.split(depth)
	halves := [2]*scope{merge(left[0], right[0], depth+1, conflict), merge(left[1], right[1], depth+1, conflict)}
	switch halves {
	case a.halves:
		return a
	case b.halves:
		return b
	default:
		return &scope{halves: halves}
	}
}

// sameDefinition reports whether a type may be defined as both a and b. Like Java it overlooks
// docs and aliases. Named types inside them are compared by name, as each has its own turn.
func sameDefinition(a, b *Node) bool {
	if a == b {
		return true
	}
	return a.Kind == b.Kind && a.Name == b.Name && a.Size == b.Size && SameProps(a.Props, b.Props) &&
		slices.Equal(a.Symbols, b.Symbols) && (a.Elem == nil || sameUse(a.Elem, b.Elem)) &&
		slices.EqualFunc(a.Branches, b.Branches, sameUse) &&
		slices.EqualFunc(a.Fields, b.Fields, func(f, g Field) bool {
			return f.Name == g.Name && f.Default == g.Default && f.Order == g.Order &&
				SameProps(f.Props, g.Props) && sameUse(f.Type, g.Type)
		})
}

func sameUse(a, b *Node) bool {
	if a.Name != "" {
		return a.Name == b.Name
	}
	return sameDefinition(a, b)
}

// SameProps reports whether two lists of attributes differ at most in order.
func SameProps(a, b []Prop) bool {
	return len(a) == len(b) && (slices.Equal(a, b) || slices.Equal(sortedProps(a), sortedProps(b)))
}
