package protobuf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/schema/avro/wire"
)

// Messages yields every message of a file but the map entries, each before those nested in it.
func Messages(file protoreflect.FileDescriptor) iter.Seq[protoreflect.MessageDescriptor] {
	return func(yield func(protoreflect.MessageDescriptor) bool) { yieldMessages(file.Messages(), yield) }
}

func yieldMessages(messages protoreflect.MessageDescriptors, yield func(protoreflect.MessageDescriptor) bool) bool {
	for i := range messages.Len() {
		if m := messages.Get(i); !m.IsMapEntry() && (!yield(m) || !yieldMessages(m.Messages(), yield)) {
			return false
		}
	}
	return true
}

// Message returns the file's message with a name, given with or without the package. For "" it is the first.
func (s *Schema) Message(name string) (protoreflect.MessageDescriptor, error) {
	switch {
	case s.file == nil:
		return nil, s.errUnusable()
	case s.file.Messages().Len() == 0:
		return nil, errors.New("the schema has no message")
	case name == "":
		return s.file.Messages().Get(0), nil
	}
	if s.hyphenated {
		name = strings.ReplaceAll(name, "-", hyphenMask)
	}
	for _, full := range []protoreflect.FullName{protoreflect.FullName(strings.TrimPrefix(name, ".")), s.file.Package().Append(protoreflect.Name(name))} {
		if m, ok := s.Declared(full).(protoreflect.MessageDescriptor); ok && !m.IsMapEntry() {
			return m, nil
		}
	}
	return nil, fmt.Errorf("the schema has no message %q; its first is %s", name, s.Name())
}

// Declared returns the file's own message, enum or extension with a full name, or nil.
func (s *Schema) Declared(name protoreflect.FullName) protoreflect.Descriptor {
	return s.declared()[name]
}

func (s *Schema) errUnusable() error {
	return fmt.Errorf("the schema is not valid Protobuf: %w", s.unusable)
}

// Indexes returns the positions that lead from the top of its file to a message of a Schema.
// A generated descriptor may count map entries differently: look its name up with Schema.Message first.
func Indexes(m protoreflect.MessageDescriptor) (indexes []int) {
	for d := protoreflect.Descriptor(m); d.Parent() != nil; d = d.Parent() {
		indexes = append(indexes, d.Index())
	}
	slices.Reverse(indexes)
	return indexes
}

// AppendIndexes appends a message's indexes as they stand between a record's ID and its payload.
func AppendIndexes(dst []byte, m protoreflect.MessageDescriptor) []byte {
	indexes := Indexes(m)
	if len(indexes) == 1 && indexes[0] == 0 {
		return append(dst, 0)
	}
	dst = binary.AppendVarint(dst, int64(len(indexes)))
	for _, index := range indexes {
		dst = binary.AppendVarint(dst, int64(index))
	}
	return dst
}

// ReadIndexes returns the message that the indexes at the start of body name, and the payload
// after them. Errors about the bytes wrap wire.ErrTruncated or wire.ErrMalformed.
func (s *Schema) ReadIndexes(body []byte) (m protoreflect.MessageDescriptor, payload []byte, err error) {
	if s.file == nil {
		return nil, nil, s.errUnusable()
	}
	count, payload, err := readIndex(body)
	messages := s.file.Messages()
	for i := int64(0); err == nil && i < max(count, 1); i++ {
		var index int64
		if count > 0 {
			if index, payload, err = readIndex(payload); err != nil {
				break
			}
		}
		if index >= int64(messages.Len()) || messages.Get(int(index)).IsMapEntry() {
			return nil, nil, fmt.Errorf("%w: the schema has no message at index %d of level %d", wire.ErrMalformed, index, i+1)
		}
		m = messages.Get(int(index))
		messages = m.Messages()
	}
	if err != nil {
		return nil, nil, err
	}
	return m, payload, nil
}

func readIndex(data []byte) (int64, []byte, error) {
	switch value, size := binary.Varint(data); {
	case size == 0:
		return 0, nil, fmt.Errorf("%w: it ends in the message indexes", wire.ErrTruncated)
	case size < 0 || value < 0:
		return 0, nil, fmt.Errorf("%w: a message index is negative or too large", wire.ErrMalformed)
	default:
		return value, data[size:], nil
	}
}
