package server

import (
	"encoding/base64"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/storage"
)

// guarded is a node that needs tokens.
type guarded struct {
	*node
	tokens map[string]string
}

// startWithTokens makes a token for each name, and one for "root" that may do everything.
func startWithTokens(t *testing.T, rights map[string]access.Rights) guarded {
	t.Helper()
	file := filepath.Join(t.TempDir(), "tokens")
	tokens := map[string]string{"root": addToken(t, file, "root", access.Rights{Admin: []string{"*"}})}
	for name := range rights {
		tokens[name] = addToken(t, file, name, rights[name])
	}
	return guarded{start(t, Config{Database: storage.Memory, AuthFile: file}), tokens}
}

func addToken(t testing.TB, file, name string, rights access.Rights) string {
	t.Helper()
	token, err := access.AddToken(file, name, rights)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func (g guarded) as(name string) *node { return g.with("Authorization", "Bearer "+g.tokens[name]) }

// with returns the node as one who sends further headers, given as names and values, sees it.
func (n *node) with(pairs ...string) *node {
	other := *n
	other.header = n.header.Clone()
	for i := 0; i < len(pairs); i += 2 {
		other.header.Set(pairs[i], pairs[i+1])
	}
	return &other
}

// raw is like do, but takes a whole URL too, and does not hold the reply to openapi.yaml.
func (n *node) raw(request, body string) (status int, reply string) {
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Header = n.header
	recorder := httptest.NewRecorder()
	n.server.ServeHTTP(recorder, r)
	return recorder.Code, recorder.Header().Get("Location") + recorder.Body.String()
}

func TestOnlyTheProbesAreOpenWithoutAToken(t *testing.T) {
	n := startWithTokens(t, nil)
	for _, route := range n.server.echo.Routes() {
		want := http.StatusUnauthorized
		if route.Path == "/healthz" || route.Path == "/readyz" {
			want = http.StatusOK
		}
		if status, _ := n.raw(route.Method+" "+route.Path, "{}"); status != want {
			t.Errorf("%s %s: got %d, want %d", route.Method, route.Path, status, want)
		}
	}
	for _, target := range []string{"/nowhere", "/healthz/../subjects", "/healthz/subjects", "/contexts/a/subjects"} {
		n.do("GET " + target).fails(401)
	}
	if challenge := n.do("GET /subjects").fails(401, "Bearer").header.Get("WWW-Authenticate"); !strings.HasPrefix(challenge, "Basic ") {
		t.Errorf("the challenge is %q", challenge)
	}
	n.with("Authorization", "Bearer wrong").do("GET /subjects").fails(401, "not one of")
	n.with("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("any:"+n.tokens["root"]))).do("GET /subjects").is(`[]`)
}

func TestEachCallNeedsItsRight(t *testing.T) {
	t.Parallel()
	ladder := []string{"outsider", "reader", "writer", "admin", "root"}
	n := startWithTokens(t, map[string]access.Rights{
		"outsider": {Admin: []string{"other-"}},
		"reader":   {Read: []string{"team-"}, Admin: []string{"other-"}},
		"writer":   {Write: []string{"team-", ":.team:"}},
		"admin":    {Admin: []string{"team-", ":.team:"}, Write: []string{"*"}},
	})
	n.as("root").register("team-a", `"int"`).ok()
	batch := func(text string) string { return `{"schemas":[` + body(text, `"subject":"team-b"`) + `]}` }
	for _, step := range []struct{ least, request, body string }{
		{"reader", "GET /subjects/team-a/versions/1", ""},
		{"reader", "GET /api/v1/subjects/team-a/history", ""},
		{"reader", "GET /config/team-a?defaultToGlobal=true", ""},
		{"reader", "POST /subjects/team-a", body(`"int"`)},
		{"reader", "POST /compatibility/subjects/team-a/versions", body(`"long"`)},
		{"reader", "POST /api/v1/check", batch(`"int"`)},
		{"writer", "POST /subjects/team-a/versions", body(`"int"`)},
		{"writer", "POST /subjects/team-a/versions", body(`"long"`)},
		{"writer", "POST /contexts/team/subjects/x/versions", body(`"long"`)},
		{"writer", "POST /api/v1/push", batch(`"int"`)},
		{"admin", "POST /subjects/team-a/versions?force=true", body(`"string"`)},
		{"admin", "POST /api/v1/push?force=true", batch(`"string"`)},
		{"admin", "PUT /config/team-a", `{"compatibility":"NONE"}`},
		{"admin", "DELETE /config/team-a", ""},
		{"admin", "PUT /mode/team-c", `{"mode":"IMPORT"}`},
		{"admin", "DELETE /mode/team-c", ""},
		{"writer", "DELETE /subjects/team-a/versions/1", ""},
		{"admin", "DELETE /subjects/team-a/versions/1?permanent=true", ""},
		{"writer", "DELETE /subjects/:.team:x", ""},
		{"admin", "DELETE /subjects/:.team:x?permanent=true", ""},
		{"admin", "PUT /config/:.team:", `{"compatibility":"NONE"}`},
		{"admin", "DELETE /contexts/team", ""},
		{"root", "PUT /config", `{"compatibility":"FULL"}`},
		{"root", "PUT /config/:.__GLOBAL:", `{"compatibility":"FULL"}`},
		{"root", "DELETE /config", ""},
		{"root", "PUT /mode", `{"mode":"READWRITE"}`},
		{"root", "DELETE /mode", ""},
		{"root", "GET /api/v1/export", ""},
		{"root", "POST /api/v1/import", `{"lines":[{"context":{"name":".","maxId":99}}]}`},
	} {
		before := n.server.registry.Status().Revision
		for _, name := range ladder {
			if name == step.least {
				break
			}
			n.as(name).do(step.request, step.body).fails(403, "lacks")
		}
		if n.server.registry.Status().Revision != before {
			t.Fatalf("%s was refused, but wrote", step.request)
		}
		n.as(step.least).do(step.request, step.body).ok()
		for _, event := range parse[api.Feed](t, n.as("root").do("GET /api/v1/changes").body).Changes[before:] {
			if event.Actor != step.least {
				t.Errorf("%s is in the feed as by %q", step.request, event.Actor)
			}
		}
	}
}

func TestAnotherSiteCannotWrite(t *testing.T) {
	open, guarded := start(t, Config{Database: storage.Memory, AllowAnonymous: true}), startWithTokens(t, nil).as("root")
	for _, n := range []*node{open, guarded} {
		for _, foreign := range [][]string{
			{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
			{"Origin", "https://elsewhere.example"}, {"Origin", "http://127.0.0.1:3000"}, {"Origin", "null"},
		} {
			n.with(foreign...).register("s", `"int"`).fails(403, "another site")
			n.with(foreign...).do("DELETE /subjects/s").fails(403)
			n.with(foreign...).do("GET /subjects").is(`[]`)
		}
		n.with("Origin", "http://127.0.0.1").register("s", `"int"`).ok()
		// A proxy may have changed the Host header.
		n.with("Origin", "https://registry.example", "Sec-Fetch-Site", "same-origin").register("s", `"int"`).ok()
	}
}

func TestAPrivateRegistryRefusesABrowserUnderAForeignName(t *testing.T) {
	private, published := start(t, Config{Database: storage.Memory}), start(t, Config{Database: storage.Memory, AllowAnonymous: true})
	browser := []string{"User-Agent", "Mozilla/5.0"}
	for _, c := range []struct {
		n       *node
		request string
		want    int
	}{
		{private.with(browser...), "GET http://rebound.example:8000/subjects", 403},
		{private.with(browser...), "GET http://localhost.example/subjects", 403},
		{private.with("Origin", "http://rebound.example:8000"), "POST http://rebound.example:8000/", 403},
		{private.with(browser...), "GET http://LocalHost:9000/subjects", 200},
		{private.with(browser...), "GET http://registry.localhost/subjects", 200},
		{private.with(browser...), "GET http://[::1]:9000/subjects", 200},
		{private.with("User-Agent", "Java/21"), "POST http://tunnel.example/", 200},
		{published.with(browser...), "GET http://registry.example/subjects", 200},
		{startWithTokens(t, nil).as("root").with(browser...), "GET http://registry.example/subjects", 200},
	} {
		if status, reply := c.n.raw(c.request, ""); status != c.want {
			t.Errorf("%s with %v: got %d %s, want %d", c.request, c.n.header, status, reply, c.want)
		}
	}
}

func TestOnlyLoopbackIsOpenByDefault(t *testing.T) {
	for listen, loopback := range map[string]bool{
		"127.0.0.1:1": true, "127.8.9.1:1": true, "[::1]:1": true, "localhost:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "": false,
	} {
		if _, err := listenAddress(&Config{Listen: listen}); (err == nil) != loopback {
			t.Errorf("%q: got %v", listen, err)
		}
		for _, config := range []Config{{Listen: listen, AllowAnonymous: true}, {Listen: listen, AuthFile: "tokens"}} {
			if _, err := listenAddress(&config); err != nil {
				t.Errorf("%+v: %v", config, err)
			}
		}
	}
}

func TestTheTokenFileIsFollowedButNeverIntoABrokenState(t *testing.T) {
	file, everything := filepath.Join(t.TempDir(), "tokens"), access.Rights{Admin: []string{"*"}}
	first := addToken(t, file, "first", everything)
	var log strings.Builder
	tokens, err := loadTokens(file, slog.New(slog.NewTextHandler(&log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	second := addToken(t, file, "second", everything)
	whole, _ := os.ReadFile(file)
	lines := strings.SplitAfter(string(whole), "\n")
	after := func(polls int, wantNames, wantLogged string) {
		t.Helper()
		log.Reset()
		for range polls {
			tokens.poll()
		}
		names := ""
		for _, token := range []string{first, second} {
			if caller := tokens.Load().Authenticate("Bearer " + token); caller != nil {
				names += caller.Name
			}
		}
		if names != wantNames || !strings.Contains(log.String(), wantLogged) || strings.Count(log.String(), "ERROR") > 1 ||
			tokens.broken.Load() != strings.Contains(log.String(), "ERROR") {
			t.Fatalf("got %q and the log %q, want %q and %q", names, &log, wantNames, wantLogged)
		}
	}
	after(2, "firstsecond", "reloaded")
	writeFile(t, file, lines[0]) // caught between two lines
	after(1, "firstsecond", "")
	writeFile(t, file, string(whole[:len(whole)-20]))
	after(5, "firstsecond", "line 3")
	writeFile(t, file, "")
	after(5, "firstsecond", "empty")
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	after(5, "firstsecond", "stays in force")
	writeFile(t, file, lines[0]+lines[2])
	after(2, "second", "reloaded")
	writeFile(t, file, lines[0])
	after(2, "", "holds no token")
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// discard is a ResponseWriter that costs nothing.
type discard http.Header

func (d discard) Header() http.Header       { return http.Header(d) }
func (discard) WriteHeader(int)             {}
func (discard) Write(p []byte) (int, error) { return io.Discard.Write(p) }

// BenchmarkAdmission shows what a request costs before and after its handler, with and without a token.
func BenchmarkAdmission(b *testing.B) {
	file := filepath.Join(b.TempDir(), "tokens")
	token := addToken(b, file, "reader", access.Rights{Read: []string{"*"}})
	for _, c := range []struct{ name, file, authorization string }{
		{"anonymous", "", ""},
		{"bearer", file, "Bearer " + token},
		{"basic", file, "Basic " + base64.StdEncoding.EncodeToString([]byte("reader:"+token))},
	} {
		b.Run(c.name, func(b *testing.B) {
			s, err := Open(b.Context(), Config{Database: storage.Memory, AuthFile: c.file})
			if err != nil {
				b.Fatal(err)
			}
			defer s.Close()
			r, w := httptest.NewRequest(http.MethodGet, "/v1/metadata/deployment", nil), discard{}
			r.Header.Set("Authorization", c.authorization)
			b.ReportAllocs()
			for b.Loop() {
				s.ServeHTTP(w, r)
			}
		})
	}
}
