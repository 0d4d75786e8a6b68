// Package e2e drives the built binary the way its users do.
package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/bintest"
)

// files is the content of a folder, by path.
type files map[string]string

// write puts the files into dir and returns it.
func (f files) write(t testing.TB, dir string) string {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return dir
}

// offline returns a command that runs in a new folder with the files, and has no registry.
func (f files) offline(t testing.TB) bintest.Command {
	t.Helper()
	return bintest.Command{Dir: f.write(t, t.TempDir())}
}

// site is a running registry and a folder of files, in which the command runs.
type site struct {
	bintest.Command
	node     *bintest.Node
	registry *client.Client
}

func newSite(t *testing.T, f files) site {
	t.Helper()
	return newSiteOn(t, filepath.Join(t.TempDir(), "registryd.db"), f)
}

func newSiteOn(t *testing.T, database string, f files) site {
	t.Helper()
	node := bintest.Serve(t, database)
	registry, err := client.New(node.URL)
	must(t, err)
	t.Cleanup(registry.Close)
	return site{Command: node.Command(f.write(t, t.TempDir())), node: node, registry: registry}
}

func (s site) register(t *testing.T, subject string, schema api.Schema) {
	t.Helper()
	_, err := s.registry.Register(t.Context(), subject, api.Registration{Schema: schema})
	must(t, err)
}

func (s site) latest(t *testing.T, subject string) api.Version {
	t.Helper()
	v, err := s.registry.Version(t.Context(), subject, api.Latest)
	must(t, err)
	return v
}

// avro returns a record in the namespace shop, with a field on each line from the second.
// Each field is "name type" or "name type default", the default in JSON.
func avro(name string, fields ...string) string {
	lines := make([]string, len(fields))
	for i, field := range fields {
		parts := strings.Fields(field)
		lines[i] = fmt.Sprintf(`  {"name": %q, "type": %q`, parts[0], parts[1])
		if len(parts) > 2 {
			lines[i] += `, "default": ` + parts[2]
		}
		lines[i] += "}"
	}
	return fmt.Sprintf("{\"type\": \"record\", \"name\": %q, \"namespace\": \"shop\", \"fields\": [\n%s\n]}\n", name, strings.Join(lines, ",\n"))
}

// proto returns a file in the package shop with the imports and the body.
func proto(body string, imports ...string) string {
	text := "syntax = \"proto3\";\npackage shop;\n"
	for _, path := range imports {
		text += fmt.Sprintf("import %q;\n", path)
	}
	return text + body + "\n"
}

// wantOutcomes holds the JSON output of a check or push to these subjects and outcomes.
func wantOutcomes(t *testing.T, r bintest.Result, want map[string]api.Outcome) {
	t.Helper()
	got := map[string]api.Outcome{}
	for _, result := range decoded[api.BatchResult](t, r).Results {
		got[result.Subject] = result.Outcome
	}
	equal(t, got, want)
}

func decoded[T any](t *testing.T, r bintest.Result) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), &value); err != nil {
		t.Fatalf("the output is not JSON: %v\n%s%s", err, r.Stdout, r.Stderr)
	}
	return value
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
