package avro_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

// quotes lets tests write JSON with single quotes.
func quotes(text string) string { return strings.ReplaceAll(text, "'", `"`) }

func options(imports []*avro.Schema) schema.Options {
	var opts schema.Options
	for _, imported := range imports {
		opts.Imports = append(opts.Imports, schema.Import{Name: imported.Name(), Schema: imported})
	}
	return opts
}

func parse(t testing.TB, text string, imports ...*avro.Schema) *avro.Schema {
	t.Helper()
	s, err := avro.Parse(quotes(text), options(imports))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

func record(fields string) string { return `{'type':'record','name':'R','fields':[` + fields + `]}` }

func TestCanonicalPrint(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff /* a */ {'type':'int','doc':'x'} // b":                               `'int'`,
		`{'z':[1.50,-0,1e7,1e-4],'type':'long','a':{'k':1,'j':2,'k':3}}`:             `{'type':'long','z':[1.5,0,1.0E7,1.0E-4],'a':{'k':3,'j':2}}`,
		`{'aliases':['a.G','b.H','G'],'size':2,'name':'a.F','type':'fixed'}`:         `{'type':'fixed','name':'F','namespace':'a','size':2,'aliases':['G','b.H']}`,
		`{'type':'error','name':'E','doc':'\u00e9\/\u001f\ud83d\ude00','fields':[]}`: `{'type':'error','name':'E','doc':'é/\u001F😀','fields':[]}`,
		record(`{'x':1,'aliases':['b c'],'order':'IGNORE','default':9223372036854775807,'doc':'','type':'long','name':'a'}`): record(
			`{'name':'a','type':'long','doc':'','default':9223372036854775807,'order':'ignore','aliases':['b c'],'x':1}`),
		record(`{'name':'a','type':'float','default':'1'},{'name':'b','type':'double','default':'NaN'}`): record(
			`{'name':'a','type':'float','default':1.0},{'name':'b','type':'double','default':'NaN'}`),
		record(`{'name':'a','type':{'type':'F'}},{'name':'b','type':{'type':'fixed','name':'F','size':1}}`): record(
			`{'name':'a','type':{'type':'fixed','name':'F','size':1}},{'name':'b','type':'F'}`),
		`{'type':'record','name':'a.R','fields':[{'name':'e','type':{'type':'enum','name':'E','namespace':'','symbols':[]}},{'name':'r','type':['E','a.R']}]}`: `{'type':'record','name':'R','namespace':'a','fields':[{'name':'e','type':{'type':'enum','name':'E','namespace':'','symbols':[]}},{'name':'r','type':['E','R']}]}`,
	} {
		if got := parse(t, text).Text(); got != quotes(want) {
			t.Errorf("%s\n got %s\nwant %s", text, got, quotes(want))
		}
	}
}

func TestNormalizedAndFingerprint(t *testing.T) {
	a := parse(t, record(`{'name':'d','type':{'type':'bytes','a':{'y':1,'x':2},'scale':2,'precision':4,'logicalType':'decimal'},'aliases':['z','y']},{'name':'f','type':'double','default':0}`))
	want := quotes(record(`{'name':'d','type':{'type':'bytes','logicalType':'decimal','precision':4,'scale':2,'a':{'x':2,'y':1}},'aliases':['y','z']},{'name':'f','type':'double','default':0.0}`))
	if a.Normalized() != want {
		t.Errorf("got %s\nwant %s", a.Normalized(), want)
	}
	if a.Fingerprint() != parse(t, want).Fingerprint() {
		t.Error("spelling changed the fingerprint")
	}
	if a.Fingerprint() == parse(t, strings.Replace(want, "0.0", "1.0", 1)).Fingerprint() {
		t.Error("a default did not change the fingerprint")
	}
}

