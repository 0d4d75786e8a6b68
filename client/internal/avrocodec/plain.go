package avrocodec

import (
	"errors"
	"reflect"
	"sync"
	"unsafe"

	hamba "github.com/hamba/avro/v2"

	"github.com/registryd/registryd/client/internal/codec"
	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// plain moves a Go type through hamba, which trusts its input and does not check its output.
// So it reads only bytes that a converter has checked or made, and what it writes is checked too.
type plain[T any] struct {
	*binding
	schema    *avro.Schema
	validator *compat.Converter
	settings  codec.Settings
}

// workspace is what one call borrows.
type workspace struct {
	writer    writer
	reader    *hamba.Reader
	converted []byte
}

var workspaces = sync.Pool{New: func() any {
	return &workspace{
		writer: writer{Writer: hamba.NewWriter(nil, 512, hamba.WithWriterConfig(hambaAPI))},
		reader: hamba.NewReader(nil, 0, hamba.WithReaderConfig(hambaAPI)),
	}
}}

func newPlain[T any](s *avro.Schema, settings codec.Settings, readOnly bool) (*plain[T], error) {
	bound, err := bindType(s.Root, reflect.TypeFor[T](), settings, readOnly)
	if err != nil {
		return nil, err
	}
	validator, err := compat.NewConverter(s, s, compat.WithLimits(settings.Limits))
	return &plain[T]{bound, s, validator, settings}, err
}

func (p *plain[T]) append(dst []byte, v *T) ([]byte, error) {
	space := workspaces.Get().(*workspace)
	w := &space.writer
	w.Reset(nil)
	w.Error, w.depthLeft = nil, p.settings.Limits.Depth
	p.encode(unsafe.Pointer(v), w)
	err := w.Error
	if err == nil {
		if err = p.validator.Validate(w.Buffer()); err != nil {
			err = p.withFieldName(err, w.Buffer())
		}
	}
	if err == nil {
		dst = append(dst, w.Buffer()...)
	}
	workspaces.Put(space)
	return dst, err
}

// withFieldName has the slower JSON printer find the fault again, as it keeps track of fields.
func (p *plain[T]) withFieldName(err error, payload []byte) error {
	if errors.Is(err, wire.ErrMalformed) {
		if _, named := compat.NewCodec(p.schema).ToJSON(nil, payload); errors.Is(named, wire.ErrMalformed) {
			return named
		}
	}
	return err
}

// decoder returns the function that reads what converter's writer wrote.
func (p *plain[T]) decoder(converter *compat.Converter) func([]byte, *T) error {
	unchanged := converter.Unchanged()
	return func(payload []byte, v *T) (err error) {
		space := workspaces.Get().(*workspace)
		if unchanged {
			err = converter.Validate(payload)
		} else {
			space.converted, err = converter.Convert(space.converted[:0], payload)
			payload = space.converted
		}
		if err == nil {
			if !p.settings.Reuse {
				var zero T
				*v = zero
			}
			r := space.reader.Reset(payload)
			p.decode(unsafe.Pointer(v), r)
			err, r.Error = r.Error, nil
			r.Reset(nil)
		}
		workspaces.Put(space)
		return err
	}
}
