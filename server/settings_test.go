package server

import "testing"

func TestConfigIsPatchedAndInherited(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.do("GET /config").is(`{"compatibilityLevel":"BACKWARD"}`)
		n.do("PUT /config", `{"compatibility":"full","compatibilityPolicy":"lenient"}`).is(`{"compatibility":"FULL","compatibilityPolicy":"LENIENT"}`)
		n.do("PUT /config/:.__GLOBAL:", `{"compatibility":"NONE"}`).ok()
		n.do("PUT /config/s", `{"compatibility":"FORWARD","normalize":true}`).ok()
		n.do("PUT /config/s", `{"normalize":null,"validateFields":false}`).is(`{"compatibility":"FORWARD","validateFields":false}`)
		n.do("PUT /config/s", `{"compatibility":"SIDEWAYS"}`).fails(42203)
		n.do("PUT /config/s", `{"normalize":[]}`).fails(400)
		n.do("PUT /config/a%00b", `{}`).fails(42208)
		n.restart()
		n.do("GET /config/s?defaultToGlobal=true").has(`{"compatibilityLevel":"FORWARD","compatibilityPolicy":"LENIENT"}`)
		n.do("GET /config/t").fails(40408)
		n.do("GET /config/t?defaultToGlobal=true").has(`{"compatibilityLevel":"FULL"}`)
		n.do("GET /config/:.dev:t?defaultToGlobal=true").is(`{"compatibilityLevel":"NONE"}`)
		n.do("DELETE /config/s").has(`{"compatibilityLevel":"FORWARD"}`)
		n.do("DELETE /config/s").fails(40401)
		n.do("DELETE /config").has(`{"compatibilityLevel":"FULL"}`)
	})
}

func TestAnAliasStandsForItsSubject(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.do("PUT /config/nick", `{"alias":"real"}`).ok()
		n.register("nick", `"int"`).ok()
		n.do("GET /subjects").is(`["real"]`)
		n.do("GET /subjects/nick/versions/1").has(`{"subject":"real"}`)
		n.do("GET /schemas?aliases=true&subjectPrefix=ni").has(`[{"subject":"real","aliases":["nick"]}]`)
		n.do("DELETE /subjects/nick").is(`[1]`)
	})
}

func TestReadOnlyRefusesAllButKnownSchemas(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.register("s", `"int"`).ok()
		n.do("GET /mode").is(`{"mode":"READWRITE"}`)
		n.do("PUT /mode", `{"mode":"readonly"}`).ok()
		n.do("PUT /mode/open", `{"mode":"READWRITE"}`).is(`{"mode":"READWRITE"}`)
		n.do("PUT /mode/open", `{"mode":"OPEN"}`).fails(42204)
		n.restart()
		n.register("s", `"int"`).has(`{"id":1}`)
		n.register("s", `"long"`).fails(42205)
		n.do("DELETE /subjects/s").fails(42205)
		n.do("PUT /config/s", `{"compatibility":"NONE"}`).fails(42205)
		n.register("open", `"long"`).ok()
		n.do("GET /mode/s").fails(40409)
		n.do("PUT /mode", `{"mode":"READONLY_OVERRIDE"}`).ok()
		n.register("open", `"double"`).fails(42205)
		n.do("DELETE /mode?recursive=true").is(`{"mode":"READONLY_OVERRIDE"}`)
		n.do("DELETE /mode/open").fails(40401)
	})
}

