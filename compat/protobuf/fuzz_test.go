package protobuf_test

import (
	"bytes"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	compat "github.com/registryd/registryd/compat/protobuf"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/protobuf"
)

var fuzzSchemas = []string{
	proto3 + `import "google/protobuf/struct.proto"; import "google/protobuf/any.proto"; import "google/protobuf/timestamp.proto";
	message A { string s = 1; repeated sint64 n = 2; map<string, A> m = 3; oneof o { double d = 4; B b = 5; } repeated fixed32 f = 100;
		message B { google.protobuf.Value v = 1; google.protobuf.Any a = 2; google.protobuf.Timestamp t = 3; } }`,
	proto2 + `message A { required int32 r = 1; optional A a = 2; repeated group G = 3 { required bytes b = 1; } map<int32, A> m = 4;
		optional E e = 5; optional string s = 6; extensions 10 to 20; } extend A { optional A x = 10; repeated float y = 11; } enum E { ONE = 1; }`,
	editions + `message A { string s = 1; string raw = 2 [features.utf8_validation = NONE]; A a = 3 [features.message_encoding = DELIMITED];
		map<string, string> m = 4; extensions 10; } extend A { string x = 10; }`,
}

// FuzzConverter holds the validator to the runtime, and the codec to its own output.
func FuzzConverter(f *testing.F) {
	var schemas []*protobuf.Schema
	for i, text := range fuzzSchemas {
		s := parse(f, text)
		schemas = append(schemas, s)
		for seed := range uint64(8) {
			payload, _ := proto.MarshalOptions{Deterministic: true}.Marshal(newGenerator(seed).value(s.File().Messages().Get(0), 1).Interface())
			f.Add(uint8(i), append([]byte{0}, payload...))
		}
	}
	f.Add(uint8(0), []byte("\x00\x1a\x04\x0a\x00\x08\x01"))
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		s := schemas[int(which)%len(schemas)]
		validator, _ := compat.NewConverter(s, s)
		converted, err := validator.Convert(nil, body)
		if accepts, decided := runtimeAccepts(s, body); decided && accepts != (err == nil) {
			t.Fatalf("the runtime accepts %x: %v; the validator says %v", body, accepts, err)
		}
		if err != nil {
			return
		}
		m, _, _ := s.ReadIndexes(converted)
		codec, _ := compat.NewCodec(s, string(m.FullName()))
		doc, err := codec.ToJSON(nil, body)
		if err != nil {
			return // JSON has no form for some values, such as an Any of an unknown type
		}
		encoded, err := codec.FromJSON(nil, doc)
		if err != nil && bytes.Contains(doc, []byte("@type")) {
			return // the runtime does not check what an Any holds as it prints it
		}
		if again, _ := codec.ToJSON(nil, encoded); !bytes.Equal(again, doc) {
			t.Fatalf("%s comes back as %s: %v", doc, again, err)
		}
	})
}

func runtimeAccepts(s *protobuf.Schema, body []byte) (accepts, decided bool) {
	defer func() { _ = recover() }()
	m, payload, err := s.ReadIndexes(body)
	return err == nil && proto.UnmarshalOptions{Resolver: s.Types()}.Unmarshal(payload, dynamicpb.NewMessage(m)) == nil, true
}

func FuzzCompare(f *testing.F) {
	for _, c := range changes {
		f.Add(c.old, c.new)
	}
	f.Add(fuzzSchemas[1], fuzzSchemas[2])
	f.Fuzz(func(t *testing.T, old, edited string) {
		writer, err := protobuf.Parse(old, schema.Options{Lenient: true})
		if err != nil {
			return
		}
		reader, err := protobuf.Parse(edited, schema.Options{Lenient: true})
		if err != nil || writer.File() == nil || reader.File() == nil {
			return
		}
		if _, err := compat.NewConverter(writer, reader); (err != nil) != (compare(t, writer, reader).Verdict == report.Incompatible) {
			t.Fatalf("the converter disagrees with the verdict: %v", err)
		}
	})
}
