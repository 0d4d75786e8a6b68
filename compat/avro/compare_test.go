package avro_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

func field(fieldType string) string { return record(`{'name':'v','type':` + fieldType + `}`) }

func inner(name, fields string) string {
	return `{'type':'record','name':'` + name + `','fields':[` + fields + `]}`
}

func enum(symbols string) string { return `{'type':'enum','name':'E','symbols':[` + symbols + `]}` }

func decimal(precision, scale int) string {
	return fmt.Sprintf(`{'type':'bytes','logicalType':'decimal','precision':%d,'scale':%d}`, precision, scale)
}

func summary(r report.Report) string {
	var lines []string
	for _, c := range r.Changes {
		line := fmt.Sprintln(c.Kind, c.Path, c.Verdict, c.Reason, c.ConfluentError, map[bool]string{true: "lossy"}[c.Lossy])
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, "; ")
}

func TestChanges(t *testing.T) {
	const a, b, c = `{'name':'a','type':'int'}`, `{'name':'b','type':'int'}`, `{'name':'c','type':'int'}`
	for _, test := range []struct{ old, new, want string }{
		{record(a), record(`{'name':'a','type':'int','doc':'x','default':1}`), "doc-changed R.a compatible; default-changed R.a compatible"},
		{record(`{'name':'a','type':'double','default':0}`), record(`{'name':'a','type':'double','default':0.0}`), ""},
		{record(a + "," + b + "," + c), record(b + "," + c + "," + a), "field-moved R.a migration-required"},
		{record(a), record(b), "field-added R.b incompatible witness READER_FIELD_MISSING_DEFAULT_VALUE; field-removed R.a migration-required lossy"},
		{record(a), record(`{'name':'b','type':'long','aliases':['a']}`), "field-renamed R.b migration-required; type-changed R.b compatible"},
		{record(a), record(`{'name':'a','type':'int','aliases':['a']}`), "alias-conflict R.a incompatible confluent-rule UNEXPECTED_EXCEPTION; doc-changed R.a compatible"},
		{record(a), inner("S", a), "type-renamed S incompatible confluent-rule NAME_MISMATCH"},
		{record(a), record(a + `,{'name':'b','type':[` + inner("I", c) + `,'null'],'default':null}`), "field-added R.b incompatible witness"},
		{field(`'long'`), field(`'double'`), "type-changed R.v migration-required lossy"},
		{field(`'bytes'`), field(`'string'`), "type-changed R.v migration-required lossy"},
		{field(`'bytes'`), field(decimal(4, 2)), "logical-type-added R.v migration-required lossy"},
		{field(decimal(4, 2)), field(decimal(3, 2)), "logical-type-changed R.v incompatible witness"},
		{field(enum(`'A','B'`)), field(enum(`'C','A','B'`)), "enum-value-moved R.v migration-required; enum-value-added R.v compatible"},
		{field(`['null','int']`), field(`'int'`), "branch-removed R.v incompatible witness TYPE_MISMATCH; type-changed R.v migration-required"},
		{field(`['null','int']`), field(`['int','null','string']`), "branch-moved R.v migration-required; branch-moved R.v migration-required; branch-added R.v compatible"},
		{
			field(`{'type':'array','items':{'type':'map','values':['int',` + inner("I", `{'name':'a','type':'long'}`) + `]}}`),
			field(`{'type':'array','items':{'type':'map','values':['int',` + inner("I", a) + `]}}`),
			"type-changed R.v[]{}(I).a incompatible witness MISSING_UNION_BRANCH",
		},
		{
			field(inner("I", a) + `,'default':{'a':1}`), field(inner("I", `{'name':'b','type':'int','aliases':['a']}`)),
			"field-renamed R.v.b incompatible witness; default-changed R.v compatible",
		},
		{field(`['null','long']`), field(`['null','int']`), "type-changed R.v incompatible witness MISSING_UNION_BRANCH"},
		{field(enum("")), field(`'int'`), "type-changed R.v incompatible confluent-rule TYPE_MISMATCH"},
		{
			field(`['null',` + inner("I", `{'name':'a','type':['null','R','int']}`) + `]`), field(`['null',` + inner("I", `{'name':'a','type':['null','R']}`) + `]`),
			"branch-removed R.v.a incompatible witness MISSING_UNION_BRANCH",
		},
	} {
		if got := summary(compare(t, parse(t, test.old), parse(t, test.new))); got != test.want {
			t.Errorf("%s to %s\n got %s\nwant %s", test.old, test.new, got, test.want)
		}
	}
}

func TestWitnesses(t *testing.T) {
	const millis, micros = `{'type':'long','logicalType':'timestamp-millis'}`, `{'type':'long','logicalType':'timestamp-micros'}`
	for _, test := range []struct{ old, new, want string }{
		{field(decimal(10, 2)), field(decimal(10, 4)), `{'bytes':'BATS','value':{'v':'12.34'},'readsAs':{'v':'0.1234'}}`},
		{field(decimal(6, 2)), field(decimal(4, 2)), `'value':{'v':'123.45'},'error':'v: 123.45 has more digits than the precision of 4'}`},
		{field(`['null',` + millis + `]`), field(`['null',` + micros + `]`), `'value':{'v':'2024-01-15T10:30:00.000Z'},'readsAs':{'v':'1970-01-20T17:41:54.600000Z'}}`},
		{field(`['null',` + inner("A", "") + `]`), field(`['null',` + inner("B", "") + `]`), `'value':{'v':{'A':{}}},'readsAs':{'v':{'B':{}}}}`},
		{field(`'double'`), field(`'float'`), `'value':{'v':0.1},'error':'R.v: found double, expected float'}`},
		{field(enum(`'A','B'`)), field(enum(`'A'`)), `'value':{'v':'B'},'error':'R.v: the enum E has no symbol B and no default'}`},
		{
			inner("a.R", `{'name':'x','type':'int'}`), inner("b.R", `{'name':'y','type':'int','default':1,'aliases':['x']}`),
			`'value':{'x':2},'readsAs':{'y':1}}`,
		},
	} {
		got, err := json.Marshal(compare(t, parse(t, test.old), parse(t, test.new)).Changes[0].Witness)
		if err != nil || !strings.HasSuffix(string(got), quotes(test.want)) {
			t.Errorf("%s to %s\n got %s, %v\nwant %s", test.old, test.new, got, err, quotes(test.want))
		}
	}
}

