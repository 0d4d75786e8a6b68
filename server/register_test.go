package server

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/storage"
)

func TestOneSchemaHasOneID(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		text := record("User", "id:long")
		n.register("a", text).has(`{"id":1,"version":1,"schemaType":"AVRO"}`)
		n.register("a", strings.ReplaceAll(text, ",", " ,\r\n")).has(`{"id":1,"version":1}`)
		n.register("b", text).has(`{"id":1,"version":1}`)
		n.register("a", record("User", "id:long", "n:int=0")).has(`{"id":2,"version":2}`)
		n.register("a", text).has(`{"id":1,"version":1}`)
		n.register(":.dev:a", record("Other")).has(`{"id":1,"version":1}`)
		n.restart()
		n.do("GET /schemas/ids/1?fetchMaxId=True").has(`{"maxId":2,"schema":` + quote(text) + `}`)
		n.do("GET /schemas/ids/1/schema").is(text)
		n.do("GET /schemas/ids/1/subjects").is(`["a","b"]`)
		n.do("GET /schemas/ids/1/versions?offset=1").is(`[{"subject":"b","version":1}]`)
		n.do("GET /subjects/a/versions/LATEST").has(`{"subject":"a","version":2,"id":2,"deleted":false}`)
		n.do("GET /subjects/a/versions/1/schema").is(text)
		n.do("GET /subjects").is(`[":.dev:a","a","b"]`)
		n.do("GET /schemas?latestOnly=true").has(`[{"subject":"a","version":2},{"subject":"b","version":1}]`)
		n.do("GET /schemas/ids/3").fails(40403)
		n.do("GET /subjects/a/versions/3").fails(40402)
		n.do("GET /subjects/c/versions/1").fails(40401)
	})
}

func TestGUIDsAreConfluents(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.register("plain", `"string"`).has(`{"guid":"095d71cf-1255-6b9d-5e33-0ad575b3df5d"}`)
		n.register("empty", `"string"`, `"metadata":{}`).has(`{"guid":"cecc02e2-232b-87f1-1b0c-aa0e70dbb74d"}`)
		n.register("owned", `"string"`, `"metadata":{"properties":{"owner":"me"}}`).has(`{"guid":"682895d4-219e-8755-ee3b-2eb9426bf7c9"}`)
		n.register("b", record("a.B")).ok()
		n.register("union", `["null","a.B"]`, refersTo("a.B", "b", 1)).has(`{"guid":"bdfe6546-4753-a6c3-e75c-598100737394"}`)
		n.register(":.dev:plain", `"string"`).ok()
		n.restart()
		n.do("GET /schemas/guids/cecc02e2232b87f11b0caa0e70dbb74d").has(`{"schema":"\"string\"","metadata":{}}`)
		n.do("GET /schemas/guids/095d71cf-1255-6b9d-5e33-0ad575b3df5d/ids").is(`[{"context":".","id":1},{"context":".dev","id":1}]`)
		n.do("GET /schemas/guids/nonsense").fails(40403)
		// These run together in Confluent's hash, but are two schemas.
		n.register("other", `"string"`, `"metadata":{"properties":{"own":"erme"}}`).has(`{"id":6}`)
	})
}

func TestLevelsPickVersionsAndDirections(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		history := []string{record("R", "a:int"), record("R", "a:int=0", "b:int=0")}
		candidates := map[string]string{
			"needs b": record("R", "a:int=0", "b:int"), "drops a": record("R", "b:int=0"),
			"adds c": record("R", "a:int=0", "b:int=0", "c:int"), "widens a": record("R", "a:long=0", "b:int=0"),
		}
		for level, refused := range map[string]string{
			"NONE": "", "BACKWARD": "adds c", "BACKWARD_TRANSITIVE": "adds c, needs b", "FORWARD": "widens a",
			"FORWARD_TRANSITIVE": "widens a, drops a", "FULL": "adds c, widens a", "FULL_TRANSITIVE": "adds c, needs b, widens a, drops a",
		} {
			for name, text := range candidates {
				subject := level + strings.ReplaceAll(name, " ", "-")
				n.do("PUT /config/"+subject, `{"compatibility":"`+level+`"}`).ok()
				for _, earlier := range history {
					n.register(subject, earlier).ok()
				}
				passes := !strings.Contains(refused, name)
				n.do("POST /compatibility/subjects/"+subject+"/versions", body(text)).is(fmt.Sprintf(`{"is_compatible":%t}`, passes))
				n.do("POST /api/v1/check", batch(item(subject, text))).has(fmt.Sprintf(`{"accepted":%t}`, passes))
				if answer := n.register(subject, text); passes {
					answer.has(`{"version":3}`)
				} else {
					answer.fails(409, level)
				}
			}
		}
	})
}

