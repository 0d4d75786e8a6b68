package server

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
)

// Every name and text that a token for "team-" must not learn contains this word.
const hiddenWord = "secret"

// plantSecrets fills a registry with subjects inside and outside "team-", joined in every way that subjects can be.
// A schema's own references are part of it, so the one hidden subject that a visible schema names lacks the word.
func plantSecrets(n *node) {
	n.register("secret-deep", record("SecretDeep", "secretField:int")).ok()
	n.register("vault", record("Vault", "secretInner:SecretDeep"), refersTo("SecretDeep", "secret-deep", 1)).ok()
	for _, text := range []string{record("Uses", "v:Vault"), record("Uses", "v:Vault", "n:int=0")} {
		n.register("team-uses", text, refersTo("Vault", "vault", 1)).ok()
	}
	n.register("team-far", record("Far", "u:Uses"), refersTo("Uses", "team-uses", 1)).ok()

	n.register("team-base", record("Base", "a:int")).ok()
	n.register("secret-user", record("SecretUser", "b:Base"), refersTo("Base", "team-base", 1)).ok()
	n.register("a-secret-twin", record("Base", "a:int")).ok()
	n.register("eam-secret", record("SecretNeighbour")).ok()
	n.register("secret-gone", record("SecretGone")).ok()
	n.do("DELETE /subjects/secret-gone").ok()
	n.register("secret-noted", `"int"`, `"metadata":{"properties":{"owner":"secret-owner"}}`).ok()

	n.register(":.secret-context:team-namesake", record("SecretNamesake")).ok()
	n.register(":.secret-context:team-base", record("Base", "a:int")).ok()
	n.do("PUT /config/:.secret-context:", `{"compatibilityGroup":"secret-group"}`).ok()
	n.do("PUT /config/secret-deep", `{"compatibilityGroup":"secret-group"}`).ok()
	n.do("PUT /mode/secret-deep", `{"mode":"READONLY"}`).ok()
	n.do("PUT /config/team-alias", `{"alias":"secret-deep"}`).ok()
	n.register("team-zebra", record("Base", "a:int")).ok()
	n.do("PUT /config/secret-alias", `{"alias":"team-zebra"}`).ok()
}

var (
	visibleNames = []string{"team-base", "team-uses", "team-far", "team-alias", "team-namesake", "team-new", ":.:team-base"}
	hiddenNames  = []string{"secret-deep", "secret-gone", "secret-alias", "secret-noted", ":.secret-context:team-namesake", ":.secret-context:"}
)

// probe is a request that a caller could make.
type probe struct{ request, body string }

// probes fills in every route of the server in every way that could bring a secret out.
func probes(n *node) (all []probe) {
	var ids, guids []string
	for _, version := range parse[[]api.Version](n.t, n.do("GET /schemas?deleted=true&subjectPrefix=:*:").ok().body) {
		ids, guids = append(ids, fmt.Sprint(version.ID)), append(guids, version.GUID)
	}
	for _, route := range n.server.echo.Routes() {
		for _, name := range slices.Concat(visibleNames, hiddenNames) {
			escaped := url.QueryEscape(name)
			targets := fill([]string{route.Path}, map[string][]string{
				"subject": {escaped}, "context": {"team-context"}, "version": {"1", "2", "latest"},
				"id": ids, "guid": guids,
			})
			for _, target := range targets {
				for _, query := range probeQueries(route.Path, escaped, slices.Concat(ids, guids)) {
					for _, body := range probeBodies(route.Method, route.Path, name) {
						all = append(all, probe{route.Method + " " + target + query, body})
					}
				}
			}
		}
	}
	return all
}

// fill replaces each parameter of a route with each of its values. One that is not listed gets "1".
func fill(targets []string, values map[string][]string) []string {
	for _, parameter := range routeParameter.FindAllString(targets[0], -1) {
		choices := values[parameter[1:]]
		if choices == nil {
			choices = []string{"1"}
		}
		var filled []string
		for _, target := range targets {
			for _, choice := range choices {
				filled = append(filled, strings.Replace(target, parameter, choice, 1))
			}
		}
		targets = filled
	}
	return targets
}

