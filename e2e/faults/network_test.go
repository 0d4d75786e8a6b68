//go:build unix

package faults

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/pgtest"
)

func TestConnectionCutAroundACommit(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	network := newProxy(t, database)
	a, b := serve(t, network.URL), serve(t, database)
	for _, c := range []struct {
		name   string
		cut    func(*link, []byte)
		stored bool
	}{
		{"CutBefore", func(l *link, _ []byte) { l.cut() }, false},
		{"CutWithin", func(l *link, m []byte) { l.forward(m[:len(m)/2]); l.cut() }, false},
		{"CutAfter", func(l *link, m []byte) { l.cutAtReply.Store(true); l.forward(m) }, true},
	} {
		network.onCommit(c.name, c.cut)
		a.register(c.name).want(http.StatusServiceUnavailable)
		next := a.register(c.name + "Next").id()
		for _, n := range []node{a, b} {
			if r := n.do("GET /subjects/" + c.name + "/versions/1"); r.fresh() != c.stored {
				t.Fatalf("%s: status %d, but stored is %v", r.request, r.status, c.stored)
			}
		}
		again := a.register(c.name).want(http.StatusOK).version()
		if again.Version != 1 || again.ID < next != c.stored {
			t.Fatalf("%s sent again got version %d and ID %d, and the write between them ID %d", c.name, again.Version, again.ID, next)
		}
		b.names(again.ID, c.name)
		b.names(next, c.name+"Next")
	}
}

// wantAnswersFromMemory is how a node behaves without its database, if it knows the record Known by that ID.
func wantAnswersFromMemory(n node, id int) {
	n.t.Helper()
	known, unknown := encode(avro("Known", "a")), encode(avro("Known", "b"))
	n.do("GET /subjects").wantStale()
	n.byID(id).wantStale()
	n.do("GET /subjects/Known/versions/latest").wantStale()
	n.do("POST /subjects/Known", known).wantStale()
	if got := n.register("Known").wantStale().id(); got != id {
		n.t.Fatalf("a known schema got ID %d, want %d", got, id)
	}
	for _, r := range []reply{
		n.byID(id + 1000),
		n.do("GET /schemas/guids/00000000-0000-0000-0000-000000000000"),
		n.do("GET /subjects/Unknown/versions"),
		n.do("GET /subjects/Unknown/versions/latest"),
		n.do("GET /subjects/Known/versions/2"),
		n.do("GET /config/Unknown"),
		n.do("GET /mode/Unknown"),
		n.do("GET /api/v1/export"),
		n.do("POST /subjects/Known", unknown),
		n.do("POST /subjects/Known/versions", unknown),
		n.do("POST /compatibility/subjects/Known/versions/latest", known),
		n.do("POST /api/v1/check", encode(api.Batch{Schemas: []api.BatchItem{{Subject: "Known", Schema: avro("Known", "a")}}})),
		n.do("PUT /config", `{"compatibility":"NONE"}`),
		n.do("DELETE /subjects/Unknown"),
		n.register("Unknown"),
	} {
		r.want(http.StatusServiceUnavailable)
	}
}

func TestDatabaseAway(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	network := newProxy(t, database)
	writer := serve(t, network.URL)
	id := writer.register("Known").id()
	startedLater := serve(t, network.URL)

	network.refuse()
	missed := serve(t, database).register("Missed").id()
	wantAnswersFromMemory(writer, id)
	wantAnswersFromMemory(startedLater, id)
	writer.byID(missed).want(http.StatusServiceUnavailable)

	network.heal()
	writer.names(missed, "Missed")
	startedLater.names(writer.register("New").id(), "New")
	writer.byID(id + 1000).want(http.StatusNotFound)
}

func TestDatabaseHangs(t *testing.T) {
	t.Parallel()
	network := newProxy(t, pgtest.URL(t))
	n := serve(t, network.URL)
	id := n.register("Known").id()

	network.hang()
	write, miss := later(func() reply { return n.register("Stuck") }), later(func() reply { return n.byID(id + 1) })
	n.names(id, "Known")
	miss().want(http.StatusServiceUnavailable)
	began := time.Now()
	wantAnswersFromMemory(n, id)
	if took := time.Since(began); took > 5*time.Second {
		t.Errorf("requests still wait for a database that is known to hang: they took %v", took)
	}
	write().want(http.StatusServiceUnavailable)

	network.heal()
	n.awaitDatabase()
	n.names(n.register("Stuck").id(), "Stuck")
}

// registerBehind registers a name while another node keeps the lock, and may send it a second time as a client would.
func registerBehind(n node, name string) int {
	n.t.Helper()
	if r := n.register(name); r.status != http.StatusServiceUnavailable {
		return r.id()
	}
	return n.register(name).id()
}

func signal(n node, s syscall.Signal) {
	n.t.Helper()
	if err := syscall.Kill(n.PID(), s); err != nil {
		n.t.Fatal(err)
	}
}

func TestNodeFreezesWithTheLock(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	frozen, other := serve(t, database), serve(t, database)
	release := hold(t, database, "SELECT FROM head FOR UPDATE")
	write := later(func() reply { return frozen.register("Frozen") })
	awaitBlocked(t, database, 1)
	signal(frozen, syscall.SIGSTOP)
	release()

	if !other.do("GET /subjects").fresh() {
		t.Error("a read waited for the lock")
	}
	id := registerBehind(other, "Other")
	signal(frozen, syscall.SIGCONT)
	if r := write(); r.status != http.StatusServiceUnavailable {
		other.names(r.id(), "Frozen")
	}
	frozen.awaitDatabase()
	other.names(frozen.register("Frozen").id(), "Frozen")
	frozen.names(id, "Other")
}

// Postgres has no timeout for a session that stops among the statements of a pipeline.
func TestNodeGoesSilentInMidCommit(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	network := newProxy(t, database)
	silent, other := serve(t, network.URL), serve(t, database)
	sprung := network.onCommit("Silent", func(l *link, m []byte) {
		l.silent.Store(true)
		l.forward(m[:len(m)/2])
	})
	write := later(func() reply { return silent.register("Silent") })
	<-sprung

	id := registerBehind(other, "Other")
	write().want(http.StatusServiceUnavailable)
	other.names(silent.register("Silent").id(), "Silent")
	silent.names(id, "Other")
}

// The other node is asked only by ID, which never makes it confirm its revision.
func TestPurgeReachesOtherNodesWithinASecond(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	a, b := serve(t, database), serve(t, database)
	id := a.register("Secret").id()
	b.names(id, "Secret")
	a.do("DELETE /subjects/Secret").want(http.StatusOK)
	a.do("DELETE /subjects/Secret?permanent=true").want(http.StatusOK)
	a.byID(id).want(http.StatusNotFound)
	time.Sleep(time.Second)
	b.byID(id).want(http.StatusNotFound)

	if next, again := b.register("Next").id(), b.register("Secret").id(); next == id || again != id {
		t.Errorf("after the purge of ID %d, another schema got %d and the same one %d", id, next, again)
	}
}
