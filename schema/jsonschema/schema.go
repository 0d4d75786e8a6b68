// Package jsonschema parses JSON Schema, drafts 4 to 2020-12, and validates documents. A $ref
// reaches only the text itself and the imports that the caller supplies, never a file or the
// network. The format keyword is an annotation and is never asserted.
package jsonschema

import (
	"crypto/sha256"
	"fmt"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/internal/lazy"
)

// Schema is a parsed JSON Schema. It never changes and is safe for concurrent use.
type Schema struct {
	// Root is the top schema.
	Root *Node
	// Nodes holds every subschema that Root reaches, imported ones too, at its Index.
	Nodes []*Node

	document   *document
	text       string
	normalized lazy.Value[string]
}

var _ schema.Schema = (*Schema)(nil)

// Parse reads a schema. Its errors are *schema.Error. With opts.Lenient, a keyword that
// cannot be used is no error and marks its node as Unreadable.
func Parse(text string, opts schema.Options) (*Schema, error) {
	doc, err := readDocument(text, opts.Depth())
	if err != nil {
		return nil, err
	}
	for _, imported := range opts.Imports {
		other, ok := imported.Schema.(*Schema)
		if !ok {
			return nil, &schema.Error{Message: fmt.Sprintf("the reference %q is %s, not a JSON Schema", imported.Name, imported.Schema.Type())}
		}
		doc.imports = append(doc.imports, namedDocument{imported.Name, other.document})
	}
	s := &Schema{document: doc, text: string(AppendValue(make([]byte, 0, len(text)), doc.root))}
	if problem := compile(s, nil); problem != nil && !opts.Lenient {
		return nil, problem.errorIn(doc, text)
	}
	return s, nil
}

// Requirement is one name in a node's required keyword.
type Requirement struct {
	Node int
	Name string
}

// Without returns a copy of s that lacks the given requirements. Its nodes have the same indexes.
func (s *Schema) Without(dropped map[Requirement]bool) *Schema {
	relaxed := &Schema{document: s.document, text: s.text}
	compile(relaxed, dropped)
	return relaxed
}

// Type returns schema.JSON.
func (s *Schema) Type() schema.Type { return schema.JSON }

// Name returns the title.
func (s *Schema) Name() string {
	title, _ := s.document.root.StringMember("title")
	return title
}

// Text returns the compact print, with keys in their order and numbers as they were written.
func (s *Schema) Text() string { return s.text }

// Normalized returns the compact print with the keys of every object sorted.
func (s *Schema) Normalized() string {
	return s.normalized.Get(func() string {
		sorted := CloneValue(s.document.root)
		sorted.SortKeys()
		return string(AppendValue(make([]byte, 0, len(s.text)), &sorted))
	})
}

// Render returns "": JSON Schema has no other prints.
func (s *Schema) Render(string) string { return "" }

// Fingerprint hashes the normalized print.
func (s *Schema) Fingerprint() schema.Fingerprint { return sha256.Sum256([]byte(s.Normalized())) }
