package render

import (
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/cmd/registryd/internal/gate"
	"github.com/registryd/registryd/compat/report"
)

var narrowed = report.New([]report.Change{{
	Kind: report.TypeChanged, Path: "Order.id", Verdict: report.Incompatible, Reason: report.ByWitness, Old: "long", New: "int", Line: 3,
	Message: "Not every long fits.", Fix: "Keep long.",
	Witness: &report.Witness{Value: []byte(`{"id": 4294967296}`), Error: "overflow"},
}})

func refusal(subject, file string) gate.Outcome {
	return gate.Outcome{Verdict: report.Incompatible, Results: []gate.Result{{File: file, Blocking: true, Result: api.Result{
		Subject: subject, Outcome: api.Refused, Level: report.Backward, Verdict: report.Incompatible,
		Comparisons: []api.Comparison{
			{Version: 3, Direction: report.NewReadsOld, Enforced: true, Report: narrowed},
			{Version: 2, Direction: report.NewReadsOld, Report: report.Report{Verdict: report.Incompatible}},
			{Version: 1, Direction: report.NewReadsOld, Report: report.Report{Verdict: report.Incompatible}},
		},
	}}}}
}

func TestTextOfARefusal(t *testing.T) {
	var got strings.Builder
	Text{W: &got}.Outcome(refusal("orders", "order.avsc"))
	const want = `orders (order.avsc): refused, incompatible under BACKWARD
  For records of version 3 read with this schema (backward): incompatible
    incompatible  Order.id  type-changed  order.avsc:3
      Not every long fits.
      Was: long
      Now: int
      A record that breaks:
        written as  {"id":4294967296}
        fails with  overflow
      Fix: Keep long.
  Warning: This schema cannot read all records of versions 1-2. Level BACKWARD allows that, but stored data may still hold such records.

incompatible: some records would fail to decode, or would silently change meaning.
1 schema: 1 refused. Nothing was stored.
`
	if got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &got, want)
	}
}

func TestNamesStayText(t *testing.T) {
	const awkward = "a\n::error::b\r\x1b[2J,50%"
	var text, github strings.Builder
	Text{W: &text}.Outcome(refusal(awkward, awkward))
	GitHub{W: &github}.Outcome(refusal(awkward, awkward))
	for _, output := range []string{text.String(), github.String()} {
		if strings.ContainsAny(output, "\r\x1b") || strings.Contains(output, "\n::error::b") {
			t.Errorf("a name escaped into the output: %q", output)
		}
	}
	if want := `::error file=a%0A%3A%3Aerror%3A%3Ab%0D\x1b[2J%2C50%25,line=3,`; !strings.HasPrefix(github.String(), want) {
		t.Errorf("got %s, want it to start with %s", &github, want)
	}
}

func TestAnnotationsNameFilesFromTheWorkspace(t *testing.T) {
	var got strings.Builder
	GitHub{W: &got, Workspace: "/checkout"}.Diff("/checkout/schemas/order.avsc", narrowed, true)
	if want := "::error file=schemas/order.avsc,line=3,"; !strings.HasPrefix(got.String(), want) {
		t.Errorf("got %s, want it to start with %s", &got, want)
	}
}

func TestVersions(t *testing.T) {
	for want, numbers := range map[string][]int{"": nil, "version 5": {5}, "versions 2-4, 7": {7, 4, 3, 2}} {
		if got := Versions(numbers); got != want {
			t.Errorf("Versions(%v) = %q, want %q", numbers, got, want)
		}
	}
}

func TestForwardChangesAreToldAsTheAuthorMadeThem(t *testing.T) {
	outcome := refusal("orders", "order.avsc")
	outcome.Results[0].Comparisons[0].Direction = report.OldReadsNew
	var got strings.Builder
	Text{W: &got}.Outcome(outcome)
	if !strings.Contains(got.String(), "Was: int\n      Now: long") {
		t.Errorf("the types are the wrong way round:\n%s", &got)
	}
}
