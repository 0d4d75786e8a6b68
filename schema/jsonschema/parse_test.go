package jsonschema_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/jsonschema"
)

// spell lets tests write JSON with single quotes, and pick a draft with @4, @2019 or @2020.
var spell = strings.NewReplacer(
	"'", `"`,
	"@4", `"$schema":"http://json-schema.org/draft-04/schema#"`,
	"@2019", `"$schema":"https://json-schema.org/draft/2019-09/schema"`,
	"@2020", `"$schema":"https://json-schema.org/draft/2020-12/schema"`,
).Replace

func parse(t testing.TB, text string, imports ...schema.Import) *jsonschema.Schema {
	t.Helper()
	s, err := jsonschema.Parse(spell(text), schema.Options{Imports: imports})
	if err != nil {
		t.Fatalf("%.200s: %v", text, err)
	}
	return s
}

func TestPrints(t *testing.T) {
	s := parse(t, "\ufeff{ 'title': 'Zoë <&>',\r\n 'maximum': 1.50, 'enum': [2, 1e3, {'b': 1, 'a': '\\u0041'}] }\n")
	if want := spell(`{'title':'Zoë <&>','maximum':1.50,'enum':[2,1e3,{'b':1,'a':'A'}]}`); s.Text() != want {
		t.Errorf("Text() = %s", s.Text())
	}
	if want := spell(`{'enum':[2,1e3,{'a':'A','b':1}],'maximum':1.50,'title':'Zoë <&>'}`); s.Normalized() != want {
		t.Errorf("Normalized() = %s", s.Normalized())
	}
	if s.Name() != "Zoë <&>" || s.Fingerprint() != parse(t, s.Normalized()).Fingerprint() || s.Fingerprint() == parse(t, `{}`).Fingerprint() {
		t.Error("wrong name or fingerprint")
	}
}

