package server

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/storage"
)

func item(subject, text string, members ...string) string {
	return body(text, append(members, `"subject":`+quote(subject))...)
}

func batch(items ...string) string { return `{"schemas":[` + strings.Join(items, ",") + `]}` }

func TestDiffNamesTheSideThatIsInvalid(t *testing.T) {
	n := start(t, Config{Database: storage.Memory})
	pair := func(old, edited string) string { return `{"old":` + body(old) + `,"new":` + body(edited) + `}` }
	n.do("POST /api/v1/diff", pair(`"int"`, `"int"`)).is(`{"verdict":"compatible","changes":[]}`)
	n.do("POST /api/v1/diff", pair(record("R", "a:double"), record("R", "a:float"))).
		has(`{"verdict":"incompatible","changes":[{"kind":"type-changed","path":"R.a","reason":"witness","witness":{}}]}`)
	n.do("POST /api/v1/diff", pair(`"int"`, `"nit"`)).fails(42201, "new schema")
	n.do("POST /api/v1/diff", pair(`"nit"`, `"int"`)).fails(42201, "old schema")
}

func TestABatchIsJudgedTogetherAndStoredWhole(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		whole := item("whole", record("Whole", "p:Part"), refersTo("Part", "part", -1))
		first := batch(item("part", record("Part", "a:long")), whole)
		n.do("POST /api/v1/check", first).has(`{"accepted":true,"results":[{"outcome":"new-subject","id":null},{"outcome":"new-subject"}]}`)
		n.do("GET /subjects").is(`[]`)
		n.do("POST /api/v1/push", first).has(`{"accepted":true,"results":[{"id":1},{"id":2}]}`)
		n.do("POST /api/v1/push", first).has(`{"accepted":true,"results":[{"outcome":"unchanged","id":1},{"outcome":"unchanged","id":2}]}`)
		n.do("POST /api/v1/push", batch(item("fine", `"int"`), item("part", record("Part", "a:int")), whole, item("broken", "\n{"))).
			has(`{"accepted":false,"results":[{"outcome":"new-subject","id":null},{"outcome":"refused","dependents":["whole"]},
				{"outcome":"refused","comparisons":[{"changes":[{"path":"Whole.p.a"}]}]},{"outcome":"failed","line":2}]}`)
		n.do("GET /subjects").is(`["part","whole"]`)
		n.do("POST /api/v1/push", batch(item("twice", `"int"`), item("twice", `"long"`), item("twice", `"double"`))).
			has(`{"results":[{"outcome":"new-subject","version":1},{"version":2,"comparisons":[{"version":1}]},{"version":3}]}`)
		n.restart()
		n.do("GET /api/v1/subjects/twice/history").has(`[{"verdict":null},{"verdict":"compatible"},{"verdict":"migration-required"}]`)
		n.do("GET /api/v1/subjects/twice/versions/2").has(`{"actor":"anonymous","schema":"\"long\""}`)
	})
}

func TestACheckWarnsOfWhatPasses(t *testing.T) {
	n := start(t, Config{Database: storage.Memory})
	n.register("orders-value", record("R", "a:int")).ok()
	n.register("orders-value", record("R", "a:int", "b:int=0")).ok()
	n.register("orders-key", `"int"`).ok()
	n.do("POST /api/v1/check", batch(item("odrers-value", `"int"`), item("Orders", `"int"`), item("orders-valeu", `"int"`), item("payments-value", `"int"`))).
		has(`{"results":[{"similarSubject":"orders-value"},{"similarSubject":"orders-value"},{"similarSubject":"orders-value"},{"similarSubject":null}]}`)
	n.do("POST /api/v1/check", batch(item("orders-key", `"long"`))).has(`{"accepted":true}`).says("other partitions")
	n.do("POST /api/v1/check", batch(item("new-key", record("K", `m:{"type":"map","values":"int"}`)))).says("holds a map (m)")
	n.do("POST /api/v1/check", batch(item("orders-value", record("R", "a:int", "b:int")))).
		has(`{"accepted":true,"results":[{"comparisons":[{"enforced":true},{"enforced":false,"changes":[{"path":"R.b"}]}]}]}`)
}

