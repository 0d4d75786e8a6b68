// Package avro parses and prints Avro schemas (specification 1.12). It accepts what Apache Avro's
// Java implementation accepts and prints the same bytes, because Confluent's GUIDs hash that print.
package avro

import (
	"crypto/sha256"
	"slices"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/internal/lazy"
)

// Schema is a parsed Avro schema. It never changes and is safe for concurrent use.
type Schema struct {
	// Root is the top type.
	Root *Node

	text    string
	defined []*Node
	imports *scope

	exported    lazy.Value[*scope]
	fingerprint lazy.Value[schema.Fingerprint]
	aliases     lazy.Value[map[string]string]
}

var _ schema.Schema = (*Schema)(nil)

// Type returns schema.Avro.
func (s *Schema) Type() schema.Type { return schema.Avro }

// Name returns the top type's full name, or "" if it has none.
func (s *Schema) Name() string { return s.Root.Name }

// Text returns the canonical print, in which the top types of imports are bare names.
func (s *Schema) Text() string { return s.text }

// Normalized returns the canonical print with attributes and aliases sorted and defaults respelled.
func (s *Schema) Normalized() string {
	return printer{imports: s.imports, normalize: true}.print(s.Root, "")
}

// Render returns, for "resolved", the canonical print with imported types written in place.
func (s *Schema) Render(format string) string {
	switch {
	case format != "resolved":
		return ""
	case s.imports == nil:
		return s.text
	default:
		return printer{}.print(s.Root, "")
	}
}

// Fingerprint hashes the normalized print with imported types written in place.
func (s *Schema) Fingerprint() schema.Fingerprint {
	return s.fingerprint.Get(func() schema.Fingerprint {
		return sha256.Sum256([]byte(printer{normalize: true}.print(s.Root, "")))
	})
}

// Defines reports whether the named type n is written in this schema's text and not in an import.
func (s *Schema) Defines(n *Node) bool { return n.owner == s }

// NamedTypes returns the records, enums and fixeds that the top type reaches, imported ones
// too, each once and in the order of first use.
func (s *Schema) NamedTypes() []*Node {
	var types []*Node
	seen := map[string]bool{}
	var visit func(n *Node)
	visit = func(n *Node) {
		if n.Kind.Named() {
			if seen[n.Name] {
				return
			}
			seen[n.Name] = true
			types = append(types, n)
		}
		for i := range n.Fields {
			visit(n.Fields[i].Type)
		}
		for _, branch := range n.Branches {
			visit(branch)
		}
		if n.Elem != nil {
			visit(n.Elem)
		}
	}
	visit(s.Root)
	return types
}

// TypeAliases maps each alias of a named type to that type's full name. It must not be changed.
func (s *Schema) TypeAliases() map[string]string {
	return s.aliases.Get(func() (names map[string]string) {
		for _, n := range s.NamedTypes() {
			for _, alias := range n.Aliases {
				if names == nil {
					names = map[string]string{}
				}
				names[alias] = n.Name
			}
		}
		return names
	})
}

// SameStructure reports whether two schemas differ at most in docs, aliases and enum defaults,
// which is when Java calls them equal.
func (s *Schema) SameStructure(other *Schema) bool {
	return sameDefinition(s.Root, other.Root) && slices.EqualFunc(s.NamedTypes(), other.NamedTypes(), sameDefinition)
}

// exports returns the names that a schema importing s can use.
func (s *Schema) exports() *scope {
	return s.exported.Get(func() *scope {
		var own *scope
		alreadyJudged := func(string) {}
		for _, n := range s.defined {
			own = merge(own, leaf(n, false), 0, alreadyJudged)
		}
		if s.Root.Kind.Named() {
			own = merge(own, leaf(s.Root, true), 0, alreadyJudged)
		}
		return merge(s.imports, own, 0, alreadyJudged)
	})
}
