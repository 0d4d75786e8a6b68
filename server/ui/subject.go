package ui

import (
	"net/http"
	"slices"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

const (
	timelineSize  = 12
	fieldsPerPage = 500
	linesPerPage  = 1000
	maxRelated    = 50
	// maxCommented is the largest .proto file that is parsed anew for its comments.
	maxCommented = 256 << 10
	maxIndent    = 8
	maxSymbols   = 30
)

type subjectView struct {
	version
	GUID string
	// Alias is the name that was asked for, if it led to another.
	Alias    string
	Level    report.Level
	Mode     api.Mode
	Versions int
	IsLatest bool

	Timeline     []timelineRow
	Newer, Older int
	Matrix       *matrix

	// Tab is "source" or empty.
	Tab    string
	Fields []field
	Source []line
	Pager  pager
	// Notice says what is missing from the tab, and why.
	Notice string

	Imports        []reference
	Dependents     []string
	Sharing        []api.SubjectVersion
	MoreDependents int
}

type reference struct {
	api.Reference
	// Open says that the target exists and that the caller may read it.
	Open bool
}

type timelineRow struct {
	registry.Stub
	// Previous is 0 for the first version.
	Previous int
	Verdict  *report.Verdict
}

func subjectPage(r *request) error {
	requested := r.form.Get("name")
	t, i, err := r.locate(requested, r.number("version"))
	if err != nil {
		return err
	}
	page := &subjectView{Versions: len(t), IsLatest: i == t.latest() && !t[i].Deleted}
	if page.version, err = r.open(t[i]); err != nil {
		return err
	}
	if page.GUID = string(registry.AppendGUID(nil, page.Record.GUID)); subject.Canonical(requested) != page.Subject {
		page.Alias = requested
	}
	config, err := r.view.Config(page.Subject, true)
	if err != nil {
		return err
	}
	page.Level = config.Level
	if page.Mode, err = r.view.Mode(page.Subject, true); err != nil {
		return err
	}
	if err := r.addRelations(page, requested); err != nil {
		return err
	}
	r.addSchema(page)
	r.addTimeline(page, t, i)
	page.Matrix = r.matrix(t, i)
	return r.render(http.StatusOK, "subject", page.Subject, page)
}

func (r *request) addTimeline(page *subjectView, t timeline, current int) {
	from, to := t.window(current, timelineSize)
	for i := to - 1; i >= from; i-- {
		row := timelineRow{Stub: t[i]}
		if i > 0 {
			row.Previous, row.Verdict = t[i-1].Version, r.verdict(t[i-1], t[i])
		}
		page.Timeline = append(page.Timeline, row)
	}
	if from > 0 {
		page.Older = t[from-1].Version
	}
	if to < len(t) {
		page.Newer = t[to].Version
	}
}

func (r *request) addRelations(page *subjectView, requested string) error {
	context := subject.Context(page.Subject)
	for _, ref := range page.References {
		ref.Subject = subject.In(context, ref.Subject)
		page.Imports = append(page.Imports, reference{ref, r.view.Holds(ref.Subject, ref.Version, 0)})
	}
	dependents, err := r.view.Dependents(requested)
	if err != nil {
		return err
	}
	page.Dependents, page.MoreDependents = capped(dependents, maxRelated)
	holders, err := r.view.Holders(page.ID, subject.Join(context, ""), false, registry.Page{Limit: maxRelated})
	page.Sharing = slices.DeleteFunc(holders, func(h api.SubjectVersion) bool { return h.Subject == page.Subject })
	return err
}

// capped returns the first items, and how many are left out.
func capped[T any](items []T, limit int) (first []T, more int) {
	return items[:min(len(items), limit)], max(0, len(items)-limit)
}

// addSchema fills in the fields or the source. A schema that does not parse has only the latter.
func (r *request) addSchema(page *subjectView) {
	if r.form.Get("tab") != "source" {
		parsed, err := r.parseWithDocs(page)
		if err == nil {
			fields := flatten(nil, parsed.Outline(), 0)
			page.Pager = r.pager(len(fields), fieldsPerPage)
			page.Fields = onPage(fields, page.Pager)
			return
		}
		page.Notice = "Only the text can be shown. " + err.Error()
	}
	lines := splitLines(page.text())
	page.Tab, page.Pager = "source", r.pager(len(lines), linesPerPage)
	page.Source = highlightLines(onPage(lines, page.Pager), page.Pager.First)
}

func (r *request) parseWithDocs(page *subjectView) (schema.Schema, error) {
	if strings.Contains(page.submitted, "//") || strings.Contains(page.submitted, "/*") {
		if len(page.submitted) <= maxCommented {
			return r.view.ParseSource(page.Record, page.submitted)
		}
		page.Notice = "This file is large, so its comments are shown only in the source."
	}
	return r.view.Parse(page.Record)
}

// field is a row of the field tree.
type field struct {
	*schema.Element
	Depth int
	// Symbols are the children, if they are bare names.
	Symbols string
}

// Indent is the depth as far as a page has room for it.
func (f field) Indent() int { return min(f.Depth, maxIndent) }

func flatten(rows []field, elements []schema.Element, depth int) []field {
	for i := range elements {
		e := &elements[i]
		symbols := symbolsOf(e)
		if rows = append(rows, field{e, depth, symbols}); symbols == "" {
			rows = flatten(rows, e.Children, depth+1)
		}
	}
	return rows
}

// symbolsOf returns a short enum's symbols on one line, or "" for anything else.
func symbolsOf(e *schema.Element) string {
	var names []string
	for _, child := range e.Children {
		if child.Type != "" || child.Doc != "" || len(names) == maxSymbols {
			return ""
		}
		names = append(names, child.Name)
	}
	return strings.Join(names, ", ")
}
