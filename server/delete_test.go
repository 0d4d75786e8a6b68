package server

import "testing"

func TestDeletesGoInTwoSteps(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.do("PUT /config/s", `{"compatibility":"NONE"}`).ok()
		for _, text := range []string{`"int"`, `"long"`, `"string"`} {
			n.register("s", text).ok()
		}
		n.do("DELETE /subjects/s/versions/2?permanent=true").fails(40407)
		n.do("DELETE /subjects/s/versions/latest").is(`3`)
		n.do("DELETE /subjects/s/versions/3").fails(40406)
		n.do("DELETE /subjects/s?permanent=true").fails(40405)
		n.restart()
		n.do("GET /subjects/s/versions?deleted=true&deletedAsNegative=true").is(`[1,2,-3]`)
		n.do("GET /subjects/s/versions?deletedOnly=true").is(`[3]`)
		n.do("GET /subjects/s/versions/latest?deleted=true").has(`{"version":2}`)
		n.do("GET /schemas/ids/3").has(`{"deleted":true}`)
		n.do("POST /subjects/s", body(`"string"`)).fails(40403)
		n.do("POST /subjects/s?deleted=true", body(`"string"`)).has(`{"version":3}`)
		n.register("s", `"string"`).has(`{"id":3,"version":4}`)
		n.do("GET /subjects/s/versions?deleted=true").is(`[1,2,4]`)
		n.do("DELETE /subjects/s").is(`[1,2,4]`)
		n.do("DELETE /subjects/s").fails(40404)
		n.do("GET /subjects").is(`[]`)
		n.do("GET /subjects?deletedOnly=true").is(`["s"]`)
		n.do("GET /config/s").is(`{"compatibilityLevel":"NONE"}`)
		n.do("DELETE /subjects/s?permanent=true").is(`[1,2,4]`)
		n.do("GET /config/s").fails(40408)
		n.do("DELETE /subjects/s").fails(40401)
	})
}

func TestAPurgedIDIsOnlyEverRestored(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.register("a", `"int"`).has(`{"id":1}`)
		n.register("b", `"int"`).ok()
		n.purge("a")
		n.do("GET /schemas/ids/1").has(`{"subject":"b"}`)
		n.purge("b")
		n.do("GET /schemas/ids/1").fails(40403)
		n.restart()
		n.register("a", `"long"`).has(`{"id":2,"version":1}`)
		n.do("PUT /mode/c", `{"mode":"IMPORT"}`).ok()
		n.register("c", `"string"`, `"id":1`).fails(42205)
		n.register("b", `"int"`).has(`{"id":1}`)
		n.restart()
		n.do("GET /schemas/ids/1/schema").is(`"int"`)
	})
}

func TestAPurgedIDIsNotRestoredOverOtherReferences(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		whole := func(partType, want string) {
			n.register("part", record("Part", "a:"+partType)).has(`{"version":1}`)
			n.register("whole", record("Whole", "p:Part"), refersTo("Part", "part", 1)).has(want)
			n.purge("whole")
			n.purge("part")
			n.restart()
		}
		whole("int", `{"id":2}`)
		whole("string", `{"id":4}`)
		whole("int", `{"id":2}`)
	})
}

func TestReferencesProtectTheirTargets(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		whole := record("Whole", "p:Part")
		n.register("whole", whole, refersTo("Part", "part", 1)).fails(42201, "does not exist")
		n.register("part", record("Part")).ok()
		n.register("whole", whole, refersTo("Part", "part", 1)).has(`{"id":2}`)
		n.restart()
		n.do("GET /subjects/part/versions/1/referencedby").is(`[2]`)
		n.do("DELETE /subjects/part").fails(42206)
		n.do("DELETE /subjects/whole").ok()
		n.do("DELETE /subjects/part/versions/1").ok()
		n.do("GET /subjects/part/versions/1/referencedby").is(`[]`)
		n.do("GET /subjects/part/versions/1/referencedby?deleted=true").is(`[2]`)
		n.do("DELETE /subjects/part?permanent=true").fails(42206)
		n.register("other", whole, refersTo("Part", "part", 1)).fails(42201, "deleted")
		n.register("part", record("Part")).has(`{"version":2}`)
		n.do("GET /subjects/part/versions?deleted=true").is(`[1,2]`)
		n.do("GET /schemas/ids/2?format=resolved").says(`\"name\":\"Part\"`)
	})
}
