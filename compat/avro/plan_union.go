package avro

import (
	"slices"

	"github.com/registryd/registryd/schema/avro"
)

// maxGuesses bounds the search for records of the same shape, which is quadratic in the size
// of a union. It only decides how a refused record fails, never whether it is refused.
const maxGuesses = 10_000

func (p *planner) fromUnion(writer, reader *avro.Node) *step {
	s := p.newStep(writer, reader, fromUnion)
	s.branches = make([]*step, len(writer.Branches))
	byPosition := p.matchesByPosition(writer, reader)
	var names map[string]bool
	if len(p.renames) > 0 {
		names = map[string]bool{}
	}
	for i, branch := range writer.Branches {
		switch {
		case names[p.name(branch)]:
			s.branches[i] = p.newStep(branch, reader, aliasClash)
		case byPosition:
			s.branches[i] = p.toUnion(branch, reader, i)
		default:
			s.branches[i] = p.resolve(branch, reader)
		}
		if names != nil {
			names[p.name(branch)] = true
		}
	}
	return s
}

func (p *planner) toUnion(writer, union *avro.Node, branch int) *step {
	if branch < 0 {
		return p.newStep(writer, union, noBranch)
	}
	s := p.newStep(writer, union, toUnion)
	s.branch, s.inner = branch, p.resolve(writer, union.Branches[branch])
	return s
}

// pickBranch returns the branch that a value is read into, or -1: one of the same type, or
// else the first that it promotes to.
func (p *planner) pickBranch(writer, union *avro.Node) int {
	if i := union.Index(p.name(writer)); i >= 0 && union.Branches[i].Kind == writer.Kind {
		return i
	}
	switch {
	case writer.Kind == avro.Record:
		return p.pickRecord(writer, union)
	case writer.Kind.Named() && p.derived:
		return p.lookalike(writer, union)
	default:
		return slices.IndexFunc(union.Branches, func(b *avro.Node) bool { return promotion(writer.Kind, b.Kind) != mismatch })
	}
}

// namesake returns the last branch with the writer's kind and short name, or -1.
func (p *planner) namesake(writer, union *avro.Node, usable func(*avro.Node) bool) int {
	short := shortName(p.name(writer))
	for _, i := range slices.Backward(p.branchNames.find(union, short)) {
		if branch := union.Branches[i]; branch.Kind == writer.Kind && hasShortName(branch, short) && (usable == nil || usable(branch)) {
			return i
		}
	}
	return -1
}

// branchNames finds a union's named branches by short name or alias, without a scan for each.
type branchNames struct {
	unions map[*avro.Node]map[string][]int
}

func (b *branchNames) find(union *avro.Node, name string) []int {
	byName := b.unions[union]
	if byName == nil {
		byName = map[string][]int{}
		for i, branch := range union.Branches {
			for _, key := range append([]string{branch.ShortName()}, branch.Aliases...) {
				byName[key] = append(byName[key], i)
			}
		}
		if b.unions == nil {
			b.unions = map[*avro.Node]map[string][]int{}
		}
		b.unions[union] = byName
	}
	return byName[name]
}

func hasShortName(n *avro.Node, short string) bool {
	dot := len(n.Name) - len(short) - 1
	return n.Name == short || dot >= 0 && n.Name[dot] == '.' && n.Name[dot+1:] == short
}

// lookalike returns the writer's namesake, or else the only branch of its kind, or -1.
func (p *planner) lookalike(writer, union *avro.Node) int {
	if i := p.namesake(writer, union, nil); i >= 0 {
		return i
	}
	sameKind := func(b *avro.Node) bool { return b.Kind == writer.Kind }
	if i := slices.IndexFunc(union.Branches, sameKind); !slices.ContainsFunc(union.Branches[i+1:], sameKind) {
		return i
	}
	return -1
}

// pickRecord follows Java, which settles for any record whose fields fit, and prefers a namesake.
func (p *planner) pickRecord(writer, union *avro.Node) int {
	fits := func(branch *avro.Node) bool {
		s := p.resolve(writer, branch)
		return !s.fails() && !slices.ContainsFunc(s.fields, (*step).fails)
	}
	if i := p.namesake(writer, union, fits); i >= 0 {
		return i
	}
	// A namesake that does not fit is refused either way, and shows the real culprit.
	if i := p.namesake(writer, union, nil); i >= 0 {
		return i
	}
	for i := 0; i < len(union.Branches) && p.guesses < maxGuesses; i++ {
		if p.guesses++; union.Branches[i].Kind == avro.Record && fits(union.Branches[i]) {
			return i
		}
	}
	if p.derived {
		return p.lookalike(writer, union)
	}
	return -1
}

// matchesByPosition reports whether Java pairs two unions' branches by position and not by name.
// It does if nothing but namespaces differs between them, at any depth.
func (p *planner) matchesByPosition(writer, reader *avro.Node) bool {
	sameName := func(w, r *avro.Node) bool { return p.name(w) == r.BranchName() }
	if p.derived || len(writer.Branches) != len(reader.Branches) || slices.EqualFunc(writer.Branches, reader.Branches, sameName) {
		return false
	}
	if p.equivalent == nil {
		p.equivalent = map[typePair]bool{}
	}
	var assumed []typePair
	if p.equivalentTypes(writer, reader, &assumed) {
		return true
	}
	for _, pair := range assumed {
		if p.equivalent[pair] { // perhaps only because a record further up was assumed to be
			delete(p.equivalent, pair)
		}
	}
	return false
}

func (p *planner) equivalentTypes(writer, reader *avro.Node, assumed *[]typePair) bool {
	equivalent := func(w, r *avro.Node) bool { return p.equivalentTypes(w, r, assumed) }
	switch {
	case writer.Kind != reader.Kind, writer.Kind.Named() && !p.namesAgree(writer, reader):
		return false
	case writer.Elem != nil:
		return equivalent(writer.Elem, reader.Elem)
	case writer.Kind != avro.Record:
		return writer.Size == reader.Size && slices.Equal(writer.Symbols, reader.Symbols) &&
			slices.EqualFunc(writer.Branches, reader.Branches, equivalent)
	}
	pair := typePair{writer, reader}
	if result, known := p.equivalent[pair]; known {
		return result
	}
	p.equivalent[pair], *assumed = true, append(*assumed, pair)
	aliased := p.aliasedFields(writer, reader)
	result := slices.EqualFunc(writer.Fields, reader.Fields, func(w, r avro.Field) bool {
		if target, ok := aliased[w.Name]; ok {
			w.Name = reader.Fields[target].Name
		}
		return w.Name == r.Name && equivalent(w.Type, r.Type)
	})
	p.equivalent[pair] = result
	return result
}
