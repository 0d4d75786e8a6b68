package pgtest

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Dump returns pg_dump's script for a database, with further options.
func Dump(t testing.TB, database string, options ...string) string {
	t.Helper()
	return runClient(t, "pg_dump", "", append(options, "--no-owner", "--dbname="+database)...)
}

// Restore runs a script of Dump's in one transaction.
func Restore(t testing.TB, database, script string) {
	t.Helper()
	runClient(t, "psql", script, "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", "--file=-", "--dbname="+database)
}

func runClient(t testing.TB, program, input string, args ...string) string {
	t.Helper()
	programs, err := findPrograms()
	need(t, err)
	var stderr bytes.Buffer
	cmd := exec.Command(filepath.Join(programs, program), args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return string(output)
}