func TestImportModeKeepsIDsAndTexts(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.register("live", `"int"`).ok()
		n.register("s", `"long"`, `"id":7`).fails(42205)
		n.do("PUT /mode", `{"mode":"IMPORT"}`).fails(42205)
		n.do("PUT /mode/s", `{"mode":"IMPORT"}`).ok()
		n.register("s", `"long"`).fails(42205)
		flawed := record("R", "a:int=null") + " "
		n.register("s", flawed, `"id":70`, `"version":5`).has(`{"id":70,"version":5}`)
		n.register("s", flawed, `"id":70`, `"version":5`).has(`{"id":70,"version":5}`)
		n.register("s", `"int"`, `"id":9`, `"version":2`).has(`{"id":9,"version":2}`)
		n.register("s", `"long"`, `"id":70`).fails(42205)
		n.register("s", `"long"`, `"id":71`, `"version":5`).fails(42205, "cannot be overwritten")
		n.register("s", `"long"`, `"id":2147483648`).fails(42205)
		n.do("DELETE /mode/s").is(`{"mode":"IMPORT"}`)
		n.restart()
		n.do("GET /schemas/ids/70").has(`{"schema":` + quote(flawed) + `}`)
		n.register("s", flawed).has(`{"id":70}`)
		n.register("t", flawed).fails(42201)
		n.register("s", record("R", "a:long")).has(`{"id":71,"version":6}`)
	})
}

func TestContextsHaveTheirOwnIDs(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.register("plain", `"int"`).has(`{"id":1}`)
		n.do("POST /contexts/dev/subjects/a%2Fb/versions", body(record("Part"))).has(`{"id":1}`)
		n.register(":.dev:c", record("Whole", "p:Part"), refersTo("Part", "a/b", 1)).has(`{"id":2}`)
		n.do("GET /contexts").is(`[".",".dev"]`)
		n.do("GET /contexts/.dev/subjects").is(`[":.dev:a/b",":.dev:c"]`)
		n.do("GET /contexts/./subjects").is(`["plain"]`)
		n.do("GET /contexts/:.dev:/schemas/ids/1").has(`{"subject":":.dev:a/b"}`)
		n.do("GET /contexts/a:b/subjects").fails(400)
		n.do("GET /schemas/ids/1").has(`{"subject":"plain"}`)
		n.do("GET /schemas/ids/1?subject=a/b").has(`{"subject":":.dev:a/b"}`)
		n.do("GET /schemas/ids/1?subject=wrong").has(`{"subject":"plain"}`)
		n.do("GET /schemas/ids/1?subject=:.dev:wrong").fails(40403)
		n.do("GET /subjects/c/versions/1?referenceFormat=qualified").has(`{"subject":":.dev:c","references":[{"subject":":.dev:a/b"}]}`)
		n.do("GET /subjects/c/versions").fails(40401)
		n.do("DELETE /contexts/dev").fails(42211)
		n.purge(":.dev:c")
		n.purge(":.dev:a%2Fb")
		n.do("DELETE /contexts/dev").ok()
		n.restart()
		n.do("GET /contexts").is(`["."]`)
		n.register(":.dev:c", `"long"`).has(`{"id":3}`)
	})
}

func TestAnAliasOnAContextRedirectsNoID(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.register("s", `"int"`).has(`{"id":1}`)
		n.register(":.dev:s", `"string"`).has(`{"id":1}`)
		n.do("PUT /config", `{"alias":":.dev:s"}`).ok()
		n.do("PUT /config/:.dev:", `{"alias":":.:s"}`).ok()
		n.do("GET /schemas/ids/1/schema").is(`"int"`)
		n.do("GET /contexts/dev/schemas/ids/1/schema").is(`"string"`)
	})
}

func TestImportModeTakesAnIDInAnySpelling(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		n.do("PUT /mode", `{"mode":"IMPORT"}`).ok()
		spaced := `{ "type": "int" }`
		n.register("a", spaced, `"id":0`).has(`{"id":0}`)
		n.register("b", `"int"`, `"id":0`).has(`{"id":0,"schema":` + quote(spaced) + `}`)
		n.register("c", `"int"`, `"id":0`, `"metadata":{}`).fails(42205)
		n.register("c", `"long"`, `"id":0`).fails(42205)
		n.do("DELETE /subjects/a").ok()
		n.register("a", `"int"`, `"id":0`, `"version":1`).ok()
		n.restart()
		n.do("GET /schemas/ids/0/versions").is(`[{"subject":"a","version":1},{"subject":"b","version":1}]`)
	})
}
