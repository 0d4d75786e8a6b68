package avro

import (
	"cmp"
	"slices"

	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

type opcode uint8

const (
	// These check a value and leave its bytes to be copied with their neighbours'.
	opBool opcode = iota
	opInt
	opLong
	opFixed // n bytes
	opBytes
	opText
	opEnum       // one of n symbols
	opOptional   // a union whose branch null takes no bytes; the next n ops read the other one
	opUnion      // one of the branches
	opCollection // items of at least n bytes, each read by body
	opCall       // a record's body

	// These change the output.
	opInsert     // data
	opDrop       // what body reads
	opToReal     // a number of kind from, as one of kind to
	opMapIndex   // an enum's symbol or a union's branch, to the reader's
	opReorder    // the branches, in another order
	opUnreadable // notes a failure; only the plan of an incompatible change has it
)

// op is one instruction of a converter.
type op struct {
	code     opcode
	from, to avro.Kind
	null     byte
	n        int
	*operands
}

// operands are kept apart so that the common ops stay small.
type operands struct {
	body     []op
	branches [][]op
	// targets holds the reader's index for each of the writer's, or -1 to write none.
	// For opReorder it lists the branches in the order of the output.
	targets []int32
	data    []byte
	failure failure
}

// failure is a value that the reader cannot take.
type failure struct {
	step *step
	// member is the name of the field or symbol at fault, if there is one.
	member string
	cause  string
}

// maxInlined bounds the records that are copied into their users, so that sharing cannot multiply ops.
const maxInlined = 24

// compiler turns steps into ops.
type compiler struct {
	// same plans the reading of a writer's type as itself.
	same             planner
	converts, checks map[*step]*compiledType
	sizes            avro.MinSizes
}

type compiledType struct {
	operands
	done bool
}

func newCompiler() *compiler {
	return &compiler{
		same: planner{identical: true}, sizes: avro.MinSizes{},
		converts: map[*step]*compiledType{}, checks: map[*step]*compiledType{},
	}
}

func (c *compiler) converter(plan *step, limits wire.Limits) *Converter {
	convert := direct(c.convert(nil, plan))
	return &Converter{
		plan: plan, convert: convert, check: direct(c.check(nil, plan)), limits: limits,
		unchanged: !edits(convert, map[*operands]bool{}),
	}
}

// direct saves the call of a top record that is too large to be inlined.
func direct(ops []op) []op {
	if len(ops) == 1 && ops[0].code == opCall {
		return ops[0].body
	}
	return ops
}

// edits reports whether running ops can change a value's bytes.
func edits(ops []op, seen map[*operands]bool) bool {
	return slices.ContainsFunc(ops, func(o op) bool {
		if o.code >= opInsert || o.operands == nil || seen[o.operands] {
			return o.code >= opInsert
		}
		seen[o.operands] = true
		return edits(o.body, seen) || slices.ContainsFunc(o.branches, func(branch []op) bool { return edits(branch, seen) })
	})
}

// fieldStep returns the step of a writer's field, which for a dropped one reads it as it is.
func (c *compiler) fieldStep(record *step, index int) *step {
	if s := record.fields[index]; s != nil {
		return s
	}
	written := record.writer.Fields[index].Type
	return c.same.resolve(written, written)
}

// check appends ops that only validate what s reads.
func (c *compiler) check(ops []op, s *step) []op {
	switch s.action {
	case toUnion:
		return c.check(ops, s.inner)
	case fromUnion:
		return appendUnion(ops, c.eachBranch(s, c.check))
	case eachItem:
		return append(ops, c.collection(s, c.check))
	case mapFields:
		return shared(ops, s, c.checks, func() (body []op) {
			for i := range s.fields {
				body = c.check(body, c.fieldStep(s, i))
			}
			return body
		})
	case mismatch, noBranch, aliasClash:
		return c.check(ops, c.same.resolve(s.writer, s.writer))
	}
	switch w := s.writer; {
	case w.Kind == avro.Boolean:
		return append(ops, op{code: opBool})
	case w.Kind == avro.Int:
		return append(ops, op{code: opInt})
	case w.Kind == avro.Long:
		return append(ops, op{code: opLong})
	case w.Kind == avro.Enum:
		return append(ops, op{code: opEnum, n: len(w.Symbols)})
	case w.Kind == avro.String || s.reader.Kind == avro.String:
		return append(ops, op{code: opText})
	case w.Kind == avro.Bytes:
		return append(ops, op{code: opBytes})
	case c.sizes.Of(w) > 0:
		return append(ops, op{code: opFixed, n: c.sizes.Of(w)})
	default:
		return ops
	}
}

// convert appends ops that validate what s reads and write it for the reader.
func (c *compiler) convert(ops []op, s *step) []op {
	switch s.action {
	case keep:
		return c.check(ops, s)
	case toReal:
		return append(ops, op{code: opToReal, from: s.writer.Kind, to: s.reader.Kind})
	case mapSymbol:
		return shared(ops, s, c.converts, func() []op { return c.symbols(s) })
	case mapFields:
		return shared(ops, s, c.converts, func() []op { return c.fields(s) })
	case eachItem:
		return append(ops, c.collection(s, c.convert))
	case toUnion:
		return c.convert(append(ops, insert(wire.AppendLong(nil, int64(s.branch)))), s.inner)
	case fromUnion:
		return c.union(ops, s)
	default:
		return c.check(append(ops, unreadable(s, "", mismatchCause(s))), s)
	}
}

// shared appends a named type's ops, which build makes only once.
func shared(ops []op, s *step, known map[*step]*compiledType, build func() []op) []op {
	compiled := known[s]
	if compiled == nil {
		compiled = new(compiledType)
		known[s] = compiled
		compiled.body, compiled.done = build(), true
	}
	if compiled.done && len(compiled.body) <= maxInlined {
		return append(ops, compiled.body...)
	}
	return append(ops, op{code: opCall, operands: &compiled.operands})
}

func insert(data []byte) op { return op{code: opInsert, operands: &operands{data: data}} }

func (c *compiler) collection(s *step, compile func([]op, *step) []op) op {
	var body []op
	size := c.sizes.OfItem(s.writer)
	if s.writer.Kind == avro.Map {
		body = []op{{code: opText}}
	}
	return op{code: opCollection, n: size, operands: &operands{body: compile(body, s.inner)}}
}

func (c *compiler) eachBranch(s *step, compile func([]op, *step) []op) [][]op {
	branches := make([][]op, len(s.branches))
	for i, branch := range s.branches {
		if branch.action == toUnion {
			branch = branch.inner
		}
		branches[i] = compile(nil, branch)
	}
	return branches
}

func appendUnion(ops []op, branches [][]op) []op {
	if len(branches) == 2 {
		if null := slices.IndexFunc(branches, func(b []op) bool { return len(b) == 0 }); null >= 0 {
			other := branches[1-null]
			return append(append(ops, op{code: opOptional, null: byte(null), n: len(other)}), other...)
		}
	}
	return append(ops, op{code: opUnion, operands: &operands{branches: branches}})
}

func (c *compiler) union(ops []op, s *step) []op {
	branches := c.eachBranch(s, c.convert)
	targets := make([]int32, len(branches))
	for i, branch := range s.branches {
		if targets[i] = -1; branch.action == toUnion {
			targets[i] = int32(branch.branch)
		}
	}
	if inPlace(targets) {
		return appendUnion(ops, branches)
	}
	return append(ops, op{code: opMapIndex, operands: &operands{branches: branches, targets: targets}})
}

func inPlace(targets []int32) bool {
	for i, target := range targets {
		if int(target) != i {
			return false
		}
	}
	return true
}

func (c *compiler) symbols(s *step) []op {
	if inPlace(s.targets) {
		return c.check(nil, s)
	}
	branches := make([][]op, len(s.targets))
	for i, symbol := range s.writer.Symbols {
		if s.targets[i] < 0 {
			branches[i] = []op{unreadable(s, symbol, "the enum "+s.reader.Name+" has no symbol "+symbol+" and no default")}
		}
	}
	return []op{{code: opMapIndex, operands: &operands{branches: branches, targets: s.targets}}}
}

// segment is a run of fields that follow each other in the input and in the output.
type segment struct {
	ops   []op
	first int32 // the reader's position of its first field
}

func (c *compiler) fields(s *step) []op {
	// The first segment holds the defaults that come before any written field.
	ops, next := c.defaults(nil, s, 0)
	if s.clashes {
		ops = append(ops, unreadable(s, "", "aliases give two fields of "+s.writer.Name+" the same name"))
	}
	if s.spoilsDefault {
		ops = append(ops, unreadable(s, "", "a default of type "+s.writer.Name+" is invalid once aliases rename its fields"))
	}
	var segments []segment
	current := segment{ops: ops, first: -1}
	for i, target := range s.targets {
		if target < 0 {
			current.ops = appendDrop(current.ops, c.check(nil, c.fieldStep(s, i)))
			continue
		}
		if target != next {
			segments, current = append(segments, current), segment{first: target}
		}
		current.ops, next = c.defaults(c.convert(current.ops, s.fields[i]), s, target+1)
	}
	segments = slices.DeleteFunc(append(segments, current), func(g segment) bool { return len(g.ops) == 0 })
	return reordered(segments)
}

// defaults appends the defaults of the reader's fields from position on, up to the next written one.
func (c *compiler) defaults(ops []op, s *step, position int32) ([]op, int32) {
	var data []byte
	for ; int(position) < len(s.sources) && s.sources[position] < 0; position++ {
		f := &s.reader.Fields[position]
		var err error
		if data, err = f.AppendDefault(data); err != nil || f.DefaultError() != nil {
			ops = append(ops, unreadable(s, f.Name, missingFieldCause(f)))
		}
	}
	if len(data) > 0 {
		ops = append(ops, insert(data))
	}
	return ops, position
}

func appendDrop(ops, body []op) []op {
	if len(body) == 0 {
		return ops
	}
	return append(ops, op{code: opDrop, operands: &operands{body: body}})
}

func reordered(segments []segment) []op {
	order, branches := make([]int32, len(segments)), make([][]op, len(segments))
	for i, g := range segments {
		order[i], branches[i] = int32(i), g.ops
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(segments[a].first, segments[b].first) })
	if inPlace(order) {
		return slices.Concat(branches...)
	}
	return []op{{code: opReorder, operands: &operands{branches: branches, targets: order}}}
}

func unreadable(s *step, member, cause string) op {
	return op{code: opUnreadable, operands: &operands{failure: failure{s, member, cause}}}
}

func missingFieldCause(f *avro.Field) string {
	if err := f.DefaultError(); err != nil {
		return `the record has no field "` + f.Name + `", and the default cannot be used: ` + err.Error()
	}
	return `the record has no field "` + f.Name + `", and there is no default`
}

func mismatchCause(s *step) string {
	if s.action == aliasClash {
		return "aliases give " + s.writer.Name + " the name of another branch"
	}
	return "found " + describe(s.writer) + ", expected " + describe(s.reader)
}
