package e2e

import (
	"bufio"
	"context"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/bintest"
)

func TestLookingAfterARegistry(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.register(t, "a/b c", api.Schema{Text: `"int"`})
	s.register(t, "a/b c", api.Schema{Text: `"double"`})
	s.register(t, ":.staging:other", api.Schema{Text: `"string"`})
	for _, step := range []struct{ command, output string }{
		{"subjects|a", "a/b c"},
		{"show|a/b c", `"double"`},
		{"show|a/b c|1", `"int"`},
		{"show|--id|1", `"int"`},
		{"show|--id|1|:.staging:", `"string"`},
		{"show|--id|" + s.latest(t, "a/b c").GUID, `"double"`},
		{"level", "BACKWARD"},
		{"level|set|full|a/b c", "FULL"},
		{"level|get", "BACKWARD"},
		{"level|set|NONE", "NONE"},
		{"level|reset|a/b c", "NONE"},
		{"mode|set|readonly|a/b c", "READONLY"},
		{"mode", "READWRITE"},
		{"mode|reset|a/b c", "READWRITE"},
		{"delete|a/b c|1", "Deleted version 1 of a/b c."},
		{"show|a/b c|1|--deleted", `"int"`},
	} {
		equal(t, s.Run(t, strings.Split(step.command, "|")...).Want(0).Stdout, step.output+"\n")
	}
	s.Run(t, "level", "reset", "a/b c").Want(2, "no config of its own")
	s.Run(t, "mode", "reset", "a/b c").Want(2, "no mode of its own")
	s.Run(t, "history", "a/b c").Want(0, "(deleted)", "migration-required")
	s.Run(t, "subjects").Want(0, ":.staging:other")
	s.Run(t, "show", "a/b c", "1").Want(2, "not found")

	s.Run(t, "delete", "a/b c", "--permanent").Want(2)
	s.Run(t, "delete", "a/b c").Want(0, "version 2")
	s.Run(t, "subjects", "--deleted").Want(0, "a/b c")
	s.Run(t, "delete", "a/b c", "--permanent").Want(0, "Permanently deleted versions 1-2")
	s.Run(t, "show", "--id", "1").Want(2, "not found")

	s.Run(t, "changes").Want(0, "register  a/b c  version 1  ID 1", "set-config", "purge")
	if later := s.Run(t, "changes", "--after", "3", "-o", "json").Want(0, `"action":"purge"`); strings.Contains(later.Stdout, `"register"`) {
		t.Errorf("--after shows earlier changes:\n%s", later.Stdout)
	}
}

func TestEnteringImportModeKeepsDeletedVersions(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	const name = ":.staging:orders"
	scopes := [][]string{{name}, {":.staging:"}, {":.__GLOBAL:"}, {}}
	s.register(t, name, api.Schema{Text: `"int"`})
	for _, scope := range scopes {
		s.Run(t, append([]string{"mode", "set", "IMPORT"}, scope...)...).Want(2, "existing subjects")
	}
	s.Run(t, "delete", name).Want(0)
	for _, scope := range scopes {
		s.Run(t, append([]string{"mode", "set", "IMPORT"}, scope...)...).Want(0, "IMPORT")
		s.Run(t, "show", "--id", "1", name).Want(0, `"int"`)
		s.Run(t, append([]string{"mode", "reset"}, scope...)...).Want(0, "READWRITE")
	}
}

func TestFollowingChangesUntilTheRegistryGoes(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, bintest.Path(t), "changes", "--follow", "--url", s.node.URL)
	var log strings.Builder
	cmd.Env, cmd.Stderr = []string{}, &log
	pipe, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	lines := bufio.NewScanner(pipe)
	for _, name := range []string{"first", "second"} {
		s.register(t, name, api.Schema{Text: `"int"`})
		if !lines.Scan() || !strings.Contains(lines.Text(), "register  "+name) {
			t.Fatalf("after registering %s, the next line is %q", name, lines.Text())
		}
	}
	s.node.Stop()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(log.String(), "--after 2") {
		t.Fatalf("%v: %s", err, &log)
	}
}

