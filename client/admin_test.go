package client_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/compat/report"
)

// checker returns a function whose result takes a call's two results and compares the first with want.
func checker[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestSubjectCalls(t *testing.T) {
	c, ctx := newRegistry(t), t.Context()
	const subject = "a/b c+d%?.proto"
	first := register(t, c, subject, `{"type":"fixed","name":"F","size":1}`)
	user := register(t, c, ":.dev:user", `["null","F"]`, api.Reference{Name: "F", Subject: ":.:" + subject, Version: 1})
	narrower := api.Schema{Text: `"int"`}

	checker(t, []string{".", ".dev"})(c.Contexts(ctx))
	checker(t, []string{subject})(c.Subjects(ctx, client.Prefix("a/")))
	checker(t, []api.SubjectVersion{{Subject: subject, Version: 1}})(c.VersionsByID(ctx, first.ID))
	checker(t, []int{user.ID})(c.ReferencedBy(ctx, subject, 1))
	answer, err := c.Compatibility(ctx, subject, narrower)
	checker(t, true)(!answer.IsCompatible && len(answer.Messages) > 0, err)
	answer, err = c.CompatibilityWith(ctx, subject, api.Latest, narrower)
	checker(t, false)(answer.IsCompatible, err)

	forced, err := c.Register(ctx, subject, api.Registration{Schema: narrower}, client.Force)
	checker(t, 2)(forced.Version, err)
	history, err := c.History(ctx, subject)
	checker(t, 2)(len(history), err)
	stored, err := c.StoredVersion(ctx, subject, api.Latest)
	checker(t, `"int"`)(stored.Text, err)

	checker(t, 2)(c.DeleteVersion(ctx, subject, api.Latest))
	checker(t, []int{1, 2})(c.Versions(ctx, subject, client.Deleted))
	checker(t, []int{1})(c.DeleteSubject(ctx, ":.dev:user"))
	checker(t, []int{1})(c.DeleteSubject(ctx, ":.dev:user", client.Permanent))
	checker(t, "")("", c.DeleteContext(ctx, ".dev"))
	_, err = c.DeleteSubject(ctx, "")
	wantError(t, err, nil, "empty")
}

func TestSettingCalls(t *testing.T) {
	c, ctx := newRegistry(t), t.Context()
	for _, subject := range []string{"", "orders"} {
		config, err := c.SetConfig(ctx, subject, api.Config{Level: report.Full})
		checker(t, report.Full)(config.Compatibility, err)
		config, err = c.Config(ctx, subject)
		checker(t, report.Full)(config.Level, err)
		config, err = c.DeleteConfig(ctx, subject)
		checker(t, report.Full)(config.Level, err)
	}
	checker(t, "")("", c.SetMode(ctx, "orders", api.ReadOnly))
	checker(t, api.ReadOnly)(c.DeleteMode(ctx, "orders"))
	checker(t, api.ReadWrite)(c.Mode(ctx, "orders", client.DefaultToGlobal))
}

func TestOwnCalls(t *testing.T) {
	c, ctx := newRegistry(t), t.Context()
	diff, err := c.Diff(ctx, api.DiffRequest{Old: api.Schema{Text: `"long"`}, New: api.Schema{Text: `"int"`}})
	checker(t, report.Incompatible)(diff.Verdict, err)

	batch := api.Batch{Schemas: []api.BatchItem{{Subject: "n", Schema: api.Schema{Text: `"long"`}}}}
	result, err := c.Check(ctx, batch)
	checker(t, true)(result.Accepted, err)
	checker(t, []string{})(c.Subjects(ctx))
	result, err = c.Push(ctx, batch)
	checker(t, true)(result.Accepted, err)
	feed, err := c.Changes(ctx, 0, 10)
	checker(t, 1)(len(feed.Changes), err)

	export, err := c.Export(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer export.Close()
	var request api.ImportRequest
	for lines := json.NewDecoder(export); lines.More(); {
		var line api.ExportLine
		if err := lines.Decode(&line); err != nil {
			t.Fatal(err)
		}
		request.Lines = append(request.Lines, line)
	}
	other := newRegistry(t)
	imported, err := other.Import(ctx, request)
	checker(t, 0)(len(imported.Conflicts), err)
	checker(t, []string{"n"})(other.Subjects(ctx))
}

func TestSchemasFollowsShortPages(t *testing.T) {
	node := newStub(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{"0": `[{"id":1},{"id":2}]`, "2": `[{"id":3}]`, "3": `[]`}[r.FormValue("offset")])
	})
	var ids []int
	for v, err := range connect(t, node.URL).Schemas(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, v.ID)
	}
	checker(t, []int{1, 2, 3})(ids, nil)
}
