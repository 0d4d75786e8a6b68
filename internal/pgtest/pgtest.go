// Package pgtest gives tests a real Postgres.
//
// It starts throw-away clusters from the local server programs. Without them a test
// is skipped, or fails if the CI variable is set.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

// ServerVariable names the environment variable that may hold the URL of a server
// for URL to use. Its user must be allowed to create databases.
const ServerVariable = "REGISTRYD_TEST_POSTGRES"

var sharedServer = sync.OnceValues(func() (string, error) {
	if server := os.Getenv(ServerVariable); server != "" {
		return server, nil
	}
	cluster, err := newCluster("fsync=off", "full_page_writes=off")
	if err != nil {
		return "", err
	}
	return cluster.URL, nil
})

// URL returns the URL of a new, empty database, which is dropped when the test ends.
// All tests of a binary share one server.
func URL(t testing.TB) string {
	t.Helper()
	server, err := sharedServer()
	need(t, err)
	database, err := url.Parse(server)
	if err != nil {
		t.Fatalf("%s: %v", ServerVariable, err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	Execute(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { Execute(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	database.Path = "/" + name
	return database.String()
}

// Execute runs statements on a connection of their own, and ends the test if one fails.
func Execute(t testing.TB, server, statement string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatalf("connect to the test Postgres: %v", err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}

// need ends the test if there is no Postgres for it.
func need(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errNotInstalled) && os.Getenv("CI") == "" {
		t.Skipf("skipped on Postgres: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
}
