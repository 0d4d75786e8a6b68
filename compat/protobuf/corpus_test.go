package protobuf_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"testing"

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
	gist := func(r report.Report) (gists [][5]string) {
		for _, c := range r.Breaks() {
			gists = append(gists, [5]string{string(c.Kind), c.Path, c.Old, c.New, c.ConfluentError})
		}
		return gists
	}
	forward := compat.Compare(writer, reader, report.Options{Forward: true})
	for _, other := range []report.Report{forward, compat.Compare(writer, reader, report.Options{Brief: true})} {
		if other.Verdict != full.Verdict || !reflect.DeepEqual(gist(other), gist(full)) {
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

func confluentAccepts(r report.Report) bool {
	return !slices.ContainsFunc(r.Changes, func(c report.Change) bool { return c.ConfluentError != "" })
}

func TestCorpus(t *testing.T) {
	data, err := os.ReadFile("testdata/changes.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c struct {
			Name, Old, New string
			Confluent      bool
			Verdict        report.Verdict
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		got := compare(t, parse(t, c.Old), parse(t, c.New))
		if got.Verdict != c.Verdict || confluentAccepts(got) != c.Confluent {
			t.Errorf("%s: %+v", c.Name, got)
		}
		for _, change := range got.Breaks() {
			if change.Reason != report.ByWitness || change.Line == 0 {
				t.Errorf("%s: no witness or no line: %+v", c.Name, change)
			}
		}
	}
}
