package avrocodec

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/registryd/registryd/client/avroio"
	"github.com/registryd/registryd/client/internal/codec"
	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// generated is a pointer to a type from "registryd gen".
//
// Its methods estimate some limits from above, and notice a fault without finding its cause. Those
// cases go on to the plain codec or the validator, so both kinds of type have the same limits and errors.
type generated interface {
	AppendAvro(dst []byte, o *avroio.Options) ([]byte, error)
	DecodeAvro(data []byte, o *avroio.Options) error
	DecodeAvroFields(data []byte, plan *avroio.Plan) error
}

// methodOf returns a method as a plain function, which spares each record a conversion to an interface.
func methodOf[F any](method reflect.Method, _ bool) F { return method.Func.Interface().(F) }

func (c *typeCodec[T]) options() *avroio.Options {
	return avroio.NewOptions(c.settings.Limits, c.settings.Borrow)
}

func (c *typeCodec[T]) useGeneratedAppend(result *codec.Codec[T]) {
	result.Options = c.options()
	result.Generated = methodOf[func(*T, []byte, *avroio.Options) ([]byte, error)](reflect.TypeFor[*T]().MethodByName("AppendAvro"))
	result.Append = func(dst []byte, v *T) ([]byte, error) {
		out, err := result.Generated(v, dst, result.Options)
		if err != nil {
			return c.plain.append(dst, v)
		}
		return out, nil
	}
}

func (c *typeCodec[T]) generatedDecoder(writer *avro.Node, converter *compat.Converter, plain func([]byte, *T) error) (func([]byte, *T) error, error) {
	options, reuse := c.options(), c.settings.Reuse
	decodeAvro := methodOf[func(*T, []byte, *avroio.Options) error](reflect.TypeFor[*T]().MethodByName("DecodeAvro"))
	decodeFields := methodOf[func(*T, []byte, *avroio.Plan) error](reflect.TypeFor[*T]().MethodByName("DecodeAvroFields"))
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
			err = decodeAvro(v, payload, options)
		} else {
			err = decodeFields(v, payload, plan)
		}
		switch {
		case err == nil:
			return nil
		case errors.Is(err, wire.ErrLimit):
			return plain(payload, v)
		default:
			return cmp.Or(converter.Validate(payload), err)
		}
	}, nil
}

func planSteps(writer, reader *avro.Node, converter *compat.Converter) ([]*avroio.Step, error) {
	plan, err := converter.FieldPlan()
	if err != nil {
		return nil, err
	}
	var steps []*avroio.Step
	back := &avroio.Step{Action: avroio.Return, Field: -1}
	for i, field := range plan.Fields {
		written := writer.Fields[i].Type
		step := &avroio.Step{Field: field.Target, Kind: written.Kind, Converter: field.Converter}
		steps = append(steps, step)
		switch {
		case field.Target < 0:
			step.Action = avroio.Skip
		case !field.Converter.Unchanged():
			step.Action, steps = avroio.Convert, append(steps, back)
		case !sameValues(written, reader.Fields[field.Target].Type, map[[2]*avro.Node]bool{}):
			step.Action = avroio.Check
		}
	}
	for _, fill := range plan.Defaults {
		steps = append(steps, &avroio.Step{Action: avroio.Fill, Field: fill.Target, Value: fill.Value}, back)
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
