package protobuf

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/registryd/registryd/schema/avro/wire"
	"github.com/registryd/registryd/schema/protobuf"
)

// decode reads a payload with the Protobuf runtime.
func decode(s *protobuf.Schema, m message, payload []byte) (_ protoreflect.Message, err error) {
	defer survive(&err)
	value := dynamicpb.NewMessage(m)
	return value, proto.UnmarshalOptions{Resolver: s.Types()}.Unmarshal(payload, value)
}

// survive turns the runtime's panics into errors. It panics on a map entry that repeats its key
// with another wire type, and on a user's own version of a well-known type.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Protobuf runtime cannot handle this record: %v", cause)
	}
}

// runtimeText is an error of the runtime without its prefix, whose spacing varies between builds on purpose.
func runtimeText(err error) string {
	return strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:"))
}

func wireType(k protoreflect.Kind) protowire.Type {
	switch familyOf(k) {
	case varint, zigzag:
		return protowire.VarintType
	case fixed32, single:
		return protowire.Fixed32Type
	case fixed64, double:
		return protowire.Fixed64Type
	}
	if k == protoreflect.GroupKind {
		return protowire.StartGroupType
	}
	return protowire.BytesType
}

// validator accepts the payloads that the runtime does, without building their values.
type validator struct {
	schema  *protobuf.Schema
	layouts sync.Map // message to *layout
}

// layout is what a message's encoding must satisfy. It is worked out when a record first reaches the message.
type layout struct {
	once    sync.Once
	message message
	near    []*slot
	far     map[protowire.Number]*slot
	// required has a bit for each required field. With more fields than bits, it cannot be met.
	required uint64
}

type slot struct {
	field    field
	wire     protowire.Type
	packable bool
	utf8     bool
	required uint64
	inner    *layout
}

func (v *validator) layoutOf(m message) *layout {
	l, ok := v.layouts.Load(m)
	if !ok {
		l, _ = v.layouts.LoadOrStore(m, &layout{message: m})
	}
	return l.(*layout)
}

func (v *validator) fill(l *layout) {
	const nearNumbers, tooMany = 64, 1 << 63
	l.near, l.far = make([]*slot, nearNumbers), map[protowire.Number]*slot{}
	bit := uint64(1)
	for f := range fieldsOf(v.schema, l.message).all {
		s := &slot{field: f, wire: wireType(f.Kind())}
		s.packable = f.IsList() && f.Message() == nil && s.wire != protowire.BytesType
		s.utf8 = f.Kind() == protoreflect.StringKind && checksUTF8(f)
		if f.Message() != nil {
			s.inner = v.layoutOf(f.Message())
		}
		// An entry without its value stands for an empty message, which may lack a required field.
		if required(f) || l.message.IsMapEntry() && s.inner != nil && f.Message().RequiredNumbers().Len() > 0 {
			if l.required |= bit; bit != tooMany {
				s.required, bit = bit, bit<<1
			}
		}
		if f.Number() < nearNumbers {
			l.near[f.Number()] = s
		} else {
			l.far[f.Number()] = s
		}
	}
}

func checksUTF8(f field) bool {
	if enforcer, ok := f.(interface{ EnforceUTF8() bool }); ok && f.Syntax() == protoreflect.Editions {
		return enforcer.EnforceUTF8()
	}
	return f.Syntax() == protoreflect.Proto3
}

// validate returns nil, or an error that wraps one of package wire's.
func (v *validator) validate(l *layout, payload []byte) error {
	if len(payload) > wire.DefaultSize {
		return fmt.Errorf("%w: the record has more than %d bytes", wire.ErrLimit, wire.DefaultSize)
	}
	w := walk{validator: v}
	if _, err := w.message(l, payload, 0, 1); err != nil || !w.partial {
		return err
	}
	// A message may come in several pieces, so only merging them shows whether a required field is missing.
	if _, err := decode(v.schema, l.message, payload); err != nil {
		return fmt.Errorf("%w: %s", wire.ErrMalformed, runtimeText(err))
	}
	return nil
}

type walk struct {
	*validator
	partial bool
}

// message checks fields to the end of data, or to the end of the group with a number, and returns what follows.
func (w *walk) message(l *layout, data []byte, group protowire.Number, depth int) ([]byte, error) {
	if depth > wire.DefaultDepth {
		return nil, fmt.Errorf("%w: messages nest more than %d deep", wire.ErrLimit, wire.DefaultDepth)
	}
	l.once.Do(func() { w.fill(l) })
	var seen uint64
	for len(data) > 0 || group != 0 {
		number, typ, n := protowire.ConsumeTag(data)
		if n < 0 {
			return nil, l.fault(n)
		}
		if data = data[n:]; typ == protowire.EndGroupType && number == group {
			break
		}
		var s *slot
		if int(number) < len(l.near) {
			s = l.near[number]
		} else if s = l.far[number]; !number.IsValid() {
			return nil, fmt.Errorf("%w: %s has a field number out of range", wire.ErrMalformed, l.message.FullName())
		}
		var err error
		switch {
		case s != nil && typ == s.wire && typ == protowire.StartGroupType:
			data, err = w.message(s.inner, data, number, depth+1)
		case s != nil && typ == protowire.BytesType && (typ == s.wire || s.packable):
			var content []byte
			if content, n = protowire.ConsumeBytes(data); n < 0 {
				return nil, l.fault(n)
			}
			data, err = data[n:], w.content(l, s, content, depth)
		default:
			if n = protowire.ConsumeFieldValue(number, typ, data); n < 0 {
				return nil, l.fault(n)
			}
			data = data[n:]
		}
		if err != nil {
			return nil, err
		}
		if s != nil && typ == s.wire {
			seen |= s.required
		}
	}
	w.partial = w.partial || seen != l.required
	return data, nil
}

func (w *walk) content(l *layout, s *slot, content []byte, depth int) (err error) {
	switch {
	case s.inner != nil:
		_, err = w.message(s.inner, content, 0, depth+1)
	case s.utf8 && !utf8.Valid(content):
		err = fmt.Errorf("%w: the field %s is not UTF-8", wire.ErrMalformed, s.field.FullName())
	case s.packable:
		for len(content) > 0 {
			n := protowire.ConsumeFieldValue(1, s.wire, content)
			if n < 0 {
				return l.fault(n)
			}
			content = content[n:]
		}
	}
	return err
}

func (l *layout) fault(code int) error {
	cause := protowire.ParseError(code)
	if errors.Is(cause, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: it ends inside a field of %s", wire.ErrTruncated, l.message.FullName())
	}
	return fmt.Errorf("%w: in %s: %s", wire.ErrMalformed, l.message.FullName(), runtimeText(cause))
}
