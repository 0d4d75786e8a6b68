// Package avroio is what the code from "registryd gen" runs on. Programs use the generated types
// through a client.Serde, and need this package only for [Duration].
package avroio

import "github.com/registryd/registryd/schema/avro/wire"

// Options say how to write or read a generated type. Nil stands for the defaults.
type Options struct {
	limits wire.Limits
	borrow bool
}

var defaultOptions = NewOptions(wire.Limits{}, false)

// NewOptions returns options with the given limits. With borrow, strings point into the input.
func NewOptions(limits wire.Limits, borrow bool) *Options {
	return &Options{limits: limits.OrDefault(), borrow: borrow}
}

func (o *Options) orDefault() *Options {
	if o == nil {
		return defaultOptions
	}
	return o
}
