//go:build unix

// Package faults holds real nodes to the promises about IDs and state while they,
// their database and the network between them fail.
package faults

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/bintest"
)

// patience is longer than any deadline of a node's.
const patience = 30 * time.Second

// TestMain runs more tests at once than there may be cores, since the long ones only wait for timeouts.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "5")
	m.Run()
}

var httpClient = &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 32}}

// reply has status 0 if the node could not be reached. Nothing is ever sent twice.
type reply struct {
	t       *testing.T
	request string
	status  int
	stale   bool
	body    string
}

type node struct {
	*bintest.Node
	t *testing.T
}

func serve(t *testing.T, database string) node { return node{bintest.Serve(t, database), t} }

func launch(t *testing.T, database string) node {
	return node{bintest.Command{}.Launch(t, database), t}
}

// do sends a request such as "GET /subjects". One that is left waiting fails the test.
func (n node) do(request string, body ...string) reply {
	r := reply{t: n.t, request: request}
	method, path, _ := strings.Cut(request, " ")
	sent, err := http.NewRequest(method, n.URL+path, strings.NewReader(strings.Join(body, "")))
	if err != nil {
		n.t.Error(err)
		return r
	}
	response, err := httpClient.Do(sent)
	if err != nil {
		if cause, ok := errors.AsType[net.Error](err); ok && cause.Timeout() {
			n.t.Errorf("%s has no answer after %v", request, patience)
		}
		r.body = err.Error()
		return r
	}
	defer response.Body.Close()
	if text, err := io.ReadAll(response.Body); err == nil {
		r.status, r.stale, r.body = response.StatusCode, response.Header.Get(api.StaleHeader) == "true", string(text)
	}
	return r
}

func encode[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func avro(name, field string) api.Schema {
	return api.Schema{Text: fmt.Sprintf(`{"type":"record","name":%q,"fields":[{"name":%q,"type":"long"}]}`, name, field)}
}

// register registers a record of that name under a subject of that name.
func (n node) register(name string) reply {
	return n.do("POST /subjects/"+name+"/versions", encode(avro(name, "a")))
}

func (n node) byID(id int) reply { return n.do(fmt.Sprint("GET /schemas/ids/", id)) }

// names ends the test unless the ID resolves to the record of that name.
func (n node) names(id int, name string) {
	n.t.Helper()
	if got := n.byID(id).want(http.StatusOK).version().Text; got != avro(name, "a").Text {
		n.t.Fatalf("ID %d was given to %s, and now names %s", id, name, got)
	}
}

// awaitDatabase waits until the node confirms its reads.
func (n node) awaitDatabase() {
	n.t.Helper()
	eventually(n.t, "the node reaches its database", func() bool { return n.do("GET /config").fresh() })
}

func (r reply) fresh() bool { return r.status == http.StatusOK && !r.stale }

func (r reply) want(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: status %d, want %d: %s", r.request, r.status, status, r.body)
	}
	return r
}

func (r reply) wantStale() reply {
	r.t.Helper()
	if !r.want(http.StatusOK).stale {
		r.t.Fatalf("%s is not marked stale", r.request)
	}
	return r
}

func (r reply) version() (v api.Version) {
	if err := json.Unmarshal([]byte(r.body), &v); err != nil {
		r.t.Errorf("%s: %v", r.request, err)
	}
	return v
}

func (r reply) id() int {
	r.t.Helper()
	return r.want(http.StatusOK).version().ID
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// hold runs a statement in a transaction that stays open until release is called.
func hold(t *testing.T, database, statement string) (release func()) {
	t.Helper()
	conn := connect(t, database)
	if _, err := conn.Exec(t.Context(), "BEGIN; "+statement); err != nil {
		t.Fatal(err)
	}
	return func() { _ = conn.Close(t.Context()) }
}

// awaitBlocked waits until so many of a database's sessions wait for a lock.
func awaitBlocked(t *testing.T, database string, sessions int) {
	t.Helper()
	conn := connect(t, database)
	eventually(t, "sessions wait for a lock", func() bool {
		var blocked int
		err := conn.QueryRow(t.Context(), `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`).Scan(&blocked)
		return err == nil && blocked >= sessions
	})
}

func connect(t *testing.T, database string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

// later runs a request in the background, and returns what waits for its reply.
func later(request func() reply) func() reply {
	replies := make(chan reply, 1)
	go func() { replies <- request() }()
	return func() reply { return <-replies }
}
