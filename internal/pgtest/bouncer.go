package pgtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/registryd/registryd/internal/testproc"
)

const bouncerConfig = `[databases]
* = host=%s port=%s user=%s %s
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
default_pool_size = %d
`

// Bouncer starts PgBouncer in transaction mode, with so many connections to a database, and returns the URL through it.
func Bouncer(t testing.TB, database string, connections int) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil && os.Getenv("CI") == "" {
			t.Skip("pgbouncer is not installed")
		}
	}
	need(t, err)
	target, err := url.Parse(database)
	need(t, err)
	addr, err := testproc.FreeAddr()
	need(t, err)
	dir, err := os.MkdirTemp("", "registryd-pgbouncer-")
	need(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	asOwner, err := unprivileged(dir)
	need(t, err)

	host, port, _ := net.SplitHostPort(addr)
	password, set := target.User.Password()
	if set {
		password = "password=" + password
	}
	config := filepath.Join(dir, "pgbouncer.ini")
	text := fmt.Appendf(nil, bouncerConfig, target.Hostname(), target.Port(), target.User.Username(), password, host, port, connections)
	need(t, os.WriteFile(config, text, 0o644))
	cmd := exec.Command(program, config)
	asOwner(cmd)
	need(t, cmd.Start())
	janitor, err := testproc.NewJanitor(nil, `kill -9 "$1"`, strconv.Itoa(cmd.Process.Pid))
	need(t, err)
	t.Cleanup(func() {
		janitor.Run()
		_ = cmd.Wait()
	})
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		if conn, err := net.Dial("tcp", addr); err == nil {
			_ = conn.Close()
			target.Host = addr
			return target.String()
		} else if time.Since(began) > time.Minute {
			t.Fatalf("pgbouncer does not listen: %v", err)
		}
	}
}
