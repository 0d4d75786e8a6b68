// Package jsonschema judges changes between JSON Schemas and converts their documents.
//
// Two analyses make a verdict. A walk over both schemas lists the differences and applies Confluent's
// rules, so that nothing passes that Confluent refuses. A search then proves that the reader accepts
// every document of the writer, or finds one that it rejects. That search assumes that writers
// send only the properties that their schema declares, unless an object declares none at all.
package jsonschema

import (
	"cmp"
	"errors"
	"slices"

	"github.com/registryd/registryd/compat/jsonschema/internal/solver"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema/jsonschema"
)

// Compare reports what becomes of documents written under one schema and read under another.
// Kind, Old and New lead from the writer to the reader, also under opts.Forward.
func Compare(writer, reader *jsonschema.Schema, opts report.Options) report.Report {
	if opts.Brief && writer.Root.Digest == reader.Root.Digest {
		return report.New(nil)
	}
	return newJudge(writer, reader, opts).report()
}

// judge decides which differences do harm.
type judge struct {
	writer, reader *jsonschema.Schema
	opts           report.Options
	findings       []finding
	// harm has an entry for each finding that does harm and that Confluent accepts.
	harm map[int]solver.Result
	// defaults is what conversion fills in. It is nil if documents need none.
	defaults *defaults
}

func newJudge(writer, reader *jsonschema.Schema, opts report.Options) *judge {
	j := &judge{writer: writer, reader: reader, opts: opts, harm: map[int]solver.Result{}}
	budget := solver.Budget(writer, reader)
	d := differ{opts: opts, names: jsonschema.Checker{Steps: budget}, visited: map[shapePair]bool{}, probes: budget}
	d.nodes(writer.Root, reader.Root)
	d.compareCases()
	top := finding{rule: &rulesChanged, pair: pair{writer.Root, reader.Root}}
	if j.findings = d.findings; d.probes < 0 || d.names.Steps <= 0 {
		j.findings, j.harm[0] = []finding{top}, solver.Result{Outcome: solver.Unknown}
		return j
	}
	whole := solver.Result{Outcome: solver.Unknown}
	if d.refusals == 0 {
		if whole = j.prover().Find([]*node{writer.Root}, []*node{reader.Root}); whole.Outcome == solver.None {
			return j
		}
	}
	if j.defaults = planDefaults(writer, reader, j.findings); j.defaults != nil && d.refusals == 0 {
		if whole = j.prover().Find([]*node{writer.Root}, []*node{j.target()}); whole.Outcome == solver.None {
			return j
		}
	}
	j.attribute(false)
	if d.refusals == 0 && len(j.harm) == 0 {
		j.attribute(true)
	}
	if d.refusals == 0 && len(j.harm) == 0 {
		j.harm[len(j.findings)], j.findings = whole, append(j.findings, top)
	}
	return j
}

func (j *judge) solver(properties solver.Properties) *solver.Solver {
	return solver.New(j.writer, j.reader, properties)
}

// prover returns a solver for the documents that writers are assumed to send.
func (j *judge) prover() *solver.Solver {
	if j.opts.Lenient {
		return j.solver(solver.DeclaredOnly)
	}
	return j.solver(solver.DeclaredOrFreeForm)
}

// target returns the schema that a document must satisfy to be readable, with conversion if need be.
func (j *judge) target() *node {
	if j.defaults != nil {
		return j.defaults.relaxed.Root
	}
	return j.reader.Root
}

// attribute finds the differences that Confluent accepts and that cannot be proved safe.
func (j *judge) attribute(lastResort bool) {
	prover := j.prover()
	for i := range j.findings {
		if f := &j.findings[i]; f.lastResort == lastResort && f.confluent == "" && !j.filled(f) && !prover.Exhausted() {
			if result := j.breaking(prover, f); result.Outcome == solver.Found || result.Outcome == solver.Unknown && !lastResort {
				j.harm[i] = result
			}
		}
	}
}

func (j *judge) filled(f *finding) bool {
	return f.fills && j.defaults != nil && j.defaults.filled[jsonschema.Requirement{Node: f.read.Index, Name: f.name}]
}

// breaking looks for a document that the reader rejects and that shows one difference.
func (j *judge) breaking(s *solver.Solver, f *finding) solver.Result {
	if f.demand == nil {
		return solver.Result{}
	}
	if s.Exhausted() {
		return solver.Result{Outcome: solver.Unknown}
	}
	unmet := solver.Not(f.demand)
	if f.element != nil && f.element.kind == toItem {
		unmet = solver.WithItem(f.element.position, unmet)
	}
	value := solver.AllOf(f.written, cmp.Or(f.given, solver.Always), unmet)
	documents := []*node{j.writer.Root, f.at.leadingTo(value)}
	result := s.Find(documents, nil)
	if result.Outcome == solver.None || result.Outcome == solver.Found && s.Rejects(j.target(), &result.Value) {
		return result
	}
	return s.Find(documents, []*node{j.target()})
}

// maxWitnesses bounds the size of a report.
const maxWitnesses = 100

func (j *judge) report() report.Report {
	var changes []report.Change
	var described []*finding
	var witnesses *solver.Solver
	verdict, root, shown := report.Compatible, rootName(j.reader), 0
	for i := range j.findings {
		f := &j.findings[i]
		result, harms := j.harm[i]
		own := report.Compatible
		if harms || f.confluent != "" {
			own = report.Incompatible
		} else if j.filled(f) {
			own = report.MigrationRequired
		}
		if verdict = max(verdict, own); own != report.Incompatible && (j.opts.Brief || f.hidden) {
			continue
		}
		c := f.change(root)
		if c.Verdict = own; own == report.Incompatible && !j.opts.Brief && shown < maxWitnesses {
			if !harms {
				if witnesses == nil {
					witnesses = j.solver(solver.AnyProperties)
				}
				result = j.breaking(witnesses, f)
			}
			f.searched = true
			if c.Witness = j.witness(result); c.Witness != nil {
				shown++
			}
		}
		changes, described = append(changes, c), append(described, f)
	}
	if !j.opts.Brief {
		j.finish(changes, described, verdict == report.Incompatible && shown == 0)
	}
	result := report.New(changes)
	result.Verdict = verdict
	return result
}

// finish gives the changes their reasons and words. If a refusal lacks any witness, it looks for one anywhere.
func (j *judge) finish(changes []report.Change, findings []*finding, lacksWitness bool) {
	if lacksWitness {
		first := &changes[slices.IndexFunc(changes, func(c report.Change) bool { return c.Verdict == report.Incompatible })]
		s := j.prover()
		if first.ConfluentError != "" {
			s = j.solver(solver.AnyProperties)
		}
		first.Witness = j.witness(s.Find([]*node{j.writer.Root}, []*node{j.target()}))
	}
	for i := range changes {
		changes[i].SetReason()
		findings[i].describe(&changes[i], j.opts.Forward)
	}
}

// witness prints a document and runs that text through both schemas. It returns nil unless only the reader rejects it.
func (j *judge) witness(result solver.Result) *report.Witness {
	if result.Outcome != solver.Found {
		return nil
	}
	text := jsonschema.AppendValue(nil, &result.Value)
	err := j.reader.Validate(text)
	if _, rejected := errors.AsType[*jsonschema.ValidationError](err); !rejected || j.writer.Validate(text) != nil {
		return nil
	}
	return &report.Witness{Bytes: text, Value: text, Error: err.Error()}
}
