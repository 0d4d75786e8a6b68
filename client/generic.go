package client

import (
	"context"
	"fmt"

	"github.com/registryd/registryd/client/internal/avrocodec"
	"github.com/registryd/registryd/client/internal/codec"
)

// GenericDecoder prints any record as JSON, for tools that have no Go type for it.
type GenericDecoder struct {
	limits   Limits
	printers table[codec.AppendJSON]
}

// NewGenericDecoder returns a decoder of Avro records, and of the other formats if given the options
// protoserde.Generic and jsonserde.Generic. It also takes [WithLimits] and [InContext].
func NewGenericDecoder(c *Client, options ...SerdeOption) *GenericDecoder {
	o := serdeOptions(options)
	languages := append(o.Languages, avrocodec.Language{})
	g := &GenericDecoder{limits: o.Limits}
	g.printers.client, g.printers.scope = c, o.Context
	g.printers.prepare = func(d *Definition) (codec.AppendJSON, error) {
		for _, language := range languages {
			if language.Type() == d.Type.OrAvro() {
				writer, err := d.Parse(parserOf(language))
				if err != nil {
					return nil, err
				}
				return language.JSON(writer, o.Limits)
			}
		}
		return nil, fmt.Errorf("%w: its format is %s, which needs the option Generic of that format's package", ErrWrongType, d.Type)
	}
	return g
}

// AppendJSON adds a framed record to dst as one JSON value.
func (g *GenericDecoder) AppendJSON(ctx context.Context, dst, record []byte) ([]byte, error) {
	return g.AppendJSONWithHeader(ctx, dst, nil, record)
}

// AppendJSONWithHeader is AppendJSON for a record whose frame is in header, unless that is nil.
func (g *GenericDecoder) AppendJSONWithHeader(ctx context.Context, dst, header, record []byte) ([]byte, error) {
	appendJSON, index, payload, err := g.printers.open(ctx, header, record)
	if err != nil {
		return dst, err
	}
	if len(payload) > g.limits.Size {
		return dst, tooLarge(len(payload), g.limits)
	}
	out, err := appendJSON(dst, index, payload)
	if err != nil {
		return dst, err
	}
	return out, nil
}
