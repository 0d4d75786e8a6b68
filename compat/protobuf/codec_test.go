package protobuf_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	compat "github.com/registryd/registryd/compat/protobuf"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema/avro/wire"
)

func TestCodec(t *testing.T) {
	s := parse(t, proto3+`import "google/protobuf/timestamp.proto"; message First {}
		message Order { uint64 big_id = 1; map<string, string> tags = 2; google.protobuf.Timestamp at = 3; }`)
	orders, err := compat.NewCodec(s, "Order")
	if err != nil {
		t.Fatal(err)
	}
	body, err := orders.FromJSON([]byte("id"), []byte(`{"at": "2024-01-15T10:30:00Z", "tags": {"b": "<", "a": ""}, "bigId": 18446744073709551615}`))
	if err != nil || !bytes.HasPrefix(body, []byte("id\x02\x02\x08\xff")) {
		t.Fatalf("%x, %v", body, err)
	}
	first, _ := compat.NewCodec(s, "")
	const want = `>{"big_id":"18446744073709551615","tags":{"a":"","b":"<"},"at":"2024-01-15T10:30:00Z"}`
	if doc, err := first.ToJSON([]byte(">"), body[2:]); string(doc) != want {
		t.Errorf("%s, %v", doc, err)
	}
	if out, err := orders.FromJSON([]byte("id"), []byte(`{"nope": 1}`)); err == nil || !strings.Contains(err.Error(), "nope") || string(out) != "id" {
		t.Errorf("%q, %v", out, err)
	}
	if _, err := compat.NewCodec(s, "Absent"); err == nil {
		t.Error("a codec for a message that does not exist")
	}
}

func TestConverter(t *testing.T) {
	old := parse(t, m3(`string s = 1; M m = 2;`))
	converter, err := compat.NewConverter(old, parse(t, proto3+`message Added {} message M { string s = 1; M m = 2; string t = 3; }`))
	if err != nil {
		t.Fatal(err)
	}
	body := []byte("\x00\x0a\x01a\x12\x00")
	out, err := converter.Convert([]byte("id"), body)
	if string(out) != "id\x02\x02\x0a\x01a\x12\x00" {
		t.Errorf("%q, %v", out, err)
	}
	if allocations := testing.AllocsPerRun(10, func() { _, _ = converter.Convert(out[:0], body) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
	var deep []byte
	for range wire.DefaultDepth {
		deep = protowire.AppendBytes([]byte{0x12}, deep)
	}
	for body, want := range map[string]error{
		"": wire.ErrTruncated, "\x00\x0a\x05a": wire.ErrTruncated, "\x02\x02": wire.ErrMalformed, "\x00\x0a\x01\xff": wire.ErrMalformed,
		"\x00\x1a\x01\xff": wire.ErrMalformed, "\x00\x00": wire.ErrMalformed, "\x00" + string(deep): wire.ErrLimit,
	} {
		if out, err := converter.Convert([]byte("id"), []byte(body)); !errors.Is(err, want) || string(out) != "id" {
			t.Errorf("%.20q: %q, %v", body, out, err)
		}
	}
	_, err = compat.NewConverter(old, parse(t, m3(`int32 s = 1;`)))
	if refusal, ok := errors.AsType[*report.IncompatibleError](err); !ok || refusal.Report.Changes[0].Witness == nil {
		t.Errorf("got %v", err)
	}
}
