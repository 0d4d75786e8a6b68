package protobuf

import (
	"bytes"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema/protobuf"
)

// maxNesting is how deep a witness goes. Most runtimes parse no deeper.
const maxNesting = 100

// sample is one value for a field, made from a number.
type sample struct {
	field  field
	number int64
}

// holding returns values for a field that, where they can, differ from zero and from each other.
func holding(f field, count int) []sample {
	numbers := []int64{1, 2}
	if e := f.Enum(); e != nil {
		numbers = nil
		for i := 1; i <= e.Values().Len() && len(numbers) < 2; i++ {
			if number := e.Values().Get(i % e.Values().Len()).Number(); number != 0 {
				numbers = append(numbers, int64(number))
			}
		}
		if e.IsClosed() {
			numbers = append(numbers, int64(e.Values().Get(0).Number()), int64(e.Values().Get(0).Number()))
		}
		numbers = append(numbers, 1, 2)
	} else if f.Kind() == protoreflect.BoolKind {
		numbers = []int64{1, 0}
	}
	samples := make([]sample, count)
	for i := range samples {
		samples[i] = sample{f, numbers[i]}
	}
	return samples
}

// witness builds a record that shows the harm of a change, and reads it with both schemas. It returns nil if it finds none.
func (c *comparison) witness(r *rule, f finding) *report.Witness {
	if r == &messageRemoved {
		return c.homelessRecord(f.written.(message))
	}
	if f.in.depth > maxNesting {
		return nil
	}
	p := f.in
	payload, ok := c.record(p.written, f.show, nil, 0)
	for ; p.from != nil && ok; p = p.from {
		payload, ok = c.record(p.from.written, nil, &nested{p.viaWritten, payload}, 0)
	}
	if !ok {
		return nil
	}
	written, wanted := f.fields()
	if r == &madeRequired {
		written = nil // its default would hide that the record lacks it
	}
	shown := c.written(p.written, payload, written)
	if shown == nil {
		return nil
	}
	read, err := decode(c.reader, p.wanted, shown.Bytes)
	if err != nil {
		shown.Error = runtimeText(err)
		return shown
	}
	shown.ReadsAs = view{wanted}.message(nil, read)
	if bytes.Equal(shown.ReadsAs, shown.Value) { // the value that was lost equals the default
		shown.ReadsAs = view{}.message(nil, read)
		shown.Value = c.written(p.written, payload, nil).Value
	}
	if c.spent += len(shown.ReadsAs); bytes.Equal(shown.ReadsAs, shown.Value) {
		return nil
	}
	return shown
}

// written has the runtime write a payload as a producer would.
func (c *comparison) written(m message, payload []byte, focus field) *report.Witness {
	value, err := decode(c.writer, m, payload)
	if err != nil {
		return nil
	}
	if payload, err = (proto.MarshalOptions{Deterministic: true}).MarshalAppend([]byte{}, value.Interface()); err != nil {
		return nil
	}
	shown := &report.Witness{Bytes: payload, Value: view{focus}.message(nil, value)}
	c.spent += len(shown.Value)
	return shown
}

// homelessRecord shows a record of a message that the reader lacks.
func (c *comparison) homelessRecord(m message) *report.Witness {
	var show []sample
	if m.Fields().Len() > 0 && m.Fields().Get(0).Message() == nil {
		show = holding(m.Fields().Get(0), 1)
	}
	payload, ok := c.record(m, show, nil, 0)
	if !ok {
		return nil
	}
	shown := c.written(m, payload, nil)
	if shown == nil {
		return nil
	}
	shown.Error = fmt.Sprintf("the reader has no message %s", localName(m))
	if other, _, err := c.reader.ReadIndexes(protobuf.AppendIndexes(nil, m)); err == nil {
		shown.Error += fmt.Sprintf(", and its %s names %s", indexText(m), localName(other))
	}
	return shown
}

// nested is a message that is already encoded, and the field that holds it.
type nested struct {
	field   field
	payload []byte
}

// record encodes a message with the given values, and a value for each required field besides.
func (c *comparison) record(m message, show []sample, inner *nested, depth int) (payload []byte, ok bool) {
	if c.spent++; c.spent > report.WitnessBudget || depth > maxNesting {
		return nil, false
	}
	given := map[protowire.Number]bool{}
	if inner != nil {
		given[inner.field.Number()] = true
	}
	for _, s := range show {
		given[s.field.Number()] = true
	}
	var samples []sample
	need := func(f field) {
		if !given[f.Number()] {
			samples = append(samples, holding(f, 1)...)
		}
	}
	for i := range m.RequiredNumbers().Len() {
		need(m.Fields().ByNumber(m.RequiredNumbers().Get(i)))
	}
	if m.IsMapEntry() {
		need(m.Fields().ByNumber(1))
		need(m.Fields().ByNumber(2))
	}
	for _, s := range append(samples, show...) {
		if oneof := s.field.ContainingOneof(); oneof != nil {
			c.spent += oneof.Fields().Len() / 8 // the runtime visits every member to set one
		}
		if c.spent++; s.field.Message() == nil {
			payload = appendSample(payload, s)
			continue
		}
		var key []sample
		if s.field.IsMap() {
			key = []sample{{s.field.MapKey(), s.number % 2}}
		}
		value, ok := c.record(s.field.Message(), key, nil, depth+1)
		if !ok {
			return nil, false
		}
		payload = appendNested(payload, nested{s.field, value})
	}
	if inner != nil {
		payload = appendNested(payload, *inner)
	}
	return payload, true
}

func appendNested(dst []byte, n nested) []byte {
	dst = protowire.AppendTag(dst, n.field.Number(), wireType(n.field.Kind()))
	if n.field.Kind() == protoreflect.GroupKind {
		return protowire.AppendGroup(dst, n.field.Number(), n.payload)
	}
	return protowire.AppendBytes(dst, n.payload)
}

func appendSample(dst []byte, s sample) []byte {
	kind := s.field.Kind()
	dst = protowire.AppendTag(dst, s.field.Number(), wireType(kind))
	switch familyOf(kind) {
	case zigzag:
		return protowire.AppendVarint(dst, protowire.EncodeZigZag(s.number))
	case fixed32:
		return protowire.AppendFixed32(dst, uint32(s.number))
	case fixed64:
		return protowire.AppendFixed64(dst, uint64(s.number))
	case single:
		return protowire.AppendFixed32(dst, math.Float32bits(float32(s.number)+0.5))
	case double:
		return protowire.AppendFixed64(dst, math.Float64bits(float64(s.number)+0.5))
	case textual:
		if kind == protoreflect.BytesKind {
			return protowire.AppendBytes(dst, []byte{byte(-s.number)}) // no UTF-8, and no message
		}
		return protowire.AppendBytes(dst, []byte{"zab"[s.number]})
	default:
		return protowire.AppendVarint(dst, uint64(s.number))
	}
}
