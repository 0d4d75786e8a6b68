// Package avro judges changes between Avro schemas and converts records across them.
//
// Resolution is written once. A plan pairs each type of the writer with one of the reader, the
// way Apache Avro Java 1.12 does. The report is read off that plan, and the converter runs it.
package avro

import (
	"github.com/registryd/registryd/schema/avro"
)

// action is what a step does with a value.
type action uint8

const (
	keep       action = iota // the bytes stay as they are
	toReal                   // a number becomes a float or double
	mapSymbol                // an enum's index is looked up
	mapFields                // a record's fields are matched
	eachItem                 // an array's items or a map's values take the inner step
	fromUnion                // each branch of the writer has a step
	toUnion                  // the value takes the inner step into a branch of the reader
	mismatch                 // no value can be read
	noBranch                 // the reader's union has no place for the value
	aliasClash               // aliases give this branch of the writer the name of another
)

// step says how the values of one type are read as another. Steps form a graph like their types.
type step struct {
	writer, reader *avro.Node
	action         action
	// lacksField is set on a record whose reader needs a field that nothing supplies.
	lacksField bool
	// clashes is set on a record if aliases give two of the writer's fields one name.
	clashes bool
	// spoilsDefault is set on a record if an alias renames a field that a writer's default must name.
	spoilsDefault bool
	audited       bool
	// branch is the reader's branch that toUnion picks.
	branch   int
	inner    *step
	branches []*step
	// targets holds the reader's position, or -1, for each field or symbol of the writer.
	targets []int32
	// sources holds the writer's position, or -1, for each field of the reader.
	sources []int32
	// fields holds a step for each field of the writer that has a target.
	fields []*step
}

// fails reports whether Java sees, without looking deeper, that no value survives the step.
func (s *step) fails() bool {
	return s != nil && (s.action == mismatch || s.action == noBranch || s.lacksField)
}

type typePair struct{ writer, reader *avro.Node }

// planner builds the steps between two schemas, one for each pair of named types.
type planner struct {
	writer *avro.Schema
	// renames maps a writer's full names to the reader's, by the reader's aliases.
	renames map[string]string
	// identical says that the reader is the writer, so that aliases have nothing to do.
	identical bool
	derived   bool

	named       map[typePair]*step
	equivalent  map[typePair]bool
	inDefaults  map[*avro.Node]bool
	branchNames branchNames
	spare       []step
	guesses     int
	// fieldAliases is set once a record of the reader is seen to have them.
	fieldAliases bool
}

func newPlanner(writer, reader *avro.Schema, derived bool) *planner {
	p := &planner{writer: writer, derived: derived}
	p.identical = writer == reader || writer.Text() == reader.Text() && writer.Fingerprint() == reader.Fingerprint()
	if renames := reader.TypeAliases(); len(renames) > 0 && !p.identical && !writer.SameStructure(reader) {
		p.renames = renames
	}
	return p
}

// name returns the full name of a writer's type once the reader's aliases are applied.
func (p *planner) name(writer *avro.Node) string {
	if len(p.renames) > 0 && writer.Kind.Named() {
		if renamed, ok := p.renames[writer.Name]; ok {
			return renamed
		}
	}
	return writer.BranchName()
}

// namesAgree reports whether Java takes two named types for one, which it does by their short names.
func (p *planner) namesAgree(writer, reader *avro.Node) bool {
	name := p.name(writer)
	return name == reader.Name || shortName(name) == reader.ShortName()
}

func shortName(full string) string { return (&avro.Node{Name: full}).ShortName() }

// plainSteps are shared by all plans, and need no audit.
var plainSteps = func() (steps [avro.String + 1]*step) {
	for kind := avro.Null; kind <= avro.String; kind++ {
		plain := &avro.Node{Kind: kind}
		steps[kind] = &step{writer: plain, reader: plain, audited: true}
	}
	return steps
}()

// optionalSteps are the same for a union of null and a plain primitive.
var optionalSteps = func() (steps [avro.String + 1]*step) {
	for kind := avro.Boolean; kind <= avro.String; kind++ {
		union := &avro.Node{Kind: avro.Union, Branches: []*avro.Node{plainSteps[avro.Null].writer, plainSteps[kind].writer}}
		steps[kind] = &step{writer: union, reader: union, action: fromUnion, audited: true}
		for i, branch := range union.Branches {
			steps[kind].branches = append(steps[kind].branches,
				&step{writer: branch, reader: union, action: toUnion, branch: i, inner: plainSteps[branch.Kind]})
		}
	}
	return steps
}()

func isPlain(n *avro.Node) bool { return n.Kind.Primitive() && len(n.Props) == 0 }

