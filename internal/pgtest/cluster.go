package pgtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registryd/registryd/internal/testproc"
)

var errNotInstalled = errors.New("the Postgres server programs (initdb, pg_ctl) are not installed; " +
	"install them, or set " + ServerVariable + " to a server's URL for the tests that need no cluster of their own")

// Cluster is a Postgres server that one test owns.
type Cluster struct {
	// URL names an empty database. It stays the same across restarts.
	URL string
	// Addr is the server's host:port.
	Addr string

	t        testing.TB
	programs string
	dir      string
	settings []string
	asOwner  func(*exec.Cmd)
	janitor  *testproc.Janitor
}

// Start starts a durable cluster that is removed when the test ends. Settings are
// further server options, each "name=value".
func Start(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	cluster, err := newCluster(settings...)
	need(t, err)
	cluster.t = t
	t.Cleanup(cluster.janitor.Run)
	return cluster
}

// Start starts the server again after Stop or Crash, and waits until it takes connections.
func (c *Cluster) Start() {
	c.t.Helper()
	need(c.t, c.start())
}

// Stop shuts the server down cleanly, ending its connections.
func (c *Cluster) Stop() {
	c.t.Helper()
	need(c.t, c.run("pg_ctl", "stop", "--mode=fast"))
}

// Crash ends the server without a shutdown, so that the next Start recovers from its log.
func (c *Cluster) Crash() {
	c.t.Helper()
	need(c.t, c.run("pg_ctl", "stop", "--mode=immediate"))
}

func newCluster(settings ...string) (*Cluster, error) {
	programs, err := findPrograms()
	if err != nil {
		return nil, err
	}
	c := &Cluster{programs: programs, settings: settings}
	if c.dir, err = os.MkdirTemp("", "registryd-postgres-"); err != nil {
		return nil, err
	}
	if c.asOwner, err = unprivileged(c.dir); err != nil {
		return nil, errors.Join(err, os.Remove(c.dir))
	}
	c.janitor, err = testproc.NewJanitor(c.asOwner,
		`"$1/pg_ctl" stop --mode=immediate --pgdata="$2/data"; rm -rf "$2"`, programs, c.dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(c.dir))
	}
	if err := c.create(); err != nil {
		c.janitor.Run()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) create() error {
	err := c.run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return err
	}
	if c.Addr, err = testproc.FreeAddr(); err != nil {
		return err
	}
	c.URL = "postgres://postgres@" + c.Addr + "/postgres?sslmode=disable"
	return c.start()
}

func (c *Cluster) start() error {
	host, port, _ := net.SplitHostPort(c.Addr)
	settings := append([]string{"listen_addresses=" + host, "port=" + port, "unix_socket_directories=", "max_connections=300"}, c.settings...)
	logFile := filepath.Join(c.dir, "log")
	if err := c.run("pg_ctl", "start", "--log="+logFile, "--options=-c "+strings.Join(settings, " -c ")); err != nil {
		log, _ := os.ReadFile(logFile)
		return fmt.Errorf("%w\n%s", err, log)
	}
	return nil
}

func (c *Cluster) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(c.programs, program), append(args, "--pgdata="+filepath.Join(c.dir, "data"))...)
	cmd.Dir = c.dir
	c.asOwner(cmd)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", program, args[0], err, output)
	}
	return nil
}

// findPrograms returns the folder of the server programs, which Debian and Red Hat keep off the PATH.
func findPrograms() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		return filepath.Dir(initdb), err
	}
	for _, pattern := range []string{"/usr/lib/postgresql/*/bin/initdb", "/usr/pgsql-*/bin/initdb"} {
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			return filepath.Dir(found[len(found)-1]), nil
		}
	}
	return "", errNotInstalled
}
