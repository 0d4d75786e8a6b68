package jsonschema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/registryd/registryd/compat/report"
)

// An outcome is "ok", "migrate", or a refusal's reason, kind and path, followed by Confluent's name for it if it has one.
// Each row gives the outcome of old to new, and then that of new to old.
type row struct{ old, new, backward, forward string }

func outcome(r report.Report) string {
	if r.Verdict != report.Incompatible {
		return []string{"ok", "migrate"}[r.Verdict]
	}
	c := r.Changes[0]
	return strings.TrimSpace(fmt.Sprintln(c.Reason, c.Kind, c.Path, c.ConfluentError))
}

func runRows(t *testing.T, opts report.Options, rows []row) {
	t.Helper()
	for _, row := range rows {
		for _, c := range [][3]string{{row.old, row.new, row.backward}, {row.new, row.old, row.forward}} {
			writer, reader := spell(c[0]), spell(c[1])
			r := compare(t, parse(t, writer), parse(t, reader), opts)
			if checkWitnesses(t, r, writer, reader); outcome(r) != c[2] {
				t.Errorf("%s\n%s\n got %s\nwant %s", c[0], c[1], outcome(r), c[2])
			}
		}
	}
}

const (
	tightened = "witness constraint-tightened $ "
	changed   = "witness constraint-changed $ "
	retyped   = "witness type-changed $ TYPE_CHANGED"
)

func TestGeneralRules(t *testing.T) {
	runRows(t, report.Options{}, []row{
		{`{'$id':'urn:a','title':'A b','description':'a','default':1,'x-a':1}`, `{'$id':'urn:b','title':'B c','default':2}`, "ok", "ok"},
		{`STR`, `{'type':'string','format':'x-id'}`, "ok", "ok"},
		{`INT`, `NUM`, "ok", "witness type-changed $ TYPE_NARROWED"},
		{`STR`, `INT`, retyped, retyped},
		{`false`, `STR`, "ok", retyped},
		{`STR`, `{}`, "ok", retyped},
		{`{'oneOf':[STR,INT]}`, `true`, "ok", retyped},
		{`{ARR,'items':STR}`, `{ARR}`, "ok", tightened + "SCHEMA_ADDED"},
		{`{OBJ,'properties':{'a':STR}}`, `{'properties':{'a':STR}}`, "ok", "witness type-changed $"},
		{`{'type':'string','connect.type':'bytes'}`, `{OBJ,'connect.type':'bytes'}`, "witness type-changed $", "witness type-changed $"},
		{`{'enum':['a']}`, `STR`, "confluent-rule type-changed $ TYPE_CHANGED", retyped},
		{`{'type':'string','enum':['a']}`, `STR`, "ok", tightened + "TYPE_CHANGED"},
		{`{'properties':{'a':{'$ref':'#/definitions/a'}},'definitions':{'a':INT}}`, `{'properties':{'a':NUM}}`, "ok", "witness type-changed $.a TYPE_NARROWED"},
	})
}

func TestBounds(t *testing.T) {
	var rows []row
	for _, b := range [][3]string{
		{"Length", "LENGTH", `'type':'string'`}, {"Items", "ITEMS", `ARR`}, {"Properties", "PROPERTIES", `OBJ`},
		{"Contains", "CONTAINS", `@2020,ARR,'contains':INT`}, {"imum", "", `'type':'number'`},
	} {
		upper, lower := "MAX_"+b[1], "MIN_"+b[1]
		if b[1] == "" {
			upper, lower = "MAXIMUM", "MINIMUM"
		}
		with := func(prefix string, n int) string { return fmt.Sprintf(`{%s,'%s%s':%d}`, b[2], prefix, b[0], n) }
		rows = append(rows,
			row{with("max", 3), with("max", 5), "ok", tightened + upper + "_DECREASED"},
			row{with("max", 3), "{" + b[2] + "}", "ok", tightened + upper + "_ADDED"},
			row{with("min", 5), with("min", 3), "ok", tightened + lower + "_INCREASED"},
			row{with("min", 3), "{" + b[2] + "}", "ok", tightened + lower + "_ADDED"})
	}
	runRows(t, report.Options{}, append(rows, []row{
		{`{'exclusiveMaximum':3}`, `{'exclusiveMaximum':3.000001}`, "ok", tightened + "EXCLUSIVE_MAXIMUM_DECREASED"},
		{`{'type':'number','exclusiveMinimum':0}`, `NUM`, "ok", tightened + "EXCLUSIVE_MINIMUM_ADDED"},
		{`{'maximum':9007199254740992}`, `{'maximum':9007199254740993}`, "ok", tightened + "MAXIMUM_DECREASED"},
		{`{'maximum':1e2}`, `{'maximum':100.0}`, "ok", "ok"},
		{`{'maxLength':65535}`, `{'maxLength':100000}`, "ok", tightened + "MAX_LENGTH_DECREASED"},
		{`{'type':'string','minLength':0}`, `STR`, "ok", "confluent-rule constraint-tightened $ MIN_LENGTH_ADDED"},
		{`{@4,'minimum':2,'exclusiveMinimum':true}`, `{@4,'minimum':2}`, "ok", "witness constraint-tightened $"},
		{`{@2020,ARR,'contains':INT,'minContains':0}`, `{@2020,ARR,'contains':INT}`, "witness constraint-changed $", "confluent-rule constraint-tightened $ MIN_CONTAINS_ADDED"},
	}...))
}