func probeQueries(path, name string, schemas []string) []string {
	if !strings.HasPrefix(path, "/ui") {
		return []string{
			"", "?deleted=true&aliases=true&verbose=true&defaultToGlobal=true&fetchMaxId=true&subjectPrefix=:*:&key=owner",
			"?format=resolved&referenceFormat=qualified&verbose=true&deletedOnly=true", "?subject=" + name + "&subjectPrefix=" + name,
		}
	}
	references := url.QueryEscape(`[{"name":"Uses","subject":"`) + name + url.QueryEscape(`","version":1}]`)
	queries := []string{
		"", "?deleted", "?q=" + name, "?q=secretField", "?q=Field&deleted", "?q=int",
		"?name=" + name, "?version=1&tab=source&name=" + name, "?from=1&to=2&name=" + name,
		"?from=1&to=1&name=team-base&other=" + name, "?from=1&to=1&other=team-base&name=" + name,
		"?new=" + url.QueryEscape(record("Base", "a:int", "b:int=0")) + "&name=" + name,
		"?new=" + url.QueryEscape(record("Base", "u:Uses")) + "&name=team-base&references=" + references,
	}
	if path == "/ui/decode" {
		for _, id := range schemas {
			queries = append(queries, "?record=02&schema="+id, "?record=02&schema="+id+"&name="+name)
		}
	}
	return queries
}

func probeBodies(method, path, name string) (bodies []string) {
	switch {
	case method == http.MethodPut:
		return []string{`{"compatibility":"FULL","mode":"READWRITE"}`}
	case method != http.MethodPost, strings.HasPrefix(path, "/ui"):
		return []string{""}
	}
	for _, schema := range []string{
		body(`"string"`), body(record("Base", "a:int", "b:int=0")), body(""),
		body(record("Uses", "v:int")), body(record("Probe", "u:Uses"), refersTo("Uses", name, 1)),
	} {
		switch path {
		case "/api/v1/diff":
			schema = `{"old":` + schema + `,"new":` + body(`"int"`) + `}`
		case "/api/v1/check", "/api/v1/push":
			schema = `{"schemas":[{"subject":` + quote(name) + "," + schema[1:] + `]}`
		}
		bodies = append(bodies, schema)
	}
	return bodies
}

// Writes come last, and deletes last of all, so that the reads find everything in place.
func inHarmlessOrder(all []probe) (ordered []probe) {
	seen := map[[2]string]bool{}
	for _, method := range []string{"GET", "HEAD", "POST", "PUT", "DELETE"} {
		for _, p := range all {
			if key := [2]string{p.request, p.body}; strings.HasPrefix(p.request, method) && !seen[key] {
				seen[key], ordered = true, append(ordered, p)
			}
		}
	}
	return ordered
}

// send skips the check against openapi.yaml, which is too slow for thousands of requests.
func (p probe) send(n *node) string {
	status, body := n.raw(p.request, p.body)
	return fmt.Sprint(status, " ", body)
}

func TestAPrefixTokenLearnsNothingOutsideIt(t *testing.T) {
	t.Parallel()
	n := startWithTokens(t, map[string]access.Rights{"team": {Admin: []string{"team-"}}})
	plantSecrets(n.as("root"))
	all := inHarmlessOrder(probes(n.as("root")))
	team, reported := n.as("team"), map[string]bool{}
	for _, p := range all {
		got := p.send(team)
		// A reply may repeat the caller's own guess, if it says the same of a name that does not exist.
		if strings.Contains(p.request+p.body, hiddenWord) {
			absent := probe{request: strings.ReplaceAll(p.request, hiddenWord, "absent"), body: strings.ReplaceAll(p.body, hiddenWord, "absent")}
			if want := absent.send(team); strings.ReplaceAll(got, hiddenWord, "absent") != want && !strings.HasPrefix(p.request, "GET /metrics") {
				t.Errorf("%s %s tells a hidden name from one that does not exist:\n%s\n%s", p.request, p.body, got, want)
			}
		} else if strings.Contains(strings.ToLower(got), hiddenWord) && !reported[got] {
			reported[got] = true
			t.Errorf("%s %s leaks: %s", p.request, p.body, got)
		}
		if strings.HasPrefix(got, "5") {
			t.Errorf("%s %s: %s", p.request, p.body, got)
		}
	}
	for _, event := range parse[api.Feed](t, n.as("root").do("GET /api/v1/changes").ok().body).Changes {
		if event.Actor == "team" && !strings.HasPrefix(event.Subject, "team-") {
			t.Errorf("the token wrote outside its prefix: %+v", event)
		}
	}
}

