package client

import (
	"context"
	"errors"
	"slices"

	"github.com/registryd/registryd/client/internal/codec"
	"github.com/registryd/registryd/schema"
)

// Serde writes values of the Go type T as records that carry their schema's ID,
// and reads any version of them as its [Decoder] does.
type Serde[T any] struct {
	*Decoder[T]
	subject string
	id      int
	// prefix and header are the two forms of the frame, with any message indexes.
	prefix, header []byte
}

// NewSerde checks T against its schema and registers that under subject. The schema is derived
// from T, or is the one that T was generated from, unless an option gives another.
// A schema that the subject's level forbids fails with the code [api.IncompatibleSchema].
func NewSerde[T any](ctx context.Context, c *Client, subject string, options ...SerdeOption) (*Serde[T], error) {
	b, own, err := establish[T](ctx, c, subject, serdeOptions(options))
	if err != nil {
		return nil, err
	}
	reader, err := b.codec.Reader(b.codec.Schema)
	if err != nil {
		return nil, err
	}
	s := &Serde[T]{Decoder: newDecoder(c, contextOf(own.Subject), b), subject: own.Subject, id: own.ID}
	byID := Frame{ID: own.ID}
	inHeader := byID
	// Registries before Confluent 8 have no GUIDs, and a header may hold either kind of frame.
	if guid, err := ParseGUID(own.GUID); err == nil {
		inHeader = Frame{GUID: guid}
	}
	s.prefix = append(byID.Append(nil), b.codec.Index...)
	s.header = append(inHeader.Append(nil), b.codec.Index...)
	for _, frame := range []Frame{byID, inHeader} {
		c.remember(schemaKey{s.readers.scope, frame}, own)
		s.readers.put(frame, &prepared[*codec.Reader[T]]{value: reader, indexed: own.Type == schema.Protobuf})
	}
	return s, nil
}

// ID returns the ID of the schema that the serde writes.
func (s *Serde[T]) ID() int { return s.id }

// Subject returns the serde's subject.
func (s *Serde[T]) Subject() string { return s.subject }

// Append adds the record of *v to dst: the ID, then the payload. It uses no network and no lock.
// After an error it returns dst at its former length.
func (s *Serde[T]) Append(dst []byte, v *T) ([]byte, error) {
	if c := s.codec; c.Generated != nil && v != nil {
		// A copy of known length is faster, and Avro has no message indexes.
		out, err := c.Generated(v, append(dst, s.prefix[:idFrameSize]...), c.Options)
		if err == nil && len(out)-len(dst) <= s.limits.Size {
			return out, nil
		}
	}
	return s.appendAfter(dst, s.prefix, v)
}

// AppendPayload is Append without the frame, for a record that is sent with [Serde.Header].
func (s *Serde[T]) AppendPayload(dst []byte, v *T) ([]byte, error) {
	if dst == nil {
		dst = []byte{} // An empty payload must not become a tombstone.
	}
	return s.appendAfter(dst, nil, v)
}

// Header returns the value for the [ValueHeader] or [KeyHeader] of a record made by
// [Serde.AppendPayload]. It names the schema by its GUID.
func (s *Serde[T]) Header() []byte { return slices.Clone(s.header) }

func (s *Serde[T]) appendAfter(dst, frame []byte, v *T) ([]byte, error) {
	if v == nil {
		return dst, errors.New("the value to encode is nil; a tombstone is a nil record and needs no serde")
	}
	out, err := s.codec.Append(append(dst, frame...), v)
	if err != nil {
		return dst, err
	}
	if size := len(out) - len(dst) - len(frame); size > s.limits.Size {
		return dst, tooLarge(size, s.limits)
	}
	return out, nil
}

// Migrate adds to dst a framed record rewritten to the serde's own version. It builds no Go value
// unless an upgrade function applies. dst must not overlap record.
func (s *Serde[T]) Migrate(ctx context.Context, dst, record []byte) ([]byte, error) {
	r, index, payload, err := s.readers.open(ctx, nil, record)
	if err != nil {
		return dst, err
	}
	if payload, err = s.admit(r, index, payload); err != nil {
		return dst, err
	}
	out, err := r.Convert(append(dst, s.prefix...), payload)
	if err != nil {
		return dst, err
	}
	if size := len(out) - len(dst) - len(s.prefix); size > s.limits.Size {
		return dst, tooLarge(size, s.limits)
	}
	return out, nil
}

// SchemaOf returns the schema that [NewSerde] would register for T. It makes no request.
func SchemaOf[T any](options ...SerdeOption) (schema.Schema, error) {
	b, err := bindOffline[T](serdeOptions(options), false)
	if err != nil {
		return nil, err
	}
	return b.codec.Schema, nil
}