func TestValueRules(t *testing.T) {
	runRows(t, report.Options{}, []row{
		{`{'type':'string','pattern':'^[A-Z]{3}-\\d+$'}`, `STR`, "ok", tightened + "PATTERN_ADDED"},
		{`{'pattern':'^[a-z]{2,4}$'}`, `{'pattern':'^[a-z]{2,5}$'}`, "confluent-rule constraint-changed $ PATTERN_CHANGED", changed + "PATTERN_CHANGED"},
		{`{'pattern':'^\\w+@\\w+$','maxLength':20}`, `{'pattern':'^\\w+@\\w+$','maxLength':30}`, "ok", tightened + "MAX_LENGTH_DECREASED"},
		{`{ARR,'uniqueItems':true}`, `{ARR,'uniqueItems':false}`, "ok", tightened + "UNIQUE_ITEMS_ADDED"},
		{`{'type':'integer','multipleOf':2}`, `INT`, "ok", tightened + "MULTIPLE_OF_ADDED"},
		{`{'multipleOf':0.1}`, `{'multipleOf':0.01}`, "ok", tightened + "MULTIPLE_OF_EXPANDED"},
		{`{'multipleOf':2}`, `{'multipleOf':3}`, changed + "MULTIPLE_OF_CHANGED", changed + "MULTIPLE_OF_CHANGED"},
		{`{'enum':[1,'a']}`, `{'enum':['a',1.0,{}]}`, "ok", "witness enum-value-removed $ ENUM_ARRAY_NARROWED"},
		{`{'enum':['a']}`, `{'enum':['b']}`, "witness enum-value-removed $ ENUM_ARRAY_CHANGED", "witness enum-value-removed $ ENUM_ARRAY_CHANGED"},
		{`{'const':1}`, `{'const':2}`, changed + "ENUM_ARRAY_CHANGED", changed + "ENUM_ARRAY_CHANGED"},
		{`{'type':'string','enum':['a']}`, `{'type':'string','enum':['a','b']}`, "ok", "witness enum-value-removed $ COMBINED_TYPE_SUBSCHEMAS_CHANGED"},
	})
}

