// Package schema is what Avro, Protobuf and JSON Schema have in common once parsed.
// Each format lives in a subpackage, and package formats picks between them, so a
// program that uses one format links only that one.
package schema

import "crypto/sha256"

// Type names a schema format, spelled as Confluent's schemaType.
type Type string

// The supported formats.
const (
	Avro     Type = "AVRO"
	Protobuf Type = "PROTOBUF"
	JSON     Type = "JSON"
)

// OrAvro returns t, or Avro when t is empty, as the REST API reads it.
func (t Type) OrAvro() Type {
	if t == "" {
		return Avro
	}
	return t
}

// Schema is a parsed schema. It never changes and is safe for concurrent use.
type Schema interface {
	// Type returns the format.
	Type() Type
	// Name returns the full name of the top type (Avro's named type, Protobuf's
	// first message, JSON Schema's title), or "".
	Name() string
	// Text returns the canonical print, which is what the registry stores.
	Text() string
	// Normalized returns the print under Confluent's normalize option.
	Normalized() string
	// Render returns the print that Confluent's format parameter names
	// ("resolved", "serialized", "ignore_extensions"), or "" if the format has no such print.
	Render(format string) string
	// Fingerprint is equal for schemas that differ only in spelling. For Avro it
	// is also equal whether a type is written in place or comes from an import.
	Fingerprint() Fingerprint
	// Outline returns the types and fields, for display and search.
	Outline() []Element
}

// Fingerprint is a SHA-256 of a schema's normalized form.
type Fingerprint [sha256.Size]byte

// Import is a schema that another one refers to by Name: an Avro full name, a
// Protobuf import path or a JSON Schema $ref.
type Import struct {
	Name   string
	Schema Schema
}

// DefaultMaxDepth is how deeply brackets may nest in a schema's text unless Options says otherwise.
const DefaultMaxDepth = 1000

// Options are the inputs of a parser besides the text.
type Options struct {
	// Imports are the direct references, in order. Their own imports are visible too.
	Imports []Import
	// Lenient accepts what an older or foreign registry may have stored, such as
	// an unusable default, as long as the schema's structure is clear.
	Lenient bool
	// MaxDepth limits the nesting of brackets. Zero means DefaultMaxDepth.
	MaxDepth int
}

// Depth returns the nesting limit in force.
func (o Options) Depth() int {
	if o.MaxDepth > 0 {
		return o.MaxDepth
	}
	return DefaultMaxDepth
}

// Element is a type, field or enum value in a schema's outline. The children of
// the first top element are the top type's fields. A named type is expanded only
// where it first appears, so an outline is no larger than its schema.
type Element struct {
	Name string
	// Type is written as the format's users would, such as "array<string>".
	Type     string
	Doc      string
	Default  string
	Children []Element
}

// Links is what a schema's text offers to other files and needs from them.
// It is found without resolving anything, so files can be put in order first.
type Links struct {
	// Defines lists the Avro full names, or the JSON Schema $id, that the text declares.
	Defines []string
	// Needs lists the names that must be supplied as imports. Built-in ones are left out.
	Needs []string
}
