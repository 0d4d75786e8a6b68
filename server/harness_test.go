package server

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/registryd/registryd/internal/pgtest"
)

// node is a server under test. Every reply that passes through it is held to openapi.yaml.
type node struct {
	t      *testing.T
	server *Server
	config Config
	// header is sent with every request.
	header http.Header
}

// onEachDatabase runs one behaviour on SQLite and on Postgres.
func onEachDatabase(t *testing.T, test func(*testing.T, *node)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, start(t, Config{Database: filepath.Join(t.TempDir(), "a registry?.db")}))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, start(t, Config{Database: pgtest.URL(t)}))
	})
}

func start(t *testing.T, config Config) *node {
	t.Helper()
	n := &node{t: t, config: config, header: http.Header{}}
	n.open()
	t.Cleanup(n.close)
	return n
}

func (n *node) open() {
	n.t.Helper()
	server, err := Open(n.t.Context(), n.config)
	if err != nil {
		n.t.Fatal(err)
	}
	n.server = server
}

func (n *node) close() {
	if err := n.server.Close(); err != nil {
		n.t.Error(err)
	}
}

// restart makes what follows depend on the database alone.
func (n *node) restart() {
	n.close()
	n.open()
}

type answer struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

// do sends a request such as "GET /subjects", with a body if one is given.
func (n *node) do(request string, body ...string) answer {
	n.t.Helper()
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, "http://127.0.0.1"+target, strings.NewReader(strings.Join(body, "")))
	r.Header = n.header.Clone()
	recorder := httptest.NewRecorder()
	n.server.ServeHTTP(recorder, r)
	a := answer{n.t, request, recorder.Code, recorder.Header(), recorder.Body.String()}
	checkAgainstDocument(n, r, a)
	return a
}

// is wants status 200 and exactly this JSON.
func (a answer) is(want string) {
	a.t.Helper()
	if a.status != http.StatusOK || !reflect.DeepEqual(parse[any](a.t, a.body), parse[any](a.t, want)) {
		a.t.Fatalf("%s: got %d %s, want %s", a.request, a.status, a.body, want)
	}
}

// has wants status 200 and JSON that includes this: objects may have more keys.
func (a answer) has(want string) answer {
	a.t.Helper()
	if a.status != http.StatusOK || !includes(parse[any](a.t, a.body), parse[any](a.t, want)) {
		a.t.Fatalf("%s: got %d %s, want it to include %s", a.request, a.status, a.body, want)
	}
	return a
}

func (a answer) ok() answer {
	a.t.Helper()
	if a.status/100 != 2 {
		a.t.Fatalf("%s: got %d %s", a.request, a.status, a.body)
	}
	return a
}

// fails wants an error code, its status, and phrases in the message.
func (a answer) fails(code int, phrases ...string) answer {
	a.t.Helper()
	if !strings.HasPrefix(a.body, fmt.Sprintf(`{"error_code":%d,`, code)) || !strings.HasPrefix(fmt.Sprint(code), fmt.Sprint(a.status)) {
		a.t.Fatalf("%s: got %d %s, want error %d", a.request, a.status, a.body, code)
	}
	return a.says(phrases...)
}

func (a answer) says(phrases ...string) answer {
	a.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(a.body, phrase) {
			a.t.Fatalf("%s: %s lacks %q", a.request, a.body, phrase)
		}
	}
	return a
}

func includes(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for key := range want {
			ok = ok && includes(got[key], want[key])
		}
		return ok
	case []any:
		got, ok := got.([]any)
		ok = ok && len(got) == len(want)
		for i := range want {
			ok = ok && includes(got[i], want[i])
		}
		return ok
	default:
		return got == want
	}
}

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// record returns an Avro record's text. A field is "name:type" or "name:type=default".
func record(name string, fields ...string) string {
	for i, field := range fields {
		fieldName, rest, _ := strings.Cut(field, ":")
		fieldType, fallback, hasDefault := strings.Cut(rest, "=")
		if !strings.ContainsAny(fieldType, "{[") {
			fieldType = quote(fieldType)
		}
		if fields[i] = fmt.Sprintf(`{"name":%q,"type":%s`, fieldName, fieldType); hasDefault {
			fields[i] += `,"default":` + fallback
		}
		fields[i] += "}"
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(fields, ","))
}

// body returns a registration of text, with further members such as `"id":5`.
func body(text string, members ...string) string {
	return "{" + strings.Join(append(members, `"schema":`+quote(text)), ",") + "}"
}

func refersTo(name, subject string, version int) string {
	return fmt.Sprintf(`"references":[{"name":%q,"subject":%q,"version":%d}]`, name, subject, version)
}

func (n *node) register(subject, text string, members ...string) answer {
	n.t.Helper()
	return n.do("POST /subjects/"+subject+"/versions", body(text, members...))
}

func (n *node) purge(subject string) {
	n.t.Helper()
	n.do("DELETE /subjects/" + subject).ok()
	n.do("DELETE /subjects/" + subject + "?permanent=true").ok()
}

func reader(text string) io.ReadCloser { return io.NopCloser(strings.NewReader(text)) }