func TestObjectRules(t *testing.T) {
	const added, removed = "witness field-added $.b ", "witness field-removed $.b "
	const model = "witness content-model-changed $ "
	runRows(t, report.Options{}, []row{
		{`{'properties':{'b':STR},'required':['b']}`, `{'properties':{'b':STR}}`, "ok", "witness required-added $.b REQUIRED_ATTRIBUTE_ADDED"},
		{`{'properties':{'b':STR}}`, `{'properties':{'b':{'type':'string','default':''}},'required':['b']}`, "migrate", "ok"},
		{`{'properties':{'b':STR}}`, `{'properties':{'b':{'type':'string','default':null}},'required':['b']}`, "witness required-added $.b", "ok"},
		{`{OBJ}`, `{OBJ,'required':['b']}`, "witness required-added $.b", "ok"},
		{`{OBJ,CLOSED}`, `{OBJ}`, "ok", model + "ADDITIONAL_PROPERTIES_REMOVED"},
		{`{OBJ,'additionalProperties':STR}`, `{OBJ,'additionalProperties':true}`, "ok", model + "ADDITIONAL_PROPERTIES_NARROWED"},
		{`{OBJ,'additionalProperties':INT}`, `{OBJ,'additionalProperties':NUM}`, "ok", "witness type-changed $.* TYPE_NARROWED"},
		{`{@2020,OBJ,'unevaluatedProperties':false}`, `{@2020,OBJ}`, "ok", model + "UNEVALUATED_PROPERTIES_REMOVED"},
		{`{@2020,OBJ,'unevaluatedProperties':STR}`, `{@2020,OBJ}`, "ok", model + "UNEVALUATED_PROPERTIES_NARROWED"},
		{`{@2020,OBJ,'unevaluatedProperties':false}`, `{@2020,OBJ,'properties':{'b':STR},'unevaluatedProperties':false}`, "ok", removed + "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL"},
		{`{OBJ,'dependencies':{'a':['b']}}`, `{OBJ}`, "ok", tightened + "DEPENDENCY_ARRAY_ADDED"},
		{`{OBJ,'dependencies':{'a':['b','c']}}`, `{OBJ,'dependencies':{'a':['b']}}`, "ok", tightened + "DEPENDENCY_ARRAY_EXTENDED"},
		{`{@2020,'dependentRequired':{'a':['b']}}`, `{@2020,'dependentRequired':{'a':['c']}}`, tightened + "DEPENDENCY_ARRAY_CHANGED", tightened + "DEPENDENCY_ARRAY_CHANGED"},
		{`{OBJ,'dependencies':{'a':{'required':['b']}}}`, `{OBJ}`, "ok", tightened + "DEPENDENCY_SCHEMA_ADDED"},
		{`{'dependencies':{'a':{'properties':{'b':INT}}}}`, `{'dependencies':{'a':{'properties':{'b':NUM}}}}`, "ok", "witness type-changed $.b TYPE_NARROWED"},

		{`{OBJ}`, `{OBJ,'properties':{'b':{}}}`, "ok", "ok"},
		{`{OBJ}`, `{OBJ,'properties':{'b':STR}}`, added + "OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL", "ok"},
		{`{OBJ}`, `{OBJ,'properties':{'b':STR},'required':['b']}`, added + "REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL", "ok"},
		{`{OBJ}`, `{OBJ,'properties':{'b':{'type':'string','default':''}},'required':['b']}`, added + "REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL", "ok"},
		{`{CLOSED}`, `{CLOSED,'properties':{'b':STR},'required':['b']}`, added + "REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL", removed + "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL"},
		{`{CLOSED}`, `{CLOSED,'properties':{'b':false}}`, "ok", "ok"},
		{`{'additionalProperties':INT}`, `{'additionalProperties':INT,'properties':{'b':NUM}}`, "ok", removed + "PROPERTY_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL"},
		{`{'patternProperties':{'^b':NUM}}`, `{'patternProperties':{'^b':NUM},'properties':{'b':INT}}`, added + "PROPERTY_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL", "ok"},
	})
}

func TestLenientPolicy(t *testing.T) {
	runRows(t, report.Options{Lenient: true}, []row{
		{`{'properties':{'a':STR}}`, `{'properties':{'a':STR,'b':INT}}`, "ok", "ok"},
		{`{OBJ}`, `{OBJ,'properties':{'b':INT}}`, "ok", "ok"},
		{`{'properties':{'a':STR}}`, `{'properties':{'a':STR,'b':{'type':'integer','default':0}},'required':['b']}`, "migrate", "ok"},
		{`{'properties':{'a':STR}}`, `{'properties':{'a':STR,'b':INT},'required':['b']}`, "witness field-added $.b REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL", "ok"},
		{`{'properties':{'a':STR}}`, `{'properties':{'a':STR},CLOSED}`, "ok", "ok"},
		{`{'properties':{'a':STR}}`, `{'properties':{'a':STR},'additionalProperties':INT}`, "ok", "ok"},
		{`{CLOSED}`, `{CLOSED,'properties':{'b':STR}}`, "ok", "witness field-removed $.b"},
		{`{'additionalProperties':INT}`, `{'additionalProperties':INT,'properties':{'b':NUM}}`, "ok", "witness type-changed $.b TYPE_NARROWED"},
	})
}

