package solver

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// language is a regular expression in Go's syntax that a string must or must not contain a match of.
type language struct {
	expression string
	matches    bool
}

// automaton runs several expressions side by side. Its states are built as they are reached.
type automaton struct {
	*Solver
	programs []program
	// alphabet has one rune of each class that the programs tell apart.
	alphabet []rune
	states   map[string]*textState
	// seesWords says that some program looks at word boundaries.
	seesWords bool
}

type program struct {
	*syntax.Prog
	matches bool
}

// textState is where every program stands after some text.
type textState struct {
	threads []threads
	// last stands for the rune before: edge at the start, and otherwise one of its side of a word boundary.
	last    rune
	accepts bool
	// next has an entry for each rune of the alphabet, nil where no string can follow.
	next []*textState
}

// threads are the instructions that one program goes on from, unless it has matched already.
type threads struct {
	at      []uint32
	matched bool
}

// shortestString returns a shortest string, of a length in runes within the bounds, that is in all the languages.
// It leaves out the expressions that it cannot follow, so the string needs checking, while None is certain.
func (s *Solver) shortestString(languages []language, least, most int) (string, Outcome) {
	a := automaton{Solver: s, states: map[string]*textState{}}
	for _, l := range languages {
		if prog := compileExpression(l.expression); prog != nil && s.spend(20+len(prog.Inst)) {
			a.programs = append(a.programs, program{prog, l.matches})
			a.seesWords = a.seesWords || looksAt(prog, syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary)
		}
	}
	a.chooseAlphabet()
	type position struct {
		state *textState
		// length stops counting at least, from where only the state matters.
		length int
	}
	type visit struct {
		state          *textState
		length, parent int
		last           rune
	}
	queue, seen := []visit{{state: a.newState(make([]threads, len(a.programs)), edge)}}, map[position]bool{}
	for i := 0; i < len(queue) && queue[i].length <= most; i++ {
		at := queue[i]
		if at.state.accepts && at.length >= least {
			text := make([]rune, at.length)
			for ; at.length > 0; at = queue[at.parent] {
				text[at.length-1] = at.last
			}
			return string(text), Found
		}
		if !s.spend(1) {
			return "", Unknown
		}
		for j, next := range a.successors(at.state) {
			if p := (position{next, min(at.length+1, least)}); next != nil && !seen[p] {
				seen[p], queue = true, append(queue, visit{next, at.length + 1, i, a.alphabet[j]})
			}
		}
	}
	if s.Exhausted() {
		return "", Unknown
	}
	return "", None
}

// compileExpression returns nil for an expression that looks at line boundaries.
func compileExpression(expression string) *syntax.Prog {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil
	}
	prog, err := syntax.Compile(parsed.Simplify())
	if err != nil || looksAt(prog, syntax.EmptyBeginLine|syntax.EmptyEndLine) {
		return nil
	}
	return prog
}

func looksAt(prog *syntax.Prog, boundaries syntax.EmptyOp) bool {
	return slices.ContainsFunc(prog.Inst, func(inst syntax.Inst) bool {
		return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&boundaries != 0
	})
}

// edge stands for the start or the end of the text, where a rune would be.
const edge = -1

// side returns one rune for all that are alike to the programs' boundaries.
func (a *automaton) side(r rune) rune {
	if a.seesWords && syntax.IsWordChar(r) {
		return 'x'
	}
	return ' '
}

// readable lists the runes that a witness should use if it can, best first.
const readable = "xabcdefghijklmnopqrstuvwyz0123456789XABCDEFGHIJKLMNOPQRSTUVWYZ-_.:/@+!#$%*=? é"

func (a *automaton) chooseAlphabet() {
	var tests []*syntax.Inst
	starts := []rune{0, 0xE000}
	seen := map[string]bool{}
	for _, p := range a.programs {
		for i := range p.Inst {
			inst := &p.Inst[i]
			if len(inst.Rune) == 0 || seen[runesKey(inst)] {
				continue
			}
			seen[runesKey(inst)], tests = true, append(tests, inst)
			for _, r := range inst.Rune {
				starts = append(starts, r, r+1)
				for folded := unicode.SimpleFold(r); len(inst.Rune) == 1 && folded != r; folded = unicode.SimpleFold(folded) {
					starts = append(starts, folded, folded+1)
				}
			}
		}
	}
	slices.Sort(starts)
	clear(seen)
	class := make([]byte, len(tests)+1)
	for _, r := range append([]rune(readable), slices.Compact(starts)...) {
		if !utf8.ValidRune(r) || !a.spend(len(tests)/32) {
			continue
		}
		for i, test := range tests {
			if class[i] = 0; test.MatchRune(r) {
				class[i] = 1
			}
		}
		if class[len(tests)] = byte(a.side(r)); !seen[string(class)] {
			seen[string(class)], a.alphabet = true, append(a.alphabet, r)
		}
	}
}

// runesKey is equal for instructions that match the same runes.
func runesKey(inst *syntax.Inst) string {
	key := binary.AppendUvarint(nil, uint64(inst.Arg))
	for _, r := range inst.Rune {
		key = binary.AppendUvarint(key, uint64(r))
	}
	return string(key)
}

func (a *automaton) newState(all []threads, last rune) *textState {
	state := &textState{threads: all, last: last, accepts: true}
	for i, p := range a.programs {
		if a.advance(p, all[i], syntax.EmptyOpContext(last, edge)).matched != p.matches {
			state.accepts = false
		}
	}
	return state
}

// advance follows the instructions that read nothing, and starts a new match, since patterns are not anchored.
func (a *automaton) advance(p program, from threads, context syntax.EmptyOp) (to threads) {
	if from.matched {
		return from
	}
	seen := map[uint32]bool{}
	for todo := append(slices.Clone(from.at), uint32(p.Start)); len(todo) > 0; {
		pc := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &p.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return threads{matched: true}
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				todo = append(todo, inst.Out)
			}
		case syntax.InstFail:
		default:
			to.at = append(to.at, pc)
		}
	}
	a.spend(1 + len(seen)/2)
	return to
}

func (a *automaton) successors(state *textState) []*textState {
	if state.next == nil {
		ready := map[rune][]threads{}
		state.next = make([]*textState, len(a.alphabet))
		for j, r := range a.alphabet {
			side := a.side(r)
			if ready[side] == nil {
				for i, p := range a.programs {
					ready[side] = append(ready[side], a.advance(p, state.threads[i], syntax.EmptyOpContext(state.last, side)))
				}
			}
			state.next[j] = a.read(ready[side], r)
		}
	}
	return state.next
}

func (a *automaton) read(ready []threads, r rune) *textState {
	after := make([]threads, len(ready))
	key := utf8.AppendRune(nil, a.side(r))
	for i, p := range a.programs {
		t := threads{matched: ready[i].matched}
		for _, pc := range ready[i].at {
			if p.Inst[pc].MatchRune(r) {
				t.at = append(t.at, p.Inst[pc].Out)
			}
		}
		a.spend(1 + len(ready[i].at)/32)
		hopeless := !t.matched && t.at == nil && p.StartCond()&syntax.EmptyBeginText != 0
		if p.matches && hopeless || !p.matches && t.matched {
			return nil
		}
		slices.Sort(t.at)
		t.at = slices.Compact(t.at)
		for _, pc := range t.at {
			key = binary.AppendUvarint(key, uint64(pc)+2)
		}
		if t.matched {
			key = append(key, 1)
		}
		after[i], key = t, append(key, 0)
	}
	if a.states[string(key)] == nil && a.spend(2) {
		a.states[string(key)] = a.newState(after, a.side(r))
	}
	return a.states[string(key)]
}
