package avroio

import (
	"sync"
	"unsafe"

	compat "github.com/registryd/registryd/compat/avro"
)

// Plan says how a generated record reads another version: field by field, in the writer's order.
// Only the fields whose type has changed go through a converter.
type Plan struct {
	Options *Options
	Steps   []Step
}

// Step is the work for one field.
type Step struct {
	Action Action
	// Field is the position of the generated record's field.
	Field int
	// Converter serves Skip, Check and Convert.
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
	// Convert takes the value from the converted input.
	Convert
	// Fill takes the field's default.
	Fill
)

var scratchBuffers = sync.Pool{New: func() any { return new([]byte) }}

// PlanReader walks a Plan. After each Next, the caller reads field number Field from Reader.
type PlanReader struct {
	Reader
	Field int

	steps   []Step
	scratch *[]byte
	// input is the place to return to after a value that was read from elsewhere.
	input    position
	diverted bool
}

type position struct {
	buf       []byte
	pos       int
	text      string
	textStart int
}

// Start points the reader at a record.
func (p *PlanReader) Start(data []byte, plan *Plan) {
	p.Reader.Start(data, plan.Options)
	p.steps = plan.Steps
}

// Next moves to the next field, and reports whether there is one.
func (p *PlanReader) Next() bool {
	in := &p.in
	if p.diverted {
		in.Buf, in.Pos, p.text, p.textStart = p.input.buf, p.input.pos, p.input.text, p.input.textStart
		p.diverted = false
	}
	for len(p.steps) > 0 && in.Err() == nil {
		step := &p.steps[0]
		p.steps, p.Field = p.steps[1:], step.Field
		if step.Action == Read || p.prepare(step) {
			return true
		}
	}
	return false
}

// prepare reports whether the step has a value to read.
func (p *PlanReader) prepare(step *Step) bool {
	in := &p.in
	if step.Action == Fill {
		p.divert(step.Value, unsafe.String(unsafe.SliceData(step.Value), len(step.Value)))
		return true
	}
	var rest []byte
	var err error
	if step.Action == Convert {
		if p.scratch == nil {
			p.scratch = scratchBuffers.Get().(*[]byte)
		}
		*p.scratch, rest, err = step.Converter.ConvertNext((*p.scratch)[:0], in.Buf[in.Pos:])
	} else {
		rest, err = step.Converter.ValidateNext(in.Buf[in.Pos:])
	}
	if err != nil {
		in.Fail(err)
		return false
	}
	if step.Action != Check {
		in.Pos = len(in.Buf) - len(rest)
	}
	if step.Action == Convert {
		p.divert(*p.scratch, "") // Strings are copied, as the scratch buffer is used again.
	}
	return step.Action != Skip
}

func (p *PlanReader) divert(value []byte, text string) {
	p.input, p.diverted = position{p.in.Buf, p.in.Pos, p.text, p.textStart}, true
	p.in.Buf, p.in.Pos, p.text, p.textStart = value, 0, text, 0
	p.itemsLeft += len(value)
}

// Finish returns the first failure, or an error if bytes are left.
func (p *PlanReader) Finish() error {
	if p.scratch != nil {
		scratchBuffers.Put(p.scratch)
		p.scratch = nil
	}
	return p.Reader.Finish()
}
