package gen_test

import (
	"go/format"
	"os"
	"strings"
	"testing"

	"github.com/registryd/registryd/internal/gen"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

func parse(t *testing.T, text string, imports ...*avro.Schema) *avro.Schema {
	t.Helper()
	var options schema.Options
	for _, imported := range imports {
		options.Imports = append(options.Imports, schema.Import{Name: imported.Name(), Schema: imported})
	}
	s, err := avro.Parse(text, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parseFile(t *testing.T, name string) *avro.Schema {
	t.Helper()
	return parse(t, string(must(os.ReadFile("testdata/awkward/"+name))))
}

// generate also checks that gofmt would change nothing.
func generate(t *testing.T, schemas ...*avro.Schema) string {
	t.Helper()
	code, err := gen.Generate("types", schemas)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := format.Source(code); err != nil || string(again) != string(code) {
		t.Fatalf("gofmt changes the code (%v):\n%s", err, code)
	}
	return string(code)
}

func wantOnce(t *testing.T, code string, parts ...string) {
	t.Helper()
	squeezed := strings.Join(strings.Fields(code), " ")
	for _, part := range parts {
		if n := strings.Count(squeezed, part); n != 1 {
			t.Errorf("the code has %q %d times", part, n)
		}
	}
}

func TestAwkwardNames(t *testing.T) {
	code := generate(t, parseFile(t, "all.avsc"))
	wantOnce(t, code, "type AllTypes struct", " Type string", " Type2 bool", " UserID int32", " UserID2 int64", " X float32", " X1 float64",
		" AppendAvro2 []byte", " Nil struct{}", "type Kind string", "type OtherKind struct", "type KindAB struct", `KindAB2 Kind = "a_b"`,
		"type Error [2]byte", "type AllTypesAny struct", " Price *big.Rat", " Day time.Time")
	if strings.Contains(code, "//go:") {
		t.Error("a doc became a directive")
	}
}

func TestSchemasThatReferToEachOther(t *testing.T) {
	money := parse(t, `{"type":"record","name":"a.Money","fields":[{"name":"cents","type":"long"}]}`)
	bill := parse(t, `{"type":"record","name":"b.Bill","fields":[{"name":"total","type":"a.Money"}]}`, money)
	events := parse(t, `["b.Bill",{"type":"record","name":"b.Refund","fields":[{"name":"of","type":"Bill"}]}]`, bill)
	wantOnce(t, generate(t, money, bill, events), "type Money struct", "type Bill struct", "func (*Money) AvroSchema", "func (*Refund) AvroSchema",
		"`"+`{"type":"record","name":"Bill","namespace":"b","fields":[{"name":"total","type":{"type":"record","name":"Money"`)
}

func TestRefusals(t *testing.T) {
	v1 := parse(t, `{"type":"record","name":"A","fields":[{"name":"n","type":{"type":"array","items":"int"}}]}`)
	v2 := parse(t, `{"type":"record","name":"A","fields":[{"name":"n","type":{"type":"array","items":"long"}}]}`)
	for want, test := range map[string]struct {
		packageName string
		schemas     []*avro.Schema
	}{
		"package name":       {"func", []*avro.Schema{v1}},
		"two different ways": {"types", []*avro.Schema{v1, v2}},
		"no record":          {"types", []*avro.Schema{parse(t, `"string"`)}},
	} {
		if _, err := gen.Generate(test.packageName, test.schemas); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestSampleIsCurrent(t *testing.T) {
	code := must(gen.Generate("sample", []*avro.Schema{parse(t, string(must(os.ReadFile("sample/parcel.avsc"))))}))
	if string(code) != string(must(os.ReadFile("sample/parcel.gen.go"))) {
		t.Error("the generator's output has changed: run go generate in internal/gen/sample and interop/codecs/records")
	}
}