func TestInvalidSchemasNameTheCauseAndPlace(t *testing.T) {
	for text, want := range map[string]string{
		" ":                                        "empty",
		"{'type':\n  'int',}":                      "line 2, column 9: invalid JSON",
		"'int' 'int'":                              "the end of the text",
		"string":                                   "invalid JSON",
		"\xff\xfe'\x00":                            "UTF-8",
		`'\ud800'`:                                 "surrogate",
		"syntax = 'proto3';\nmessage A {}":         "PROTOBUF",
		`{'type':'object','properties':{}}`:        "JSON Schema",
		`{'type':['null','int']}`:                  "must be a name",
		`['int',['long']]`:                         "another union",
		`[null,'int']`:                             "in quotes",
		`{'type':'fixed','name':'int','size':1}`:   "primitive",
		`{'type':'fixed','name':'F','size':'1'}`:   "size",
		`{'type':'fixed','name':'a-b.F','size':1}`: "invalid fixed name",
		`{'type':'enum','name':'E','symbols':['A','A']}`:                   "twice",
		`{'type':'enum','name':'E','symbols':['A'],'default':'B'}`:         "not a symbol",
		`['long',{'type':'long','logicalType':'timestamp-millis'}]`:        "two branches",
		record("\n{'name':'a','type':'Missing'}"):                          `line 2, column 20: unknown type "Missing"`,
		record(`{'name':'a','type':'array','items':'int'}`):                "object of its own",
		record(`{'name':'a','type':'int'},{'name':'a','type':'int'}`):      "two fields",
		record(`{'name':'a','type':'int','default':3000000000}`):           "invalid default",
		record(`{'name':'a','type':'int','default':1.5}`):                  "invalid default",
		record(`{'name':'a','type':['null','int'],'default':'null'}`):      "invalid default",
		record(`{'name':'a','type':'R','default':{}}`):                     "contains itself",
		record(`{'name':'a','type':{'type':'fixed','name':'R','size':1}}`): "already defined",
		strings.Repeat("[", 1<<20):                                         "limit of 1000",
	} {
		_, err := avro.Parse(quotes(text), schema.Options{})
		if located := new(schema.Error); !errors.As(err, &located) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s: got %v, want %q", text, err, want)
		}
	}
}

func TestLenientAcceptsWhatOldRegistriesStored(t *testing.T) {
	text := quotes(`{'type':'record','name':'Größe','namespace':'my-app','fields':[{'name':'a','type':'string','default':null}]}`)
	s, err := avro.Parse(text, schema.Options{Lenient: true})
	if err != nil || s.Text() != text {
		t.Fatalf("got %v, %v", s, err)
	}
	if _, err := s.Root.Fields[0].AppendDefault(nil); err == nil {
		t.Error("null was encoded as a string")
	}
}

func TestDefaultsInBinary(t *testing.T) {
	for field, want := range map[string]string{
		`'type':'long','default':-9223372036854775808`:                  "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
		`'type':['null','string'],'default':'é'`:                        "\x02\x04é",
		`'type':'bytes','default':'\u0000\u00ff'`:                       "\x04\x00\xff",
		`'type':'float','default':'NaN'`:                                "\x00\x00\xc0\x7f",
		`'type':{'type':'fixed','name':'F','size':3},'default':'a'`:     "a\x00\x00",
		`'type':{'type':'map','values':'boolean'},'default':{'k':true}`: "\x02\x02k\x01\x00",
		`'type':{'type':'record','name':'I','fields':[{'name':'x','type':'int','default':1},{'name':'y','type':'int'}]},'default':{'y':2}`: "\x02\x04",
	} {
		got, err := parse(t, record(`{'name':'a',`+field+`}`)).Root.Fields[0].AppendDefault(nil)
		if err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v, want %q", field, got, err, want)
		}
	}
}

