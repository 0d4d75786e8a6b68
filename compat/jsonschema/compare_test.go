package jsonschema_test

import (
	"fmt"
	"strings"
	"testing"

	compat "github.com/registryd/registryd/compat/jsonschema"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/jsonschema"
)

func TestWordsSpeakOfTheEdit(t *testing.T) {
	const open, closed = "{'title':'Item',OBJ,\n'properties':{\n'sku':STR}}", "{'title':'Item',OBJ,CLOSED,\n'properties':{\n'sku':STR}}"
	stocked := func(text string) string { return strings.Replace(text, "STR", "STR,\n'stock':INT", 1) }
	for _, c := range []struct {
		before, after string
		forward       bool
		want          []string
	}{
		{open, stocked(open), false, []string{`Item.stock:4 the property "stock" was added`, `{"stock":"x"}`, `"additionalProperties": false`, "LENIENT", "FORWARD"}},
		{closed, stocked(closed), true, []string{`Item.stock:4 the property "stock" was added: the old schema`, `{"stock":0}`, "BACKWARD"}},
		{`{'maxLength':9}`, "{\n'maxLength':3}", false, []string{`$:2 "maxLength" changed from 9 to 3`, `set "maxLength" back to 9`, `"xxxx"`}},
		{`{'maxLength':3}`, "{\n'maxLength':9}", true, []string{`$:2 "maxLength" changed from 3 to 9`, `set "maxLength" back to 3`, "new records"}},
	} {
		writer, reader := parse(t, spell(c.before)), parse(t, spell(c.after))
		if c.forward {
			writer, reader = reader, writer
		}
		change := compare(t, writer, reader, report.Options{Forward: c.forward}).Changes[0]
		got := fmt.Sprintf("%s:%d %s; %s; %s", change.Path, change.Line, change.Message, change.Fix, change.Witness.Bytes)
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s\nlacks %s", got, want)
			}
		}
	}
}

func TestAnnotationsAreListed(t *testing.T) {
	r := compare(t, parse(t, spell(`{'properties':{'a':{'description':'x'}}}`)), parse(t, spell(`{'properties':{'a':{'default':1}}}`)), report.Options{})
	if len(r.Changes) != 2 || r.Changes[0].Kind != report.DefaultChanged || r.Changes[1].Kind != report.DocChanged || r.Changes[1].Path != "$.a" {
		t.Errorf("got %+v", r)
	}
}

func TestChangeInsideAReference(t *testing.T) {
	user := func(zip string) *jsonschema.Schema {
		address := parse(t, spell(`{'properties':{'zip':`+zip+`}}`))
		return parse(t, spell("{'properties':{\n'home':{'$ref':'address.json'}}}"), schema.Import{Name: "address.json", Schema: address})
	}
	r := compare(t, user("STR"), user("INT"), report.Options{})
	if c := r.Changes[0]; c.Path != "$.home.zip" || c.Line != 2 || string(c.Witness.Bytes) != `{"home":{"zip":"x"}}` {
		t.Errorf("got %+v", r)
	}
}