func TestARefusalNamesTheFieldAndStoresNothing(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.register("s", record("R", "score:double")).ok()
		narrowed := record("R", "score:float")
		n.register("s", narrowed).fails(409, "R.score", "TYPE_MISMATCH", "backward", "fix:", "oldSchemaVersion: 1")
		n.do("POST /compatibility/subjects/s/versions/latest?verbose=true", body(narrowed)).has(`{"is_compatible":false}`).says("R.score")
		n.do("POST /compatibility/subjects/s/versions/1?verbose=true", body("{")).has(`{"is_compatible":false}`).says("line 1")
		n.do("POST /compatibility/subjects/new/versions/latest?verbose=true", body(narrowed)).is(`{"is_compatible":true,"messages":[]}`)
		n.do("POST /compatibility/subjects/new/versions/1", body(narrowed)).fails(40402)
		n.do("GET /subjects/s/versions").is(`[1]`)
		n.do("POST /subjects/s/versions?force=true", body(narrowed)).has(`{"id":2}`)
		n.do("GET /api/v1/changes?after=1").has(`{"changes":[{"action":"force-register","actor":"anonymous","version":2}],"next":2}`)
	})
}

func TestAnInheritedFindingDoesNotLockASubject(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		at := func(unit string) string { return `at:{"type":"long","logicalType":"timestamp-` + unit + `"}` }
		n.do("PUT /config", `{"compatibility":"BACKWARD_TRANSITIVE"}`).ok()
		n.register("s", record("R", at("millis"))).ok()
		n.do("POST /subjects/s/versions?force=true", body(record("R", at("micros")))).ok()
		n.register("s", record("R", at("nanos"))).fails(409)
		next := record("R", at("micros"), "n:int=0")
		n.do("POST /api/v1/check", batch(item("s", next))).has(`{"accepted":true,"results":[{"verdict":"migration-required",
			"comparisons":[{"version":2,"enforced":true},{"version":1,"enforced":false,"verdict":"incompatible"}]}]}`)
		n.register("s", next).has(`{"version":3}`)
		// Confluent's own findings are never excused.
		n.register("t", record("R", "a:long")).ok()
		n.do("POST /subjects/t/versions?force=true", body(record("R", "a:int"))).ok()
		n.register("t", record("R", "a:int", "n:int=0")).fails(409)
	})
}

func TestLookupFindsAnySpellingOrNamesTheClosest(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.register("part", record("Part", "id:int")).ok()
		n.register("s", `{"type":"record","name":"R","x":1,"y":2,"fields":[{"name":"p","type":"Part"}]}`, refersTo("Part", "part", -1)).
			has(`{"references":[{"version":1}]}`)
		n.restart()
		inlined := `{"type":"record","name":"R","y":2,"x":1,"fields":[{"name":"p","type":` + record("Part", "id:int") + `}]}`
		n.do("POST /subjects/s", body(inlined)).has(`{"subject":"s","id":2,"version":1}`)
		n.do("GET /schemas/ids/2?format=resolved").says(`\"name\":\"id\"`)
		n.do("POST /subjects/part", body(record("Part", "id:long"))).fails(40403, "closest is version 1", "Part.id (type-changed)")
		n.do("POST /subjects/part", body("")).fails(40403)
		n.do("POST /subjects/absent", body(inlined)).fails(40401)
		n.do("POST /subjects/absent", body("{")).fails(42201)
	})
}

func TestMetadataAndRulesAreInherited(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.do("PUT /config/s", `{"defaultMetadata":{"properties":{"tier":"1","owner":"nobody"}},"compatibilityGroup":"major"}`).ok()
		rules := `"ruleSet":{"domainRules":[{"name":"positive","kind":"CONDITION","type":"CEL","expr":"message.a > 0"}]}`
		n.register("s", record("R", "a:int"), `"metadata":{"properties":{"owner":"ops","major":"1"}}`, rules).
			has(`{"metadata":{"properties":{"tier":"1","owner":"ops"}},"ruleSet":{"domainRules":[{"mode":"WRITEREAD"}]}}`)
		second := record("R", "a:long")
		n.register("s", second).has(`{"version":2,"metadata":{"properties":{"owner":"ops"}},"ruleSet":{"domainRules":[{"name":"positive"}]}}`)
		n.restart()
		n.register("s", second).has(`{"version":2}`)
		n.do("POST /subjects/s", body(second)).has(`{"version":2}`)
		n.register("s", record("R", "a:string")).fails(409)
		n.register("s", record("R", "a:string"), `"metadata":{"properties":{"major":"2"}}`).has(`{"version":3}`)
		n.register("s", "", `"metadata":{"properties":{"major":"2","note":"x"}}`).has(`{"version":4,"schema":` + quote(record("R", "a:string")) + `}`)
		n.do("GET /subjects/s/metadata?key=major&value=1").has(`{"version":2}`)
		n.do("GET /subjects/s/metadata?key=major&value=3").fails(40403)
		n.do("GET /schemas?ruleType=CEL&limit=1&offset=1").has(`[{"version":2}]`)
		n.register("t", `"int"`, `"ruleSet":{"migrationRules":[{"name":"m","mode":"WRITE"}]}`).fails(42210)
	})
}

