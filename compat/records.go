package compat

import (
	"fmt"

	avrocompat "github.com/registryd/registryd/compat/avro"
	jsoncompat "github.com/registryd/registryd/compat/jsonschema"
	protocompat "github.com/registryd/registryd/compat/protobuf"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
	"github.com/registryd/registryd/schema/jsonschema"
	"github.com/registryd/registryd/schema/protobuf"
)

// Converter rewrites records from one schema to another. It is safe for concurrent use.
//
// A body is what follows the ID in a framed record. So Protobuf's starts with its message
// indexes, and that of an Avro schema that is plain bytes has no length before it.
type Converter interface {
	// Convert appends the converted body to dst, which must not overlap it.
	Convert(dst, body []byte) ([]byte, error)
}

// Codec translates one schema's bodies (see [Converter]) to and from JSON. It is safe for concurrent use.
type Codec interface {
	// ToJSON appends a body to dst as one line's worth of JSON.
	ToJSON(dst, body []byte) ([]byte, error)
	// FromJSON appends the body that a JSON document stands for to dst.
	FromJSON(dst, doc []byte) ([]byte, error)
}

// NewConverter returns a converter, or a *report.IncompatibleError if the change is incompatible.
// Of the options, only Lenient counts.
func NewConverter(writer, reader schema.Schema, opts report.Options) (Converter, error) {
	if writer.Type() != reader.Type() {
		return nil, &report.IncompatibleError{Report: formatChanged(writer.Type(), reader.Type())}
	}
	switch writer := writer.(type) {
	case *avro.Schema:
		return newAvroConverter(writer, reader.(*avro.Schema))
	case *protobuf.Schema:
		return protocompat.NewConverter(writer, reader.(*protobuf.Schema))
	default:
		return jsoncompat.NewConverter(writer.(*jsonschema.Schema), reader.(*jsonschema.Schema), opts)
	}
}

// NewCodec returns the codec of a schema. For Protobuf, message names the one that FromJSON
// writes, and "" means the file's first. Other formats have one top type, and take only "".
func NewCodec(s schema.Schema, message string) (Codec, error) {
	if message != "" && s.Type() != schema.Protobuf {
		return nil, fmt.Errorf("only a %s schema has messages to choose from, and this one is %s", schema.Protobuf, s.Type())
	}
	switch s := s.(type) {
	case *avro.Schema:
		if isBare(s) {
			return bareCodec{avrocompat.NewCodec(s)}, nil
		}
		return avrocompat.NewCodec(s), nil
	case *protobuf.Schema:
		return protocompat.NewCodec(s, message)
	default:
		return jsoncompat.NewCodec(s.(*jsonschema.Schema)), nil
	}
}

func newAvroConverter(writer, reader *avro.Schema) (Converter, error) {
	converter, err := avrocompat.NewConverter(writer, reader)
	switch {
	case err != nil:
		return nil, err
	case isBare(writer) || isBare(reader):
		return bareConverter{converter, isBare(writer), isBare(reader)}, nil
	default:
		return converter, nil
	}
}

// isBare reports whether Confluent's serializers write the schema's values without their length.
func isBare(s *avro.Schema) bool { return s.Root.Kind == avro.Bytes }

// dropLength removes the length of the bytes value that starts at out[start].
func dropLength(out []byte, start int) []byte {
	value := wire.Reader{Buf: out[start:]}
	return append(out[:start], value.Bytes()...)
}

type bareConverter struct {
	avro                   *avrocompat.Converter
	bareWriter, bareReader bool
}

func (c bareConverter) Convert(dst, body []byte) ([]byte, error) {
	if c.bareWriter {
		body = wire.AppendBytes(nil, body)
	}
	out, err := c.avro.Convert(dst, body)
	if err != nil || !c.bareReader {
		return out, err
	}
	return dropLength(out, len(dst)), nil
}

type bareCodec struct{ avro *avrocompat.Codec }

func (c bareCodec) ToJSON(dst, body []byte) ([]byte, error) {
	return c.avro.ToJSON(dst, wire.AppendBytes(nil, body))
}

func (c bareCodec) FromJSON(dst, doc []byte) ([]byte, error) {
	out, err := c.avro.FromJSON(dst, doc)
	if err != nil {
		return out, err
	}
	return dropLength(out, len(dst)), nil
}
