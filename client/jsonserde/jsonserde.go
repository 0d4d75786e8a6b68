// Package jsonserde makes a [client.Serde] or [client.Decoder] for JSON documents under a JSON Schema.
//
// A document is validated when it is written and when it is read, and one from an older version gets
// the required properties that have defaults. Types are marshaled by their json tags, as encoding/json
// does, except that names match by exact case, nil slices and maps are written as empty ones, and
// text that is not UTF-8 or a repeated key is an error.
package jsonserde

import (
	"context"
	"slices"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/client/internal/codec"
)

// NewSerde is [client.NewSerde] for JSON. The schema is derived from T unless an option gives one.
func NewSerde[T any](ctx context.Context, c *client.Client, subject string, options ...client.SerdeOption) (*client.Serde[T], error) {
	return client.NewSerde[T](ctx, c, subject, append(slices.Clip(options), For[T]())...)
}

// NewDecoder is [client.NewDecoder] for JSON.
func NewDecoder[T any](c *client.Client, options ...client.SerdeOption) (*client.Decoder[T], error) {
	return client.NewDecoder[T](c, append(slices.Clip(options), For[T]())...)
}

// For says that T is stored as JSON, for [client.WithUpgrade] and [client.SchemaOf].
func For[T any]() client.SerdeOption {
	return func(o *codec.Options) { o.Format = format[T]{} }
}

// Generic lets a [client.GenericDecoder] read JSON records.
func Generic() client.SerdeOption {
	return func(o *codec.Options) { o.Languages = append(o.Languages, language{}) }
}
