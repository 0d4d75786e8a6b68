// Package protoserde makes a [client.Serde] or [client.Decoder] for a generated Protobuf message.
//
// The schema is the message's file. Its imports are registered first, each under its own path,
// and every record carries the message's indexes after the ID.
package protoserde

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/client/internal/codec"
)

// Message is a pointer to the generated message T. Go infers it.
type Message[T any] interface {
	*T
	proto.Message
}

// NewSerde is [client.NewSerde] for a message: NewSerde[shoppb.Order](ctx, reg, "orders-value").
func NewSerde[T any, P Message[T]](ctx context.Context, c *client.Client, subject string, options ...client.SerdeOption) (*client.Serde[T], error) {
	return client.NewSerde[T](ctx, c, subject, append(slices.Clip(options), For[T, P]())...)
}

// NewDecoder is [client.NewDecoder] for a message.
func NewDecoder[T any, P Message[T]](c *client.Client, options ...client.SerdeOption) (*client.Decoder[T], error) {
	return client.NewDecoder[T](c, append(slices.Clip(options), For[T, P]())...)
}

// For says that T is a message, for [client.WithUpgrade] and [client.SchemaOf].
func For[T any, P Message[T]]() client.SerdeOption {
	return func(o *codec.Options) { o.Format = format[T, P]{} }
}

// Generic lets a [client.GenericDecoder] read Protobuf records.
func Generic() client.SerdeOption {
	return func(o *codec.Options) { o.Languages = append(o.Languages, language{}) }
}
