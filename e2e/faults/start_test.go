//go:build unix

package faults

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/internal/pgtest"
	"github.com/registryd/registryd/migrations"
)

// lastTable, while uncommitted, stops a migration when it has created all the other tables.
const lastTable = "CREATE TABLE changes ()"

func isPostgres(database string) bool { return strings.HasPrefix(database, "postgres") }

func startTogether(t *testing.T, database string, count int) (nodes []node) {
	for range count {
		nodes = append(nodes, launch(t, database))
	}
	for _, n := range nodes {
		n.Await()
	}
	return nodes
}

func refusedToServe(t *testing.T, database string, phrases ...string) {
	t.Helper()
	bintest.Run(t, "serve", "--listen", "127.0.0.1:0", "--database", database).Want(2, phrases...)
}

func TestNodesStartTogetherOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	// A transaction at this level would not see what the one before it did while it waited.
	pgtest.Execute(t, database, `DO $$ BEGIN
		EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database()); END $$`)
	release := hold(t, database, lastTable)
	nodes := []node{launch(t, database), launch(t, database), launch(t, database), launch(t, database)}
	awaitBlocked(t, database, len(nodes))
	release()
	for i, n := range nodes {
		n.Await()
		name := fmt.Sprint("N", i)
		nodes[0].names(n.register(name).id(), name)
	}
}

func TestNodeEndsInMidMigration(t *testing.T) {
	t.Parallel()
	for name, s := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := pgtest.URL(t)
			release := hold(t, database, lastTable)
			first := launch(t, database)
			awaitBlocked(t, database, 1)
			signal(first, s)
			release()
			next := serve(t, database)
			next.names(next.register("A").id(), "A")
		})
	}
}

func TestRunningNodeStopsAtANewerFormat(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	n := serve(t, database)
	id := n.register("Known").id()
	pgtest.Execute(t, database, fmt.Sprintf("UPDATE head SET format = %d; UPDATE schema_migrations SET version = %[1]d", migrations.Latest+1))
	n.register("New").want(http.StatusServiceUnavailable)
	wantAnswersFromMemory(n, id)
	if !strings.Contains(n.Log(), "run a newer release") {
		t.Errorf("the log does not say why:\n%s", n.Log())
	}
	refusedToServe(t, database, "run a newer release")
}

func TestSecondServerOnTheEmbeddedFile(t *testing.T) {
	t.Parallel()
	file, link := filepath.Join(t.TempDir(), "registryd.db"), filepath.Join(t.TempDir(), "link.db")
	if err := os.Symlink(file, link); err != nil {
		t.Fatal(err)
	}
	first := serve(t, link)
	refusedToServe(t, file, "in use by another registryd")
	refusedToServe(t, link, "in use by another registryd")
	id := first.register("A").id()
	first.Kill()
	serve(t, file).names(id, "A")
}
