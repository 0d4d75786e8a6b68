package ui

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/registry"
)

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
