package protobuf

import (
	"cmp"
	"slices"
	"strings"
)

// normalTree reads the tree back from the descriptor, where names and values have one spelling.
func (s *Schema) normalTree() *node {
	if s.repaired { // order settles its clashes, so it is not sorted
		return foldMapEntries(s.tree, everyEntry)
	}
	tree, err := s.describe(s.compiled, s.file)
	if err != nil {
		tree = s.tree
	}
	tree = sorted(foldMapEntries(tree, everyEntry))
	if tree.label == proto2Syntax && len(tree.children) > 0 {
		tree.label = ""
	}
	return tree
}

// sorted returns a copy in which whatever has no meaningful order is sorted.
func sorted(n *node) *node {
	if n.kind == optionNode || len(n.children) == 0 && len(n.options) < 2 && n.kind != fileNode {
		return n
	}
	out := n.with(make([]*node, len(n.children)))
	for i, child := range n.children {
		out.children[i] = sorted(child)
	}
	out.options = slices.SortedStableFunc(slices.Values(n.options), byName)
	var enumDefault *node
	if i := slices.IndexFunc(out.children, func(c *node) bool { return c.kind == enumValueNode }); i >= 0 {
		enumDefault = out.children[i]
	}
	slices.SortStableFunc(out.children, func(a, b *node) int {
		if order := bySection(a, b); order != 0 {
			return order
		}
		switch a.section() {
		case importNode, publicImportNode, optionNode, oneofNode, extendNode, nestedExtendNode:
			return byName(a, b)
		case fieldNode, reservedNode, extensionsNode, enumValueNode:
			if a == enumDefault {
				return -1
			} else if b == enumDefault {
				return 1
			}
			return cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.typ, b.typ))
		default:
			return 0
		}
	})
	return out
}

func byName(a, b *node) int { return strings.Compare(a.name, b.name) }

// withoutExtensions returns a copy without extends, extension ranges and custom options other than Confluent's.
func withoutExtensions(n *node) *node {
	keep := func(nodes []*node) (kept []*node) {
		for _, child := range nodes {
			switch child.kind {
			case extendNode, nestedExtendNode, extensionsNode:
			case optionNode:
				if !strings.Contains(child.name, "(") || strings.HasPrefix(strings.TrimLeft(child.name, "(."), "confluent.") {
					kept = append(kept, child)
				}
			default:
				kept = append(kept, withoutExtensions(child))
			}
		}
		return kept
	}
	out := n.with(keep(n.children))
	out.options = keep(n.options)
	return out
}
