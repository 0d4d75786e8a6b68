//go:build unix

package faults

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/pgtest"
	"github.com/registryd/registryd/migrations"
	"github.com/registryd/registryd/schema"
)

var writeFixture = flag.Bool("write-fixture", false, "write the fixture of the latest format; that of a released one must never change")

// fixtureDatabases say how each database is made empty, saved to a file, and made from that file.
var fixtureDatabases = []struct {
	name, file string
	create     func(t testing.TB) string
	save       func(t *testing.T, database string) []byte
	restore    func(t *testing.T, database string, saved []byte)
}{
	{
		"sqlite", "registryd.sqlite",
		func(t testing.TB) string { return filepath.Join(t.TempDir(), "registryd.db") },
		readFile, writeFile,
	},
	{
		"postgres", "dump.sql", pgtest.URL,
		func(t *testing.T, database string) []byte {
			commentsAndKeys := regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|)\n`)
			return []byte(commentsAndKeys.ReplaceAllString(pgtest.Dump(t, database), ""))
		},
		func(t *testing.T, database string, saved []byte) { pgtest.Restore(t, database, string(saved)) },
	},
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

func decodeLines[T any](t *testing.T, text []byte) (values []T) {
	t.Helper()
	for line := range strings.Lines(string(text)) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatal(err)
		}
		values = append(values, value)
	}
	return values
}

// registration is a schema as its producer sends it, and the ID that its records carry.
type registration struct {
	Subject string     `json:"subject"`
	Sent    api.Schema `json:"sent"`
	ID      int        `json:"id"`
}

func (r registration) send(n node) int {
	return n.do("POST /subjects/"+r.Subject+"/versions", encode(r.Sent)).id()
}

// A change to the canonical print or to the identity hash would give known schemas new IDs. It fails here.
func TestEveryFormatOpensWhole(t *testing.T) {
	t.Parallel()
	for format := 1; format <= migrations.Latest; format++ {
		for _, kind := range fixtureDatabases {
			t.Run(fmt.Sprint(kind.name, "-", format), func(t *testing.T) {
				dir := filepath.Join("testdata", fmt.Sprint("format-", format), kind.name)
				if *writeFixture && format == migrations.Latest {
					if err := os.MkdirAll(dir, 0o755); err != nil {
						t.Fatal(err)
					}
					database := kind.create(t)
					fill(serve(t, database), dir)
					writeFile(t, filepath.Join(dir, kind.file), kind.save(t, database))
				}
				database := kind.create(t)
				kind.restore(t, database, readFile(t, filepath.Join(dir, kind.file)))
				wantFixture(serve(t, database), dir)
			})
		}
	}
}

func wantFixture(n node, dir string) {
	t := n.t
	export := readFile(t, filepath.Join(dir, "export.jsonl"))
	sorted := func(text string) []string { return slices.Sorted(strings.Lines(text)) }
	if got := n.do("GET /api/v1/export").want(http.StatusOK).body; !slices.Equal(sorted(got), sorted(string(export))) {
		t.Fatalf("the export has changed:\n%s", got)
	}
	if got := n.do("GET /api/v1/changes").want(http.StatusOK).body; got != string(readFile(t, filepath.Join(dir, "changes.json"))) {
		t.Fatalf("the change feed has changed:\n%s", got)
	}
	// An import hashes each stored content anew, and has a conflict where the ID's hash is another.
	lines := decodeLines[api.ExportLine](t, export)
	imported := n.do("POST /api/v1/import", encode(api.ImportRequest{Lines: lines, DryRun: true})).want(http.StatusOK)
	if result := decodeLines[api.ImportResult](t, []byte(imported.body))[0]; result.Changed > 0 || result.Unchanged != len(lines)-2 {
		t.Errorf("the stored schemas are not what their hashes say: %s", imported.body)
	}
	// Under new subjects only the hash of the canonical print can find the IDs, purged ones included.
	for i, r := range decodeLines[registration](t, readFile(t, filepath.Join(dir, "registrations.jsonl"))) {
		r.Subject += fmt.Sprint("-again-", i)
		if id := r.send(n); id != r.ID {
			t.Errorf("%s got ID %d, want %d", r.Subject, id, r.ID)
		}
	}
	for _, line := range lines {
		if mark := line.Context; mark != nil && mark.Name == "." {
			if id := n.register("Next").id(); id != mark.MaxID+1 {
				t.Errorf("ID %d follows the mark %d", id, mark.MaxID)
			}
		}
	}
}

// fill stores one of everything, writes down what must hold of it, and stops the node.
func fill(n node, dir string) {
	ok := func(request string, body ...string) string { return n.do(request, body...).want(http.StatusOK).body }
	var registrations strings.Builder
	for _, r := range fixtureSchemas {
		r.ID = r.send(n)
		registrations.WriteString(encode(r) + "\n")
	}
	ok("DELETE /subjects/orders/versions/1")
	for _, name := range []string{"purged", ":.gone:purged"} {
		ok("DELETE /subjects/" + name)
		ok("DELETE /subjects/" + name + "?permanent=true")
	}
	n.do("DELETE /contexts/.gone").want(http.StatusNoContent)
	ok("PUT /mode/imported", `{"mode":"IMPORT"}`)
	ok("POST /subjects/imported/versions", encode(api.Registration{Schema: api.Schema{Text: `{ "type" : "string" }`}, ID: new(700), Version: 7}))
	ok("POST /api/v1/import", `{"lines":[{"context":{"name":".","maxId":1000}}]}`)
	ok("PUT /config", `{"compatibility":"FULL"}`)
	ok("PUT /config/:.staging:", `{"compatibility":"NONE"}`)
	ok("PUT /config/orders", `{"compatibility":"BACKWARD_TRANSITIVE","normalize":true,"defaultMetadata":{"properties":{"owner":"sales"}}}`)
	ok("PUT /config/old-orders", `{"alias":"orders"}`)
	ok("PUT /mode/money", `{"mode":"READONLY"}`)
	writeFile(n.t, filepath.Join(dir, "registrations.jsonl"), []byte(registrations.String()))
	writeFile(n.t, filepath.Join(dir, "export.jsonl"), []byte(ok("GET /api/v1/export")))
	writeFile(n.t, filepath.Join(dir, "changes.json"), []byte(ok("GET /api/v1/changes")))
	n.Stop()
}

const money = `{"type": "record", "name": "Money", "namespace": "shop", "doc": "Ünïcode ☃", "fields": [
	{"name": "amount", "type": {"type": "bytes", "logicalType": "decimal", "precision": 10, "scale": 2}},
	{"name": "currency", "type": {"type": "enum", "name": "Currency", "symbols": ["EUR", "USD"]}, "default": "EUR", "aliases": ["unit"]}]}`

func refersTo(name, subject string) []api.Reference {
	return []api.Reference{{Name: name, Subject: subject, Version: 1}}
}

var fixtureSchemas = []registration{
	{Subject: "money", Sent: api.Schema{Text: money}},
	{Subject: ":.staging:money", Sent: api.Schema{Text: money}},
	{Subject: "same-money", Sent: api.Schema{Text: money}},
	{Subject: "orders", Sent: api.Schema{
		References: refersTo("shop.Money", "money"),
		Text:       `{"type": "record", "name": "Order", "fields": [{"name": "total", "type": "shop.Money"}]}`,
	}},
	{Subject: "orders", Sent: api.Schema{
		References: refersTo("shop.Money", "money"),
		Metadata: &api.Metadata{
			Tags: map[string][]string{"Order.note": {"PII"}}, Properties: map[string]string{"owner": "sales"}, Sensitive: []string{"owner"},
		},
		RuleSet: &api.RuleSet{
			DomainRules: []api.Rule{{
				Name: "short", Doc: "d", Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Tags: []string{"PII"},
				Params: map[string]string{"k": "v"}, Expr: "size(message.note) < 80", OnFailure: "ERROR", Disabled: true,
			}},
			MigrationRules: []api.Rule{{Name: "up", Kind: "TRANSFORM", Mode: "UPGRADE", Type: "JSONATA", Expr: "$"}},
		},
		Text: `{"type": "record", "name": "Order", "fields": [{"name": "total", "type": "shop.Money"},
			{"name": "note", "type": ["null", "string"], "default": null}, {"name": "rate", "type": "double", "default": 1.50}]}`,
	}},
	{Subject: "purged", Sent: api.Schema{References: refersTo("shop.Money", "money"), Text: `["null", "shop.Money"]`}},
	{Subject: ":.gone:purged", Sent: avro("Gone", "a")},
	{Subject: "money.proto", Sent: api.Schema{Type: schema.Protobuf, Text: `syntax = "proto3";
		package shop;
		// The comment is kept with the version.
		message Money { int64 cents = 1; Currency currency = 2; reserved 3, 5 to 7; }
		enum Currency { EUR = 0; USD = 1; }`}},
	{Subject: "payments", Sent: api.Schema{Type: schema.Protobuf, References: refersTo("money.proto", "money.proto"), Text: `syntax = "proto3";
		import "money.proto"; import "google/protobuf/timestamp.proto";
		option java_package = "shop";
		message Payment {
			shop.Money total = 1; google.protobuf.Timestamp at = 2 [deprecated = true]; map<string, int32> counts = 3;
			oneof how { string card = 4; Cash cash = 5; }
			message Cash { optional bool counted = 1; }
		}`}},
	{Subject: "address", Sent: api.Schema{Type: schema.JSON, Text: `{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object",
		"properties": {"zip": {"type": "string", "pattern": "^\\d+$"}, "floor": {"type": "number", "minimum": 0.50}}, "required": ["zip"]}`}},
	{Subject: "customers", Sent: api.Schema{Type: schema.JSON, References: refersTo("address.json", "address"),
		Text: `{"title": "Kunde ☃", "type": "object", "properties": {"home": {"$ref": "address.json"}}, "additionalProperties": false}`}},
}