func TestWordsAndLinesSpeakOfTheEdit(t *testing.T) {
	registered := parse(t, record(`{'name':'id','type':'int'},{'name':'mail','type':'string'}`))
	edited := parse(t, record("\n{'name':'id','type':'long'},\n{'name':'email','type':'string'}"))

	added := compat.Compare(registered, edited, report.Options{}).Changes[0]
	if added.Line != 3 || !strings.Contains(added.Fix, `"aliases": ["mail"]`) {
		t.Errorf("backward: %+v", added)
	}
	forward := compat.Compare(edited, registered, report.Options{Forward: true}).Changes
	if forward[0].Line != 2 || !strings.Contains(forward[0].Message, "from int to long") || !strings.Contains(forward[1].Message, `"mail" was removed`) {
		t.Errorf("forward: %+v", forward)
	}
}

func TestChangeInsideAnImport(t *testing.T) {
	version := func(kind string) *avro.Schema {
		imported := parse(t, "\n\n\n\n"+inner("I", `{'name':'a','type':'`+kind+`'}`))
		s, err := avro.Parse(quotes(record("\n{'name':'v','type':'I'}")), schema.Options{Imports: []schema.Import{{Name: "I", Schema: imported}}})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	if c := compare(t, version("long"), version("int")).Changes[0]; c.Path != "R.v.a" || c.Line != 2 {
		t.Errorf("got %+v", c)
	}
}

// doubling returns a type with 2^100 paths to its innermost field.
func doubling(innermost, use string) string {
	text := inner("T0", `{'name':'x','type':'`+innermost+`'}`)
	for i := 1; i <= 100; i++ {
		text = inner(fmt.Sprint("T", i), `{'name':'a','type':`+fmt.Sprintf(use, text)+`},{'name':'b','type':`+fmt.Sprintf(use, fmt.Sprintf("'T%d'", i-1))+`}`)
	}
	return text
}

func TestSharedTypesCostByTheirNumber(t *testing.T) {
	for use, reason := range map[string]report.Reason{"%s": report.ByConfluentRule, "['null',%s]": report.ByWitness} {
		old := parse(t, doubling("long", use))
		if r := compare(t, old, parse(t, doubling("int", use))); len(r.Changes) != 1 || r.Changes[0].Reason != reason {
			t.Errorf("%s: got %s", use, summary(r))
		}
		if _, err := compat.NewConverter(old, parse(t, doubling("double", use))); err != nil {
			t.Error(err)
		}
	}
}

func numbered(count int, format string) []string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return items
}

func wideRecord(t testing.TB, kind string) *avro.Schema {
	return parse(t, record(strings.Join(numbered(25_000, `{'name':'f%d','type':'`+kind+`'}`), ",")))
}

func TestEveryBreakOfAWideRecordIsListed(t *testing.T) {
	r := compat.Compare(wideRecord(t, "long"), wideRecord(t, "int"), report.Options{})
	if len(r.Breaks()) != 25_000 || r.Changes[0].Witness == nil {
		t.Errorf("got %d breaks, and the witness %v", len(r.Breaks()), r.Changes[0].Witness)
	}
}

func BenchmarkCompare(b *testing.B) {
	types := []string{`'long'`, `'string'`, `['null','string'],'default':null`, `'double'`, `{'type':'long','logicalType':'timestamp-millis'}`, `'int','default':0`}
	fields := numbered(31, `{'name':'field_%d','type':`)
	for i := range fields {
		fields[i] += types[(i+2)%len(types)] + "}"
	}
	wide := numbered(25_000, `{'name':'f%d','type':'long'}`)
	slices.Reverse(wide)
	events := func(name string) *avro.Schema {
		return parse(b, "["+strings.Join(numbered(3000, inner(name, `{'name':'a','type':'int'}`)), ",")+"]")
	}
	for _, test := range []struct {
		name     string
		old, new *avro.Schema
		brief    bool
	}{
		{"brief-30-fields", parse(b, record(strings.Join(fields[:30], ","))), parse(b, record(strings.Join(fields, ","))), true},
		{"25000-broken", wideRecord(b, "long"), wideRecord(b, "int"), false},
		{"25000-reversed", wideRecord(b, "long"), parse(b, record(strings.Join(wide, ","))), false},
		{"3000-branches-renamed", events("A%d"), events("B%d"), false},
		{"3000-branches-moved", events("a.A%d"), events("b.A%d"), false},
	} {
		b.Run(test.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				compat.Compare(test.old, test.new, report.Options{Brief: test.brief})
			}
		})
	}
}
