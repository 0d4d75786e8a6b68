package avro_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	compat "github.com/registryd/registryd/compat/avro"

	"github.com/registryd/registryd/compat/internal/compattest"
)

func logical(kind, name string) string { return `{'type':'` + kind + `','logicalType':'` + name + `'}` }

func fixed(size, attributes string) string {
	return `{'type':'fixed','name':'F','size':` + size + attributes + `}`
}

func TestJSONBothWays(t *testing.T) {
	for _, test := range []struct{ schema, payload, doc string }{
		{`'long'`, long(1<<63 - 1), `9223372036854775807`},
		{`'float'`, "\xcd\xcc\xcc\x3d", `0.1`},
		{`'float'`, "\x00\x00\xc0\x7f", `'NaN'`},
		{`'double'`, "\x00\x00\x00\x00\x00\x00\xf0\xff", `'-Infinity'`},
		{`'double'`, "\x00\x00\x00\x00\x00\x00\x00\x80", `-0`},
		{`'string'`, "\x08é<\n", `'é<\n'`},
		{`'bytes'`, "\x06a\x00\xff", `'a\u0000\u00ff'`},
		{`['null','int']`, "\x02\x02", `1`},
		{`['null','int','long']`, "\x04\x02", `{'long':1}`},
		{`['null',{'type':'map','values':{'type':'map','values':'int'}}]`, "\x02\x02\x06map\x00\x00", `{'map':{'map':{}}}`},
		{`['null',` + inner("I", `{'name':'I','type':['null','I']}`) + `]`, "\x02\x02\x00", `{'I':{'I':{'I':{'I':null}}}}`},
		{decimal(4, 3), "\x02\xfb", `'-0.005'`},
		{decimal(4, 0), "\x04\x00\x80", `'128'`},
		{decimal(1, 0), "\x02\x41", `{'raw':'A'}`},
		{`['null',` + decimal(4, 0) + `]`, "\x02\x00", `{'raw':''}`},
		{fixed("3", `,'logicalType':'decimal','precision':4,'scale':1`), "\xff\xff\x80", `'-12.8'`},
		{logical("bytes", "big-decimal"), "\x06\x02\x07\x03", `'7e2'`},
		{fixed("16", `,'logicalType':'uuid'`), strings.Repeat("\xab", 16), `'abababab-abab-abab-abab-abababababab'`},
		{fixed("12", `,'logicalType':'duration'`), "\x01\x00\x00\x00\x02\x00\x00\x00\xff\xff\xff\xff", `{'months':1,'days':2,'milliseconds':4294967295}`},
		{logical("int", "date"), long(-1), `'1969-12-31'`},
		{logical("int", "time-millis"), long(3_600_001), `'01:00:00.001'`},
		{logical("int", "time-millis"), long(-1), `-1`},
		{logical("long", "timestamp-micros"), long(-1), `'1969-12-31T23:59:59.999999Z'`},
		{logical("long", "timestamp-millis"), long(1 << 62), `4611686018427387904`},
		{logical("long", "local-timestamp-nanos"), long(-1 << 63), `'1677-09-21T00:12:43.145224192'`},
	} {
		codec := compat.NewCodec(parse(t, test.schema))
		if doc, err := codec.ToJSON(nil, []byte(test.payload)); err != nil || string(doc) != quotes(test.doc) {
			t.Errorf("%s: got %s, %v, want %s", test.schema, doc, err, quotes(test.doc))
		}
		if payload, err := codec.FromJSON(nil, []byte(quotes(test.doc))); err != nil || string(payload) != test.payload {
			t.Errorf("%s: got %q, %v, want %q", test.schema, payload, err, test.payload)
		}
	}
}

func TestFromJSONTakesOtherSpellings(t *testing.T) {
	for _, test := range []struct{ schema, doc, payload string }{
		{`['null','string']`, `{'string':'a'}`, "\x02\x02a"},
		{`['null',` + inner("n.I", "") + `]`, `{'n.I':{}}`, "\x02"},
		{`['null','int','string']`, `'a'`, "\x04\x02a"},
		{`['null',{'type':'map','values':'int'}]`, `{'map':1}`, "\x02\x02\x06map\x02\x00"},
		{`['null','long']`, `1.0`, "\x02\x02"},
		{`'int'`, `-1.5e2`, long(-150)},
		{`'long'`, `9007199254740991.0`, long(1<<53 - 1)},
		{`['long','string']`, `1.0`, "\x00\x02"},
		{`['long','float']`, `1.0`, "\x02\x00\x00\x80\x3f"},
		{decimal(6, 2), `12.5`, "\x04\x04\xe2"},
		{logical("long", "timestamp-millis"), `'1970-01-01T01:00:01+01:00'`, long(1000)},
		{record(`{'name':'a','type':'int','default':4},{'name':'b','type':'int'}`), "\ufeff{'b':1}\r\n", "\x08\x02"},
	} {
		payload, err := compat.NewCodec(parse(t, test.schema)).FromJSON(nil, []byte(quotes(test.doc)))
		if err != nil || string(payload) != test.payload {
			t.Errorf("%s, %s: got %q, %v, want %q", test.schema, test.doc, payload, err, test.payload)
		}
	}
}

