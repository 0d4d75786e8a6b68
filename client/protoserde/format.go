package protoserde

import (
	"bytes"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/client/internal/codec"
	compat "github.com/registryd/registryd/compat/protobuf"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro/wire"
)

type format[T any, P Message[T]] struct{ language }

func (format[T, P]) descriptor() protoreflect.MessageDescriptor {
	return P(new(T)).ProtoReflect().Descriptor()
}

func (f format[T, P]) Name(codec.Settings) string { return string(f.descriptor().FullName()) }

func (f format[T, P]) Bind(given schema.Schema, settings codec.Settings, readOnly bool) (*codec.Codec[T], error) {
	name := f.descriptor().FullName()
	source, err := sourceOf(f.descriptor().ParentFile(), map[string]*codec.Source{})
	if err != nil {
		return nil, err
	}
	compiled, err := find(source.Schema, name)
	if err != nil {
		return nil, err
	}
	written := compiled
	if given != nil {
		source = &codec.Source{Schema: given}
		if written, err = fitGiven(compiled, given, readOnly); err != nil {
			return nil, err
		}
	}
	return &codec.Codec[T]{
		Source: *source, Name: string(name), Index: written.index(),
		Append: func(dst []byte, v *T) ([]byte, error) {
			out, err := proto.MarshalOptions{}.MarshalAppend(dst, P(v))
			if err != nil {
				return nil, fmt.Errorf("%w: %w", wire.ErrMalformed, err)
			}
			return out, nil
		},
		Reader: func(writer schema.Schema) (*codec.Reader[T], error) {
			return f.reader(writer, compiled, settings.Limits)
		},
	}, nil
}

// fitGiven finds the compiled message in a schema that an option gave, and checks that the two agree.
func fitGiven(compiled message, given schema.Schema, readOnly bool) (message, error) {
	m, err := find(given, compiled.descriptor.FullName())
	if err == nil {
		err = m.readableAs(compiled)
	}
	if err != nil || readOnly {
		return m, err
	}
	if err := compiled.readableAs(m); err != nil {
		return m, err
	}
	return m, checkDeclared(compiled.descriptor, m.descriptor, map[protoreflect.FullName]bool{})
}

func (format[T, P]) reader(writer schema.Schema, compiled message, limits wire.Limits) (*codec.Reader[T], error) {
	written, err := find(writer, compiled.descriptor.FullName())
	if err != nil {
		return nil, err
	}
	validator, err := compat.NewConverter(written.schema, written.schema)
	if err != nil {
		return nil, err
	}
	ownIndex, refusal := written.index(), written.readableAs(compiled)
	validate := func(payload []byte) error {
		_, err := validator.Convert(nil, slices.Concat(ownIndex, payload))
		return err
	}
	unmarshal := proto.UnmarshalOptions{RecursionLimit: limits.Depth}
	return &codec.Reader[T]{
		Unreadable: refusal != nil,
		Open: func(index, payload []byte) ([]byte, error) {
			if bytes.Equal(index, ownIndex) {
				return payload, refusal
			}
			other, _, err := written.schema.ReadIndexes(index)
			if err != nil {
				return nil, err
			}
			if other != written.descriptor {
				return nil, fmt.Errorf("%w: it is %s, not %s", codec.ErrWrongType, other.FullName(), written.descriptor.FullName())
			}
			return payload, refusal
		},
		Decode: func(payload []byte, v *T) error {
			err := unmarshal.Unmarshal(payload, P(v))
			if err == nil {
				return nil
			}
			// The runtime's errors cannot be told apart, so the cause is found again.
			if cause := validate(payload); cause != nil {
				return cause
			}
			if proto.Unmarshal(payload, P(v)) == nil {
				return fmt.Errorf("%w: messages nest deeper than %d levels", wire.ErrLimit, limits.Depth)
			}
			return fmt.Errorf("%w: %w", wire.ErrMalformed, err)
		},
		Convert: func(dst, payload []byte) ([]byte, error) { return append(dst, payload...), validate(payload) },
	}, nil
}
