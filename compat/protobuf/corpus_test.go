package protobuf_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/registryd/registryd/compat/internal/compattest"
	compat "github.com/registryd/registryd/compat/protobuf"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/protobuf"
)

func parse(t testing.TB, text string, imports ...schema.Import) *protobuf.Schema {
	t.Helper()
	s, err := protobuf.Parse(text, schema.Options{Imports: imports})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return s
}

// compare returns the full report, after checking what holds for every report.
func compare(t testing.TB, writer, reader *protobuf.Schema) report.Report {
	t.Helper()
	full := compat.Compare(writer, reader, report.Options{})
	forward := compat.Compare(writer, reader, report.Options{Forward: true})
	for _, other := range []report.Report{forward, compat.Compare(writer, reader, report.Options{Brief: true})} {
		if !compattest.Agree(other, full) {
			t.Fatalf("options change the answer:\n%+v\n%+v", full, other)
		}
	}
	for i, c := range slices.Concat(full.Changes, forward.Changes) {
		if c.Path == "" || c.Message == "" || c.Verdict == report.Incompatible && (c.Fix == "" || c.Reason == "") {
			t.Fatalf("incomplete: %+v", c)
		}
		if !reflect.DeepEqual(c.Witness, full.Changes[i%len(full.Changes)].Witness) {
			t.Fatalf("the witness varies: %+v", c)
		}
	}
	if _, err := json.Marshal(full); err != nil {
		t.Fatal(err)
	}
	return full
}

func TestCorpus(t *testing.T) {
	for _, c := range compattest.Corpus(t, "changes.jsonl") {
		t.Run(c.Name, func(t *testing.T) {
			got := compare(t, parse(t, c.Old), parse(t, c.New))
			c.Check(t, got)
			for _, change := range got.Breaks() {
				if change.Reason != report.ByWitness || change.Line == 0 {
					t.Errorf("no witness or no line: %+v", change)
				}
			}
		})
	}
}