func (p *planner) newStep(writer, reader *avro.Node, does action) *step {
	if len(p.spare) == cap(p.spare) {
		p.spare = make([]step, 0, min(max(2*cap(p.spare), 8), 256))
	}
	p.spare = p.spare[:len(p.spare)+1]
	s := &p.spare[len(p.spare)-1]
	s.writer, s.reader, s.action = writer, reader, does
	return s
}

func (p *planner) resolve(writer, reader *avro.Node) *step {
	if writer == reader {
		if isPlain(writer) {
			return plainSteps[writer.Kind]
		}
		if b := writer.Branches; len(b) == 2 && b[0].Kind == avro.Null && isPlain(b[0]) && isPlain(b[1]) {
			return optionalSteps[b[1].Kind]
		}
	}
	switch {
	case writer.Kind == avro.Union:
		return p.fromUnion(writer, reader)
	case reader.Kind == avro.Union:
		return p.toUnion(writer, reader, p.pickBranch(writer, reader))
	case writer.Kind != reader.Kind:
		return p.newStep(writer, reader, promotion(writer.Kind, reader.Kind))
	case writer.Kind.Named():
		return p.namedPair(writer, reader)
	case writer.Elem != nil:
		s := p.newStep(writer, reader, eachItem)
		s.inner = p.resolve(writer.Elem, reader.Elem)
		return s
	default:
		return p.newStep(writer, reader, keep)
	}
}

// promotion returns how a value of one kind is read as another kind.
func promotion(from, to avro.Kind) action {
	switch {
	case from == avro.Int && to == avro.Long, from == avro.String && to == avro.Bytes, from == avro.Bytes && to == avro.String:
		return keep
	case from >= avro.Int && from < to && to <= avro.Double:
		return toReal
	default:
		return mismatch
	}
}

func (p *planner) namedPair(writer, reader *avro.Node) *step {
	if s := p.named[typePair{writer, reader}]; s != nil {
		return s
	}
	s := p.newStep(writer, reader, keep)
	if p.named == nil {
		p.named = map[typePair]*step{}
	}
	p.named[typePair{writer, reader}] = s
	switch {
	case writer.Kind == avro.Record: // Java reads a record whatever its name
		p.matchFields(s)
	case !p.derived && !p.namesAgree(writer, reader), writer.Size != reader.Size:
		s.action = mismatch
	case writer.Kind == avro.Enum:
		matchSymbols(s)
	}
	return s
}

func matchSymbols(s *step) {
	s.action = mapSymbol
	s.targets = make([]int32, len(s.writer.Symbols))
	fallback := s.reader.Index(s.reader.DefaultSymbol)
	for i, symbol := range s.writer.Symbols {
		target := i
		if i >= len(s.reader.Symbols) || s.reader.Symbols[i] != symbol {
			target = s.reader.Index(symbol)
		}
		if target < 0 {
			target = fallback
		}
		s.targets[i] = int32(target)
	}
}

// aliasedFields maps each field alias of the reader to the last field that has it. Java applies
// them only to a record that has the reader's full name, or gets it by an alias.
func (p *planner) aliasedFields(writer, reader *avro.Node) map[string]int {
	var aliased map[string]int
	for i := range reader.Fields {
		for _, alias := range reader.Fields[i].Aliases {
			if aliased == nil {
				aliased = map[string]int{}
			}
			aliased[alias] = i
		}
	}
	if aliased == nil || p.identical {
		return nil
	}
	if p.fieldAliases = true; !p.derived && p.name(writer) != reader.Name {
		return nil
	}
	return aliased
}

func (p *planner) matchFields(s *step) {
	written, wanted := s.writer.Fields, s.reader.Fields
	positions := make([]int32, len(written)+len(wanted))
	s.action, s.fields = mapFields, make([]*step, len(written))
	s.targets, s.sources = positions[:len(written)], positions[len(written):]
	for i := range s.sources {
		s.sources[i] = -1
	}
	aliased, next := p.aliasedFields(s.writer, s.reader), 0
	for i := range written {
		target := next // most fields follow their neighbour
		if next >= len(wanted) || wanted[next].Name != written[i].Name {
			target = s.reader.Index(written[i].Name)
		}
		if aliased != nil {
			if byAlias, ok := aliased[written[i].Name]; ok {
				s.spoilsDefault = s.spoilsDefault || byAlias != target && written[i].Default == "" && p.inDefault(s.writer)
				target = byAlias
			}
		}
		if target >= 0 && s.sources[target] >= 0 {
			s.clashes, target = true, -1
		}
		if s.targets[i] = int32(target); target >= 0 {
			s.sources[target], next = int32(i), target+1
			s.fields[i] = p.resolve(written[i].Type, wanted[target].Type)
		}
	}
	for i, source := range s.sources {
		s.lacksField = s.lacksField || source < 0 && wanted[i].Default == ""
	}
}
