package render

import (
	"fmt"
	"io"

	"github.com/fatih/color"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/cmd/registryd/internal/gate"
	"github.com/registryd/registryd/compat/report"
)

// maxUnchangedListed keeps a large folder's unchanged files from burying the others.
const maxUnchangedListed = 20

// Text prints reports for people.
type Text struct {
	W     io.Writer
	Color bool
}

var verdictColors = map[report.Verdict]color.Attribute{
	report.Compatible: color.FgGreen, report.MigrationRequired: color.FgYellow, report.Incompatible: color.FgRed,
}

// Diff prints each change and then the verdict.
func (t Text) Diff(newPath string, r report.Report, _ bool) {
	t.Changes(newPath, r)
	t.conclude(r.Verdict)
}

// Changes prints each change, without the verdict's advice.
func (t Text) Changes(newPath string, r report.Report) {
	for _, c := range r.Changes {
		t.change("", newPath, c)
		fmt.Fprintln(t.W)
	}
	if len(r.Changes) == 0 {
		fmt.Fprintln(t.W, "No changes.")
	}
}

// Outcome prints each file's result and then a summary.
func (t Text) Outcome(o gate.Outcome) {
	for _, r := range o.Results {
		if r.Outcome != api.Unchanged || len(o.Results) <= maxUnchangedListed || len(r.Warnings) > 0 {
			t.result(r)
		}
	}
	if o.Verdict != report.Compatible {
		t.conclude(o.Verdict)
	}
	fmt.Fprintln(t.W, t.paint(summary(o), color.Bold))
}

func (t Text) result(r gate.Result) {
	shade := verdictColors[r.Verdict]
	if r.Blocking {
		shade = color.FgRed
	}
	fmt.Fprintf(t.W, "%s (%s): %s\n", t.paint(r.Subject, color.Bold), Plain(r.File), t.paint(headline(r), shade))
	if r.Error != "" {
		fmt.Fprintln(t.W, " ", Plain(r.Problem().Error()))
	}
	comparisons, remarks := explained(r), remarks(r)
	for _, c := range comparisons {
		enforced := ""
		if !c.Enforced {
			enforced = ", not enforced"
		}
		fmt.Fprintf(t.W, "  For %s: %s%s\n", direction(c), t.verdict(c.Verdict), enforced)
		for _, change := range c.Changes {
			t.change("    ", r.File, change)
		}
	}
	for _, remark := range remarks {
		label := "Note:"
		if remark.warning {
			label = t.paint("Warning:", color.FgYellow)
		}
		fmt.Fprintln(t.W, " ", label, Plain(remark.text))
	}
	if r.Error != "" || len(comparisons)+len(remarks) > 0 {
		fmt.Fprintln(t.W)
	}
}

func (t Text) change(indent, file string, c report.Change) {
	heading := t.verdict(c.Verdict) + "  " + t.paint(c.Path, color.Bold)
	if c.Kind != "" {
		heading += "  " + t.paint(string(c.Kind), color.Faint)
	}
	if c.Line > 0 {
		heading += "  " + t.paint(fmt.Sprintf("%s:%d", file, c.Line), color.Faint)
	}
	fmt.Fprintln(t.W, indent+heading)
	for _, line := range details(c) {
		fmt.Fprintf(t.W, "%s  %s\n", indent, Plain(line))
	}
}

func (t Text) conclude(v report.Verdict) { fmt.Fprintf(t.W, "%s: %s\n", t.verdict(v), meanings[v]) }

func (t Text) verdict(v report.Verdict) string {
	return t.paint(v.String(), verdictColors[v], color.Bold)
}

func (t Text) paint(text string, attributes ...color.Attribute) string {
	if !t.Color {
		return Plain(text)
	}
	brush := color.New(attributes...)
	brush.EnableColor()
	return brush.Sprint(Plain(text))
}
