//go:build !unix

package pgtest

import "os/exec"

func unprivileged(string) (func(*exec.Cmd), error) { return func(*exec.Cmd) {}, nil }
