package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/cmd/registryd/internal/gate"
	"github.com/registryd/registryd/compat/report"
)

// meanings say what each verdict asks of the reader of a report.
var meanings = map[report.Verdict]string{
	report.Compatible: "records written with the old schema read the same with the new one.",
	report.MigrationRequired: "old records are safe, but must be converted when they are read. " +
		"Consumers that resolve schema IDs need no action; bytes read without their schema need `registryd migrate`.",
	report.Incompatible: "some records would fail to decode, or would silently change meaning.",
}

var reasons = map[report.Reason]string{
	report.ByConfluentRule: "No record is known to break, but Confluent's rules refuse this change and so does registryd.",
	report.Unproved:        "This could not be proved safe, so it counts as a break.",
}

// details returns the lines that explain a change.
func details(c report.Change) []string {
	lines := []string{c.Message}
	said := strings.Contains(c.Message, c.Old) && strings.Contains(c.Message, c.New)
	if c.Old != "" && c.New != "" && !said {
		lines = append(lines, "Was: "+c.Old, "Now: "+c.New)
	}
	if c.Lossy {
		lines = append(lines, "Lossy: converting a record drops something that cannot be had back.")
	}
	if reason := reasons[c.Reason]; reason != "" {
		lines = append(lines, reason)
	}
	if w := c.Witness; w != nil {
		lines = append(lines, "A record that breaks:", "  written as  "+oneLine(w.Value))
		if w.Error != "" {
			lines = append(lines, "  fails with  "+w.Error)
		} else {
			lines = append(lines, "  reads as    "+oneLine(w.ReadsAs))
		}
	}
	if c.Fix != "" && c.Verdict == report.Incompatible {
		lines = append(lines, "Fix: "+c.Fix)
	} else if c.Fix != "" {
		lines = append(lines, "Tip: "+c.Fix)
	}
	return lines
}

func oneLine(value json.RawMessage) string {
	var compact bytes.Buffer
	if json.Compact(&compact, value) != nil {
		return string(value)
	}
	return compact.String()
}

// direction says who reads whose records in a comparison.
func direction(c api.Comparison) string {
	if c.Direction == report.OldReadsNew {
		return fmt.Sprintf("new records read with version %d (forward)", c.Version)
	}
	return fmt.Sprintf("records of version %d read with this schema (backward)", c.Version)
}

// explained returns the comparisons whose changes are worth showing: all that break stored
// records or the level, and the latest version's records in any case.
func explained(r gate.Result) []api.Comparison {
	var shown []api.Comparison
	for _, c := range r.Comparisons {
		backward := c.Direction == report.NewReadsOld
		breaks := c.Verdict == report.Incompatible && (c.Enforced || backward)
		if backward && c.Version == r.Comparisons[0].Version {
			shown = append(shown, c)
		} else if c.Changes = c.Breaks(); breaks && len(c.Changes) > 0 {
			if !backward {
				c.Changes = asEdits(c.Changes)
			}
			shown = append(shown, c)
		}
	}
	return shown
}

// asEdits turns forward changes around. Their Old, New and Kind run from the writer to
// the reader, which is the reverse of what the author did.
func asEdits(changes []report.Change) []report.Change {
	edits := slices.Clone(changes)
	for i, c := range changes {
		edits[i].Old, edits[i].New, edits[i].Kind = c.New, c.Old, ""
	}
	return edits
}

// remark is a sentence about a result. A warning asks for a second look.
type remark struct {
	text    string
	warning bool
}

// remarks returns what else the author of a change should know.
func remarks(r gate.Result) []remark {
	var all []remark
	if r.SimilarSubject != "" {
		all = append(all, remark{fmt.Sprintf("This subject is new, so there is nothing to judge it against. Did you mean %q?", r.SimilarSubject), true})
	}
	for _, warning := range r.Warnings {
		all = append(all, remark{warning, true})
	}
	versions := func(d report.Direction, enforced bool, verdict report.Verdict) string {
		var numbers []int
		for _, c := range r.Comparisons {
			// A warning is worth repeating; anything else only where no changes were listed.
			wanted := len(c.Changes) == 0 || !enforced && verdict == report.Incompatible
			if wanted && c.Direction == d && c.Enforced == enforced && c.Verdict == verdict {
				numbers = append(numbers, c.Version)
			}
		}
		return Versions(numbers)
	}
	add := func(list, format string, warning bool) {
		if list != "" {
			all = append(all, remark{fmt.Sprintf(format, list, r.Level), warning})
		}
	}
	add(versions(report.NewReadsOld, true, report.Incompatible), "This schema cannot read all records of %s either, which level %s requires.", false)
	add(versions(report.OldReadsNew, true, report.Incompatible), "Consumers on %s cannot read all new records either, which level %s requires.", false)
	add(versions(report.NewReadsOld, false, report.Incompatible),
		"This schema cannot read all records of %s. Level %s allows that, but stored data may still hold such records.", true)
	add(versions(report.OldReadsNew, false, report.Incompatible),
		"Consumers on %s cannot read all new records. Level %s allows that, so upgrade any that are left first.", true)
	if list := versions(report.NewReadsOld, false, report.MigrationRequired); list != "" {
		all = append(all, remark{text: "Records of " + list + " are migration-required."})
	}
	if len(r.Dependents) > 0 {
		all = append(all, remark{text: "Subjects that refer to this one: " + strings.Join(r.Dependents, ", ") + "."})
	}
	return all
}

// Versions turns 7, 4, 3, 2 into "versions 2-4, 7", and no numbers into "".
func Versions(numbers []int) string {
	numbers = slices.Sorted(slices.Values(numbers))
	var runs []string
	for i := 0; i < len(numbers); i++ {
		first, run := i, strconv.Itoa(numbers[i])
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		if i > first {
			run += "-" + strconv.Itoa(numbers[i])
		}
		runs = append(runs, run)
	}
	switch len(numbers) {
	case 0:
		return ""
	case 1:
		return "version " + runs[0]
	default:
		return "versions " + strings.Join(runs, ", ")
	}
}

// headline says in a few words what registering a file does.
func headline(r gate.Result) string {
	var words string
	switch r.Outcome {
	case api.NewSubject:
		words = "new subject"
	case api.NewVersion:
		words = fmt.Sprintf("new version %d, %s under %s", r.Version, r.Verdict, r.Level)
	case api.Unchanged:
		words = fmt.Sprintf("unchanged from version %d, %s", r.Version, r.Verdict)
	case api.Refused:
		words = fmt.Sprintf("refused, %s under %s", r.Verdict, r.Level)
	default:
		words = string(r.Outcome)
	}
	if r.ID != 0 {
		words += fmt.Sprintf(", ID %d", r.ID)
	}
	return words
}
