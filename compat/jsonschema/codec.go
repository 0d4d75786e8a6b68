package jsonschema

import (
	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// Codec turns a record's payload into JSON and back. Both are the same document, so
// either way it is validated and printed compactly. It is safe for concurrent use.
type Codec struct {
	schema *jsonschema.Schema
}

// NewCodec returns the codec of a schema.
func NewCodec(s *jsonschema.Schema) *Codec { return &Codec{s} }

// ToJSON appends a payload as one line of JSON.
func (c *Codec) ToJSON(dst, doc []byte) ([]byte, error) {
	parser := jsontree.NewParser()
	defer parser.Release()
	v, err := jsonschema.ReadDocument(parser, doc)
	if err != nil {
		return dst, err
	}
	if err := c.schema.ValidateValue(v, len(doc)); err != nil {
		return dst, err
	}
	return jsonschema.AppendValue(dst, v), nil
}

// FromJSON appends the payload for a document.
func (c *Codec) FromJSON(dst, doc []byte) ([]byte, error) { return c.ToJSON(dst, doc) }
