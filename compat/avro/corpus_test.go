package avro_test

import (
	"bytes"
	"strings"
	"testing"

	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/compat/internal/compattest"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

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

// compare returns the full report, after checking what holds for every report.
func compare(t testing.TB, writer, reader *avro.Schema) report.Report {
	t.Helper()
	full := compat.Compare(writer, reader, report.Options{})
	for _, opts := range []report.Options{{}, {Forward: true}, {Brief: true}} {
		r := compat.Compare(writer, reader, opts)
		if !compattest.Agree(r, full) {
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
	for _, c := range compattest.Corpus(t, "changes.jsonl") {
		t.Run(c.Name, func(t *testing.T) {
			c.Check(t, compare(t, parseExact(t, c.Old), parseExact(t, c.New)))
		})
	}
}

func TestCorpusRecordsConvertToTheBytesJavaWrites(t *testing.T) {
	for _, c := range compattest.Corpus(t, "records.jsonl") {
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
