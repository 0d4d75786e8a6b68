package protobuf_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/protobuf"
)

const (
	proto2 = `syntax = "proto2"; package shop; `
	proto3 = `syntax = "proto3"; package shop; `
)

func parse(t testing.TB, text string, imports ...schema.Import) *protobuf.Schema {
	t.Helper()
	s, err := protobuf.Parse(text, schema.Options{Imports: imports})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return s
}

func as(path string, s *protobuf.Schema) schema.Import { return schema.Import{Name: path, Schema: s} }

func encode(t testing.TB, file *descriptorpb.FileDescriptorProto) string {
	t.Helper()
	raw, err := proto.Marshal(file)
	if err != nil {
		t.Fatal(err)
	}
	return base64.StdEncoding.EncodeToString(raw)
}

func serialized(t testing.TB, s *protobuf.Schema) *descriptorpb.FileDescriptorProto {
	t.Helper()
	raw, err := base64.StdEncoding.DecodeString(s.Render("serialized"))
	file := &descriptorpb.FileDescriptorProto{}
	if err = errors.Join(err, proto.Unmarshal(raw, file)); err != nil {
		t.Fatal(err)
	}
	return file
}

func indexesOf(s *protobuf.Schema) (all []string) {
	for m := range protobuf.Messages(s.File()) {
		all = append(all, fmt.Sprint(m.Name(), protobuf.Indexes(m)))
	}
	return all
}

// checkPrints holds a valid schema to what all its prints promise.
func checkPrints(t testing.TB, s *protobuf.Schema, imports ...schema.Import) {
	t.Helper()
	again := parse(t, s.Text(), imports...)
	if again.Text() != s.Text() || again.Fingerprint() != s.Fingerprint() {
		t.Fatalf("the print is not stable:\n%s\nthen\n%s", s.Text(), again.Text())
	}
	if normal := parse(t, s.Normalized(), imports...); normal.Normalized() != s.Normalized() {
		t.Fatalf("the normalized print is not stable:\n%s\nthen\n%s", s.Normalized(), normal.Normalized())
	}
	if s.File() != nil && !slices.Equal(indexesOf(again), indexesOf(s)) {
		t.Fatalf("the print moves messages: %v, then %v", indexesOf(s), indexesOf(again))
	}
}

func checkDescriptorForm(t testing.TB, s *protobuf.Schema, imports ...schema.Import) {
	t.Helper()
	described := parse(t, s.Render("serialized"), imports...)
	if described.Fingerprint() != s.Fingerprint() || !slices.Equal(indexesOf(described), indexesOf(s)) {
		t.Fatalf("the descriptor differs from the text:\n%s\nthen\n%s", s.Normalized(), described.Normalized())
	}
}

const everything = "\ufeff// A shop.\r\n" + `syntax = "proto2";
service Till { rpc Ring(stream Order) returns (Order) { option deprecated = true; } rpc Open(Order) returns (Order); }
enum Size { option allow_alias = true; BIG = 2; SMALL = -1; LARGE = 2 [deprecated = true]; reserved 7 to max; }
import public "google/type/date.proto";
package shop;
import "google/protobuf/descriptor.proto";
import "confluent/meta.proto";
option java_package = "a" 'b';
extend google.protobuf.FieldOptions { repeated double weight = 5000; }
/* An order,
 * as placed. */
message Order {
  message Line { required bytes sku = 1 [default = "\x00é\"'"]; }
  oneof pay { string card = 9; group Cash = 8 { optional float due = 1 [default = -inf]; } }
  map<string, Line> lines = 0x3; // By position.
  extensions 100 to max;
  reserved 4, 6 to 7; reserved "gone";
  optional Size size = 1 [(weight) = 1.50, (weight) = 2, default = BIG, (confluent.field_meta) = {tags: ["a"] params <key: "k" value: "v">}];
  message Empty {}
}
extend Order { optional google.type.Date due = 100; }
`

