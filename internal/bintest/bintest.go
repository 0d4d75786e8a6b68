// Package bintest drives the built registryd binary from tests.
package bintest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/registryd/registryd/internal/testproc"
)

const mainPackage = "github.com/registryd/registryd/cmd/registryd"

// startDir is inside the module, wherever a test moves later.
var startDir, _ = os.Getwd()

var build = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "registryd-binary-")
	if err != nil {
		return "", err
	}
	if _, err := testproc.NewJanitor(nil, `rm -rf "$1"`, dir); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "registryd")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", path, mainPackage)
	cmd.Dir = startDir
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build registryd: %w\n%s", err, output)
	}
	return path, nil
})

// Path returns the path of the binary, which is built once for each test binary.
func Path(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Command says where and how the binary runs. The zero value runs it in the current folder.
type Command struct {
	Dir string
	// Env holds further variables, each "NAME=value". The test's own REGISTRYD_* ones are not passed on.
	Env   []string
	Stdin io.Reader
}

// Result is what a finished command did.
type Result struct {
	Code           int
	Stdout, Stderr string

	t    testing.TB
	args []string
}

// Run runs the binary in the current folder and waits for it.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return Command{}.Run(t, args...)
}

// Run runs the binary and waits for it.
func (c Command) Run(t testing.TB, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := c.prepare(t, args)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatalf("run registryd: %v", err)
	}
	return Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String(), t: t, args: args}
}

func (c Command) prepare(t testing.TB, args []string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Path(t), args...)
	cmd.Dir, cmd.Stdin = c.Dir, c.Stdin
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "REGISTRYD_") })
	// A command that was given no registry must fail, and not reach one on the default port.
	cmd.Env = append(append(cmd.Env, "REGISTRYD_URL=unset"), c.Env...)
	return cmd
}

// Want ends the test unless the command exited with code and printed every phrase, on either stream.
func (r Result) Want(code int, phrases ...string) Result {
	r.t.Helper()
	output := r.Stdout + r.Stderr
	if r.Code != code {
		r.t.Fatalf("registryd %q exited with %d, want %d:\n%s", r.args, r.Code, code, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			r.t.Fatalf("registryd %q did not print %q:\n%s", r.args, phrase, output)
		}
	}
	return r
}
