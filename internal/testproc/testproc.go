// Package testproc holds what tests need to run servers as child processes.
package testproc

import (
	"fmt"
	"net"
	"os/exec"
	"sync"
)

// FreeAddr returns a loopback host:port on which nothing listens.
func FreeAddr() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("find a free port: %w", err)
	}
	return listener.Addr().String(), listener.Close()
}

// Janitor is a shell that runs a script when this process ends, however it ends.
type Janitor struct {
	// Run runs the script now and waits for it.
	Run func()
	// Dismiss ends the janitor without running its script.
	Dismiss func()
}

// janitors keeps each pipe reachable, since the collector would close it and set the script off.
var janitors sync.Map

// NewJanitor starts a Janitor. The script sees args as $1, $2 and so on. prepare, if
// not nil, may adjust the command before it starts.
func NewJanitor(prepare func(*exec.Cmd), script string, args ...string) (*Janitor, error) {
	// The read fails when the kernel closes our end of the pipe. The trap outlives Ctrl-C.
	cmd := exec.Command("sh", append([]string{"-c", "trap '' INT TERM HUP; read -r _ && exit; " + script, "sh"}, args...)...)
	if prepare != nil {
		prepare(cmd)
	}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start the clean-up shell: %w", err)
	}
	janitors.Store(cmd, pipe)
	finish := sync.OnceFunc(func() {
		_ = pipe.Close()
		_ = cmd.Wait()
		janitors.Delete(cmd)
	})
	return &Janitor{Run: finish, Dismiss: func() {
		_, _ = pipe.Write([]byte("\n"))
		finish()
	}}, nil
}
