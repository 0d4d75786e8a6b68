package ui

import (
	"net/http"
	"strings"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/schema"
)

const subjectsPerPage = 50

type subjectList struct {
	Query     registry.Query
	Rows      []subjectRow
	Pager     pager
	Unindexed int
	Here      string
	// Origin is set if there is nothing to list at all, for the commands that change that.
	Origin    string
	HasTokens bool
}

type subjectRow struct {
	registry.Hit
	Verdict *report.Verdict
}

func subjects(r *request) error {
	q := registry.Query{
		Text: strings.TrimSpace(r.form.Get("q")), Type: schema.Type(r.form.Get("format")), Deleted: r.form.Has("deleted"),
		Patience: patience,
	}
	hits := r.browser.Search(r.view, q)
	list := subjectList{Query: q, Pager: r.pager(hits.Len(), subjectsPerPage), Unindexed: hits.Unindexed, Here: r.here()}
	for i := list.Pager.First - 1; i < list.Pager.Last; i++ {
		row := subjectRow{Hit: hits.At(i)}
		if row.Previous != nil {
			row.Verdict = r.verdict(*row.Previous, row.Stub)
		}
		list.Rows = append(list.Rows, row)
	}
	if hits.Len() == 0 && q.Text == "" && q.Type == "" {
		list.Origin, list.HasTokens = r.Scheme()+"://"+r.Request().Host, r.hasToken()
	}
	return r.render(http.StatusOK, "subjects", "Subjects", list)
}
