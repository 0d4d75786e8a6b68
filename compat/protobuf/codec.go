package protobuf

import (
	"bytes"
	"encoding/json"
	"errors"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/registryd/registryd/schema/protobuf"
)

// Codec turns records into Protobuf's JSON mapping and back. Fields have the names that the schema
// gives them, and 64-bit integers are strings. It is safe for concurrent use and on any bytes.
type Codec struct {
	validator
	message message
	indexes []byte
}

// NewCodec returns a codec whose FromJSON writes the named message, or the schema's first for "".
func NewCodec(s *protobuf.Schema, message string) (*Codec, error) {
	m, err := s.Message(message)
	if err != nil {
		return nil, err
	}
	return &Codec{validator: validator{schema: s}, message: m, indexes: protobuf.AppendIndexes(nil, m)}, nil
}

// ToJSON appends a record as one line of JSON. The body starts with the indexes that pick its message.
// On an error dst is returned unchanged.
func (c *Codec) ToJSON(dst, body []byte) (out []byte, err error) {
	out = dst
	defer survive(&err)
	m, payload, err := c.schema.ReadIndexes(body)
	if err != nil {
		return dst, err
	}
	if err := c.validate(c.layoutOf(m), payload); err != nil {
		return dst, err
	}
	value, err := decode(c.schema, m, payload)
	if err != nil {
		return dst, errors.New(runtimeText(err))
	}
	spaced, err := protojson.MarshalOptions{UseProtoNames: true, Resolver: c.schema.Types()}.Marshal(value.Interface())
	if err != nil {
		return dst, errors.New(runtimeText(err))
	}
	// The runtime varies its spacing between builds on purpose.
	compact := bytes.NewBuffer(dst)
	if err := json.Compact(compact, spaced); err != nil {
		return dst, err
	}
	return compact.Bytes(), nil
}

// FromJSON appends the message's indexes and the payload of a document. On an error dst is returned unchanged.
func (c *Codec) FromJSON(dst, doc []byte) (out []byte, err error) {
	out = dst
	defer survive(&err)
	value := dynamicpb.NewMessage(c.message)
	if err := (protojson.UnmarshalOptions{Resolver: c.schema.Types()}).Unmarshal(doc, value); err != nil {
		return dst, errors.New(runtimeText(err))
	}
	body, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(append(dst, c.indexes...), value)
	if err != nil {
		return dst, errors.New(runtimeText(err))
	}
	return body, nil
}
