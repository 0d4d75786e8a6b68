package render

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/cmd/registryd/internal/gate"
	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
	"github.com/registryd/registryd/compat/report"
)

// GitHub prints reports as GitHub Actions' workflow commands, which show on a pull request's lines.
type GitHub struct {
	W io.Writer
	// Workspace is the checkout's folder, from which GitHub wants paths. It may be "".
	Workspace string
}

type severity string

const (
	asNotice  severity = "notice"
	asWarning severity = "warning"
	asError   severity = "error"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Diff annotates the new file with each change that needs attention.
func (g GitHub) Diff(newPath string, r report.Report, blocking bool) {
	for _, c := range r.Changes {
		g.change(newPath, c, blocking && c.Verdict == r.Verdict, "")
	}
	fmt.Fprintf(g.W, "%s: %s\n", r.Verdict, meanings[r.Verdict])
}

// Outcome annotates each changed file.
func (g GitHub) Outcome(o gate.Outcome) {
	for _, r := range o.Results {
		g.result(r)
	}
	fmt.Fprintln(g.W, summary(o))
}

// Problem annotates a fault in a file.
func (g GitHub) Problem(p *schemafiles.Problem) { g.annotate(asError, "registryd", p) }

func (g GitHub) result(r gate.Result) {
	if r.Outcome == api.Failed {
		g.annotate(asError, r.Subject, r.Problem())
		return
	}
	// GitHub shows only ten annotations of a severity, so the headline is left out where an error says it.
	blamed := false
	for _, c := range explained(r) {
		for _, change := range c.Changes {
			blocks := r.Blocking && (r.Outcome != api.Refused || c.Enforced && change.Verdict == report.Incompatible)
			blamed = blamed || blocks && change.Verdict != report.Compatible
			g.change(r.File, change, blocks, fmt.Sprintf("Subject %s, level %s, for %s:\n", r.Subject, r.Level, direction(c)))
		}
	}
	lines := []string{headline(r)}
	for _, remark := range remarks(r) {
		if remark.warning {
			g.annotate(asWarning, r.Subject, &schemafiles.Problem{Path: r.File, Message: remark.text})
		} else {
			lines = append(lines, remark.text)
		}
	}
	if r.Error != "" {
		lines = append(lines, r.Error)
	}
	whole := &schemafiles.Problem{Path: r.File, Message: strings.Join(lines, "\n")}
	if r.Blocking && !blamed {
		g.annotate(asError, r.Subject, whole)
	} else if r.Outcome != api.Unchanged {
		g.annotate(asNotice, r.Subject, whole)
	}
}

func (g GitHub) change(file string, c report.Change, blocks bool, preamble string) {
	if c.Verdict == report.Compatible {
		return
	}
	level := asWarning
	if blocks {
		level = asError
	}
	g.annotate(level, fmt.Sprintf("%s: %s", c.Verdict, c.Path),
		&schemafiles.Problem{Path: file, Line: c.Line, Message: preamble + strings.Join(details(c), "\n")})
}

func (g GitHub) annotate(level severity, title string, p *schemafiles.Problem) {
	place := "file=" + escapeProperty.Replace(g.fromWorkspace(p.Path))
	if p.Line > 0 {
		place += fmt.Sprintf(",line=%d", p.Line)
	}
	if p.Column > 0 {
		place += fmt.Sprintf(",col=%d", p.Column)
	}
	fmt.Fprintln(g.W, Plain(fmt.Sprintf("::%s %s,title=%s::%s", level, place, escapeProperty.Replace(title), escapeData.Replace(p.Message))))
}

func (g GitHub) fromWorkspace(path string) string {
	if absolute, err := filepath.Abs(path); err == nil && g.Workspace != "" {
		if inside, err := filepath.Rel(g.Workspace, absolute); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
	}
	return filepath.ToSlash(path)
}