func versionLine(subject, text string, members ...string) string {
	return `{"version":` + item(subject, text, members...) + "}\n"
}

// importOf turns an export into the body of an import.
func importOf(export string, members ...string) string {
	return `{` + strings.Join(append(members, `"lines":[`+strings.ReplaceAll(strings.TrimSpace(export), "\n", ",")+`]`), ",") + `}`
}

func TestAnImportOfAnExportIsTheSameRegistry(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n *node) {
		source := start(t, Config{Database: storage.Memory})
		source.register("z-part", record("Part"), `"metadata":{}`).ok()
		source.register("a-whole", record("Whole", "p:Part"), refersTo("Part", "z-part", 1)).ok()
		source.register("gone", record("Gone", "p:Part"), refersTo("Part", "z-part", 1)).ok()
		source.purge("gone")
		source.register(":.dev:s", `"int"`).ok()
		source.do("PUT /config/:.dev:", `{"compatibility":"FULL"}`).ok()
		source.do("PUT /mode/a-whole", `{"mode":"READONLY"}`).ok()
		export := source.do("GET /api/v1/export").says(`{"end":{"lines":8}}`).body
		n.do("POST /api/v1/import", importOf(export, `"dryRun":true`)).is(`{"changed":8,"unchanged":0}`)
		n.do("GET /subjects").is(`[]`)
		n.do("POST /api/v1/import", importOf(export)).is(`{"changed":8,"unchanged":0}`)
		source.do("DELETE /subjects/:.dev:s").ok()
		export = source.do("GET /api/v1/export").body
		n.do("POST /api/v1/import", importOf(export)).is(`{"changed":1,"unchanged":7}`)
		n.restart()
		_, want, _ := strings.Cut(export, "\n")
		if _, got, _ := strings.Cut(n.do("GET /api/v1/export").body, "\n"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
		n.register("back", record("Gone", "p:Part"), refersTo("Part", "z-part", 1)).has(`{"id":3}`)
	})
}

func TestAnImportKeepsUnreadableTextsAndRefusesConflicts(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		odd := versionLine("odd", "not\x00a schema", `"id":5`, `"version":1`, `"guid":"00000000-0000-0000-0000-000000000007"`)
		n.do("POST /api/v1/import", importOf(odd+versionLine("s", `"int"`, `"id":5`, `"version":1`))).has(`{"changed":1}`).says("id 5")
		n.do("GET /subjects").is(`[]`)
		n.do("POST /api/v1/import", importOf(odd+versionLine("loop", `"L"`, `"id":6`, `"version":1`, refersTo("L", "loop", 1)))).is(`{"changed":2,"unchanged":0}`)
		n.restart()
		n.do("GET /schemas/guids/00000000-0000-0000-0000-000000000007?format=resolved").has(`{"schema":"not\u0000a schema"}`)
		n.do("GET /schemas/ids/6?format=resolved").has(`{"schema":"\"L\""}`)
		n.do("POST /subjects/odd", body("not\x00a schema")).has(`{"id":5}`)
		n.do("PUT /config/odd", `{"compatibility":"FULL_TRANSITIVE"}`).ok()
		n.register("odd", record("R")).fails(409, "does not parse")
		n.do("POST /subjects/odd/versions?force=true", body(record("R"))).has(`{"id":7}`)
		n.register("odd", record("R", "a:int=0")).has(`{"version":3}`)
	})
}

func TestABatchRefusesAnEmptiedFileAndEndlessRepeats(t *testing.T) {
	n := start(t, Config{Database: storage.Memory})
	n.register("s", `"int"`).ok()
	n.do("POST /api/v1/check", batch(item("s", "\n"))).has(`{"accepted":false,"results":[{"outcome":"failed"}]}`).says("empty")
	n.do("POST /api/v1/check", batch(item("s", `"long"`), item("s", `"long"`))).has(`{"results":[{"id":null},{"outcome":"unchanged","id":null}]}`)
	n.do("PUT /config/nick", `{"alias":"s"}`).ok()
	repeats := slices.Repeat([]string{item("s", `"int"`)}, 100)
	n.do("POST /api/v1/check", batch(repeats...)).has(`{"accepted":true}`)
	n.do("POST /api/v1/push", batch(append(repeats, item("nick", `"int"`))...)).fails(413, "100 schemas for one subject")
}

