//go:build unix

package faults

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/registryd/registryd/internal/pgtest"
)

func backUp(t *testing.T, database string) string {
	return pgtest.Dump(t, database, "--clean", "--if-exists")
}

func TestRestoreUnderARunningNode(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	n := serve(t, database)
	kept := n.register("Kept").id()
	backup := backUp(t, database)
	lost := n.register("Lost").id()
	inContext := func(name string) int {
		return n.do("POST /subjects/:.new:s"+name+"/versions", encode(avro(name, "a"))).id()
	}
	lostWithItsContext := inContext("Lost")

	pgtest.Restore(t, database, backup)
	next := n.register("Next").id()
	if nextInContext := inContext("Next"); next <= lost || nextInContext <= lostWithItsContext {
		t.Fatalf("IDs %d and %d follow the lost %d and %d", next, nextInContext, lost, lostWithItsContext)
	}
	n.do("GET /subjects/Lost/versions").want(http.StatusNotFound)

	// What the node saw is in the database, so it does not end with the node.
	n.Restart()
	if again := n.register("Lost").id(); again != lost {
		t.Errorf("the lost schema came back as ID %d, want %d", again, lost)
	}
	n.names(kept, "Kept")
	n.names(next, "Next")
}

func TestRewindIsNoticedWhenTheRevisionHasCaughtUp(t *testing.T) {
	t.Parallel()
	const lostWrites = 2
	for name, newWrites := range map[string]int{"equal": lostWrites, "passed": lostWrites + 3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := pgtest.URL(t)
			network := newProxy(t, database)
			witness := serve(t, network.URL)
			backup := backUp(t, database)
			witness.register("Lost1").id()
			lost := witness.register("Lost2").id()

			network.refuse()
			pgtest.Restore(t, database, backup)
			other := serve(t, database)
			reused := other.register("Usurper").id()
			for i := range newWrites - 1 {
				other.do(fmt.Sprint("PUT /config/s", i), `{"compatibility":"NONE"}`).want(http.StatusOK)
			}

			network.heal()
			if got := witness.do("GET /subjects"); !got.fresh() || strings.TrimSpace(got.body) != `["Usurper"]` {
				t.Fatalf("the node lists %s", got.body)
			}
			witness.names(reused, "Usurper")
			if !strings.Contains(witness.Log(), "has given them to other schemas") {
				t.Errorf("the log does not tell of the ID that was given again:\n%s", witness.Log())
			}
			if next := other.register("Next").id(); next <= lost {
				t.Errorf("ID %d follows the lost %d", next, lost)
			}
		})
	}
}

// To a node that never saw the lost commits, a failover looks like any outage.
func TestFailoverLosesCommitsThatOnlyAnotherNodeSaw(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	toWitness, toUnaware := newProxy(t, database), newProxy(t, database)
	witness, unaware := serve(t, toWitness.URL), serve(t, toUnaware.URL)
	backup := backUp(t, database)
	toUnaware.refuse()
	unaware.do("GET /subjects").wantStale()
	lost := witness.register("Lost").id()
	toWitness.refuse()
	pgtest.Restore(t, database, backup)

	toWitness.heal()
	toUnaware.heal()
	if next := unaware.register("Next").id(); next <= lost {
		t.Errorf("ID %d follows the lost %d", next, lost)
	}
}

func TestHalfARestoreIsAnOutage(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	n := serve(t, database)
	id := n.register("Known").id()
	section := func(name string) string { return pgtest.Dump(t, database, "--section="+name) }
	tables, rows, keys := section("pre-data"), section("data"), section("post-data")
	lost := n.register("Lost").id()

	for _, step := range []string{"DROP SCHEMA public CASCADE; CREATE SCHEMA public", tables, rows} {
		pgtest.Restore(t, database, step)
		wantAnswersFromMemory(n, id)
	}
	pgtest.Restore(t, database, keys)
	if next := n.register("Next").id(); next <= lost {
		t.Errorf("ID %d follows the lost %d", next, lost)
	}
	n.names(id, "Known")
}