func TestTupleRules(t *testing.T) {
	const model = "witness content-model-changed $ "
	runRows(t, report.Options{}, []row{
		{`{'items':[STR]}`, `{'items':[STR,INT]}`, "witness field-added $[1] ITEM_ADDED_TO_OPEN_CONTENT_MODEL", "ok"},
		{`{'items':[STR]}`, `{'items':[STR,{}]}`, "ok", "ok"},
		{`{'items':[STR],'additionalItems':false}`, `{'items':[STR,INT],'additionalItems':false}`, "ok", "witness field-removed $[1] ITEM_REMOVED_FROM_CLOSED_CONTENT_MODEL"},
		{`{'items':[STR],'additionalItems':false}`, `{'items':[STR,false],'additionalItems':false}`, "ok", "ok"},
		{`{@2020,'prefixItems':[STR],'items':INT}`, `{@2020,'prefixItems':[STR,NUM],'items':INT}`, "ok", "witness field-removed $[1] ITEM_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL"},
		{`{'items':[STR],'additionalItems':NUM}`, `{'items':[STR,INT],'additionalItems':NUM}`, "witness field-added $[1] ITEM_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL", "ok"},
		{`{'items':[INT]}`, `{@2020,'prefixItems':[NUM]}`, "ok", "witness type-changed $[0] TYPE_NARROWED"},
		{`{'items':[STR],'additionalItems':false}`, `{'items':[STR]}`, "ok", model + "ADDITIONAL_ITEMS_REMOVED"},
		{`{'items':[STR],'additionalItems':INT}`, `{'items':[STR]}`, "ok", model + "ADDITIONAL_ITEMS_NARROWED"},
		{`{@2020,'prefixItems':[STR],'unevaluatedItems':false}`, `{@2020,'prefixItems':[STR]}`, "ok", model + "UNEVALUATED_ITEMS_REMOVED"},
		{`{'items':INT}`, `{'items':NUM}`, "ok", "witness type-changed $[] TYPE_NARROWED"},
	})
}

func event(name, more string) string {
	return `{OBJ,'properties':{'` + name + `':STR` + more + `},'required':['` + name + `']}`
}

func tagged(name, properties, required string) string {
	return `{OBJ,'properties':{'kind':{'const':'` + name + `'}` + properties + `},'required':['kind'` + required + `],CLOSED}`
}

func TestCombinatorRules(t *testing.T) {
	const narrowed = "witness branch-removed $ SUM_TYPE_NARROWED"
	runRows(t, report.Options{}, []row{
		{`{'anyOf':[STR,INT]}`, `{'anyOf':[NUM,{'type':'null'},STR]}`, "ok", "witness type-changed $ SUM_TYPE_NARROWED"},
		{`{'type':['string','null']}`, `{'type':['null','integer','string']}`, "ok", narrowed},
		{`STR`, `{'oneOf':[{'type':'null'},STR]}`, "ok", retyped},
		{`{'type':'string','enum':['a']}`, `{'oneOf':[{'type':'null'},{'type':'string','enum':['a']}]}`, "ok", "witness combinator-changed $ COMBINED_TYPE_CHANGED"},
		{`INT`, `{'oneOf':[INT,NUM]}`, "witness branch-added $", retyped},
		{`{'allOf':[STR,{'maxLength':3}]}`, `STR`, "ok", "witness branch-added $ TYPE_CHANGED"},
		{`{'allOf':[STR,{'maxLength':3}]}`, `{'allOf':[STR]}`, "ok", "witness branch-added $ PRODUCT_TYPE_EXTENDED"},
		{`{'oneOf':[INT,NUM]}`, `{'anyOf':[INT,NUM]}`, "ok", "witness combinator-changed $ COMBINED_TYPE_CHANGED"},
		{`{'oneOf':[STR,INT]}`, `{'anyOf':[STR,INT]}`, "ok", "confluent-rule combinator-changed $ COMBINED_TYPE_CHANGED"},
		{`{'allOf':[STR]}`, `{'oneOf':[STR]}`, "ok", "ok"},
		{`{'anyOf':[STR,INT]}`, `{'anyOf':[STR,{ARR}]}`, "witness branch-removed $ COMBINED_TYPE_SUBSCHEMAS_CHANGED", "witness branch-removed $ COMBINED_TYPE_SUBSCHEMAS_CHANGED"},
		{`{'oneOf':[{'type':'integer','maximum':0},{'type':'integer','minimum':5}]}`, `{'oneOf':[{'type':'integer','maximum':5},{'type':'integer','minimum':5}]}`,
			"witness combinator-changed $", "witness constraint-tightened $ COMBINED_TYPE_SUBSCHEMAS_CHANGED"},
		{`{'allOf':[STR]}`, `{'allOf':[STR,STR]}`, "ok", "ok"},
		{`{'anyOf':[STR,INT]}`, `{'anyOf':[STR,INT,STR]}`, "ok", "ok"},
		{`{'oneOf':[STR,INT]}`, `{'oneOf':[STR,INT,STR]}`, "witness combinator-changed $", "ok"},
		{`{'not':NUM}`, `{'not':INT}`, "ok", "witness combinator-changed $ NOT_TYPE_EXTENDED"},
		{`{'oneOf':[` + event("a", "") + `,` + event("b", "") + `]}`, `{'oneOf':[` + event("a", "") + `,` + event("b", "") + `,` + event("c", "") + `]}`, "ok", narrowed},
		{`{'oneOf':[` + event("a", ",'x':STR") + `,` + event("b", ",'y':STR") + `]}`,
			`{'oneOf':[` + event("a", ",'x':STR") + `,` + event("b", ",'y':STR") + `,{OBJ,'required':['x','y']}]}`, "ok", narrowed},
		{`{'oneOf':[` + tagged("a", ",'n':INT", "") + `,` + tagged("b", ",'n':INT", "") + `]}`, `{'oneOf':[` + tagged("b", ",'n':NUM", "") + `,` + tagged("a", ",'n':NUM", "") + `]}`,
			"ok", "witness type-changed $.n COMBINED_TYPE_SUBSCHEMAS_CHANGED"},
		{`{'oneOf':[` + tagged("a", ",'n':INT", ",'n'") + `,` + tagged("b", "", "") + `]}`,
			`{'oneOf':[` + tagged("a", ",'n':INT", ",'n'") + `,` + tagged("b", ",'n':{'default':1}", ",'n'") + `]}`,
			"migrate", "witness field-removed $.n COMBINED_TYPE_SUBSCHEMAS_CHANGED"},
		{`{'allOf':[{CLOSED},{OBJ,'maxProperties':0}]}`, `{'allOf':[{CLOSED,'properties':{'b':{'default':1}},'required':['b']},{OBJ,'maxProperties':0}]}`,
			"witness field-added $.b", "confluent-rule field-removed $.b COMBINED_TYPE_SUBSCHEMAS_CHANGED"},
	})
}

