// Package compattest holds what the tests of all formats share.
package compattest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/registryd/registryd/compat/report"
)

// Case is one line of a corpus file. Records are written under Old and read under New.
type Case struct {
	Name, Old, New string
	// Confluent says whether Confluent accepts the change.
	Confluent bool
	// Verdict is nil where the answer is debatable.
	Verdict  *report.Verdict
	OldBytes []byte `json:"old_bytes"`
	NewBytes []byte `json:"new_bytes"`
	NewJSON  string `json:"new_json"`
}

// Corpus reads a JSON Lines file in the package's testdata.
func Corpus(t testing.TB, file string) (cases []Case) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", filepath.Base(file)))
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c Case
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

// Check holds a report to the case: its verdict, Confluent's answer, and grounds for every refusal.
func (c Case) Check(t testing.TB, r report.Report) {
	t.Helper()
	if c.Verdict != nil && r.Verdict != *c.Verdict {
		t.Errorf("got %s, want %s: %+v", r.Verdict, c.Verdict, r.Changes)
	}
	if ConfluentAccepts(r) != c.Confluent {
		t.Errorf("Confluent accepts: %t, but the changes are %+v", c.Confluent, r.Changes)
	}
	has := func(reason report.Reason) bool {
		return slices.ContainsFunc(r.Breaks(), func(c report.Change) bool { return c.Reason == reason })
	}
	if has(report.Unproved) || c.Verdict != nil && *c.Verdict == report.Incompatible && !has(report.ByWitness) {
		t.Errorf("no witness: %+v", r.Changes)
	}
}

// ConfluentAccepts reports whether no change is one that Confluent refuses.
func ConfluentAccepts(r report.Report) bool {
	return !slices.ContainsFunc(r.Changes, func(c report.Change) bool { return c.ConfluentError != "" })
}

// Agree reports whether two reports have the same verdict and the same breaks, as far as a brief one tells.
func Agree(a, b report.Report) bool {
	return a.Verdict == b.Verdict && slices.EqualFunc(a.Breaks(), b.Breaks(), func(a, b report.Change) bool {
		return a.Kind == b.Kind && a.Path == b.Path && a.Old == b.Old && a.New == b.New && a.ConfluentError == b.ConfluentError
	})
}
