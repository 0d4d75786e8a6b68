package avro

import (
	"bytes"
	"slices"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// witnessMaker builds records that reach a change, and runs them through the plan.
type witnessMaker struct {
	convert []op
	samples sampler
	spent   int
}

// witness returns a record that shows the harm of the change at hand, or nil.
func (a *auditor) witness(r *rule, f finding, path string) *report.Witness {
	if r.harmless {
		return nil
	}
	if a.witnesses == nil {
		a.witnesses = &witnessMaker{convert: newCompiler().convert(nil, a.root), samples: newSampler(a.root.writer)}
	}
	w := a.witnesses
	if w.spent > report.WitnessBudget {
		return nil
	}
	payload, ok := w.samples.along(a.trail, func() { w.culprit(r, f) })
	if w.spent += w.samples.work; !ok {
		return nil
	}
	// A record that is read as another one shows only in the branch's name.
	nameBranches := r.silent && (r.kind == report.BranchRemoved || r.kind == report.TypeRenamed)
	writer := Codec{root: a.root.writer, nameBranches: nameBranches}
	value, err := writer.ToJSON(nil, payload)
	if w.spent += len(value); err != nil {
		return nil
	}
	shown := &report.Witness{Bytes: payload, Value: value}

	m := machine{Reader: wire.Reader{Buf: payload}, copying: true}
	m.convert(w.convert)
	w.spent += len(m.failures) + len(m.out)
	own := slices.IndexFunc(m.failures, func(x *failure) bool {
		return x.step == f.step && (x.member == "" || x.member == f.fieldName() || x.member == f.old)
	})
	switch {
	case m.Finish() != nil:
		shown.Error = m.Err().Error()
	case own >= 0:
		shown.Error = path + ": " + m.failures[own].cause
	case !r.silent:
		return nil
	case len(m.failures) > 0: // another change stops the record before this one can mislead
		shown.Error = m.failures[0].cause
	default:
		reader := Codec{root: a.root.reader, nameBranches: nameBranches, refuseRaw: true}
		if shown.ReadsAs, err = reader.ToJSON(nil, m.out); err != nil {
			shown.Error = err.Error()
		}
		w.spent += len(shown.ReadsAs)
	}
	if bytes.Equal(shown.ReadsAs, shown.Value) {
		return nil
	}
	return shown
}

// culprit writes the value at the end of the trail.
func (w *witnessMaker) culprit(r *rule, f finding) {
	s, n := &w.samples, f.step.writer
	switch {
	case r == &symbolRemoved:
		s.buf = wire.AppendLong(s.buf, int64(f.member))
	case r == &precisionNarrowed:
		s.decimal(n, f.step.reader.Precision+1)
	case r.silent && f.written != nil:
		s.record(n, f.member, func() { w.otherThanDefault(f.written.Type, f.wanted) })
	default:
		s.value(n, 0)
	}
}

// otherThanDefault writes a value that would be missed if the field's default took its place.
func (w *witnessMaker) otherThanDefault(n *avro.Node, wanted *avro.Field) {
	s := &w.samples
	start := len(s.buf)
	s.value(n, 0)
	value, _ := newCodec(n).ToJSON(nil, s.buf[start:])
	encoded, _ := wanted.AppendDefault(nil)
	if fallback, _ := newCodec(wanted.Type).ToJSON(nil, encoded); bytes.Equal(value, fallback) {
		const levels = 3
		s.buf = s.buf[:start]
		s.value(n, levels)
	}
}
