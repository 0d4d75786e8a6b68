package avro_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

type corpusCase struct {
	Name, Old, New string
	Confluent      bool
	Verdict        *report.Verdict
	OldBytes       []byte `json:"old_bytes"`
	NewBytes       []byte `json:"new_bytes"`
	NewJSON        string `json:"new_json"`
}

func corpus(t testing.TB, file string) []corpusCase {
	t.Helper()
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	var cases []corpusCase
	for line := range bytes.Lines(data) {
		var c corpusCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func parseExact(t testing.TB, text string) *avro.Schema {
	t.Helper()
	s, err := avro.Parse(text, schema.Options{})
	if err != nil {
		t.Fatalf("%.300s: %v", text, err)
	}
	return s
}

// quotes lets tests write JSON with single quotes.
func quotes(text string) string { return strings.ReplaceAll(text, "'", `"`) }

func parse(t testing.TB, text string) *avro.Schema {
	t.Helper()
	return parseExact(t, quotes(text))
}

func record(fields string) string { return `{'type':'record','name':'R','fields':[` + fields + `]}` }

func confluentRefuses(r report.Report) bool {
	return slices.ContainsFunc(r.Changes, func(c report.Change) bool { return c.ConfluentError != "" })
}

// compare returns the full report, after checking what holds for every report.
func compare(t testing.TB, writer, reader *avro.Schema) report.Report {
	t.Helper()
	full := compat.Compare(writer, reader, report.Options{})
	for _, opts := range []report.Options{{}, {Forward: true}, {Brief: true}} {
		r := compat.Compare(writer, reader, opts)
		if r.Verdict != full.Verdict || !slices.EqualFunc(r.Breaks(), full.Breaks(), func(a, b report.Change) bool {
			return a.Kind == b.Kind && a.Path == b.Path && a.Old == b.Old && a.New == b.New && a.ConfluentError == b.ConfluentError
		}) {
			t.Errorf("with %+v the report is %+v, and without %+v", opts, r, full)
		}
		for _, c := range r.Changes {
			if !opts.Brief && (c.Message == "" || c.Line == 0 || c.Verdict == report.Incompatible && c.Fix == "") {
				t.Errorf("with %+v a change lacks its message, line or fix: %+v", opts, c)
			}
		}
	}
	if report.New(full.Changes).Verdict != full.Verdict {
		t.Errorf("no change explains the verdict %s", full.Verdict)
	}
	return full
}

func TestCorpusVerdicts(t *testing.T) {
	for _, c := range corpus(t, "changes.jsonl") {
		t.Run(c.Name, func(t *testing.T) {
			r := compare(t, parseExact(t, c.Old), parseExact(t, c.New))
			if c.Verdict != nil && r.Verdict != *c.Verdict {
				t.Errorf("got %s, want %s: %+v", r.Verdict, c.Verdict, r.Changes)
			}
			if confluentRefuses(r) == c.Confluent {
				t.Errorf("Confluent accepts: %t, but the changes are %+v", c.Confluent, r.Changes)
			}
			shown := slices.ContainsFunc(r.Changes, func(c report.Change) bool { return c.Witness != nil })
			if c.Verdict != nil && *c.Verdict == report.Incompatible && !shown {
				t.Errorf("no witness: %+v", r.Changes)
			}
			for _, change := range r.Breaks() {
				if change.Reason == report.Unproved {
					t.Errorf("no grounds: %+v", change)
				}
			}
		})
	}
}

func TestCorpusRecordsConvertToTheBytesJavaWrites(t *testing.T) {
	for _, c := range corpus(t, "records.jsonl") {
		converter, err := compat.NewConverter(parseExact(t, c.Old), parseExact(t, c.New))
		if err != nil {
			t.Errorf("%s: %v", c.Name, err)
			continue
		}
		if got, err := converter.Convert(nil, c.OldBytes); err != nil || !bytes.Equal(got, c.NewBytes) {
			t.Errorf("%s: got %x, %v, want %x", c.Name, got, err, c.NewBytes)
		}
	}
}
