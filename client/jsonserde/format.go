package jsonserde

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/registryd/registryd/client/internal/codec"
	compat "github.com/registryd/registryd/compat/jsonschema"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro/wire"
	"github.com/registryd/registryd/schema/jsonschema"
)

// jsonOptions keep the meaning that encoding/json gives to tags and types.
var jsonOptions = jsonv2.JoinOptions(
	jsonv1.OmitEmptyWithLegacySemantics(true), jsonv1.FormatDurationAsNano(true), jsonv1.FormatByteArrayAsArray(true),
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

type language struct{}

func (language) Type() schema.Type { return schema.JSON }

func (language) Parse(text string, options schema.Options) (schema.Schema, error) {
	return jsonschema.Parse(text, options)
}

func (language) JSON(writer schema.Schema, limits wire.Limits) (codec.AppendJSON, error) {
	printer := compat.NewCodec(writer.(*jsonschema.Schema))
	return func(dst, _, doc []byte) ([]byte, error) {
		err := guard(doc, limits, func() (err error) {
			dst, err = printer.ToJSON(dst, doc)
			return err
		})
		return dst, err
	}, nil
}

type format[T any] struct{ language }

func (format[T]) Name(settings codec.Settings) string {
	return cmp.Or(settings.Name, settings.DefaultName, reflect.TypeFor[T]().Name())
}

// typeCodec reads and writes T under one schema.
type typeCodec[T any] struct {
	schema *jsonschema.Schema
	// lenient is the schema that documents are decoded under. It differs from a derived one in
	// allowing properties that T has no field for.
	lenient *jsonschema.Schema
	// name is the title that T goes by, besides the schema's own.
	name   string
	limits wire.Limits
}

func (f format[T]) Bind(given schema.Schema, settings codec.Settings, readOnly bool) (*codec.Codec[T], error) {
	if len(settings.Custom) > 0 {
		return nil, errors.New("WithCodec is for Avro: give the type MarshalJSON and UnmarshalJSON")
	}
	t := reflect.TypeFor[T]()
	c := &typeCodec[T]{name: f.Name(settings), limits: settings.Limits}
	var err error
	if c.schema, err = derive(t, c.name, closed); err != nil {
		return nil, err
	}
	if given == nil {
		c.lenient, err = derive(t, c.name, open)
	} else {
		c.lenient = given.(*jsonschema.Schema)
		err = fit{readOnly, map[[2]*jsonschema.Node]bool{}}.check(c.schema.Root, c.lenient.Root, pathOf(t))
		c.schema = c.lenient
	}
	if err != nil {
		return nil, err
	}
	return &codec.Codec[T]{Source: codec.Source{Schema: c.schema}, Name: cmp.Or(c.schema.Name(), c.name), Append: c.append, Reader: c.reader}, nil
}

func (c *typeCodec[T]) append(dst []byte, v *T) ([]byte, error) {
	out := bytes.NewBuffer(dst)
	if err := jsonv2.MarshalWrite(out, v, jsonOptions); err != nil {
		return nil, fmt.Errorf("%w: %w", wire.ErrMalformed, err)
	}
	return out.Bytes(), c.validate(out.Bytes()[len(dst):])
}

func (c *typeCodec[T]) validate(doc []byte) error {
	return guard(doc, c.limits, func() error { return c.schema.Validate(doc) })
}

func (c *typeCodec[T]) reader(parsed schema.Schema) (*codec.Reader[T], error) {
	writer := parsed.(*jsonschema.Schema)
	title := writer.Name()
	known := title != "" && (title == c.name || title == c.schema.Name()) || writer.Fingerprint() == c.schema.Fingerprint()
	if !known && title != "" {
		return nil, fmt.Errorf("%w: its title is %q; if that is this type, use the option WithName(%[2]q)", codec.ErrWrongType, title)
	}
	// Every document is validated, so what the strict rules only suspect need not stop a whole version.
	converter, err := compat.NewConverter(writer, c.lenient, report.Options{Lenient: true})
	switch {
	case err != nil && known:
		return nil, codec.Incompatible(err)
	case err != nil:
		// Without a title, only its shape says what a schema is for.
		return nil, fmt.Errorf("%w, or %w", codec.ErrWrongType, codec.Incompatible(err))
	}
	convert := func(dst, doc []byte) ([]byte, error) {
		err := guard(doc, c.limits, func() (err error) {
			dst, err = converter.Convert(dst, doc)
			return err
		})
		return dst, err
	}
	return &codec.Reader[T]{
		Converts: !converter.Unchanged(),
		Foreign:  !known,
		Decode: func(doc []byte, v *T) (err error) {
			buffer := buffers.Get().(*[]byte)
			defer buffers.Put(buffer)
			if *buffer, err = convert((*buffer)[:0], doc); err != nil {
				return err
			}
			var zero T
			*v = zero
			if err := jsonv2.Unmarshal(*buffer, v, jsonOptions); err != nil {
				return fmt.Errorf("%w: %w", wire.ErrMalformed, err)
			}
			return nil
		},
		Convert: func(dst, doc []byte) ([]byte, error) {
			out, err := convert(dst, doc)
			if err == nil && c.lenient != c.schema {
				err = c.validate(out[len(dst):])
			}
			return out, err
		},
	}, nil
}