func TestDefaultThatDoublesAtEachLevelIsRefused(t *testing.T) {
	text := `{'type':'record','name':'T0','fields':[]}`
	for i := 1; i < 60; i++ {
		text = fmt.Sprintf(`{'type':'record','name':'T%d','fields':[{'name':'a','type':%s,'default':{}},{'name':'b','type':'T%d','default':{}}]}`, i, text, i-1)
	}
	if _, err := avro.Parse(quotes(text), schema.Options{}); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

func TestDiamondOfImports(t *testing.T) {
	const portText = `{'type':'enum','name':'Port','namespace':'geo','symbols':['A']}`
	const leg = `{'type':'record','name':'%s','fields':[{'name':'p','type':%s}]}`
	const voyageText = `['In','Out','geo.Port']`
	port := parse(t, portText)
	in, out := parse(t, fmt.Sprintf(leg, "In", `'geo.Port'`), port), parse(t, fmt.Sprintf(leg, "Out", `'geo.Port'`), port)
	voyage := parse(t, voyageText, in, out)
	resolved := quotes("[" + fmt.Sprintf(leg, "In", portText) + "," + out.Text() + ",'geo.Port']")
	if voyage.Text() != quotes(voyageText) || voyage.Render("resolved") != resolved {
		t.Errorf("got %s and %s", voyage.Text(), voyage.Render("resolved"))
	}
	if voyage.Fingerprint() != parse(t, resolved).Fingerprint() {
		t.Error("writing imports in place changed the fingerprint")
	}

	otherOut := parse(t, out.Text(), parse(t, strings.Replace(portText, "'A'", "'B'", 1)))
	opts := options([]*avro.Schema{in, otherOut})
	if _, err := avro.Parse(quotes(voyageText), opts); err == nil || !strings.Contains(err.Error(), `"geo.Port" differently`) {
		t.Errorf("two versions of one type: got %v", err)
	}
	opts.Lenient = true
	s, err := avro.Parse(quotes(voyageText), opts)
	if err != nil || s.Root.Branches[1].Fields[0].Type.Symbols[0] != "A" {
		t.Errorf("leniently, the first version should count everywhere: %v", err)
	}
}

func TestLongLadderOfImports(t *testing.T) {
	const rungs = 5000
	chain := []*avro.Schema{parse(t, `{'type':'fixed','name':'T0','size':1}`), parse(t, `{'type':'fixed','name':'T1','size':1}`)}
	for i := 2; i < rungs; i++ {
		text := fmt.Sprintf(`{'type':'record','name':'T%d','fields':[{'name':'a','type':'T%d'},{'name':'b','type':'T%d'},{'name':'c','type':'T0'}]}`, i, i-1, i-2)
		chain = append(chain, parse(t, text, chain[i-1], chain[i-2]))
	}
	if got := len(chain[rungs-1].NamedTypes()); got != rungs {
		t.Errorf("reached %d types", got)
	}
}

func TestScan(t *testing.T) {
	got, err := avro.Scan(quotes(`{'type':'record','name':'a.R','fields':[{'name':'x','type':['Later','b.Far','Near','R']},
		{'name':'y','type':{'type':'fixed','name':'Later','size':1}},{'name':'z','type':'Near','default':{}}]}`))
	want := schema.Links{Defines: []string{"a.R", "a.Later"}, Needs: []string{"b.Far", "a.Near"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOutlineExpandsATypeOnce(t *testing.T) {
	got := parse(t, record(`{'name':'e','type':['null',{'type':'enum','name':'E','symbols':['A']}],'default':null},{'name':'r','doc':'more','type':{'type':'array','items':'R'}}`)).Outline()
	want := []schema.Element{{Name: "R", Type: "record", Children: []schema.Element{
		{Name: "e", Type: "null | E", Default: "null", Children: []schema.Element{{Name: "A"}}},
		{Name: "r", Type: "array<R>", Doc: "more"},
	}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkParse(b *testing.B) {
	types := []string{`'long'`, `'string'`, `['null','string'],'default':null`, `'double'`, `{'type':'long','logicalType':'timestamp-millis'}`, `'int','default':0`}
	for _, count := range []int{30, 50_000} {
		fields := make([]string, count)
		for i := range fields {
			fields[i] = fmt.Sprintf(`{'name':'field_%d','type':%s}`, i, types[i%len(types)])
		}
		text := quotes(record(strings.Join(fields, ", ")))
		b.Run(fmt.Sprint(count, "-fields"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := avro.Parse(text, schema.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