func TestKeywordsThatConfluentSkips(t *testing.T) {
	const two = `OBJ,'properties':{'a':STR,'b':INT}`
	const extended = `@2020,'allOf':[{'properties':{'a':STR}}],'if':{'required':['a']},'then':{'properties':{'c':INT}},'unevaluatedProperties':false`
	runRows(t, report.Options{}, []row{
		{`{` + two + `,'if':{'required':['a']},'then':{'required':['b']}}`, `{` + two + `}`, "ok", "witness combinator-changed $"},
		{`{` + two + `,'if':{'required':['a']},'else':{'properties':{'b':{'minimum':1}}}}`, `{` + two + `,'if':{'required':['a']},'else':{'properties':{'b':{'minimum':0}}}}`, "ok", "witness constraint-tightened $.b"},
		{`{` + two + `,'if':{'required':['z']},'then':false}`, `{` + two + `}`, "ok", "ok"},
		{`{ARR,'contains':INT}`, `{ARR}`, "ok", "witness constraint-tightened $"},
		{`{ARR,'contains':INT}`, `{ARR,'contains':NUM}`, "ok", "witness constraint-changed $"},
		{`{ARR,'items':INT,'minItems':1,'contains':NUM}`, `{ARR,'items':INT,'minItems':1}`, "ok", "ok"},
		{`{OBJ,'propertyNames':{'maxLength':3}}`, `{OBJ}`, "ok", "witness constraint-tightened $"},
		{`{OBJ,'propertyNames':{'pattern':'^[a-z]+$'}}`, `{OBJ,'propertyNames':{'pattern':'^\\w+$'}}`, "ok", "witness constraint-changed $"},
		{`{` + two + `,'propertyNames':{'maxLength':3}}`, `{` + two + `}`, "ok", "ok"},
		{`{CLOSED,'patternProperties':{'^x-':INT}}`, `{CLOSED,'patternProperties':{'^x':NUM}}`, "ok", "witness constraint-changed $"},
		{`{CLOSED,'patternProperties':{'^a':INT}}`, `{CLOSED,'patternProperties':{'^a':INT,'^b':STR}}`, "ok", "witness constraint-changed $"},
		{`{` + extended + `}`, `{` + extended + `,'properties':{'b':INT}}`, "ok", "witness field-removed $.b COMBINED_TYPE_SUBSCHEMAS_CHANGED"},
	})
}
