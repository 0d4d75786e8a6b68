package bintest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/registryd/registryd/internal/pgtest"
	"github.com/registryd/registryd/internal/testproc"
)

const startTimeout = time.Minute

// Node is a `registryd serve` process on a loopback port.
type Node struct {
	// Addr is the host:port, and URL the same behind "http://". Both stay the same across restarts.
	Addr, URL string

	t       testing.TB
	command Command
	args    []string
	logFile string
	cmd     *exec.Cmd
	exited  chan struct{}
}

// EachDatabase runs test once with the path of a new embedded database and once with a new Postgres database.
func EachDatabase(t *testing.T, test func(t *testing.T, database string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "registryd.db")) })
	t.Run("postgres", func(t *testing.T) { test(t, pgtest.URL(t)) })
}

// Serve starts a node on the database, with further flags, and kills it when the test ends.
func Serve(t testing.TB, database string, flags ...string) *Node {
	t.Helper()
	return Command{}.Serve(t, database, flags...)
}

// Serve is like the function Serve, in the command's folder and environment.
func (c Command) Serve(t testing.TB, database string, flags ...string) *Node {
	t.Helper()
	n := c.Launch(t, database, flags...)
	n.Await()
	return n
}

// Launch is like Serve, but does not wait for the node to listen.
func (c Command) Launch(t testing.TB, database string, flags ...string) *Node {
	t.Helper()
	addr, err := testproc.FreeAddr()
	if err != nil {
		t.Fatal(err)
	}
	n := &Node{
		Addr: addr, URL: "http://" + addr, t: t, command: c,
		args:    append([]string{"serve", "--listen", addr, "--database", database}, flags...),
		logFile: filepath.Join(t.TempDir(), "serve.log"),
	}
	n.launch()
	return n
}

// Command returns a Command that runs in dir and talks to this node.
func (n *Node) Command(dir string) Command {
	return Command{Dir: dir, Env: []string{"REGISTRYD_URL=" + n.URL}}
}

// Start starts the node again after Kill or Stop, and waits until it listens.
func (n *Node) Start() {
	n.t.Helper()
	n.launch()
	n.Await()
}

func (n *Node) launch() {
	n.t.Helper()
	log, err := os.OpenFile(n.logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		n.t.Fatal(err)
	}
	defer log.Close()
	cmd, exited := n.command.prepare(n.t, n.args), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		n.t.Fatal(err)
	}
	janitor, err := testproc.NewJanitor(nil, `kill -9 "$1"`, strconv.Itoa(cmd.Process.Pid))
	if err != nil {
		_ = cmd.Process.Kill()
		n.t.Fatal(err)
	}
	n.cmd, n.exited = cmd, exited
	n.t.Cleanup(n.Kill)
	go func() {
		_ = cmd.Wait()
		janitor.Dismiss()
		close(exited)
	}()
}

// Await waits until the node listens.
func (n *Node) Await() {
	n.t.Helper()
	timeout := time.After(startTimeout)
	for {
		if conn, err := net.Dial("tcp", n.Addr); err == nil {
			_ = conn.Close()
			return
		}
		select {
		case <-n.exited:
			n.t.Fatalf("registryd serve ended at once:\n%s", n.Log())
		case <-timeout:
			n.t.Fatalf("registryd serve does not listen after %v:\n%s", startTimeout, n.Log())
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// Kill ends the node with SIGKILL and waits for that.
func (n *Node) Kill() {
	_ = n.cmd.Process.Kill()
	<-n.exited
}

// Stop asks the node to end with SIGTERM, waits, and returns its exit code.
func (n *Node) Stop() int {
	_ = n.cmd.Process.Signal(syscall.SIGTERM)
	<-n.exited
	return n.cmd.ProcessState.ExitCode()
}

// Restart kills the node and starts it again.
func (n *Node) Restart() {
	n.t.Helper()
	n.Kill()
	n.Start()
}

// PID returns the process's id.
func (n *Node) PID() int { return n.cmd.Process.Pid }

// Log returns all that the node has printed.
func (n *Node) Log() string {
	log, _ := os.ReadFile(n.logFile)
	return string(log)
}