func TestFromJSONNamesTheField(t *testing.T) {
	for _, test := range []struct{ fieldType, value, want string }{
		{array(inner("I", `{'name':'n','type':'int'}`)), `[{'n':1},{'n':'2'}]`, `v[1].n: expected int, found "2"`},
		{inner("I", `{'name':'n','type':'int'}`), `{}`, `v.n: missing`},
		{inner("I", ""), `{'typo':1}`, `v: I has no field "typo"`},
		{`{'type':'map','values':'int'}`, `{'k':2147483648}`, `v["k"]: 2147483648 is out of range for int`},
		{`'int'`, `2147483648.0`, `out of range for int`},
		{`'long'`, `1.00000000000000000001`, `expected long`},
		{`'long'`, `9007199254740992.0`, `may have been rounded`},
		{`'float'`, `1e39`, `out of range for float`},
		{`'double'`, `'1'`, `expected double`},
		{`'bytes'`, `'港'`, `is not one`},
		{fixed("2", ""), `'a'`, `found 1 bytes`},
		{enum(`'A'`), `'B'`, `not a symbol`},
		{`['int','long']`, `1`, `name the branch`},
		{decimal(4, 2), `'1.234'`, `more decimal places`},
		{decimal(4, 2), `123`, `more digits`},
		{logical("long", "timestamp-millis"), `'2024-01-15T10:30:00.0001Z'`, `more precise`},
		{logical("long", "timestamp-nanos"), `'9999-01-15T10:30:00Z'`, `out of range`},
		{logical("int", "date"), `'15/01/2024'`, `like "2024-01-15"`},
	} {
		_, err := compat.NewCodec(parse(t, field(test.fieldType))).FromJSON(nil, []byte(quotes(`{'v':`+test.value+`}`)))
		if err == nil || !strings.HasPrefix(err.Error(), "v") || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s, %s: got %v, want %s", test.fieldType, test.value, err, test.want)
		}
	}
}

func TestCorpusRecordsRoundTripThroughJSON(t *testing.T) {
	for _, c := range compattest.Corpus(t, "records.jsonl") {
		codec := compat.NewCodec(parseExact(t, c.New))
		doc, err := codec.ToJSON(nil, c.NewBytes)
		if err != nil || !json.Valid(doc) {
			t.Errorf("%s: got %s, %v", c.Name, doc, err)
		}
		if back, err := codec.FromJSON(nil, doc); err != nil || !bytes.Equal(back, c.NewBytes) {
			t.Errorf("%s: %s became %x, %v, want %x", c.Name, doc, back, err, c.NewBytes)
		}
		// Java writes a decimal as raw bytes, which cannot be told from a number in quotes.
		if back, err := codec.FromJSON(nil, []byte(c.NewJSON)); !strings.Contains(c.New, "decimal") && (err != nil || !bytes.Equal(back, c.NewBytes)) {
			t.Errorf("%s: Java's %s became %x, %v, want %x", c.Name, c.NewJSON, back, err, c.NewBytes)
		}
	}
}

func BenchmarkCodec(b *testing.B) {
	codec, payload, buf := compat.NewCodec(parse(b, order)), orderPayload(b, 12), make([]byte, 0, 4096)
	doc, _ := codec.ToJSON(nil, payload)
	b.Run("ToJSON", func(b *testing.B) {
		for b.Loop() {
			if _, err := codec.ToJSON(buf, payload); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("FromJSON", func(b *testing.B) {
		for b.Loop() {
			if _, err := codec.FromJSON(buf, doc); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func TestEmptyRecordCannotPrintWithoutEnd(t *testing.T) {
	text := strings.Replace(doubling("null", "%s"), "'x'", "'"+strings.Repeat("x", 1000)+"'", 1)
	if _, err := compat.NewCodec(parse(t, text)).ToJSON(nil, nil); !overLimit(err) {
		t.Errorf("got %v", err)
	}
}
