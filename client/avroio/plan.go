package avroio

import (
	"sync"

	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/schema/avro"
)

// Plan says how a generated record reads another version: field by field, in the writer's order.
// Only the fields whose type has changed go through a converter.
type Plan struct {
	Options *Options
	Steps   []*Step
}

// Step is the work for one field.
type Step struct {
	Action Action
	// Field is the position of the generated record's field to read afterwards, or -1.
	Field int
	// Kind, which is the writer's, and Converter serve Skip, Check and Convert.
	Kind      avro.Kind
	Converter *compat.Converter
	// Value serves Fill, and is never changed.
	Value []byte
}

// Action says where a field's value comes from.
type Action uint8

// The actions.
const (
	// Read takes the value from the input.
	Read Action = iota
	// Skip passes a value that no field takes.
	Skip
	// Check is Read for a value whose writer allows less than the field does.
	Check
	// Convert takes the value from the converted input. A Return must follow.
	Convert
	// Fill takes the field's default. A Return must follow.
	Fill
	// Return goes back to the input.
	Return
)

var scratchBuffers = sync.Pool{New: func() any { return new([]byte) }}

// PlanReader is a Reader that follows a Plan.
type PlanReader struct {
	Reader
	scratch *[]byte
	// input is the place that Return goes back to.
	input struct {
		buf    []byte
		borrow bool
		p      int
	}
}

// Take does a step's action, and returns the position of its field's value.
func (r *PlanReader) Take(p int, step *Step) int {
	if step.Action == Read {
		return p
	}
	return r.take(p, step)
}

func (r *PlanReader) take(p int, step *Step) int {
	switch step.Action {
	case Skip:
		return r.pass(p, step)
	case Check:
		if r.Failed(r.pass(p, step)) {
			return failed
		}
		return p
	case Fill:
		return r.divert(p, step.Value, true)
	case Convert:
		return r.convert(p, step)
	default:
		if r.scratch != nil {
			scratchBuffers.Put(r.scratch)
			r.scratch = nil
		}
		whole := p == len(r.buf)
		if r.buf, r.borrow = r.input.buf, r.input.borrow; !whole {
			return failed
		}
		return r.input.p
	}
}

// pass checks a value against the writer's type and returns the position after it.
func (r *PlanReader) pass(p int, step *Step) int {
	switch {
	case step.Kind == avro.Int:
		_, p = r.Int(p)
	case step.Kind == avro.Long:
		_, p = r.Long(p)
	case step.Kind == avro.String:
		_, p = r.utf8At(p)
	case !r.Failed(p):
		rest, err := step.Converter.ValidateNext(r.buf[p:])
		if p = len(r.buf) - len(rest); err != nil {
			return r.fail(err)
		}
	}
	return p
}

func (r *PlanReader) convert(p int, step *Step) int {
	if r.Failed(p) {
		return r.divert(failed, nil, false)
	}
	r.scratch = scratchBuffers.Get().(*[]byte)
	value, rest, err := step.Converter.ConvertNext((*r.scratch)[:0], r.buf[p:])
	if *r.scratch = value; err != nil {
		return r.divert(r.fail(err), nil, false)
	}
	// Strings are copied, as the scratch buffer is used again.
	return r.divert(len(r.buf)-len(rest), value, false)
}

// divert points the reader at value until a Return takes it back to position p.
func (r *PlanReader) divert(p int, value []byte, borrow bool) int {
	r.input.buf, r.input.borrow, r.input.p = r.buf, r.borrow, p
	r.buf, r.borrow = value, borrow
	r.room += len(value)
	return 0
}
