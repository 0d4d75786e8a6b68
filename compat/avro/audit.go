package avro

import (
	"slices"
	"strconv"

	"github.com/registryd/registryd/schema/avro"
)

// enter audits the step that a hop leads to.
func (a *auditor) enter(from *step, index int, to *step) {
	if !to.audited {
		a.trail = append(a.trail, hop{from, index})
		a.audit(to)
		a.trail = a.trail[:len(a.trail)-1]
	}
}

func (a *auditor) audit(s *step) {
	if s.audited {
		return
	}
	s.audited = true
	switch s.action {
	case fromUnion:
		a.auditBranches(s)
	case toUnion:
		a.noteTypes(&wrappedInUnion, s)
		a.auditChosenBranch(s)
	case noBranch:
		a.auditMissingBranch(s)
	case mismatch:
		a.auditMismatch(s)
	default:
		a.auditName(s)
		a.auditPromotion(s)
		a.auditLogical(s)
		a.auditAnnotations(s)
		switch s.action {
		case eachItem:
			a.enter(s, 0, s.inner)
		case mapSymbol:
			a.auditSymbols(s)
		case mapFields:
			a.auditFields(s)
		}
	}
}

func (a *auditor) auditMismatch(s *step) {
	w, r := s.writer, s.reader
	if w.Kind != r.Kind {
		if w.String() == r.String() { // one name or logical type on two kinds
			a.note(&typeChanged, finding{step: s, old: w.Kind.String() + " " + w.String(), new: r.Kind.String() + " " + r.String()})
		} else {
			a.noteTypes(&typeChanged, s)
		}
		return
	}
	if !a.derived && !a.namesAgree(w, r) {
		if renamed := a.name(w); renamed != w.Name {
			a.note(&aliasRedirects, finding{step: s, old: w.Name, new: r.Name, other: renamed})
		} else {
			a.note(&renamedWithoutAlias, finding{step: s, old: w.Name, new: r.Name})
		}
	}
	if w.Size != r.Size {
		a.note(&sizeChanged, finding{step: s, old: strconv.Itoa(w.Size), new: strconv.Itoa(r.Size)})
	}
}

func (a *auditor) auditName(s *step) {
	w, r := s.writer, s.reader
	if w.Name == r.Name || a.derived {
		return
	}
	f, hops := finding{step: s, old: w.Name, new: r.Name, other: a.name(w)}, len(a.trail)
	switch {
	case confluentNamesMatch(w, r):
		a.note(&typeRenamed, f)
	case f.other != w.Name && f.other != r.Name:
		a.note(&aliasRedirects, f)
	case w.Namespace() == "" && r.Namespace() != "":
		a.note(&aliasOutsideNamespace, f)
	case hops >= 2 && a.trail[hops-2].from.action == fromUnion && a.trail[hops-1].from.action == toUnion:
		a.note(&branchRenamed, f)
	default:
		a.note(&renameRefused, f)
	}
}

func (a *auditor) auditPromotion(s *step) {
	var promoted *rule
	switch from, to := s.writer.Kind, s.reader.Kind; {
	case from == to:
		return
	case from == avro.Bytes:
		promoted = &bytesToString
	case s.action == keep:
		promoted = &widened
	case to == avro.Float || from == avro.Long:
		promoted = &rounded
	default:
		promoted = &promotedExactly
	}
	a.note(promoted, finding{step: s, old: s.writer.Kind.String(), new: s.reader.Kind.String()})
}

func (a *auditor) auditLogical(s *step) {
	switch w, r := s.writer, s.reader; {
	case w.Logical == r.Logical && w.Scale == r.Scale && w.Precision == r.Precision:
	case w.Logical == avro.NoLogical:
		a.noteTypes(&logicalAdded, s)
	case r.Logical == avro.NoLogical:
		a.noteTypes(&logicalRemoved, s)
	case w.Logical != r.Logical:
		a.noteTypes(&logicalChanged, s)
	case w.Scale != r.Scale:
		a.noteTypes(&scaleChanged, s)
	case w.Precision > r.Precision:
		a.noteTypes(&precisionNarrowed, s)
	default:
		a.noteTypes(&precisionWidened, s)
	}
}

func (a *auditor) auditAnnotations(s *step) {
	if a.opts.Brief {
		return
	}
	w, r := s.writer, s.reader
	sameLogical := w.Logical == r.Logical && w.Scale == r.Scale && w.Precision == r.Precision
	a.noteAnnotations(finding{step: s}, w.Doc, r.Doc,
		w.Name == r.Name && !slices.Equal(w.Aliases, r.Aliases), sameLogical && !avro.SameProps(w.Props, r.Props))
	if w.DefaultSymbol != r.DefaultSymbol {
		a.note(&defaultChanged, finding{step: s, old: w.DefaultSymbol, new: r.DefaultSymbol})
	}
}

func (a *auditor) noteAnnotations(f finding, oldDoc, newDoc string, aliasesDiffer, attributesDiffer bool) {
	if aliasesDiffer {
		f.other = "aliases"
		a.note(&annotationChanged, f)
	}
	if attributesDiffer {
		f.other = "attributes"
		a.note(&annotationChanged, f)
	}
	if oldDoc != newDoc {
		f.old, f.new, f.other = oldDoc, newDoc, "doc"
		a.note(&annotationChanged, f)
	}
}

