package jsonschema_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/registryd/registryd/schema/jsonschema"
)

var validationCases = []struct{ schema, valid, invalid, message string }{
	{`{'properties':{'a':{'items':{'type':'integer'}}}}`, `{'a':[1.0,1e400]}`, `{'a':[1,1.5]}`, `$.a[1]: got number, want integer`},
	{`{'required':['a']}`, `{'a':null}`, `{}`, `$: the required property "a" is missing`},
	{`{'additionalProperties':false,'patternProperties':{'^x':{}}}`, `{'xa':1}`, `{'a':1}`, `$: the property "a" is not allowed`},
	{`{'maximum':9007199254740992}`, `9007199254740992.0`, `9007199254740993`, `breaks "maximum"`},
	{`{'minimum':-1e999999999}`, `-1e999999998`, `-2e999999999`, `breaks "minimum"`},
	{`{'multipleOf':0.01}`, `1e999999999`, `19.991`, `breaks "multipleOf"`},
	{`{@4,'minimum':2,'exclusiveMinimum':true,'const':1}`, `3`, `2`, `breaks "exclusiveMinimum"`},
	{`{'maxLength':1,'format':'email'}`, `'😀'`, `'ab'`, `breaks "maxLength"`},
	{`{'uniqueItems':true}`, `[1,'1',[1]]`, `[{'a':1,'b':2},{'b':2.0,'a':1}]`, `not unique`},
	{`{'pattern':'^\\u0041\\s[^]\\cJ$'}`, `'A\u00a0\n\n'`, `'A x\n\n'`, `breaks "pattern"`},
	{`{'pattern':'^\\d.\\p{Alpha}[[]$'}`, `'1xa['`, `'1\ra['`, `breaks "pattern"`},
	{`{'pattern':'^(?!x)(.)\\1$'}`, `'aa'`, `'xx'`, `breaks "pattern"`},
	{`{'pattern':'^(a+)+$'}`, `'aa'`, `'` + strings.Repeat("a", 100) + `!'`, `breaks "pattern"`},
	{`{'oneOf':[{'type':'null'},{'properties':{'a':{'type':'string'}},'type':'object'}]}`, `null`, `{'a':1}`, `$.a: got integer, want string`},
	{`{'oneOf':[{'minimum':1},{'maximum':2}]}`, `0`, `1`, `more than one branch`},
	{`{'$ref':'#/definitions/a','type':'null','definitions':{'a':{'type':'string'}}}`, `''`, `null`, `want string`},
	{`{@2019,'$ref':'#/$defs/a','minLength':1,'$defs':{'a':{'type':'string'}}}`, `'a'`, `''`, `breaks "minLength"`},
	{`{'items':[{}],'additionalItems':false,'prefixItems':[false]}`, `[1]`, `[1,2]`, `$[1]: no value is allowed`},
	{`{@2020,'anyOf':[{'properties':{'a':{'const':1}}},true],'unevaluatedProperties':false}`, `{'a':1}`, `{'a':2}`, `"a" is not allowed`},
	{`{@2020,'contains':{'const':1},'maxContains':1,'unevaluatedItems':{'const':2}}`, `[2,1]`, `[1,3]`, `$[1]: 3 breaks "const"`},
	{`{'if':{'required':['a']},'then':{'dependencies':{'a':['b']}},'else':{'propertyNames':{'const':'c'}}}`, `{'c':1}`, `{'a':1}`, `"b" is missing`},
	{`{@2020,'$id':'urn:top','$ref':'urn:list','$defs':{'item':{'$dynamicAnchor':'item','type':'string'},
		'list':{'$id':'urn:list','items':{'$dynamicRef':'#item'},'$defs':{'item':{'$dynamicAnchor':'item'}}}}}`, `['a']`, `[1]`, `$[0]: got integer`},
}

func TestValidate(t *testing.T) {
	for _, c := range validationCases {
		s := parse(t, c.schema)
		if err := s.Validate([]byte(spell(c.valid))); err != nil {
			t.Errorf("%s rejects %s: %v", c.schema, c.valid, err)
		}
		err := s.Validate([]byte(spell(c.invalid)))
		if _, ok := errors.AsType[*jsonschema.ValidationError](err); !ok || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s on %s: got %v, want %s", c.schema, c.invalid, err, c.message)
		}
	}
}

func TestUndecidedDocumentsAreNeitherValidNorInvalid(t *testing.T) {
	for _, c := range [][3]string{
		{`true`, `{} // note`, "no comments"},
		{`true`, "\ufeff{}", "byte order mark"},
		{`true`, `{} {}`, "invalid JSON"},
		{`true`, strings.Repeat("[", 5000), "nest deeper"},
		{`{'allOf':[{'$ref':'#'}]}`, `1`, "loop"},
		{`{'not':{'pattern':'^(?=a)(a+)+\\1$'}}`, `"` + strings.Repeat("a", 80) + `!"`, "takes more than"},
	} {
		err := parse(t, c[0]).Validate([]byte(c[1]))
		if _, invalid := errors.AsType[*jsonschema.ValidationError](err); err == nil || invalid || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s on %.20s: got %v, want %s", c[0], c[1], err, c[2])
		}
	}
}

func TestSharedDefinitionsAreNotExponential(t *testing.T) {
	var definitions strings.Builder
	for i := range 100 {
		fmt.Fprintf(&definitions, `'%d':{'allOf':[{'$ref':'#/d/%d'},{'$ref':'#/d/%[2]d'}]},`, i, i+1)
	}
	if err := parse(t, `{'$ref':'#/d/0','d':{`+definitions.String()+`'100':{'type':'null'}}}`).Validate([]byte(`null`)); err != nil {
		t.Error(err)
	}
}
