package solver

import (
	"regexp"
	"slices"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// probes are tried on patterns that no automaton can stand for.
var probes = []string{"", "x", "X", "0", " ", "-", "xy", "xX0!", "xxxxxxxx", "x x", "x@x.x", "é", "\n"}

func (x *search) buildString() Result {
	least, most := x.bounds(func(n *node) jsonschema.Range { return n.Length })
	if least > most {
		return Result{}
	}
	if least > maxSize {
		return unknown
	}
	accept := []*node{{Length: jsonschema.Range{Min: &least, Max: &most}}}
	for _, n := range x.holds {
		if n.Pattern != nil {
			accept = append(accept, &node{Pattern: n.Pattern})
		}
	}
	var result Result
	fits := func(text string) bool {
		result = Result{Found, jsontree.Value{Kind: jsontree.String, Text: text}, len(text) + 2}
		return x.spend(len(text)/256) && x.judge(&result.Value, accept, x.avoids) == Found
	}
	for _, letter := range []string{"x", "y", "z"} {
		if fits(strings.Repeat(letter, min(max(least, 1), most))) {
			return result
		}
	}
	exact, guesses := x.languages(accept[1:])
	for i, guess := range append([][]language{nil}, guesses...) {
		text, outcome := x.shortestString(slices.Concat(exact, guess), least, most)
		if outcome == None && i == 0 {
			return Result{}
		}
		if outcome == Found && fits(text) {
			return result
		}
	}
	for _, probe := range probes {
		if fits(probe + strings.Repeat("x", max(least-len(probe), 0))) {
			return result
		}
	}
	return unknown
}

// languages returns what is known exactly about the string, and guesses at the patterns that need backtracking.
func (x *search) languages(patterns []*node) (exact []language, guesses [][]language) {
	var wanted, unwanted []language
	for i, n := range slices.Concat(patterns, x.avoids) {
		matches := i < len(patterns)
		switch {
		case n.Pattern == nil:
			exact = append(exact, language{anyOfStrings(n.Enum), false})
		case n.Pattern.Regular != "":
			exact = append(exact, language{n.Pattern.Regular, matches})
		case matches:
			wanted = append(wanted, approximate(n.Pattern.Source)...)
		default:
			unwanted = append(unwanted, approximate(n.Pattern.Source)...)
		}
	}
	if wanted != nil {
		guesses = append(guesses, wanted)
	}
	for _, part := range unwanted {
		guesses = append(guesses, append(slices.Clip(wanted), language{part.expression, !part.matches}))
	}
	return exact, guesses
}

func anyOfStrings(set *jsonschema.ValueSet) string {
	var expression strings.Builder
	expression.WriteString(`^(?:[^\x00-\x{10FFFF}]`)
	for i := range set.Values {
		if v := &set.Values[i]; v.Kind == jsontree.String {
			expression.WriteString("|" + regexp.QuoteMeta(v.Text))
		}
	}
	return expression.String() + ")$"
}

var (
	// lookaround matches one with at most one level of groups inside.
	lookaround    = regexp.MustCompile(`\(\?(<?)([=!])((?:\\.|[^()\\]|\((?:\\.|[^()\\])*\))*)\)`)
	backreference = regexp.MustCompile(`\\[1-9]|\\k<\w+>`)
)

// approximate splits a pattern into regular ones that together match about the same strings.
// Its lookaheads are taken to stand at the start.
func approximate(source string) (parts []language) {
	add := func(source string, matches bool) {
		if p, err := jsonschema.NewPattern(backreference.ReplaceAllString(source, ".")); err == nil && p.Regular != "" {
			parts = append(parts, language{p.Regular, matches})
		}
	}
	for _, found := range lookaround.FindAllStringSubmatch(source, -1) {
		if found[1] == "" {
			add("^(?:"+found[3]+")", found[2] == "=")
		}
	}
	add(lookaround.ReplaceAllString(source, "(?:)"), true)
	return parts
}
