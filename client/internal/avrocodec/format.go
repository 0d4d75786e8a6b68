// Package avrocodec is the Avro format of the serdes. It derives schemas from Go types, and moves
// values through a type's generated methods or, for a plain type, through hamba/avro.
package avrocodec

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/registryd/registryd/client/internal/codec"
	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// Language is Avro without a Go type.
type Language struct{}

// Type returns schema.Avro.
func (Language) Type() schema.Type { return schema.Avro }

// Parse parses an Avro schema.
func (Language) Parse(text string, options schema.Options) (schema.Schema, error) {
	return avro.Parse(text, options)
}

// JSON returns the function that prints a schema's records.
func (Language) JSON(writer schema.Schema, limits wire.Limits) (codec.AppendJSON, error) {
	s := writer.(*avro.Schema)
	validator, err := compat.NewConverter(s, s, compat.WithLimits(limits))
	if err != nil {
		return nil, err
	}
	printer := compat.NewCodec(s)
	return func(dst, _, payload []byte) ([]byte, error) {
		if isRaw(s) {
			payload = withLength(payload)
		}
		if err := validator.Validate(payload); err != nil {
			return nil, err
		}
		return printer.ToJSON(dst, payload)
	}, nil
}

// Format is Avro for the Go type T.
type Format[T any] struct{ Language }

// Name returns the full name that T has by itself.
func (Format[T]) Name(settings codec.Settings) string {
	t := reflect.TypeFor[T]()
	if is[selfDefined](t) {
		if s, err := ownSchema(t); err == nil {
			return s.Name()
		}
	}
	name, _ := topName(t, settings)
	return name
}

// typeCodec reads and writes T under one schema.
type typeCodec[T any] struct {
	schema   *avro.Schema
	settings codec.Settings
	// derived says that the names of nested types were made up, and named that the user chose the top one.
	derived, named bool
	plain          *plain[T]
	// generated says that T's own methods fit the schema.
	generated bool
}

// Bind checks T against a schema or, if that is nil, finds T's own.
func (Format[T]) Bind(given schema.Schema, settings codec.Settings, readOnly bool) (*codec.Codec[T], error) {
	t := reflect.TypeFor[T]()
	if t.Kind() == reflect.Pointer {
		return nil, fmt.Errorf("use %v as the type, and not %v", t.Elem(), t)
	}
	c := &typeCodec[T]{settings: settings}
	if err := c.chooseSchema(t, given); err != nil {
		return nil, err
	}
	var err error
	if c.plain, err = newPlain[T](c.schema, settings, readOnly); err != nil {
		return nil, err
	}
	result := &codec.Codec[T]{
		Source: codec.Source{Schema: c.schema}, Name: c.schema.Name(), ByShortName: c.derived && !c.named,
		Append: c.plain.append, Reader: c.reader,
	}
	if result.Name == "" {
		result.Name = c.schema.Root.String()
	}
	if c.derived {
		result.Advice = fmt.Sprintf("this schema is derived from %v: a field takes the tags `default` and `aliases`, "+
			"and a renamed type keeps its earlier name through an AvroName method", t)
	}
	if c.generated {
		c.useGeneratedAppend(result)
	}
	if isRaw(c.schema) {
		result.Append = withoutLength(result.Append)
	}
	return result, nil
}

func (c *typeCodec[T]) chooseSchema(t reflect.Type, given schema.Schema) (err error) {
	var own *avro.Schema
	if is[selfDefined](t) {
		if own, err = ownSchema(t); err != nil {
			return err
		}
	}
	switch {
	case given != nil:
		c.schema = given.(*avro.Schema)
	case own != nil && c.settings.Name != "" && c.settings.Name != own.Name():
		return fmt.Errorf("%v has its own schema, named %s, so WithName cannot rename it", t, own.Name())
	case own != nil:
		c.schema = own
	default:
		c.derived = true
		_, c.named = topName(t, c.settings)
		c.schema, err = derive(t, c.settings)
	}
	c.generated = own != nil && is[generated](t) && len(c.settings.Custom) == 0 && own.Fingerprint() == c.schema.Fingerprint()
	return err
}

// isRaw reports whether a schema's payloads have no length in front, which is how
// Confluent's serializers write a top-level bytes.
func isRaw(s *avro.Schema) bool { return s.Root.Kind == avro.Bytes }

func withLength(payload []byte) []byte { return wire.AppendBytes(nil, payload) }

func withoutLength[V any](appendValue func([]byte, V) ([]byte, error)) func([]byte, V) ([]byte, error) {
	return func(dst []byte, v V) ([]byte, error) {
		out, err := appendValue(dst, v)
		if err != nil {
			return nil, err
		}
		r := wire.Reader{Buf: out, Pos: len(dst)}
		r.Long()
		return slices.Delete(out, len(dst), r.Pos), nil
	}
}
