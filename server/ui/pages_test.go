package ui_test

import (
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/pgtest"
	"github.com/registryd/registryd/schema"
)

var inlineCode = regexp.MustCompile(`<style|<script>|<[^>]*\s(style|on\w+)=`)

func TestEveryLinkLeadsToAPageAndNothingChanges(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.shop()
	s.register("gone", record("Gone"))
	s.call(http.MethodDelete, "/subjects/gone", nil)
	s.call(http.MethodDelete, "/subjects/gone?permanent=true", nil)
	s.call(http.MethodDelete, "/subjects/orders-value/versions/2", nil)
	before := s.get("/api/v1/export").Body.String()
	pages := s.crawl()
	for _, p := range pages {
		policy := p.is(http.StatusOK).Header().Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || inlineCode.Match(p.Body.Bytes()) {
			t.Errorf("%s has inline code, or the policy %q", p.target, policy)
		}
	}
	if len(pages) < 80 {
		t.Errorf("only %d pages were reached", len(pages))
	}
	if s.get("/api/v1/export").Body.String() != before {
		t.Error("the pages changed the registry")
	}
}

func TestNamesAndDocsStayText(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const markup = `</textarea><img src=x>`
	for _, name := range []string{markup, "..", ".", "a/b/../c", "100%", "%2F", "a b+c&name=d#e?", ":.dev:x:y", "заказы", `"'`, " padded "} {
		for _, fieldType := range []string{"long", "int"} {
			s.call(http.MethodPost, "/api/v1/push?force=true", api.Batch{Schemas: []api.BatchItem{{Subject: name, Schema: api.Schema{
				Text:     `{"type":"record","name":"R","doc":"` + markup + fieldType + `","fields":[{"name":"n","type":"` + fieldType + `"}]}`,
				Metadata: &api.Metadata{Properties: map[string]string{markup: markup}},
			}}}})
		}
		i := slices.IndexFunc(s.get("/ui/", "q", name).links(), func(link string) bool {
			return must(url.Parse(link)).Query().Get("name") == name
		})
		if i < 0 {
			t.Errorf("no link leads to %q", name)
		}
		s.get("/ui/subject", "name", name).is(http.StatusOK).says(strings.TrimSpace(name), markup)
	}
	pages := append(s.crawl(),
		s.get("/ui/", "q", markup), s.get("/ui/activity", "name", markup),
		s.post("/ui/try", "old", markup, "new", markup, "format", markup),
		s.post("/ui/decode", "record", markup, "name", markup, "schema", markup))
	for _, p := range pages {
		if p.is(http.StatusOK); strings.HasPrefix(p.Header().Get("Content-Type"), "text/html") && strings.Contains(p.Body.String(), "<img src=x") {
			t.Errorf("%s lets markup through", p.target)
		}
	}
}

func TestATokenSeesOnlyItsPrefixes(t *testing.T) {
	t.Parallel()
	admin := newSite(t)
	told := admin.shop()
	shared := admin.register("orders-audit", record("Audit", "who"))
	admin.register("payroll-audit", record("Audit", "who"))
	admin.register("payroll-log", api.Schema{Text: `["null","Audit"]`, References: []api.Reference{{Name: "Audit", Subject: "orders-audit", Version: 1}}})
	admin.get("/ui/subject", "name", "orders-audit").says("Dependants payroll-log", "Same ID payroll-audit")
	admin.search("q", "currency").says("orders-value")
	admin.get("/ui/subject", "name", "orders-value").says("v2 reading v1: compatible")

	s := admin.as("orders-reader")
	for _, p := range s.crawl() {
		// The fields of shop.common.Money are hidden too, although orders-value refers to it.
		p.is(http.StatusOK).lacks("payroll", "shipments", "customers-value", "refunds", "currency", "FULL_TRANSITIVE")
	}
	s.get("/ui/subject", "name", "orders-value").says("Only the text can be shown", "customer_id", "v2 reading v1: not judged")
	s.get("/ui/", "q", "currency").says("0 found")
	s.get("/ui/", "q", "tracking_url").says("0 found")
	s.get("/ui/", "q", itoa(told[1].firstID)).says("0 found")
	s.get("/ui/", "q", itoa(shared)).says("1 found")
	s.get("/ui/activity", "name", "shipments-value").says("No changes")
	s.post("/ui/decode", "record", told[1].record()).says("not found").lacks("shipments")
	for _, path := range []string{"/ui/subject", "/ui/source", "/ui/compare", "/ui/try"} {
		s.get(path, "name", "shipments-value").is(http.StatusForbidden)
		s.get(path, "name", "absent").is(http.StatusForbidden)
	}
	s.get("/ui/compare", "name", "orders-audit", "other", "shipments-value").is(http.StatusForbidden)
	s.post("/ui/try", "name", "orders-audit", "new", record("Audit").Text).says("This would be accepted")
	admin.as("nobody").get("/ui/").is(http.StatusUnauthorized)
}

func TestCompare(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.shop()
	compare := func(fields ...string) page { return s.get("/ui/compare", append(fields, "name", "orders-value")...) }
	compare().says("incompatible Written with v5, read with v6", `"placed_at": "2024-`, `"placed_at": "1970-`, "Fix keep timestamp-millis", "+1 −1")
	compare("from", "3", "to", "4").says("compatible Written with v3, read with v4", "The other way incompatible")
	compare("from", "3", "to", "2").says("migration-required Written with v3, read with v2", "Order.coupon", "+6 −0").lacks("field-removed")
	compare("from", "2", "to", "2").says("Nothing that affects records has changed", "+0 −0")
	compare("other", "shipments-value").says("Written with orders-value v6, read with shipments-value v3", "format-changed")
	compare("to", "7").is(http.StatusNotFound).says("has no version 7")
}

