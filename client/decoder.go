package client

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/registryd/registryd/client/internal/avrocodec"
	"github.com/registryd/registryd/client/internal/codec"
	"github.com/registryd/registryd/schema"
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

// binding is a Go type tied to its schema, with the upgrades from its earlier types.
type binding[T any] struct {
	language codec.Language
	codec    *codec.Codec[T]
	limits   Limits
	upgrades []upgrade[T]
}

func formatOf[T any](o codec.Options) codec.Format[T] {
	if o.Format == nil {
		return avrocodec.Format[T]{}
	}
	return o.Format.(codec.Format[T])
}

func parserOf(language codec.Language) Parser {
	return func(format schema.Type, text string, options schema.Options) (schema.Schema, error) {
		if format != language.Type() {
			return nil, fmt.Errorf("%w: its format is %s, not %s", ErrWrongType, format, language.Type())
		}
		return language.Parse(text, options)
	}
}

// bindOffline binds T to its own schema or to one given as text.
func bindOffline[T any](o codec.Options, readOnly bool) (binding[T], error) {
	if o.Origin.NeedsRegistry() {
		return binding[T]{}, errors.New("only NewSerde can take a schema or its references from the registry")
	}
	if o.Origin.Kind == codec.FromGoType {
		return bind[T](nil, o, readOnly)
	}
	s, err := formatOf[T](o).Parse(o.Origin.Text, schema.Options{})
	if err != nil {
		return binding[T]{}, fmt.Errorf("the schema given for %v: %w", reflect.TypeFor[T](), err)
	}
	return bind[T](s, o, readOnly)
}

func bind[T any](s schema.Schema, o codec.Options, readOnly bool) (binding[T], error) {
	format := formatOf[T](o)
	c, err := format.Bind(s, o.Settings, readOnly)
	if err != nil {
		return binding[T]{}, err
	}
	b := binding[T]{language: format, codec: c, limits: o.Limits}
	for _, option := range o.Upgrades {
		newUpgrade, ok := option.(upgradeMaker[T])
		if !ok {
			return binding[T]{}, fmt.Errorf("an upgrade function does not return %v", reflect.TypeFor[T]())
		}
		u, err := newUpgrade(c, o)
		if err != nil {
			return binding[T]{}, fmt.Errorf("upgrade: %w", err)
		}
		b.upgrades = append(b.upgrades, u)
	}
	return b, nil
}

// prepare picks how to read a schema's records. A type that reads them as they are comes before
// one that needs them converted, and among equals T comes before its upgrades.
func (b *binding[T]) prepare(d *Definition) (*codec.Reader[T], error) {
	own, err := b.ownReader(d)
	readable := err == nil && !own.Unreadable
	if readable && !own.Converts {
		return own, nil
	}
	for _, u := range b.upgrades {
		upgraded, exact := u(d)
		if exact {
			return upgraded, nil
		}
		if upgraded != nil && !readable {
			own, err, readable = upgraded, nil, true
		}
	}
	return own, err
}

func (b *binding[T]) ownReader(d *Definition) (*codec.Reader[T], error) {
	writer, err := d.Parse(parserOf(b.language))
	if err != nil {
		return nil, err
	}
	return b.codec.Reader(writer)
}
