package jsonschema_test

import (
	"bytes"
	"strings"
	"testing"

	oracle "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/registryd/registryd/compat/internal/compattest"
	compat "github.com/registryd/registryd/compat/jsonschema"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/jsonschema"
)

// spell lets tests write JSON with single quotes, and pick a draft with @4 or @2020.
var spell = strings.NewReplacer(
	"'", `"`,
	"@4", `"$schema":"http://json-schema.org/draft-04/schema#"`,
	"@2020", `"$schema":"https://json-schema.org/draft/2020-12/schema"`,
	"STR", `{"type":"string"}`, "INT", `{"type":"integer"}`, "NUM", `{"type":"number"}`,
	"OBJ", `"type":"object"`, "ARR", `"type":"array"`, "CLOSED", `"additionalProperties":false`,
).Replace

func parse(t testing.TB, text string, imports ...schema.Import) *jsonschema.Schema {
	t.Helper()
	s, err := jsonschema.Parse(text, schema.Options{Imports: imports})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

// judge returns an independent validator for a schema.
func judge(t testing.TB, text string) func(doc []byte) bool {
	t.Helper()
	c := oracle.NewCompiler()
	c.DefaultDraft(oracle.Draft7)
	c.UseLoader(oracle.SchemeURLLoader{})
	tree, err := oracle.UnmarshalJSON(strings.NewReader(text))
	if err == nil {
		err = c.AddResource("urn:test", tree)
	}
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := c.Compile("urn:test")
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return func(doc []byte) bool {
		v, err := oracle.UnmarshalJSON(bytes.NewReader(doc))
		return err == nil && compiled.Validate(v) == nil
	}
}

// compare returns the full report, after checking what must hold of every report.
func compare(t testing.TB, writer, reader *jsonschema.Schema, opts report.Options) report.Report {
	t.Helper()
	full := compat.Compare(writer, reader, opts)
	opts.Brief = true
	brief := compat.Compare(writer, reader, opts)
	fail := func(why string) {
		t.Helper()
		t.Fatalf("%s\nold %s\nnew %s\nfull %+v\nbrief %+v", why, writer.Text(), reader.Text(), full, brief)
	}
	if !compattest.Agree(brief, full) || len(brief.Changes) != len(full.Breaks()) || report.New(full.Changes).Verdict != full.Verdict {
		fail("the verdicts disagree")
	}
	for _, c := range full.Changes {
		if c.Kind == "" || c.Path == "" || c.Line == 0 || c.Message == "" || strings.HasSuffix(c.Message, ": ") {
			fail("a change lacks its kind, path, line or message")
		}
		if c.Verdict != report.Incompatible {
			continue
		}
		if c.Fix == "" || c.Reason == "" || (c.Reason == report.ByWitness) != (c.Witness != nil) {
			fail("a refusal lacks its fix, reason or witness")
		}
	}
	return full
}

// checkWitnesses has the independent validator confirm every witness, and counts them.
func checkWitnesses(t testing.TB, r report.Report, writer, reader string) (count int) {
	t.Helper()
	for _, c := range r.Breaks() {
		if c.Witness == nil {
			continue
		}
		if count++; !judge(t, writer)(c.Witness.Bytes) || judge(t, reader)(c.Witness.Bytes) {
			t.Fatalf("%s is no witness\nold %s\nnew %s", c.Witness.Bytes, writer, reader)
		}
	}
	return count
}