func TestOutline(t *testing.T) {
	s := parse(t, `{'title':'Order','type':'object','properties':{
		'id':{'type':['string','null'],'description':'key','default':null},
		'lines':{'type':'array','items':{'$ref':'#/definitions/Line'}},'parent':{'$ref':'#'}},
		'definitions':{'Line':{'properties':{'n':{'type':'integer'}}}}}`)
	want := []schema.Element{{Name: "Order", Type: "object", Children: []schema.Element{
		{Name: "id", Type: "string or null", Doc: "key", Default: "null"},
		{Name: "lines", Type: "array<Line>", Children: []schema.Element{{Name: "n", Type: "integer"}}},
		{Name: "parent", Type: "Order"},
	}}}
	if got := s.Outline(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyLenientAcceptsUnusableKeywords(t *testing.T) {
	for text, want := range map[string]string{
		"{\n 'type': 'text'}":                     `line 2, column 10: unknown type "text"`,
		`{'properties':[]}`:                       `"properties" must be an object`,
		`{'properties':{'a':'string'}}`:           "a schema must be an object",
		`{'required':true}`:                       `"required" must be an array`,
		`{'required':[1]}`:                        "must list property names",
		`{'minLength':-1}`:                        "not negative",
		`{'maximum':'1'}`:                         "must be a number",
		`{'multipleOf':0}`:                        "greater than 0",
		`{'pattern':'('}`:                         "invalid pattern",
		`{'exclusiveMinimum':true}`:               "draft-04",
		`{@2020,'items':[true]}`:                  "prefixItems",
		`{'$ref':'#/definitions/gone'}`:           "points to nothing",
		`{'$ref':'other.json'}`:                   `add a reference named "other.json"`,
		`{'$ref':'#/a','a':{'$ref':'#'}}`:         "leads back to itself",
		`{'patternProperties':{'[':{}},'enum':1}`: "invalid pattern",
	} {
		_, err := jsonschema.Parse(spell(text), schema.Options{})
		if problem, ok := errors.AsType[*schema.Error](err); !ok || problem.Line == 0 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
		if s, err := jsonschema.Parse(spell(text), schema.Options{Lenient: true}); err != nil || s.Validate([]byte(`{}`)) != nil {
			t.Errorf("%s is not readable when lenient: %v", text, err)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string {
		return strings.Repeat(`{"items":`, depth) + "true" + strings.Repeat("}", depth)
	}
	parse(t, nested(900))
	for text, want := range map[string]string{
		`[]`: "must be an object", ``: "the text ends", nested(100_000): "nest deeper",
		`{"enum":[` + strings.Repeat("0,", 1_000_000) + `0]}`: "limit of 1000000 JSON values",
	} {
		if _, err := jsonschema.Parse(text, schema.Options{Lenient: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", text, err, want)
		}
	}
}

func TestReferences(t *testing.T) {
	zip := schema.Import{Name: "common/zip.json", Schema: parse(t, `{'$id':'urn:zip','type':'string','$defs':{'short':{'maxLength':1}}}`)}
	address := schema.Import{Name: "common/address.json", Schema: parse(t, `{'$id':'common/address.json','properties':{'zip':{'$ref':'zip.json'}}}`, zip)}
	for _, c := range [][3]string{
		{`{'$ref':'common/address.json'}`, `{'zip':'1'}`, `{'zip':1}`},
		{`{'$ref':'./common/address.json#/properties/zip'}`, `'1'`, `1`},
		{`{'$id':'https://shop.example/s/order.json','items':{'$ref':'common/address.json'}}`, `[{}]`, `[{'zip':1}]`},
		{`{'$id':'https://shop.example/s/order.json','items':{'$ref':'/s/common/address.json'}}`, `[{}]`, `[{'zip':1}]`},
		{`{'$ref':'common/zip.json#/definitions/short'}`, `'1'`, `'12'`},
		{`{'$ref':'urn:zip'}`, `'1'`, `1`},
	} {
		if s := parse(t, c[0], address); s.Validate([]byte(spell(c[1]))) != nil || s.Validate([]byte(spell(c[2]))) == nil {
			t.Errorf("%s must accept %s and reject %s", c[0], c[1], c[2])
		}
	}
}

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a $ref was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "a.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{server.URL + "/a.json", "file://" + file, file} {
		if _, err := jsonschema.Parse(fmt.Sprintf(`{"$schema":%q,"$ref":%[1]q}`, address), schema.Options{}); err == nil {
			t.Errorf("%s was resolved", address)
		}
	}
}

func TestScan(t *testing.T) {
	links, err := jsonschema.Scan(spell(`{'$id':'https://shop.example/order.json','default':{'$ref':'no.json'},'properties':{
		'default':{'$ref':'a.json#/x'},'b':{'$ref':'a.json'},'c':{'$ref':'#/x'},'d':{'$ref':'order.json'},
		'e':{'$ref':'http://json-schema.org/draft-07/schema#'}},'definitions':{'unused':{'$ref':'../b.json'}}}`))
	want := schema.Links{Defines: []string{"https://shop.example/order.json"}, Needs: []string{"a.json", "../b.json"}}
	if err != nil || !reflect.DeepEqual(links, want) {
		t.Errorf("got %+v, %v", links, err)
	}
}

func TestDigestFollowsReferences(t *testing.T) {
	digest := func(a, b, doc string) uint64 {
		return parse(t, `{'title':'`+doc+`','properties':{'a':{'$ref':'#/d/a'},'b':{'$ref':'#/d/b'}},
			'd':{'a':{'items':{'$ref':'#'},'type':'`+a+`'},'b':{'items':{'$ref':'#'},'type':'`+b+`'}}}`).Root.Digest
	}
	if base := digest("array", "null", "x"); base != digest("array", "null", "y") || base == digest("null", "array", "x") {
		t.Error("a digest must ignore annotations and notice swapped definitions")
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range validationCases {
		f.Add(spell(c.schema), spell(c.invalid))
	}
	f.Fuzz(func(t *testing.T, text, doc string) {
		s, err := jsonschema.Parse(text, schema.Options{Lenient: true})
		if err != nil {
			return
		}
		again, err := jsonschema.Parse(s.Text(), schema.Options{Lenient: true})
		if err != nil || again.Text() != s.Text() || again.Root.Digest != s.Root.Digest || len(s.Outline()) != 1 {
			t.Fatalf("%s does not survive printing: %v", text, err)
		}
		if err := s.Validate([]byte(doc)); err != nil && err.Error() == "" {
			t.Fatal("an error has no message")
		}
	})
}