// The same probes must find secrets with a token that may see them, or the test above proves nothing.
func TestTheProbesReachTheSecrets(t *testing.T) {
	t.Parallel()
	root := startWithTokens(t, nil).as("root")
	plantSecrets(root)
	var shown strings.Builder
	for _, p := range inHarmlessOrder(probes(root)) {
		if !strings.Contains(p.request+p.body, hiddenWord) && (strings.HasPrefix(p.request, "GET") || strings.HasPrefix(p.request, "POST /api/v1/check")) {
			shown.WriteString(p.send(root))
		}
	}
	for _, want := range []string{
		"secretField", "SecretNamesake", "SecretGone", "a-secret-twin", "secret-owner", "secret-group",
		`".secret-context"`, `"aliases":["secret-alias"]`, `"alias":"secret-deep"`, `"dependents":["secret-user"]`,
		"/ui/subject?name=secret-user", "/ui/subject?name=secret-deep",
	} {
		if !strings.Contains(shown.String(), want) {
			t.Errorf("no probe shows %s", want)
		}
	}
}

func TestAPrefixTokenSeesItsOwnPart(t *testing.T) {
	t.Parallel()
	n := startWithTokens(t, map[string]access.Rights{"team": {Read: []string{"team-"}}})
	root, team := n.as("root"), n.as("team")
	plantSecrets(root)
	base := parse[api.Version](t, team.do("GET /subjects/team-base/versions/1").ok().body)
	team.do("GET /subjects").is(`["team-base","team-far","team-uses","team-zebra"]`)
	team.do("GET /contexts").is(`["."]`)
	team.do(fmt.Sprint("GET /schemas/ids/", base.ID, "/subjects")).is(`["team-base","team-zebra"]`)
	team.do("GET /schemas/guids/" + base.GUID + "/ids").is(fmt.Sprintf(`[{"context":".","id":%d}]`, base.ID))
	team.do("GET /subjects/team-base/versions/1/referencedby").is(`[]`)
	team.do("GET /schemas/ids/1").fails(40403)
	team.do("GET /subjects/team-far/versions/1?format=resolved").fails(403)
	team.do("GET /config").has(`{"compatibilityLevel":"BACKWARD"}`)
	team.do("GET /api/v1/changes?limit=1").has(`{"changes":[{"subject":"team-uses","actor":"root"}]}`)

	misspelt := `{"schemas":[{"subject":"team-secret","schema":"\"int\""}]}`
	root.do("POST /api/v1/check", misspelt).has(`{"results":[{"similarSubject":"eam-secret"}]}`)
	team.do("POST /api/v1/check", misspelt).has(`{"results":[{"outcome":"new-subject","similarSubject":null}]}`)
}

// One team could otherwise use up the IDs of all.
func TestChoosingAnIDNeedsAnAdminOfTheWholeContext(t *testing.T) {
	n := startWithTokens(t, map[string]access.Rights{"team": {Admin: []string{"team-", ":.team:"}}}).as("team")
	n.do("PUT /mode/team-a", `{"mode":"IMPORT"}`).ok()
	n.register("team-a", `"int"`, `"id":2147483647`).fails(403)
	n.do("PUT /mode/:.team:a", `{"mode":"IMPORT"}`).ok()
	n.register(":.team:a", `"int"`, `"id":7`).has(`{"id":7}`)
}
