package avro

import (
	"errors"
	"fmt"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// Converter rewrites records in Avro's binary encoding from one schema to another. It checks
// every byte, so it is safe on any input, and between equal schemas it is a validator.
// Its errors wrap those of package wire. It is safe for concurrent use and does not allocate.
type Converter struct {
	plan           *step
	convert, check []op
	unchanged      bool
	limits         wire.Limits
}

// Option configures a Converter.
type Option func(*settings)

type settings struct {
	limits  wire.Limits
	derived bool
	branch  *int
}

// WithLimits replaces the default limits on a record.
func WithLimits(limits wire.Limits) Option {
	return func(s *settings) { s.limits = limits }
}

// DerivedReader is for a reader whose type names were made up, as when it comes from a Go struct.
// Names then matter only to choose between the branches of a union, and field aliases always
// apply. The name of the top type is for the caller to check.
func DerivedReader() Option {
	return func(s *settings) { s.derived = true }
}

// FromBranch is for a writer whose top type is a union. The converter then reads the values of the
// branch at that position, which start after the union's index.
func FromBranch(position int) Option {
	return func(s *settings) { s.branch = &position }
}

// NewConverter returns a converter, or a *report.IncompatibleError if the change is incompatible.
func NewConverter(writer, reader *avro.Schema, opts ...Option) (*Converter, error) {
	var set settings
	for _, opt := range opts {
		opt(&set)
	}
	written := writer.Root
	if set.branch != nil {
		if *set.branch < 0 || *set.branch >= len(written.Branches) {
			return nil, fmt.Errorf("the writer's top type has no branch %d", *set.branch)
		}
		written = written.Branches[*set.branch]
	}
	p := newPlanner(writer, reader, set.derived)
	plan := p.resolve(written, reader.Root)
	if judge(p, plan, writer, reader, report.Options{Brief: true}).Verdict == report.Incompatible {
		p = newPlanner(writer, reader, set.derived) // a plan can be audited only once
		return nil, &report.IncompatibleError{Report: judge(p, p.resolve(written, reader.Root), writer, reader, report.Options{})}
	}
	return newCompiler().converter(plan, set.limits.OrDefault()), nil
}

// Convert appends the converted record to dst, which must not overlap payload. The payload is
// one whole record. After an error dst is returned as it was.
func (c *Converter) Convert(dst, payload []byte) ([]byte, error) {
	m := machine{Reader: wire.Reader{Buf: payload, Limits: &c.limits}, out: dst, start: len(dst), copying: true}
	m.convert(c.convert)
	if err := m.Finish(); err != nil {
		return dst, err
	}
	return m.out, nil
}

// ConvertNext is like Convert for the record at the front of data, and returns the bytes after it.
func (c *Converter) ConvertNext(dst, data []byte) (out, rest []byte, err error) {
	m := machine{Reader: wire.Reader{Buf: data, Limits: &c.limits}, out: dst, start: len(dst), copying: true}
	m.convert(c.convert)
	if m.CheckSize(m.Pos); m.Err() != nil {
		return dst, nil, m.Err()
	}
	return m.out, data[m.Pos:], nil
}

// Validate checks, without copying, that payload is one whole record that can be converted.
func (c *Converter) Validate(payload []byte) error {
	m := machine{Reader: wire.Reader{Buf: payload, Limits: &c.limits}}
	m.Pos = m.run(c.check, 0, 1)
	return m.Finish()
}

// ValidateNext is like Validate for the record at the front of data, and returns the bytes after it.
func (c *Converter) ValidateNext(data []byte) (rest []byte, err error) {
	m := machine{Reader: wire.Reader{Buf: data, Limits: &c.limits}}
	m.Pos = m.run(c.check, 0, 1)
	if m.CheckSize(m.Pos); m.Err() != nil {
		return nil, m.Err()
	}
	return data[m.Pos:], nil
}

// Unchanged reports whether a record that passes Validate is, as it stands, that record under the reader.
func (c *Converter) Unchanged() bool { return c.unchanged }

// FieldPlan says how a record's fields are read, for a decoder that takes them one by one.
type FieldPlan struct {
	// Fields has an entry for each field of the writer, in the order of the data.
	Fields []FieldStep
	// Defaults has an entry for each field that only the reader has.
	Defaults []FieldDefault
}

// FieldStep is the plan for one field of the writer.
type FieldStep struct {
	// Target is the position of the reader's field, or -1 if the value is dropped.
	Target int
	// Converter converts the field's value alone. For a dropped field, its ValidateNext skips it.
	Converter *Converter
}

// FieldDefault is the value of a field that the writer lacks.
type FieldDefault struct {
	// Target is the position of the reader's field.
	Target int
	// Value is in Avro's binary encoding.
	Value []byte
}

// FieldPlan builds the plan of the top record's fields. It fails unless both top types are records.
func (c *Converter) FieldPlan() (FieldPlan, error) {
	var plan FieldPlan
	if c.plan.action != mapFields {
		return plan, errors.New("the top types are not both records")
	}
	compiler := newCompiler()
	for i, target := range c.plan.targets {
		plan.Fields = append(plan.Fields, FieldStep{int(target), compiler.converter(compiler.fieldStep(c.plan, i), c.limits)})
	}
	for i, source := range c.plan.sources {
		if source < 0 {
			value, err := c.plan.reader.Fields[i].AppendDefault(nil)
			if err != nil {
				return FieldPlan{}, err
			}
			plan.Defaults = append(plan.Defaults, FieldDefault{i, value})
		}
	}
	return plan, nil
}
