package protobuf_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	compat "github.com/registryd/registryd/compat/protobuf"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/protobuf"
)

const (
	proto2   = `syntax = "proto2"; package shop; `
	proto3   = `syntax = "proto3"; package shop; `
	editions = `edition = "2023"; package shop; `
)

// summary lists each change's kind and path, and for a break Confluent's name and the witness.
func summary(r report.Report) string {
	var lines []string
	for _, c := range r.Changes {
		line := fmt.Sprint(c.Kind, " ", c.Path)
		if c.Verdict != report.Compatible {
			line += " " + strings.TrimSpace(cmp.Or(string(c.Reason), c.Verdict.String())+" "+c.ConfluentError)
		}
		if w := c.Witness; w != nil {
			line += fmt.Sprintf(" %s -> %s", w.Value, cmp.Or(w.Error, string(w.ReadsAs)))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func m2(body string) string { return proto2 + "message M { " + body + " }" }
func m3(body string) string { return proto3 + "message M { " + body + " }" }

var changes = []struct{ old, new, want string }{
	// Everyday edits pass.
	{m3(`string a = 1; int32 b = 2;`), m3(`int32 b = 2; string a = 1;`), ``},
	{m3(`string a = 1;`), m3(`string b = 1;`), `field-renamed M.b`},
	{m3(`string a = 1;`), m3(`int32 b = 2;`), `field-removed M.a; field-added M.b`},
	{m3(`reserved 1;`), m3(`int32 b = 1;`), `field-added M.b`},
	{m3(`int32 a = 1;`), m3(`optional int32 a = 1;`), `cardinality-changed M.a`},
	{m3(`int32 a = 1;`), m3(`repeated int32 a = 1;`), `cardinality-changed M.a`},
	{m2(`required string a = 1;`), m2(`optional string a = 1;`), `required-removed M.a`},
	{m2(`optional int32 a = 1;`), m3(`optional int32 a = 1;`), ``},
	{m3(`repeated int32 a = 1;`), m3(`repeated int32 a = 1 [packed = false];`), `doc-changed M.a`},
	{m3(`optional int32 a = 1;`), m3(`oneof o { int32 a = 1; int32 b = 2; }`), `cardinality-changed M.a; field-added M.b; oneof-changed M.a`},
	{m3(`oneof o { int32 a = 1; int32 b = 2; }`), m3(`oneof p { int32 a = 1; } int32 b = 2;`), `oneof-changed M.a; oneof-changed M.b`},
	{m3(`oneof o { int32 a = 1; }`), m3(``), `field-removed M.a`},
	{m3(`map<string, int32> a = 1;`), m3(`map<string, int64> b = 1;`), `field-renamed M.b; type-changed M.b{}`},
	{m3(`E a = 1; enum E { Z = 0; A = 1; B = 2; }`), m3(`E a = 1; enum E { Z = 0; C = 1; D = 3; }`),
		`enum-value-renamed M.a; enum-value-removed M.a; enum-value-added M.a`},
	{m3(`enum E { Z = 0; A = 1; }`), m3(`enum E { Z = 0; A = 2; }`), `enum-value-moved M.E.A`},
	{m2(`optional E a = 1; enum E { A = 1; }`), m2(`optional uint32 a = 1 [default = 1];`), `type-removed M.E; type-changed M.a`},
	{m2(`required group G = 1 {}`), m2(``), `field-removed M.g`},
	{m2(`optional group G = 1 { optional int32 a = 1; }`), editions + `message M { G g = 1 [features.message_encoding = DELIMITED]; message G { int32 a = 1; } }`,
		`doc-changed M.g; cardinality-changed M.g; cardinality-changed M.g.a`},
	{m3(`message A {}`), m3(`message B {} message A {}`), `message-moved M.A migration-required; type-added M.B`},

	// Confluent alone refuses these.
	{m3(``), `syntax = "proto3"; package other; message M {}`, `package-changed other confluent-rule PACKAGE_CHANGED`},
	{m3(``), proto3 + `message N {}`, `type-renamed N confluent-rule MESSAGE_REMOVED; type-added N`},
	{m3(`optional int32 a = 1;`), m3(`repeated int32 a = 1;`), `cardinality-changed M.a confluent-rule FIELD_NUMERIC_LABEL_CHANGED`},
	{m2(`required int32 a = 1;`), m2(``), `field-removed M.a confluent-rule REQUIRED_FIELD_REMOVED`},
	{m3(`oneof o { int32 a = 1; int32 b = 2; }`), m3(`oneof o { int32 a = 1; }`), `field-removed M.b confluent-rule ONEOF_FIELD_REMOVED`},
	{m3(`A a = 1; message A {} message B {}`), m3(`B a = 1; message A {} message B {}`), `type-changed M.a confluent-rule FIELD_NAMED_TYPE_CHANGED`},

	// Both refuse these.
	{m3(`message A { bool b = 1; }`), m3(``), `type-removed M.A witness MESSAGE_REMOVED {"b":true} -> the reader has no message M.A`},
	{m2(``), m2(`required int32 a = 1;`), `field-added M.a witness REQUIRED_FIELD_ADDED {} -> required field shop.M.a not set`},
	{m3(`int32 a = 1;`), m3(`sint32 a = 1;`), `type-changed M.a witness FIELD_SCALAR_KIND_CHANGED {"a":1} -> {"a":-1}`},
	{m3(`M a = 1;`), m3(`int32 a = 1;`), `type-changed M.a witness FIELD_KIND_CHANGED {"a":{}} -> {"a":0}`},
	{m3(`int32 a = 1; oneof o { int32 b = 2; }`), m3(`oneof o { int32 a = 1; int32 b = 2; }`),
		`oneof-changed M.a witness FIELD_MOVED_TO_EXISTING_ONEOF {"a":1,"b":1} -> {"a":0,"b":1}`},
	{m3(`int32 a = 1; int32 b = 2; oneof o { int32 c = 3; }`), m3(`oneof o { int32 a = 1; int32 b = 2; int32 c = 3; }`),
		`oneof-changed M.a witness MULTIPLE_FIELDS_MOVED_TO_ONEOF {"a":1,"c":1} -> {"a":0,"c":1}; oneof-changed M.b witness MULTIPLE_FIELDS_MOVED_TO_ONEOF {"b":1,"c":1} -> {"b":0,"c":1}`},

	// Confluent accepts these.
	{m3(`repeated A a = 1; message A { map<int64, bool> m = 1; }`), m3(`repeated A a = 1; message A { map<int32, bool> m = 1; }`),
		`type-changed M.a[].m{key} witness {"a":[{"m":{"2147483648":true}}]} -> {"a":[{"m":{"-2147483648":true}}]}`},
	{m2(`optional bytes a = 1;`), m2(`optional string a = 1;`), `type-changed M.a witness {"a":"/w=="} -> {"a":"\ufffd"}`},
	{m2(`optional int32 a = 1 [default = 3];`), m2(`optional int32 a = 1;`), `default-changed M.a witness {"a":3} -> {"a":0}`},
	{m2(`optional E a = 1; enum E { A = 1; B = 2; }`), m2(`optional E a = 1; enum E { B = 2; A = 1; }`), `default-changed M.a witness {"a":"A"} -> {"a":"B"}`},
	{m2(`optional E a = 1; enum E { A = 1; B = 2; }`), m2(`optional E a = 1; enum E { A = 1; }`), `enum-value-removed M.a witness {"a":"B"} -> {"a":"A"}`},
	{m3(`E a = 1; enum E { A = 0; }`), m2(`optional E a = 1; enum E { A = 0; }`), `type-changed M.a witness {"a":1} -> {"a":"A"}; cardinality-changed M.a`},
	{m3(`E a = 1; enum E { A = 0; B = 1; }`), m3(`E a = 1; enum E { Z = 0; B = 1; A = 2; }`), `enum-value-moved M.a witness {"a":"A"} -> {"a":"Z"}`},
	{m2(`optional string a = 1;`), m2(`required string a = 1;`), `required-added M.a witness {} -> required field shop.M.a not set`},
	{m2(`optional group G = 1 {}`), m2(`optional G g = 1; message G {}`), `type-changed M.g witness {"g":{}} -> {}`},
	{m2(`extensions 5; extend M { optional int64 x = 5; }`), m2(`extensions 5; extend M { optional int32 x = 5; }`),
		`type-changed M.(shop.M.x) witness {"[shop.M.x]":2147483648} -> {"[shop.M.x]":-2147483648}`},
}

func TestChanges(t *testing.T) {
	for _, c := range changes {
		if got := summary(compare(t, parse(t, c.old), parse(t, c.new))); got != c.want {
			t.Errorf("%s\n%s\n got %s\nwant %s", c.old, c.new, got, c.want)
		}
	}
}

func TestChangeInsideAnImport(t *testing.T) {
	version := func(money string) *protobuf.Schema {
		return parse(t, proto3+"import \"m.proto\";\nmessage Order {\n  bank.Money total = 1;\n}",
			schema.Import{Name: "m.proto", Schema: parse(t, `syntax = "proto3"; package bank; message Money { `+money+` } message Unused { `+money+` }`)})
	}
	for _, c := range []struct{ old, new, want string }{
		{`int64 units = 1;`, `int32 units = 1;`, `type-changed Order.total.units witness {"total":{"units":2147483648}} -> {"total":{"units":-2147483648}}`},
		{`message Rate {}`, ``, `type-removed Money.Rate confluent-rule MESSAGE_REMOVED`},
		{`message Rate { int64 a = 1; }`, `message Rate { int32 a = 1; }`, ``},
		{`message Rate { int64 a = 1; }`, `message Rate { string a = 1; }`, `type-changed Money.Rate.a confluent-rule FIELD_SCALAR_KIND_CHANGED`},
		{`Rate r = 1; message Rate { bool a = 1; }`, `Rate r = 1; message Rate { bool a = 2; }`, `field-renumbered Order.total.r.a witness {"total":{"r":{"a":true}}} -> {"total":{"r":{"a":false}}}`},
	} {
		got := compare(t, version(c.old), version(c.new))
		if summary(got) != c.want || strings.Contains(c.want, "Order") && got.Changes[0].Line != 3 {
			t.Errorf("%s to %s: %s in %+v", c.old, c.new, summary(got), got)
		}
	}
}

func TestWordsSpeakOfTheEdit(t *testing.T) {
	old, edited := parse(t, m3("int32 a = 1; reserved 2;")), parse(t, m3("\n\nint64 a = 1; reserved 2;"))
	c := compat.Compare(edited, old, report.Options{Forward: true}).Changes[0]
	if c.Old != "int64" || c.Line != 3 || !strings.Contains(c.Message, "from int32 to int64") ||
		c.Fix != "keep the type int32, and add a new field instead, with a new name and the number 3" {
		t.Errorf("%+v", c)
	}
	if c := compare(t, old, parse(t, m3("reserved 2;"))).Changes[0]; !c.Lossy || !strings.Contains(c.Fix, `"reserved 1;"`) {
		t.Errorf("%+v", c)
	}
}

func TestOneMessage(t *testing.T) {
	writer, reader := parse(t, proto3+`message A { int64 n = 1; } message B { A a = 1; } message C { bool b = 1; }`),
		parse(t, proto3+`message C { bool b = 1; } message B { A a = 1; } message A { int32 n = 1; }`)
	for name, want := range map[string]report.Verdict{"B": report.Incompatible, "C": report.Compatible} {
		written, _ := writer.Message(name)
		wanted, _ := reader.Message(name)
		if got := compat.CompareMessages(writer, reader, written, wanted, report.Options{}); got.Verdict != want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestStoredSchemasThatProtocRefuses(t *testing.T) {
	stored := func(text string) *protobuf.Schema {
		s, err := protobuf.Parse(text, schema.Options{Lenient: true})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	fixed := parse(t, m3(`int32 a = 1;`))
	if got := summary(compare(t, stored(m3(`int64 a = 1 [(nope) = 1];`)), fixed)); !strings.HasPrefix(got, "type-changed M.a witness") {
		t.Error(got)
	}
	if got := summary(compare(t, stored(m2(`optional E a = 1 [default = NOPE]; enum E { A = 1; }`)), fixed)); got != "version-unreadable shop.M unproved" {
		t.Error(got)
	}
}

func TestSharedTypesAreComparedOnce(t *testing.T) {
	ladder := func(leaf string) *protobuf.Schema {
		text := proto3
		for i := range 200 {
			text += fmt.Sprintf("message M%d { M%d a = 1; M%[2]d b = 2; M0 top = 3; }\n", i, i+1)
		}
		return parse(t, text+"message M200 { "+leaf+" n = 1; }")
	}
	if got := compare(t, ladder("int64"), ladder("int32")); len(got.Changes) != 1 || got.Changes[0].Reason != report.ByWitness {
		t.Errorf("%+v", got)
	}
}
