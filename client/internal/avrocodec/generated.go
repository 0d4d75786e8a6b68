package avrocodec

import (
	"errors"

	"github.com/registryd/registryd/client/avroio"
	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// generated is a pointer to a type from "registryd gen".
//
// Its methods estimate some limits from above, and cannot name the field that failed to encode.
// Those cases go on to the plain codec, so both kinds of type have the same limits and errors.
type generated interface {
	AppendAvro(dst []byte, o *avroio.Options) ([]byte, error)
	DecodeAvro(data []byte, o *avroio.Options) error
	DecodeAvroFields(data []byte, plan *avroio.Plan) error
}

func (c *typeCodec[T]) options() *avroio.Options {
	return avroio.NewOptions(c.settings.Limits, c.settings.Borrow)
}

func (c *typeCodec[T]) generatedAppend() func([]byte, *T) ([]byte, error) {
	options := c.options()
	return func(dst []byte, v *T) ([]byte, error) {
		out, err := any(v).(generated).AppendAvro(dst, options)
		if err != nil {
			return c.plain.append(dst, v)
		}
		return out, nil
	}
}

func (c *typeCodec[T]) generatedDecoder(writer *avro.Node, converter *compat.Converter, plain func([]byte, *T) error) (func([]byte, *T) error, error) {
	options, reuse := c.options(), c.settings.Reuse
	var plan *avroio.Plan
	if !converter.Unchanged() || !sameValues(writer, c.schema.Root, map[[2]*avro.Node]bool{}) {
		steps, err := planSteps(writer, c.schema.Root, converter)
		if err != nil {
			return nil, err
		}
		plan = &avroio.Plan{Options: options, Steps: steps}
	}
	return func(payload []byte, v *T) (err error) {
		if !reuse {
			var zero T
			*v = zero
		}
		if plan == nil {
			err = any(v).(generated).DecodeAvro(payload, options)
		} else {
			err = any(v).(generated).DecodeAvroFields(payload, plan)
		}
		if err != nil && errors.Is(err, wire.ErrLimit) {
			return plain(payload, v)
		}
		return err
	}, nil
}

func planSteps(writer, reader *avro.Node, converter *compat.Converter) ([]avroio.Step, error) {
	plan, err := converter.FieldPlan()
	if err != nil {
		return nil, err
	}
	var steps []avroio.Step
	for i, field := range plan.Fields {
		step := avroio.Step{Field: field.Target, Converter: field.Converter}
		switch {
		case field.Target < 0:
			step.Action = avroio.Skip
		case !field.Converter.Unchanged():
			step.Action = avroio.Convert
		case !sameValues(writer.Fields[i].Type, reader.Fields[field.Target].Type, map[[2]*avro.Node]bool{}):
			step.Action = avroio.Check
		}
		steps = append(steps, step)
	}
	for _, fill := range plan.Defaults {
		steps = append(steps, avroio.Step{Action: avroio.Fill, Field: fill.Target, Value: fill.Value})
	}
	return steps, nil
}

// sameValues reports whether two types allow exactly the same bytes.
func sameValues(a, b *avro.Node, assumed map[[2]*avro.Node]bool) bool {
	if a == b || assumed[[2]*avro.Node{a, b}] {
		return true
	}
	assumed[[2]*avro.Node{a, b}] = true
	same := a.Kind == b.Kind && a.Size == b.Size &&
		len(a.Symbols) == len(b.Symbols) && len(a.Fields) == len(b.Fields) && len(a.Branches) == len(b.Branches)
	for i := range a.Fields {
		same = same && sameValues(a.Fields[i].Type, b.Fields[i].Type, assumed)
	}
	for i := range a.Branches {
		same = same && sameValues(a.Branches[i], b.Branches[i], assumed)
	}
	return same && (a.Elem == nil || sameValues(a.Elem, b.Elem, assumed))
}