func (a *auditor) auditSymbols(s *step) {
	w, r := s.writer, s.reader
	if slices.Equal(w.Symbols, r.Symbols) {
		return
	}
	moved := false
	for i, symbol := range w.Symbols {
		switch target := int(s.targets[i]); {
		case target < 0:
			a.note(&symbolRemoved, finding{step: s, old: symbol, member: i})
		case r.Symbols[target] != symbol:
			a.note(&symbolFallsBack, finding{step: s, old: symbol, new: r.DefaultSymbol})
		case target != i && !moved: // one insertion moves every later symbol, so the first stands for all
			moved = true
			a.note(&symbolMoved, finding{step: s, old: position(i), new: position(target), other: symbol})
		}
	}
	for _, symbol := range r.Symbols {
		if a.wants(&symbolAdded) && w.Index(symbol) < 0 {
			a.note(&symbolAdded, finding{step: s, new: symbol})
		}
	}
}

func position(index int) string { return "position " + strconv.Itoa(index+1) }

// auditBranches judges a union of the writer.
func (a *auditor) auditBranches(s *step) {
	if s.reader.Kind != avro.Union {
		a.noteTypes(&unwrappedFromUnion, s)
	}
	// taken counts the writer's branches that each branch of the reader receives.
	taken := make([]int, max(len(s.reader.Branches), 1))
	for _, b := range s.branches {
		if b.action != noBranch && b.action != mismatch && b.action != aliasClash {
			taken[b.branch]++
		}
	}
	for i, b := range s.branches {
		a.trail = append(a.trail, hop{s, i})
		a.auditBranch(s, i, taken[b.branch] > 1)
		a.trail = a.trail[:len(a.trail)-1]
	}
	if s.writer.Optional() != nil && s.reader.Optional() != nil {
		return // the one branch that can differ has been judged
	}
	for i, branch := range s.reader.Branches {
		if taken[i] == 0 && a.wants(&branchAdded) {
			a.note(&branchAdded, finding{step: s, new: branch.String()})
		}
	}
}

func (a *auditor) auditBranch(union *step, index int, sharesTarget bool) {
	s := union.branches[index]
	target := s.reader
	if s.action == toUnion {
		target = s.inner.reader
	}
	switch {
	case s.action == aliasClash:
		a.note(&branchesMerged, finding{step: s, old: s.writer.Name, new: a.name(s.writer)})
	case s.action == noBranch:
		a.auditMissingBranch(s)
	case s.writer.Kind != target.Kind && s.action == mismatch:
		a.note(&branchUnwrapped, finding{step: s, old: s.writer.String(), new: target.String()})
	case s.action != mismatch && s.writer.Kind.Named() && s.writer.Name != target.Name && a.name(s.writer) != target.Name &&
		(sharesTarget || union.writer.Index(target.Name) >= 0):
		misread := &branchMisread
		if confluentNamesMatch(s.writer, target) {
			misread = &branchMisreadAsNamesake
		}
		a.note(misread, finding{step: s, old: s.writer.Name, new: target.Name})
	case s.action == toUnion:
		if s.branch != index && a.wants(&branchMoved) {
			a.note(&branchMoved, finding{step: s, old: position(index), new: position(s.branch), other: s.writer.String()})
		}
		a.auditChosenBranch(s)
	default:
		a.audit(s)
	}
}

// auditChosenBranch judges the branch that Java reads a value into.
func (a *auditor) auditChosenBranch(s *step) {
	outer := a.union
	a.union = s
	a.enter(s, 0, s.inner)
	a.union = outer
}

// auditMissingBranch names the likely cause of a value having no branch: its type moved, was renamed or changed.
func (a *auditor) auditMissingBranch(s *step) {
	union := a.writerUnion()
	if s.writer.Kind.Named() {
		if i := a.namesake(s.writer, s.reader, nil); i >= 0 {
			a.note(&movedInUnion, finding{step: s, old: s.writer.Name, new: s.reader.Branches[i].Name})
			return
		}
		if i := a.lookalike(s.writer, s.reader); i >= 0 && (union == nil || union.Index(s.reader.Branches[i].Name) < 0) {
			a.note(&branchReplaced, finding{step: s, old: s.writer.Name, new: s.reader.Branches[i].Name})
			return
		}
	}
	switch other := s.reader.Optional(); {
	case union == nil:
		a.noteTypes(&noMatchingBranch, s)
	case other != nil && union.Optional() == s.writer:
		a.note(&optionalTypeChanged, finding{step: s, old: s.writer.String(), new: other.String()})
	default:
		a.note(&branchRemoved, finding{step: s, old: s.writer.String()})
	}
}

// writerUnion returns the union whose branch the step at hand reads, or nil.
func (a *auditor) writerUnion() *avro.Node {
	if last := len(a.trail) - 1; last >= 0 && a.trail[last].from.action == fromUnion {
		return a.trail[last].from.writer
	}
	return nil
}