func TestCanonicalPrint(t *testing.T) {
	s := parse(t, everything)
	const want = `syntax = "proto2";
package shop;

import "google/protobuf/descriptor.proto";
import "confluent/meta.proto";
import public "google/type/date.proto";

option java_package = "ab";

message Order {
  reserved 4, 6 to 7;
  reserved "gone";

  map<string, Line> lines = 3;
  optional Size size = 1 [
    (weight) = 1.50,
    (weight) = 2,
    default = BIG,
    (confluent.field_meta) = {
      tags: [
        "a"
      ],
      params: {
        key: "k",
        value: "v"
      }
    }
  ];

  extensions 100 to max;

  message Line {
    required bytes sku = 1 [default = "\000é\"'"];
  }
  oneof pay {
    string card = 9;

    group Cash = 8 {
      optional float due = 1 [default = -inf];
    }
  }
  message Empty {}
}

enum Size {
  reserved 7 to max;

  option allow_alias = true;

  BIG = 2;
  SMALL = -1;
  LARGE = 2 [deprecated = true];
}

extend google.protobuf.FieldOptions {
  repeated double weight = 5000;
}
extend Order {
  optional google.type.Date due = 100;
}

service Till {
  rpc Ring (stream Order) returns (Order) {
    option deprecated = true;
  }
  rpc Open (Order) returns (Order);
}
`
	if s.Text() != want || s.Name() != "shop.Order" {
		t.Errorf("%s prints as\n%s", s.Name(), s.Text())
	}
	checkPrints(t, s)
	checkDescriptorForm(t, s)
	plain := s.Render("ignore_extensions")
	if strings.Contains(plain, "exten") || strings.Contains(plain, "weight") || !strings.Contains(plain, "field_meta") {
		t.Errorf("without extensions:\n%s", plain)
	}
}

func TestNormalized(t *testing.T) {
	got := parse(t, proto2+`import "google/protobuf/empty.proto"; import "google/protobuf/any.proto";
		message B { reserved "z", "y"; reserved 9, 7; optional A a = 2 [json_name = "a"]; optional double d = 1 [deprecated = true, default = 1.50]; }
		message A { enum E { Y = 5; Z = 9; X = 1; } }`).Normalized()
	const want = `package shop;

import "google/protobuf/any.proto";
import "google/protobuf/empty.proto";

message B {
  reserved 7;
  reserved 9;
  reserved "y";
  reserved "z";

  optional double d = 1 [
    default = 1.5,
    deprecated = true
  ];
  optional .shop.A a = 2;
}
message A {
  enum E {
    Y = 5;
    X = 1;
    Z = 9;
  }
}
`
	if got != want {
		t.Error(got)
	}
}

func TestOutlineAndLines(t *testing.T) {
	s := parse(t, everything)
	order := s.Outline()[0]
	want := schema.Element{Name: "shop.Order", Type: "message", Doc: "An order,\nas placed.", Children: []schema.Element{
		{Name: "card", Type: "string (oneof pay)"}, {Name: "cash", Type: "Cash (oneof pay)"},
		{Name: "lines", Type: "map<string, Line>", Doc: "By position."}, {Name: "size", Type: "optional Size", Default: "BIG"},
	}}
	if !reflect.DeepEqual(order, want) {
		t.Errorf("outline: %+v", order)
	}
	fields := s.File().Messages().Get(0).Fields()
	if got := []int{s.Line(s.File()), s.Line(fields.ByName("cash")), s.Line(fields.ByName("size"))}; !slices.Equal(got, []int{6, 15, 19}) {
		t.Errorf("lines: %v", got)
	}
}

