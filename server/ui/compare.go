package ui

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/registry"
)

const maxChanges = 100

// judgement is a report as a page shows it.
type judgement struct {
	Verdict report.Verdict
	Changes []report.Change
	More    int
	// Writer and Reader name the two schemas.
	Writer, Reader string
	// Forward says that the messages speak of an edit from the reader to the writer.
	Forward bool
	// Lines says that the changes' lines are those of the text in the page's editor.
	Lines bool
	// Note says whether the subject's level cares.
	Note string
}

func newJudgement(r report.Report, writer, reader string) *judgement {
	j := &judgement{Verdict: r.Verdict, Writer: writer, Reader: reader}
	j.Changes, j.More = capped(r.Changes, maxChanges)
	return j
}

// Witnessed reports whether a record shows harm.
func (j *judgement) Witnessed() bool {
	return slices.ContainsFunc(j.Changes, func(c report.Change) bool { return c.Witness != nil })
}

type comparison struct {
	Writer, Reader registry.Stub
	// Other is the reader's subject, if that is not the writer's.
	Other string
	// Reverse is the verdict of the other direction.
	Reverse   *report.Verdict
	Judgement *judgement
	Problem   error
	Diff      *textDiff
}

// compare judges the records of version "from" under version "to", which may be of the subject "other".
func compare(r *request) error {
	name := r.form.Get("name")
	readers, to, err := r.locate(cmp.Or(r.form.Get("other"), name), r.number("to"))
	if err != nil {
		return err
	}
	writers, from, err := r.locate(name, r.number("from"))
	if err != nil {
		return err
	}
	page := comparison{Reader: readers[to]}
	if writers[0].Subject != page.Reader.Subject {
		page.Other = page.Reader.Subject
	} else if r.number("from") == 0 {
		from = max(0, to-1)
	}
	page.Writer = writers[from]
	forward := page.Other == "" && from > to
	judged, err := r.view.CompareVersions(page.Writer, page.Reader, report.Options{Forward: forward})
	if page.Problem = err; err == nil {
		page.Judgement = newJudgement(judged, page.label(page.Writer), page.label(page.Reader))
		page.Judgement.Forward, page.Reverse = forward, r.verdict(page.Reader, page.Writer)
	}
	older, newer := page.Writer, page.Reader
	if forward {
		older, newer = newer, older
	}
	if page.Diff, err = r.diffVersions(older, newer); err != nil {
		return err
	}
	page.Diff.Left, page.Diff.Right = page.label(older), page.label(newer)
	title := fmt.Sprintf("%s: v%d and v%d", older.Subject, older.Version, newer.Version)
	return r.render(http.StatusOK, "compare", title, page)
}

func (c *comparison) label(s registry.Stub) string {
	if c.Other != "" {
		return fmt.Sprintf("%s v%d", s.Subject, s.Version)
	}
	return fmt.Sprintf("v%d", s.Version)
}

func (r *request) diffVersions(older, newer registry.Stub) (*textDiff, error) {
	left, err := r.open(older)
	if err != nil {
		return nil, err
	}
	right, err := r.open(newer)
	if err != nil {
		return nil, err
	}
	if left.submitted == "" || right.submitted == "" { // or else the printer's layout would show as changes
		left.submitted, right.submitted = "", ""
	}
	return r.diff(left.text(), right.text()), nil
}