func TestACallsItemsAndItsListedChangesAreBounded(t *testing.T) {
	n := start(t, Config{Database: storage.Memory})
	tooMany := strings.Repeat("{},", 50_000) + "{}"
	n.do("POST /api/v1/check", batch(tooMany)).fails(413, "50000")
	n.do("POST /api/v1/push", batch(tooMany)).fails(413, "50000")
	n.do("POST /api/v1/import", importOf(tooMany)).fails(413, "50000")

	var fields []string
	for i := range 600 {
		fields = append(fields, fmt.Sprintf("f%d:int", i))
	}
	n.register("s", record("R", fields...)).ok()
	answer := n.do("POST /api/v1/check", batch(item("s", record("R", "added:int")))).has(`{"accepted":false}`).says("101 more changes")
	if changes := parse[api.BatchResult](t, answer.body).Results[0].Comparisons[0].Changes; len(changes) != 500 || changes[0].Path != "R.added" {
		t.Errorf("got %d changes, starting with %s", len(changes), changes[0].Path)
	}
}

func TestAContextPrefixIsNeverDropped(t *testing.T) {
	n := start(t, Config{Database: storage.Memory})
	n.do("POST /contexts/dev/api/v1/push", batch(item("s", `"int"`))).fails(400, ":.NAME:subject")
	n.do("GET /subjects").is(`[]`)
	n.register(":.dev:s", `"int"`).ok()
	n.do("GET /contexts/dev/api/v1/subjects/s/history").has(`[{"version":1}]`)
}

func TestAMissingReferenceIsNeverFilledWithOtherContent(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		whole := record("Whole", "p:Part")
		n.do("POST /api/v1/import", importOf(versionLine("whole", whole, `"id":9`, `"version":1`, refersTo("Part", "part", 1)))).has(`{"changed":1}`)
		n.register("part", record("Part", "other:int")).has(`{"id":10,"version":2}`)
		n.do("GET /schemas/ids/9/schema?format=resolved").is(whole)

		n.register("second", whole, refersTo("Part", "part", 2)).has(`{"id":11}`)
		n.purge("second")
		n.purge("part")
		second := versionLine("second", whole, `"id":11`, `"version":1`, refersTo("Part", "part", 2))
		n.do("POST /api/v1/import", importOf(second)).says("only after the versions that it refers to")
		n.do("POST /api/v1/import", importOf(versionLine("part", record("Part", "other:int"), `"id":10`, `"version":2`)+second)).is(`{"changed":2,"unchanged":0}`)
	})
}

func TestOddValuesAreKeptOrRefusedByName(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		const proto = "syntax = \"proto3\"; message M {}"
		n.do("PUT /config/s", `{"compatibilityGroup":"\u0000","defaultMetadata":{"properties":{"\u0000":"\u0000"}}}`).ok()
		n.register("s", `"int"`, `"ruleSet":{"domainRules":[{"name":"\u0000"}]}`).ok()
		n.do("POST /api/v1/import", importOf(versionLine("p", proto, `"schemaType":"PROTOBUF"`, `"id":7`, `"version":2147483647`, `"source":"// \u0000"`))).
			is(`{"changed":1,"unchanged":0}`)
		n.register("p", proto+" message N {}", `"schemaType":"PROTOBUF"`).fails(42205, "2147483647")
		n.do("POST /api/v1/import", importOf(versionLine("t", `"long"`, `"id":8`, `"version":1`, `"ts":1700000000000000`))).says("milliseconds")
		var long strings.Builder
		for range 500 {
			long.WriteString(rand.Text())
		}
		n.do("POST /api/v1/import", importOf(versionLine("u", `"X"`, `"id":9`, `"version":1`, refersTo(long.String(), long.String(), 1)))).ok()
		n.restart()
		n.do("GET /subjects/s/versions/1").has(`{"metadata":{"properties":{"\u0000":"\u0000"}}}`)
		n.do("GET /api/v1/subjects/p/versions/latest").has(`{"source":"// \u0000"}`)
		n.do("GET /api/v1/changes").ok()
	})
}
