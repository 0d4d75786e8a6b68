package pgtest

import (
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestEachURLIsAnEmptyDatabase(t *testing.T) {
	Execute(t, URL(t), "CREATE TABLE once (n int)")
	Execute(t, URL(t), "CREATE TABLE once (n int)")
}

func TestClusterKeepsItsDataAcrossRestarts(t *testing.T) {
	cluster := Start(t)
	Execute(t, cluster.URL, "CREATE TABLE kept (n int)")
	for name, end := range map[string]func(){"Crash": cluster.Crash, "Stop": cluster.Stop} {
		end()
		if _, err := pgx.Connect(t.Context(), cluster.URL); err == nil {
			t.Fatalf("the server takes connections after %s", name)
		}
		cluster.Start()
		Execute(t, cluster.URL, "SELECT n FROM kept")
	}
}
