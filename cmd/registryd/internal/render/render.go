// Package render prints reports: as text for people, as JSON, or as GitHub annotations.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/cmd/registryd/internal/gate"
	"github.com/registryd/registryd/compat/report"
)

// Printer prints reports in one format.
type Printer interface {
	// Diff prints the comparison of two files, the second of which is at newPath.
	Diff(newPath string, r report.Report, blocking bool)
	// Outcome prints the result of a check or a push.
	Outcome(gate.Outcome)
}

// JSON prints reports for programs.
type JSON struct{ W io.Writer }

// Diff prints the report as the API gives it.
func (j JSON) Diff(_ string, r report.Report, _ bool) { Value(j.W, r) }

// Outcome prints the API's batch result, with each file's path.
func (j JSON) Outcome(o gate.Outcome) { Value(j.W, o) }

// Value prints a value as indented JSON. Like fmt.Fprint, it leaves a failed write to w to remember.
func Value[T any](w io.Writer, value T) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value)
}

// Plain spells out control characters, so that a name or message cannot steer the terminal or start a line.
func Plain(text string) string {
	steers := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	if !strings.ContainsFunc(text, steers) {
		return text
	}
	var plain strings.Builder
	for _, r := range text {
		if steers(r) {
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

// Count returns a number with its noun, such as "1 subject" or "3 subjects".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// summary is the last line of a check or a push.
func summary(o gate.Outcome) string {
	counts := map[api.Outcome]int{}
	blocked := 0
	for _, r := range o.Results {
		counts[r.Outcome]++
		if r.Blocking && r.Outcome != api.Refused && r.Outcome != api.Failed {
			blocked++
		}
	}
	var parts []string
	for _, part := range []struct {
		count int
		words string
	}{
		{counts[api.Failed], strconv.Itoa(counts[api.Failed]) + " failed"},
		{counts[api.Refused], strconv.Itoa(counts[api.Refused]) + " refused"},
		{counts[api.NewSubject], Count(counts[api.NewSubject], "new subject")},
		{counts[api.NewVersion], Count(counts[api.NewVersion], "new version")},
		{counts[api.Unchanged], strconv.Itoa(counts[api.Unchanged]) + " unchanged"},
		{blocked, strconv.Itoa(blocked) + " stopped by --fail-on"},
	} {
		if part.count > 0 {
			parts = append(parts, part.words)
		}
	}
	line := Count(len(o.Results), "schema") + ": " + strings.Join(parts, ", ") + "."
	if !o.Stored {
		line += " Nothing was stored."
	}
	return line
}
