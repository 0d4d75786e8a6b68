package jsonschema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/registryd/registryd/compat/report"
)

func TestRefusalNamesTheCulpritAndItsFixPasses(t *testing.T) {
	a, b := tagged("a", "", ""), tagged("b", "", "")
	when := func(then string) string {
		return `{OBJ,'properties':{'t':STR,'v':{}},'if':{'properties':{'t':{'const':'a'}}},'then':` + then + `}`
	}
	sealed := func(base string) string {
		return `{@2020,'allOf':[{OBJ,'properties':{` + base + `}}],'unevaluatedProperties':false}`
	}
	either := func(branches string) string { return `{OBJ,'properties':{'a':STR,'b':STR},'anyOf':[` + branches + `]}` }
	for name, c := range map[string]struct{ old, new, want, fixed string }{
		"tagged branch":   {`{'oneOf':[` + a + `,` + b + `]}`, `{'oneOf':[` + a + `]}`, `: "b" was removed`, ""},
		"untagged branch": {`{'anyOf':[{'required':['a']},STR]}`, `{'anyOf':[STR]}`, `object that requires ["a"]`, ""},
		"nested union": {`{'oneOf':[` + a + `,` + b + `]}`, `{'anyOf':[{'oneOf':[` + a + `,` + b + `]},{'type':'null'}]}`,
			"side by side", `{'anyOf':[` + a + `,` + b + `,{'type':'null'}]}`},
		"list of types": {`{'type':['string','null']}`, `{'oneOf':[STR,{'type':'null'}]}`,
			"from a list of types to oneOf", `{'anyOf':[STR,{'type':'null'}]}`},
		"union beside a type": {either(`{'required':['a']},{'required':['b']}`), either(`{'required':['a']}`), `requires ["b"] was removed`, ""},
		"inside then":         {when(`{'properties':{'v':NUM}}`), when(`{'properties':{'v':INT}}`), `$.v witness under "then", the type changed`, ""},
		"default inside then": {when(`{OBJ}`), when(`{OBJ,'properties':{'v':{'default':1}},'required':['v']}`), "undo this change", ""},
		"declaration that unevaluatedProperties needs": {sealed(`'a':STR,'b':STR`), sealed(`'a':STR`),
			`$.b witness the property "b" was removed`, sealed(`'a':STR,'b':{'type':'string','deprecated':true}`)},
		"draft wakes a keyword": {`{ARR,'prefixItems':[INT]}`, `{@2020,ARR,'prefixItems':[INT]}`, `keep "$schema" as it was`, ""},
		"tuple grows":           {`{ARR,'items':[INT]}`, `{ARR,'items':[INT,INT]}`, "give it the schema {}", `{ARR,'items':[INT,{}]}`},
		"dependency":            {`{@2020,OBJ}`, `{@2020,OBJ,'dependentRequired':{'a':['b']}}`, `of "dependentRequired"`, ""},
		"enum":                  {`{'enum':[1,2]}`, `{'enum':[1]}`, "2 was removed from the enum", ""},
		"word boundaries":       {`{'type':'string','pattern':'\\bid\\B'}`, `{'type':'string','pattern':'\\bid\\B','minLength':4}`, "$ witness", ""},
	} {
		t.Run(name, func(t *testing.T) {
			old := parse(t, spell(c.old))
			r := compare(t, old, parse(t, spell(c.new)), report.Options{})
			checkWitnesses(t, r, spell(c.old), spell(c.new))
			breaks := r.Breaks()
			if len(breaks) != 1 || !strings.Contains(fmt.Sprintln(breaks[0].Path, breaks[0].Reason, breaks[0].Message, breaks[0].Fix), c.want) {
				t.Errorf("want one break with %s, got %+v", c.want, breaks)
			}
			if c.fixed == "" {
				return
			}
			if got := outcome(compare(t, old, parse(t, spell(c.fixed)), report.Options{})); got != "ok" {
				t.Errorf("after the fix: %s", got)
			}
		})
	}
}

func TestUseInsideThenDoesNotHideAConfluentRule(t *testing.T) {
	with := func(n string) string {
		return `{'$defs':{'n':` + n + `},'if':{'required':['a']},'then':{'properties':{'a':{'$ref':'#/$defs/n'}}},'properties':{'b':{'$ref':'#/$defs/n'}}}`
	}
	runRows(t, report.Options{}, []row{{with("INT"), with("NUM"), "ok", "witness type-changed $.b TYPE_NARROWED"}})
}

func TestWordBoundariesAreDecided(t *testing.T) {
	runRows(t, report.Options{}, []row{
		{`{'propertyNames':{'pattern':'^id$'}}`, `{'propertyNames':{'pattern':'\\bid\\b'}}`, "ok", strings.TrimSpace(changed)},
	})
}