func TestMapEntriesAndIndexes(t *testing.T) {
	const entry = `message TagsEntry { option map_entry = true; string key = 1; int32 value = 2; }`
	asMap := parse(t, proto3+`message M { map<string, int32> tags = 1; message N {} }`)
	entryLast := parse(t, proto3+`message M { repeated .shop.M.TagsEntry tags = 1; message N {} `+entry+` }`)
	entryFirst := parse(t, proto3+`message M { repeated TagsEntry tags = 1; `+entry+` message N {} }`)
	if entryLast.Text() != asMap.Text() || entryFirst.Normalized() != asMap.Normalized() || entryFirst.Fingerprint() == asMap.Fingerprint() {
		t.Errorf("entries fold wrongly:\n%s%s", entryLast.Text(), entryFirst.Text())
	}
	for s, want := range map[*protobuf.Schema]string{asMap: "\x04\x00\x00", entryFirst: "\x04\x00\x02"} {
		checkPrints(t, s)
		checkDescriptorForm(t, s)
		n, err := s.Message("M.N")
		if err != nil || string(protobuf.AppendIndexes(nil, n)) != want || !s.File().Messages().Get(0).Fields().Get(0).IsMap() {
			t.Fatalf("indexes %v, %v in\n%s", indexesOf(s), err, s.Text())
		}
		if m, payload, err := s.ReadIndexes([]byte(want + "x")); m != n || string(payload) != "x" {
			t.Errorf("read %v, %q, %v", m, payload, err)
		}
	}
	for _, body := range []string{"", "\x01", "\x02", "\x02\x02", "\x02\x01", "\x04\x00\x02", "\xfe\xff\xff\xff\x0f\x00\x00\x00"} {
		if m, _, err := asMap.ReadIndexes([]byte(body)); err == nil {
			t.Errorf("%q names %s", body, m.FullName())
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"syntax = \"proto3\";\nmessage M {\n\tFender f = 1; }":     "line 3, column 2: field M.f: unknown type Fender",
		proto3 + "\n" + `import "a.proto"; message M { A a = 1; }`: `line 2, column 8: the import "a.proto" is not built in`,
		`{"type": "record"}`:                                 "line 1, column 1: syntax error",
		proto3 + "message M { int32 a; }":                    "missing field tag number",
		proto3 + "message M { map<int32, bool> a; }":         "missing field tag number",
		proto2 + "message M { optional group G {} }":         "missing field tag number",
		"option a = \"\\\x9c\";":                             "line 1, column 14: the text is not UTF-8",
		"abcd":                                               "line 1, column 1: syntax error",
		"message M { optional int32 a = 1 }":                 "expecting ';'",
		"option a = " + strings.Repeat("{a:", 1_000_000):     "depth limit of 1000",
		"option " + strings.Repeat("a.", 100_000) + "a = 1;": "more parts than the limit",
		"message " + strings.Repeat("M", 100_000) + "{" + strings.Repeat("int32 a=1;", 1000) + "}":                                "full names",
		encode(t, &descriptorpb.FileDescriptorProto{MessageType: []*descriptorpb.DescriptorProto{{Name: new("A {} message B")}}}): "not a valid name",
	} {
		for _, lenient := range []bool{false, true} {
			_, err := protobuf.Parse(text, schema.Options{Lenient: lenient})
			if _, ok := errors.AsType[*schema.Error](err); !ok || !lenient && !strings.Contains(err.Error(), want) {
				t.Errorf("%.60q: got %v, want %q", text, err, want)
			}
		}
	}
}

func TestLenientKeepsWhatConfluentStores(t *testing.T) {
	far := parse(t, proto3+`message Far {}`)
	near := as("near.proto", parse(t, proto3+`import "far.proto"; message Near { Far far = 1; }`, as("far.proto", far)))
	for _, body := range []string{
		`message M { int32 b = 1; int32 a = 1; }`,
		`message M { int32 a = 1; string a = 2; }`,
		`message M { int32 a = 1; int32 z = 0; int32 big = 999999999999; int32 r = 19001; reserved 1; }`,
		`message M { E a = 1; } enum E { ONE = 1; UNO = 1; } enum F { ONE = 0; }`,
		`message M { int32 a = 1 [default = 5, (nope) = 1, deprecated = 3]; repeated string s = 2 [packed = true]; option (x).y = {a: 1}; }`,
		`import "absent.proto"; message M { int32 a = 1; }`,
		`message M { google.protobuf.Timestamp a = 1; Far far = 2; }`,
		`message M { map<string, Absent> a = 1; }`,
		`message M { repeated Pair a = 1; message Pair { option map_entry = true; string key = 1; string value = 2; } }`,
		`message M { int32 a = 1; my-type b-c = 2; } message my-type { double d = 1 [(x) = 1e-5]; }`,
		`message M { int32 a = 1; int32 foo_bar = 2; int32 fooBar = 3; }`,
	} {
		options := schema.Options{Imports: []schema.Import{near}}
		if _, err := protobuf.Parse(proto3+body, options); err == nil {
			t.Errorf("a new schema may be %s", body)
		}
		options.Lenient = true
		s, err := protobuf.Parse(proto3+body, options)
		if err != nil || s.Unusable() != nil {
			t.Errorf("%s: %v, %+v", body, err, s)
			continue
		}
		if f := s.File().Messages().Get(0).Fields().ByNumber(1); f.Name() != "a" {
			t.Errorf("%s: field 1 is %v", body, f)
		}
		if again, err := protobuf.Parse(s.Text(), options); err != nil || again.Text() != s.Text() || again.Fingerprint() != s.Fingerprint() {
			t.Errorf("%s: the print is not stable: %v\n%s", body, err, s.Text())
		}
		if strings.Contains(body, "-c") != strings.Contains(s.Text(), "my-type b-c") || slices.Contains(serialized(t, s).GetDependency(), "absent.proto") {
			t.Errorf("%s prints as\n%s", body, s.Text())
		}
	}
}

func TestImports(t *testing.T) {
	const base = `syntax = "proto3"; package geo.v1; message Point {}`
	left := parse(t, proto3+`import public "geo.proto"; message Left { geo.v1.Point p = 1; }`, as("geo.proto", parse(t, base)))
	right := parse(t, proto3+`import "other/path.proto"; message Right { geo.v1.Point p = 1; }`, as("other/path.proto", parse(t, base)))
	both := []schema.Import{as("left.proto", left), as("right.proto", right)}
	s := parse(t, proto3+`import "left.proto"; import "right.proto"; message M { Left l = 1; Right r = 2; geo.v1.Point p = 3; }`, both...)
	checkPrints(t, s, both...)
	checkDescriptorForm(t, s, both...)
	parse(t, proto3+`import "other/path.proto"; message M { geo.v1.Point p = 1; }`, both...)
	for _, body := range []string{`import "right.proto"; message M { geo.v1.Point p = 1; }`, `import "left.proto"; message Left {}`, `import "left.proto"; message M { geo.v1 p = 1; }`} {
		if _, err := protobuf.Parse(proto3+body, schema.Options{Imports: both}); err == nil {
			t.Errorf("accepted %s", body)
		}
	}

	own := as("google/protobuf/timestamp.proto", parse(t, `syntax = "proto3"; package google.protobuf; message Timestamp { string iso = 1; }`))
	s = parse(t, proto3+`import "google/protobuf/timestamp.proto"; message M { google.protobuf.Timestamp at = 1; }`, own)
	if got := s.File().Messages().Get(0).Fields().Get(0).Message().Fields().Get(0).Name(); got != "iso" {
		t.Errorf("the built-in file won, with its field %s", got)
	}
	links, err := protobuf.Scan(proto3 + `import "a.proto"; import "confluent/meta.proto"; import public "b.proto";`)
	if err != nil || !slices.Equal(links.Needs, []string{"a.proto", "b.proto"}) {
		t.Errorf("scan: %v, %v", links, err)
	}
	if _, err := protoregistry.GlobalFiles.FindDescriptorByName("confluent.Meta"); err == nil {
		t.Error("confluent.Meta is in the global registry")
	}
}

func TestStoredSchemaPrintsTheSame(t *testing.T) {
	stored, err := protobuf.Parse(everything, schema.Options{Lenient: true})
	if err != nil {
		t.Fatal(err)
	}
	prints := func(s *protobuf.Schema) string {
		return fmt.Sprint(s.Name(), s.Text(), s.Normalized(), s.Fingerprint(), s.Render("serialized"), s.Render("ignore_extensions"), s.Outline(), s.Line(s.File()))
	}
	if got, want := prints(stored), prints(parse(t, everything)); got != want {
		t.Errorf("%s\nwant\n%s", got, want)
	}
}

func TestOneofLimit(t *testing.T) {
	var body strings.Builder
	for i := range 2001 {
		fmt.Fprintf(&body, "oneof o%d { bool f%[1]d = %[1]d; }", i+1)
	}
	if _, err := protobuf.Parse(proto3+"message M {"+body.String()+"}", schema.Options{}); err == nil || !strings.Contains(err.Error(), "limit of 2000") {
		t.Errorf("got %v", err)
	}
}

func TestOptionalFieldsKeepTheirOneofs(t *testing.T) {
	m := parse(t, proto3+`message M { optional int32 a = 1; oneof o { int32 b = 2; } optional int32 c = 3; }`).File().Messages().Get(0)
	for name, want := range map[protoreflect.Name]protoreflect.Name{"a": "_a", "b": "o", "c": "_c"} {
		if got := m.Fields().ByName(name).ContainingOneof(); got == nil || got.Name() != want {
			t.Errorf("%s is in %v", name, got)
		}
	}
}

func TestOptionNamesAsJavaPrintsThem(t *testing.T) {
	s := parse(t, `syntax = "proto3"; package io.confluent.shop; import "confluent/meta.proto";
		message M { string a = 1 [(confluent.field_meta) = {tags: ["PII"]}]; }`)
	checkPrints(t, s)
	checkDescriptorForm(t, s)
}

func TestLinkedDescriptorsRoundTrip(t *testing.T) {
	count := 0
	protoregistry.GlobalFiles.RangeFiles(func(file protoreflect.FileDescriptor) bool {
		count++
		t.Run(file.Path(), func(t *testing.T) {
			original := protodesc.ToFileDescriptorProto(file)
			s := parse(t, encode(t, original))
			checkPrints(t, s)
			checkDescriptorForm(t, s)
			for m := range protobuf.Messages(file) {
				if own, err := s.Message(string(m.FullName())); err != nil || !slices.Equal(protobuf.Indexes(own), protobuf.Indexes(m)) || own.Fields().Len() != m.Fields().Len() {
					t.Errorf("%s changed: %v", m.FullName(), err)
				}
			}
		})
		return true
	})
	if count < 25 {
		t.Errorf("only %d files are linked", count)
	}
}