func TestWhatCannotBeDecidedIsNotPassed(t *testing.T) {
	stored := func(text string) *jsonschema.Schema {
		s, err := jsonschema.Parse(spell(text), schema.Options{Lenient: true})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	for _, c := range [][3]string{
		{`{'properties':{'a':{'$ref':'a.json'},'b':INT}}`, `{'properties':{'a':{'$ref':'a.json'},'b':NUM}}`, "ok"},
		{`{'properties':{'a':{'$ref':'a.json'}}}`, `{'properties':{'a':{'$ref':'b.json'}}}`, "unproved constraint-changed $.a"},
		{`{'propertyNames':{'pattern':'^(a)\\1$'}}`, `{'propertyNames':{'pattern':'^(a|b)\\1$'}}`, "unproved constraint-changed $"},
		{`{'pattern':'^(?=.*\\d)(?=.*[A-Z]).{8,}$'}`, `{'pattern':'^(?=.*\\d)(?=.*[A-Z]).{8,}$','maxLength':9}`, tightened + "MAX_LENGTH_ADDED"},
	} {
		if got := outcome(compare(t, stored(c[0]), stored(c[1]), report.Options{})); got != c[2] {
			t.Errorf("%s to %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func repeat(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("#i", fmt.Sprint(i), "#j", fmt.Sprint(i+1)).Replace(format)
	}
	return strings.Join(parts, ",")
}

// largeSchemas have the word LEAF where they are edited. Work that grew too fast would end in "unproved".
var largeSchemas = map[string]string{
	"wide":        `{OBJ,CLOSED,'properties':{` + repeat(25_000, `'p#i':STR`) + `,'last':LEAF},'required':[` + repeat(25_000, `'p#i'`) + `]}`,
	"edited":      `{OBJ,CLOSED,'properties':{` + repeat(5000, `'p#i':LEAF`) + `}}`,
	"deep":        strings.Repeat(`{OBJ,'required':['a'],'properties':{'a':`, 300) + `LEAF` + strings.Repeat(`}}`, 300),
	"shared":      `{'$ref':'#/d/0','d':{` + repeat(200, `'#i':{OBJ,'properties':{'l':{'$ref':'#/d/#j'},'r':{'$ref':'#/d/#j'},'top':{'$ref':'#'}}}`) + `,'200':LEAF}}`,
	"enum":        `{'properties':{'a':{'enum':[` + repeat(50_000, `'v#i'`) + `]},'b':LEAF}}`,
	"events":      `{'oneOf':[` + repeat(300, tagged("e#i", ",'n':STR", "")) + `,` + tagged("last", ",'n':LEAF", "") + `]}`,
	"all events":  `{'oneOf':[` + repeat(100, tagged("e#i", ",'n':LEAF", "")) + `]}`,
	"open events": `{'anyOf':[` + repeat(100, event("e#i", ",'n':LEAF")) + `]}`,
	"conditionals": `{OBJ,'properties':{'n':LEAF},'allOf':[` +
		repeat(100, `{'if':{'required':['a#i']},'then':{'required':['b#i']},'anyOf':[{'required':['c#i']},{'required':['d#i']}]}`) + `]}`,
}

func withLeaf(t testing.TB, text, leaf string) *jsonschema.Schema {
	return parse(t, spell(strings.ReplaceAll(text, "LEAF", leaf)))
}

func TestLargeSchemas(t *testing.T) {
	for name, text := range largeSchemas {
		t.Run(name, func(t *testing.T) {
			narrow, wide := withLeaf(t, text, "INT"), withLeaf(t, text, "NUM")
			if r := compare(t, narrow, wide, report.Options{}); r.Verdict != report.Compatible {
				t.Errorf("widening: %s", outcome(r))
			}
			if r := compare(t, wide, narrow, report.Options{}); !strings.HasPrefix(outcome(r), "witness type-changed") {
				t.Errorf("narrowing: %s", outcome(r))
			}
		})
	}
}

func TestLongListOfChoices(t *testing.T) {
	choices := func(n int) *jsonschema.Schema {
		return parse(t, spell(`{'oneOf':[`+repeat(n, `{'const':#i,'title':'t#i'}`)+`]}`))
	}
	short, long := choices(5000), choices(5001)
	if got := outcome(compare(t, short, long, report.Options{})); got != "ok" {
		t.Errorf("adding: %s", got)
	}
	if r := compare(t, long, short, report.Options{}); string(r.Changes[0].Witness.Bytes) != "5000" {
		t.Errorf("removing: %+v", r)
	}
}

func BenchmarkCheck(b *testing.B) {
	text := `{OBJ,CLOSED,'required':['p0'],'properties':{` + repeat(20, `'p#i':STR`) + `LEAF}}`
	writer, next := withLeaf(b, text, ""), spell(strings.ReplaceAll(text, "LEAF", ",'new':INT"))
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			parse(b, next)
		}
	})
	b.Run("compare", func(b *testing.B) {
		for reader := parse(b, next); b.Loop(); {
			compat.Compare(writer, reader, report.Options{Brief: true})
		}
	})
}
