package server

import (
	"net/url"
	"strings"
	"testing"

	"github.com/registryd/registryd/storage"
)

func TestAnyNameSurvivesThePath(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n *node) {
		names := []string{"%2F", "a b+c", "a/b.proto", "a:b", "versions", "é", "😀", "\uff21"}
		for _, name := range names {
			n.register(url.PathEscape(name), `"int"`).ok()
		}
		n.restart()
		for i, name := range names {
			n.do("GET //subjects/" + url.PathEscape(name) + "/versions/1/").has(`{"subject":` + quote(name) + `}`)
			names[i] = quote(name)
		}
		n.do("GET /subjects").is("[" + strings.Join(names, ",") + "]")
	})
}

func TestBadRequestsNameTheirCauseAndStoreNothing(t *testing.T) {
	n := start(t, Config{Database: storage.Memory, MaxBodyBytes: 10_000})
	const register = "POST /subjects/s/versions"
	n.do(register).fails(422)
	n.do(register, `{"schema":`).fails(400, "unexpected EOF")
	n.do(register, `[]`).fails(400, "JSON object")
	n.do(register, `{"schema":{"type":"int"}}`).fails(400, "must be a string")
	n.do(register, "{\"schema\":\"\xff\"}").fails(400, "UTF-8")
	n.do(register, `{}`).fails(42201, "empty")
	n.do(register, body("{\n  oops")).fails(42201, "line 2")
	n.do(register, body(`"int"`, `"schemaType":"avro"`)).fails(42201, "unknown schemaType")
	n.do(register, body(`"int"`, `"references":[{"name":"a"}]`)).fails(42201, "needs a name")
	n.do(register, body(strings.Repeat("[", 2000))).fails(42201, "1000")
	n.do(register, body(strings.Repeat(" ", 10_000))).fails(413, "10000")
	n.register("%ff", `"int"`).fails(42208)
	n.register(":.__GLOBAL:s", `"int"`).fails(42208)
	n.register(strings.Repeat("s", 1025), `"int"`).fails(42208, "1024")
	n.do("GET /subjects/s/versions/0").fails(42202)
	n.do("GET /subjects?limit=many").fails(400)
	n.do("GET /schemas/ids/one").fails(404)
	n.do("GET /config/a/b").fails(404)
	n.do("GET /nowhere").fails(404)
	n.do("PATCH /config").fails(405)
	n.do("GET /api/v1/changes").is(`{"changes":[],"next":0}`)
}

func TestMediaTypesAreNegotiated(t *testing.T) {
	n := start(t, Config{Database: storage.Memory})
	for accept, want := range map[string]string{
		"": confluentV1[0], "*/*": confluentV1[0], "application/json": "application/json",
		"application/vnd.schemaregistry+json; qs=0.9, application/json; q=0.5": confluent[0],
		"text/html, image/gif, *; q=.2, */*; q=.2":                             confluentV1[0],
	} {
		n.header.Set("Accept", accept)
		if got := n.do("GET /subjects").ok().header.Get("Content-Type"); got != want {
			t.Errorf("Accept %q: got %s, want %s", accept, got, want)
		}
	}
	n.header.Set("Accept", "text/xml")
	n.do("GET /subjects").fails(406)
	n.header.Del("Accept")
	n.header.Set("Content-Type", "Application/JSON; charset=utf-8")
	n.register("s", `"int"`).ok()
	n.header.Set("Content-Type", "text/plain")
	n.register("s", `"int"`).fails(415)
}

func TestFixedAnswers(t *testing.T) {
	n := start(t, Config{Database: storage.Memory})
	n.do("GET /").is(`{}`)
	n.do("POST /").is(`{}`)
	n.do("GET /schemas/types").is(`["JSON","PROTOBUF","AVRO"]`)
	n.do("GET /associations/resources/-/orders?resourceType=topic").is(`[]`)
	n.do("GET /associations/resources/some-id").is(`[]`)
	n.do("GET /associations/subjects/orders-value").is(`[]`)
	n.do("GET /v1/metadata/id").says("schema-registry-cluster")
	n.do("GET /v1/metadata/version").has(`{"version":"8.1.0"}`)
	n.do("GET /v1/metadata/deployment").is(`{"attributes":[]}`)
}
