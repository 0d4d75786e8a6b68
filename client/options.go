package client

import (
	"reflect"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client/internal/codec"
	"github.com/registryd/registryd/schema/avro/wire"
)

// SerdeOption changes how a [Serde] or [Decoder] works.
type SerdeOption func(*codec.Options)

func serdeOptions(options []SerdeOption) codec.Options {
	var o codec.Options
	for _, option := range options {
		option(&o)
	}
	o.Limits = o.Limits.OrDefault()
	return o
}

// WithName gives a derived record its full name, such as "com.acme.Order".
func WithName(fullName string) SerdeOption {
	return func(o *codec.Options) { o.Name = fullName }
}

// WithSchema takes the schema from its text. The Go type is checked against it once.
// A [Decoder] makes no request when it is built, so it takes no references.
func WithSchema(text string, references ...api.Reference) SerdeOption {
	return func(o *codec.Options) {
		o.Origin = codec.Origin{Kind: codec.FromText, Text: text, References: references}
	}
}

// WithLatest makes a [Serde] take the version that is its subject's latest when it is built.
// It registers nothing.
func WithLatest() SerdeOption {
	return func(o *codec.Options) { o.Origin = codec.Origin{Kind: codec.FromLatest} }
}

// WithID makes a [Serde] take the schema that has this ID. It registers nothing.
func WithID(id int) SerdeOption {
	return func(o *codec.Options) { o.Origin = codec.Origin{Kind: codec.FromID, ID: id} }
}

// RequireRegistered makes [NewSerde] fail with [ErrNotRegistered] rather than register a schema.
func RequireRegistered() SerdeOption {
	return func(o *codec.Options) { o.RequireRegistered = true }
}

// InContext uses the subjects and IDs of a context, such as "staging". A [Serde] can
// also name it in its subject, as in ":.staging:orders-value".
func InContext(name string) SerdeOption {
	return func(o *codec.Options) { o.Context = ":." + strings.TrimPrefix(strings.Trim(name, ":"), ".") + ":" }
}

// Strategy names a subject after a topic and the full name of a record's type.
type Strategy func(topic, typeName string) string

// TopicValue is the strategy that gives "orders-value".
func TopicValue(topic, _ string) string { return topic + "-value" }

// TopicKey is the strategy that gives "orders-key".
func TopicKey(topic, _ string) string { return topic + "-key" }

// RecordName is the strategy that gives "com.acme.Order".
func RecordName(_, typeName string) string { return typeName }

// TopicRecordName is the strategy that gives "orders-com.acme.Order".
func TopicRecordName(topic, typeName string) string { return topic + "-" + typeName }

// WithStrategy makes [NewSerde] read its subject argument as a topic, and name the subject by strategy.
func WithStrategy(strategy Strategy) SerdeOption {
	return func(o *codec.Options) { o.Strategy = strategy }
}

// Limits bound one record. A field left at zero has its default.
type Limits = wire.Limits

// WithLimits changes the limits. They hold when writing too, so that a producer
// cannot write what a consumer with the same limits would refuse.
func WithLimits(limits Limits) SerdeOption {
	return func(o *codec.Options) { o.Limits = limits }
}

// ReuseTarget lets Decode fill the slices, maps and pointers that its target already has.
// A copy of the target is then changed by the next Decode.
func ReuseTarget() SerdeOption { return func(o *codec.Options) { o.Reuse = true } }

// BorrowStrings lets the strings of a generated type point into the record.
// The caller must leave the record's bytes unchanged for as long as it uses them.
func BorrowStrings() SerdeOption { return func(o *codec.Options) { o.Borrow = true } }

// WithCodec stores every T in a plain Avro struct as a Stored, which may be any supported type.
func WithCodec[T, Stored any](encode func(T) (Stored, error), decode func(Stored) (T, error)) SerdeOption {
	custom := codec.Custom{
		Stored: reflect.TypeFor[Stored](),
		Encode: func(value, stored any) (err error) {
			*stored.(*Stored), err = encode(*value.(*T))
			return err
		},
		Decode: func(value, stored any) (err error) {
			*value.(*T), err = decode(*stored.(*Stored))
			return err
		},
	}
	return func(o *codec.Options) {
		if o.Custom == nil {
			o.Custom = map[reflect.Type]codec.Custom{}
		}
		o.Custom[reflect.TypeFor[T]()] = custom
	}
}
