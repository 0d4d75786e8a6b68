// Package formats picks the parser for a schema type. Importing it links every format.
package formats

import (
	"fmt"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/jsonschema"
	"github.com/registryd/registryd/schema/protobuf"
)

type format struct {
	parse func(string, schema.Options) (schema.Schema, error)
	scan  func(string) (schema.Links, error)
}

var formats = map[schema.Type]format{
	schema.Avro:     {parser(avro.Parse), avro.Scan},
	schema.JSON:     {parser(jsonschema.Parse), jsonschema.Scan},
	schema.Protobuf: {parser(protobuf.Parse), protobuf.Scan},
}

// parser keeps a failed parse from returning a nil pointer inside a non-nil interface.
func parser[S schema.Schema](parse func(string, schema.Options) (S, error)) func(string, schema.Options) (schema.Schema, error) {
	return func(text string, opts schema.Options) (schema.Schema, error) {
		s, err := parse(text, opts)
		if err != nil {
			return nil, err
		}
		return s, nil
	}
}

// Validate returns an error unless t is a known type.
func Validate(t schema.Type) error {
	if _, ok := formats[t]; !ok {
		return &schema.Error{Message: fmt.Sprintf("unknown schemaType %q: use %s, %s or %s", t, schema.Avro, schema.Protobuf, schema.JSON)}
	}
	return nil
}

// Parse reads a schema of the given type.
func Parse(t schema.Type, text string, opts schema.Options) (schema.Schema, error) {
	if err := Validate(t); err != nil {
		return nil, err
	}
	return formats[t].parse(text, opts)
}

// Scan returns the names that a text defines and needs, without resolving them.
func Scan(t schema.Type, text string) (schema.Links, error) {
	if err := Validate(t); err != nil {
		return schema.Links{}, err
	}
	return formats[t].scan(text)
}