func TestTry(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	old := record("R", "a").Text
	s.register("r", api.Schema{Text: old})
	edit := func(text string, fields ...string) page {
		return s.post("/ui/try", append(fields, "name", "r", "new", text)...).is(http.StatusOK)
	}
	added := strings.Replace(old, "]}", ",\r\n"+`{"name":"b","type":"int"}]}`, 1)
	refused := edit(added).says("This would be refused under BACKWARD", "R.b", "line 2", "Fails with your edit")
	s.get(refused.links()[slices.IndexFunc(refused.links(), func(link string) bool { return strings.Contains(link, "new=") })]).says("This would be refused")
	edit(record("R", "a", "b").Text).says("This would be accepted under BACKWARD, as version 2", "migration-required")
	edit(old).says("This is already version 1")
	edit("{\n]").says("This would not be registered", "Line 2")
	edit(" ").says("The schema is empty")
	edit(old, "references", "{").says("The references are not a JSON list")
	s.call(http.MethodPut, "/config/r", api.Config{Compatibility: "FORWARD"})
	edit(added).says("This would be accepted under FORWARD", "FORWARD lets this pass", "Written with your edit, read with v1")
	s.get("/ui/subject", "name", "r").says("Versions 1")

	s.post("/ui/try", "old", `"int"`, "new", `"long"`).says("compatible Written with the old schema")
	s.post("/ui/try", "old", `"int"`, "new", `"lung"`).says("Invalid new schema", "lung")
	s.post("/ui/try", "old", `"int"`, "new", `"long"`+strings.Repeat("\t", 4<<20)).says("compatible").lacks("Link to this result")
	s.get("/ui/try", "name", "absent").says("not found")
}

func TestDecode(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, story := range s.shop() {
		s.post("/ui/decode", "record", story.record()).says(story.subject+" v1", story.value)
		body := story.body
		if story.format == schema.Protobuf {
			body = body[len("00"):]
		}
		s.post("/ui/decode", "record", body, "schema", itoa(story.firstID)).says(story.value)
	}
	id := s.register(":.dev:word", record("Word", "w"))
	framed := []byte{0, 0, 0, 0, byte(id), 6, '?', '>', '?'}
	guid := regexp.MustCompile(`GUID (\S{36})`).FindStringSubmatch(s.get("/ui/subject", "name", ":.dev:word").text())[1]
	for _, spelling := range []string{
		hex.EncodeToString(framed), `\x` + hex.EncodeToString(framed), "0x00, 0x00, 0x00, 0x00, 0x01,\r\n0x06, 0x3F, 0x3E, 0x3F",
		`"` + base64.StdEncoding.EncodeToString(framed) + `"`, base64.RawURLEncoding.EncodeToString(framed),
		"01" + strings.ReplaceAll(guid, "-", "") + "063f3e3f",
	} {
		s.post("/ui/decode", "record", spelling, "name", ":.dev:").says(`"w": "?>?"`)
	}
	s.post("/ui/decode", "record", "AAAAAAEA", "name", ":.dev:").says(`"w": ""`) // all hex digits, yet base64
	for input, problem := range map[string]string{
		"": "the record is empty", "000": "odd number", "#!": "neither hex nor base64", "7b7d": "not written with a schema ID",
		"0000": "too few", "00000000ff": "Schema 255 not found", "0000000002ff": "not a record of schema 2",
	} {
		s.post("/ui/decode", "record", input).is(http.StatusOK).says(problem)
	}
}

func TestASchemaThatDoesNotParseShowsItsText(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.load(2, func(i int) (string, int, string) { return "legacy", i + 1, []string{`"int"`, `{"type": "nonsense`}[i] })
	s.get("/ui/subject", "name", "legacy").says("Only the text can be shown", `{"type": "nonsense`, "v2 not judged")
	s.get("/ui/compare", "name", "legacy").says("Invalid reader's schema", "+1 −1")
	s.search("q", "field").says("0 found")
	for _, p := range s.crawl() {
		p.is(http.StatusOK)
	}
}

func TestOddAddresses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.register("r", record("R"))
	s.call(http.MethodPut, "/config/nickname", api.Config{Alias: "r"})
	s.get("/ui/subject?name=nickname").says("nickname is an alias of this subject")
	for target, status := range map[string]int{
		"/ui": 200, "/ui/?page=99&format=x": 200, "/ui/?q=%ff%00": 200, "/ui/subject?name=r&version=x&page=-1&readers=9": 200,
		"/ui/activity?from=-5": 200, "/ui/compare?name=r": 200, "/ui/?q=%zz": 400,
		"/ui/subject": 404, "/ui/subject?name=r&version=2": 404, "/ui/nothing/here": 404, "/ui/assets/nothing": 404, "/ui/assets/../templates/try.html": 404,
	} {
		s.get(target).is(status)
	}
}

func TestAStaleViewSaysSo(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	s := openSite(t, cluster.URL)
	s.shop()
	const notice = "This page may be stale"
	s.get("/ui/").lacks(notice)
	cluster.Stop()
	s.get("/ui/").is(http.StatusOK).says(notice, "orders-value")
	s.get("/ui/", "q", "customer_id").says(notice, "These results may be incomplete")
	s.get("/ui/subject", "name", "shipments-value").is(http.StatusOK).says(notice, "weight_grams")
	s.get("/ui/subject", "name", "absent").is(http.StatusServiceUnavailable)
	s.get("/ui/activity").is(http.StatusServiceUnavailable).says(notice)
	s.post("/ui/try", "name", "orders-key", "new", `"my edit"`).is(http.StatusServiceUnavailable).says(`"my edit"`)
}
