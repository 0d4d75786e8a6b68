package jsonschema_test

import (
	"errors"
	"strings"
	"testing"

	compat "github.com/registryd/registryd/compat/jsonschema"
	"github.com/registryd/registryd/compat/report"
)

func TestConverterFillsOnlyRequiredDefaults(t *testing.T) {
	const line = `{'properties':{'n':NUM,'lines':{'items':{'oneOf':[{'type':'null'},{OBJ,CLOSED,'properties':{'sku':STR`
	writer := parse(t, spell(line+`}}]}}}}`))
	reader := parse(t, spell(line+`,'unit':{'default':{'per':1.0}},'note':{'default':''}},'required':['unit']}]}}}}`))
	c, err := compat.NewConverter(writer, reader, report.Options{})
	if err != nil || c.Unchanged() {
		t.Fatal(err)
	}
	for doc, want := range map[string]string{
		`{'lines': [null, {'sku':'a'}], 'n': 1.50e400}`: `>{'lines':[null,{'sku':'a','unit':{'per':1.0}}],'n':1.50e400}`,
		`{ 'n': 1.0 }`:             `>{ 'n': 1.0 }`,
		`{'lines':[{'unit':'a'}]}`: `>invalid under the writer's schema: $.lines[0]: the property 'unit' is not allowed`,
	} {
		out, err := c.Convert([]byte(">"), []byte(spell(doc)))
		if err != nil {
			out = append(out, err.Error()...)
		}
		if spell(string(out)) != spell(want) {
			t.Errorf("%s: got %s", doc, out)
		}
	}
}

func TestConverterFollowsThePolicy(t *testing.T) {
	writer, reader := parse(t, spell(`{'properties':{'a':STR}}`)), parse(t, spell(`{'properties':{'a':STR,'b':INT}}`))
	if _, err := compat.NewConverter(writer, reader, report.Options{}); !errors.As(err, new(*report.IncompatibleError)) {
		t.Errorf("STRICT: got %v", err)
	}
	c, err := compat.NewConverter(writer, reader, report.Options{Lenient: true})
	if err != nil || !c.Unchanged() {
		t.Fatal(err)
	}
	if _, err := c.Convert(nil, []byte(`{"b":"undeclared"}`)); err == nil || !strings.Contains(err.Error(), "reader's schema: $.b") {
		t.Errorf("got %v", err)
	}
}

func TestCodecValidatesAndCompacts(t *testing.T) {
	c := compat.NewCodec(parse(t, spell(`{'required':['b']}`)))
	if out, err := c.FromJSON([]byte(">"), []byte("{\"b\": 1.0,\n \"a\": 2}\n")); err != nil || string(out) != `>{"b":1.0,"a":2}` {
		t.Errorf("got %s, %v", out, err)
	}
	if _, err := c.ToJSON(nil, []byte(`{}`)); err == nil {
		t.Error("an invalid document passed")
	}
}
