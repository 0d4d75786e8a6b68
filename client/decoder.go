package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/registryd/registryd/client/internal/codec"
)

// Decoder reads records into the Go type T, whichever version of T's schema wrote them.
type Decoder[T any] struct {
	binding[T]
	readers table[*codec.Reader[T]]
}

// NewDecoder returns a decoder for a consumer. It checks T and makes no request;
// the decoder registers nothing and needs only read access.
func NewDecoder[T any](c *Client, options ...SerdeOption) (*Decoder[T], error) {
	o := serdeOptions(options)
	b, err := bindOffline[T](o, true)
	if err != nil {
		return nil, err
	}
	return newDecoder(c, o.Context, b), nil
}

func newDecoder[T any](c *Client, scope string, b binding[T]) *Decoder[T] {
	d := &Decoder[T]{binding: b}
	d.readers.client, d.readers.scope, d.readers.prepare = c, scope, d.prepare
	return d
}

// Decode reads a framed record into *v, which keeps nothing of its former value and is zero after
// an error. It waits for the registry only when it meets a new ID.
func (d *Decoder[T]) Decode(ctx context.Context, record []byte, v *T) error {
	p := d.readers.quick(record)
	if p == nil || p.value.Open != nil || v == nil || len(record) > d.limits.Size {
		return d.DecodeWithHeader(ctx, nil, record, v)
	}
	// This is DecodeWithHeader for the commonest case, where it would take longer than a small record does.
	if counts := d.readers.client.counters.stripe(); p.value.Converts {
		counts.convertedHits.Add(1)
	} else {
		counts.hits.Add(1)
	}
	err := p.value.Decode(record[idFrameSize:], v)
	if err != nil {
		reset(v)
	}
	return err
}

func reset[T any](v *T) {
	var zero T
	*v = zero
}

// DecodeWithHeader is Decode for a record whose frame may be in a header, such as [ValueHeader].
// If header is nil, the record has the frame.
func (d *Decoder[T]) DecodeWithHeader(ctx context.Context, header, record []byte, v *T) error {
	if v == nil {
		return errors.New("the target of Decode is nil")
	}
	r, index, payload, err := d.readers.open(ctx, header, record)
	if err == nil {
		payload, err = d.admit(r, index, payload)
	}
	if err == nil {
		err = r.Decode(payload, v)
	}
	if err != nil {
		reset(v)
	}
	return err
}

// admit checks that a record is one for r to read, and counts it.
func (d *Decoder[T]) admit(r *codec.Reader[T], index, payload []byte) (_ []byte, err error) {
	if len(payload) > d.limits.Size {
		return nil, tooLarge(len(payload), d.limits)
	}
	if r.Open != nil {
		if payload, err = r.Open(index, payload); err != nil {
			return nil, err
		}
	}
	if r.Converts {
		d.readers.client.counters.stripe().conversions.Add(1)
	}
	return payload, nil
}

func tooLarge(size int, limits Limits) error {
	return fmt.Errorf("%w: the payload has %d bytes and Limits.Size is %d", ErrLimit, size, limits.Size)
}
