package protobuf_test

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/protobuf"
)

var fuzzSeeds = []string{
	everything,
	proto3 + `message M { repeated TagsEntry tags = 1; message TagsEntry { option map_entry = true; string key = 1; M value = 2; } message N {} optional E e = 2; } enum E { Z = 0; }`,
	`edition = "2023"; option features.enum_type = CLOSED; message M { reserved a; M m = 1 [features.message_encoding = DELIMITED]; E e = 2 [default = A]; } enum E { A = 1; }`,
	proto3 + `message a-b { int32 a = 1; E a = 1 [(x) = -1e-5]; map<string, Nope> m = 0; } enum E { A = 1; B = 1; }`,
	`message A { oneof o { A a = 1; } optional Absent b = 1; optional A c = 1; } enum A {}`,
}

func FuzzParse(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add(seed)
	}
	f.Fuzz(checkAnyText)
}

func FuzzParseDescriptor(f *testing.F) {
	for _, seed := range fuzzSeeds[:3] {
		raw, _ := base64.StdEncoding.DecodeString(parse(f, seed).Render("serialized"))
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw []byte) { checkAnyText(t, base64.StdEncoding.EncodeToString(raw)) })
}

func checkAnyText(t *testing.T, text string) {
	s, err := protobuf.Parse(text, schema.Options{})
	if err == nil {
		checkPrints(t, s)
		checkDescriptorForm(t, s)
	} else if _, ok := errors.AsType[*schema.Error](err); !ok {
		t.Fatalf("%T: %v", err, err)
	} else if s, err = protobuf.Parse(text, schema.Options{Lenient: true}); err != nil {
		if strings.Contains(err.Error(), "compiler cannot read") {
			t.Fatal(err)
		}
		return
	}
	s.Outline()
	s.Render("ignore_extensions")
	for _, stored := range []string{s.Text(), s.Normalized()} {
		if again, err := protobuf.Parse(stored, schema.Options{Lenient: true}); err != nil || again.Text() != stored {
			t.Fatalf("what is stored does not read back: %v\n%s", err, stored)
		}
	}
}
