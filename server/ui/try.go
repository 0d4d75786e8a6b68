package ui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/schema"
)

// trial is the form of the page, and what came of it.
type trial struct {
	// Base is the version that is edited. It is nil when two schemas are pasted.
	Base       *registry.Stub
	Name       string
	Format     schema.Type
	Old, New   string
	References string

	Problem error
	// Result is what a registration would do.
	Result     *api.Result
	Judgements []*judgement
	// Others are the comparisons that are shown as a verdict alone.
	Others     []api.Comparison
	MoreOthers int
	Diff       *textDiff
	Permalink  string
}

func try(r *request) error {
	t := &trial{
		Name: r.form.Get("name"), Format: schema.Type(r.form.Get("format")).OrAvro(),
		Old: r.text("old"), New: r.text("new"), References: r.text("references"),
	}
	if t.Name != "" {
		t.Problem = r.tryEdit(t)
	} else if r.form.Has("new") {
		t.Problem = r.tryPair(t)
	}
	if t.Problem == nil && len(t.Judgements) > 0 {
		t.Permalink, t.Diff = r.permalink(), r.diff(readable(t.Format, t.Old), readable(t.Format, t.New))
		t.Diff.Left, t.Diff.Right = t.Judgements[0].Writer, t.Judgements[0].Reader
		t.Diff.Pager.Previous, t.Diff.Pager.Next = "", "" // a link cannot carry texts of this size
	}
	return r.render(statusOf(t.Problem), "try", "Try a change", t)
}

func (r *request) tryPair(t *trial) error {
	judged, err := r.view.Diff(api.DiffRequest{Old: api.Schema{Type: t.Format, Text: t.Old}, New: api.Schema{Type: t.Format, Text: t.New}})
	if err != nil {
		return err
	}
	t.Judgements = []*judgement{newJudgement(judged, "the old schema", "the new schema")}
	t.Judgements[0].Lines = true
	return nil
}

// tryEdit fills the editor with the latest version, or rehearses the registration of what the editor holds.
func (r *request) tryEdit(t *trial) error {
	versions, i, err := r.locate(t.Name, 0)
	if err != nil {
		return err
	}
	t.Base = &versions[i]
	base, err := r.open(*t.Base)
	if err != nil {
		return err
	}
	if t.Format, t.Old = base.Type, base.text(); !r.form.Has("new") {
		t.New = t.Old
		t.References, err = referencesText(base.References)
		return err
	}
	edit := api.BatchItem{Subject: t.Name, Schema: api.Schema{Type: t.Format, Text: t.New}}
	if strings.TrimSpace(t.New) == "" {
		return badRequest("The schema is empty.")
	}
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(t.References), "[]")), &edit.References); err != nil {
		return badRequest(`The references are not a JSON list of {"name", "subject", "version"}: %v`, err)
	}
	checked, err := r.registry.Check(r.Request().Context(), r.caller, api.Batch{Schemas: []api.BatchItem{edit}})
	if err == nil {
		t.show(&checked.Results[0])
	}
	return err
}

func referencesText(references []api.Reference) (string, error) {
	if len(references) == 0 {
		return "", nil
	}
	text, err := json.Marshal(references)
	return readable(schema.JSON, string(text)), err
}

func (t *trial) show(result *api.Result) {
	t.Result = result
	result.Dependents, _ = capped(result.Dependents, maxRelated)
	for i, c := range result.Comparisons {
		if i > 0 && (len(c.Changes) == 0 || !c.Enforced) {
			t.Others = append(t.Others, c)
			continue
		}
		j := newJudgement(c.Report, fmt.Sprintf("v%d", c.Version), "your edit")
		if j.Lines, j.Forward = true, c.Direction == report.OldReadsNew; j.Forward {
			j.Writer, j.Reader = j.Reader, j.Writer
		}
		if !c.Enforced && c.Verdict == report.Incompatible {
			j.Note = fmt.Sprintf("%s lets this pass.", result.Level)
		}
		t.Judgements = append(t.Judgements, j)
	}
	t.Others, t.MoreOthers = capped(t.Others, maxRelated)
}