func TestAnEmptyArgumentDoesNotWidenACommand(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{"n.avsc": `"int"`})
	s.Run(t, "push", ".").Want(0)
	feed := s.Run(t, "changes").Stdout
	for _, command := range [][]string{{"level", "set", "NONE", ""}, {"mode", "set", "READONLY", ""}, {"delete", "n", ""}, {"delete", ""}, {"push", ""}} {
		s.Run(t, command...).Want(2)
	}
	equal(t, s.Run(t, "changes").Stdout, feed)
}

func TestTokenAndTLSFlags(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := `["orders"]`
		if r.Header.Get("Authorization") != "Bearer secret" {
			w.WriteHeader(http.StatusUnauthorized)
			reply = `{"error_code": 401, "message": "no token"}`
		}
		_, _ = w.Write([]byte(reply))
	}))
	defer server.Close()
	c := files{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))}.offline(t)
	c.Env = []string{"REGISTRYD_URL=" + server.URL}
	c.Run(t, "subjects").Want(2, "--ca-cert")
	c.Run(t, "subjects", "--ca-cert", "ca.pem").Want(2, "REGISTRYD_TOKEN")
	c.Env = append(c.Env, "REGISTRYD_TOKEN=secret", "REGISTRYD_CA_CERT=ca.pem")
	c.Run(t, "subjects").Want(0, "orders")
	c.Run(t, "subjects", "--client-cert", "ca.pem").Want(2, "give both")
	c.Run(t, "subjects", "--url", "no-scheme").Want(2, "[user:password@]host")
}

func TestHelpVersionAndCompletion(t *testing.T) {
	t.Parallel()
	bintest.Run(t).Want(0, "serve", "check")
	bintest.Run(t, "help", "check").Want(0, "Examples:", "--against", "REGISTRYD_URL")
	bintest.Run(t, "version").Want(0, "registryd ")
	bintest.Run(t, "--version").Want(0, "registryd ")
	bintest.Run(t, "chekc").Want(2, `did you mean "check"`)
	bintest.Run(t, "diff", "one.avsc").Want(2, "registryd diff --help")
	bintest.Run(t, "completion", "bash").Want(0, "complete ")
	for line, want := range map[string]string{"registryd hist": "history\n", "registryd check --ag": "--against\n", "registryd diff --output gi": "github\n"} {
		equal(t, bintest.Command{Env: []string{"COMP_LINE=" + line}}.Run(t).Want(0).Stdout, want)
	}
}

func TestCompletionScriptsLoadInABareShell(t *testing.T) {
	t.Parallel()
	for shell, listing := range map[string]string{"bash": "complete -p", "zsh": "print ${(k)_comps}", "fish": "complete -c registryd"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(shell + " is not installed")
			}
			cmd := exec.Command(shell, "-c", bintest.Run(t, "completion", shell).Want(0).Stdout+listing)
			cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
			if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "registryd") {
				t.Fatalf("%v: %.500s", err, output)
			}
		})
	}
}

func TestServeNeedsItsDatabase(t *testing.T) {
	t.Parallel()
	c := files{}.offline(t)
	c.Run(t, "serve", "--listen", "127.0.0.1:0", "--database", "gone/registryd.db").Want(2, "gone")
	// The container image sets the variable like this.
	c.Env = []string{"REGISTRYD_DATABASE="}
	c.Run(t, "serve", "--listen", "127.0.0.1:0").Want(2, "--database")
}

func TestAMisplacedSecretIsNotRepeated(t *testing.T) {
	t.Parallel()
	for argument, shown := range map[string]string{
		"postgres://me:hunter2@db/x": "postgres://me:xxxxx@db/x", "password=hunter2": "password=xxxxx", "rgd_HUNTER2": "rgd_xxxxx",
		"me:hunter2@db/x": "me:xxxxx@db/x", "me@example.com:hun@ter2@10.0.0.1": "me@example.com:xxxxx@10.0.0.1",
		"git:HEAD@{1}": "git:HEAD@{1}", ":.staging:orders@latest": ":.staging:orders@latest", "team:orders@3": "team:orders@3",
	} {
		bintest.Run(t, "version", argument).Want(2, shown)
	}
}