func TestAnExplicitVersionIsCompareAndSet(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.register("s", `"int"`, `"version":1`).has(`{"metadata":{"properties":{"confluent:version":"1"}}}`)
		n.register("s", `"long"`, `"version":3`).fails(42201, "the next is 2")
		n.register("s", `"long"`).has(`{"version":2,"metadata":{"properties":{"confluent:version":"2"}}}`)
		n.register("s", `"long"`).has(`{"version":2}`)
		n.register("s", `"int"`).has(`{"version":1}`)
	})
}

func TestReservedFieldsStayReserved(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.do("PUT /config", `{"validateFields":true}`).ok()
		n.register("s", record("R", "a:int"), `"metadata":{"properties":{"confluent:reserved":"b, c"}}`).ok()
		n.register("s", record("R", "a:int", "c:int=0")).fails(409, "conflicts with the reserved field c")
		n.register("s", record("R", "a:int"), `"metadata":{"properties":{"confluent:reserved":"c"}}`).fails(409, "reserved field b removed")
	})
}

func TestOfConflictingRegistrationsOneWins(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n *node) {
		nodes := []*node{n, n}
		if strings.HasPrefix(n.config.Database, "postgres") {
			nodes[1] = start(t, n.config)
		}
		conflicting, equal := make([]answer, 20), make([]answer, 20)
		var group sync.WaitGroup
		for i := range conflicting {
			group.Go(func() { conflicting[i] = nodes[i%2].register("race", record("R", fmt.Sprintf("f%d:long", i))) })
			group.Go(func() { equal[i] = nodes[i%2].register(fmt.Sprint("same", i%3), `"string"`) })
		}
		group.Wait()
		winners, ids := 0, map[int]bool{}
		for i, a := range conflicting {
			if a.status == http.StatusOK {
				winners++
			} else {
				a.fails(409)
			}
			ids[parse[api.Version](t, equal[i].has(`{"version":1}`).body).ID] = true
		}
		if winners != 1 || len(ids) != 1 {
			t.Errorf("%d conflicting schemas got in, and equal ones got the IDs %v", winners, ids)
		}
	})
}

func TestAskingForTheLatestVersionIsIdempotent(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		first := record("R", "a:int")
		n.register("s", first).ok()
		n.register("s", record("R", "a:int", "b:int=0")).ok()
		n.register("s", first, `"version":-1`).has(`{"version":3}`)
		n.register("s", first, `"version":-1`).has(`{"version":3}`)
	})
}

func TestAGUIDIsReadInTheContextThatAsks(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n *node) {
		var guid string
		for context, field := range map[string]string{"": "plain:int", ":.dev:": "dev:string"} {
			n.register(context+"part", record("Part", field)).ok()
			guid = parse[api.Version](t, n.register(context+"whole", record("Whole", "p:Part"), refersTo("Part", "part", 1)).ok().body).GUID
		}
		n.do("GET /schemas/guids/" + guid + "?format=resolved").says("plain")
		n.do("GET /contexts/dev/schemas/guids/" + guid + "?format=resolved").says("dev")
		n.do("GET /contexts/other/schemas/guids/" + guid + "?format=resolved").says("plain")
	})
}

func TestALookupThatCannotReadASubjectIsNotAMiss(t *testing.T) {
	t.Parallel()
	n := start(t, Config{Database: storage.Memory, Registry: registry.Options{CacheBytes: 1}})
	n.register(":.dev:s", `"int"`).ok()
	if err := n.server.store.Close(); err != nil {
		t.Fatal(err)
	}
	// The cache drops the text in its own time.
	for deadline := time.Now().Add(10 * time.Second); n.do("GET /contexts/dev/schemas/ids/1").status == http.StatusOK && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	n.do("POST /subjects/s", body(`"int"`)).fails(int(api.Unavailable))
}
