package gen_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/internal/avrotest"
	"github.com/registryd/registryd/registrytest"
	"github.com/registryd/registryd/schema/avro"
)

var randomSchemas = flag.Int("schemas", 10, "how many random schemas to generate code for")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// module is a user's module, outside the checkout.
type module struct {
	t   *testing.T
	dir string
}

func newModule(t *testing.T) module {
	m, root := module{t, t.TempDir()}, must(filepath.Abs("../.."))
	const path = "github.com/registryd/registryd"
	goMod := strings.Replace(string(must(os.ReadFile(root+"/go.mod"))), path, "user", 1)
	m.write("go.mod", fmt.Appendf(nil, "%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", goMod, path, root))
	m.write("go.sum", must(os.ReadFile(root+"/go.sum")))
	return m
}

func (m module) write(name string, content []byte) {
	path := filepath.Join(m.dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	must(0, os.WriteFile(path, content, 0o644))
}

func (m module) goTool(args ...string) string {
	m.t.Helper()
	cmd := exec.CommandContext(m.t.Context(), "go", args...)
	cmd.Dir, cmd.Env = m.dir, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

// samplesFor returns records of reader and of those of its edits that it can read.
func samplesFor(t *testing.T, c *client.Client, subject string, random *avrotest.Generator, reader *avro.Schema, edits int) []map[string][]byte {
	var samples []map[string][]byte
	for i := range 1 + edits {
		writer, records := reader, 30
		if i > 0 {
			writer, records = random.Edit(reader), 4
		}
		converter, err := compat.NewConverter(writer, reader)
		if err != nil || writer.Name() != reader.Name() {
			continue
		}
		version := must(c.Register(t.Context(), subject+strconv.Itoa(i)+"-writer", api.Registration{Schema: api.Schema{Text: writer.Text()}}))
		for range records {
			payload := random.Payload(writer)
			samples = append(samples, map[string][]byte{
				"Record":    append(client.Frame{ID: version.ID}.Append(nil), payload...),
				"Converted": must(converter.Convert(nil, payload)),
			})
		}
	}
	return samples
}

var topType = regexp.MustCompile(`func \(\*(\w+)\) AvroSchema`)

// The program in testdata/agree does the comparing, as it has to be compiled with the generated types.
func TestGeneratedPlainAndTwmbAgree(t *testing.T) {
	m, registry := newModule(t), registrytest.New(t)
	c := must(client.New(registry.URL))
	var imports, types, calls string
	total := 0
	for seed := range 1 + *randomSchemas {
		random := avrotest.New(uint64(seed))
		random.SplitBlocks = seed%2 == 1
		s, edits := random.Schema(), 30
		if seed == 0 {
			s, edits = parseFile(t, "all.avsc"), 0
		}
		name, code := "s"+strconv.Itoa(seed), generate(t, s)
		samples := samplesFor(t, c, name+"-", random, s, edits)
		total += len(samples)
		m.write(name+"/types.go", []byte(code))
		m.write(name+"/samples.json", must(json.Marshal(samples)))
		top := name + "." + topType.FindStringSubmatch(code)[1]
		imports += fmt.Sprintf("import %s \"user/%[1]s\"\n", name)
		types += fmt.Sprintf("type plain%s %s\n", name, top)
		calls += fmt.Sprintf("agree[%s, plain%s](%[2]q)\n", top, name)
	}
	m.write("valueless/types.go", []byte(generate(t, parseFile(t, "valueless.avsc"))))
	m.write("agree.go", must(os.ReadFile("testdata/agree/agree.go")))
	m.write("main.go", []byte("package main\nimport _ \"user/valueless\"\n"+imports+types+"func main() {\n"+calls+"print(compared)\n}\n"))

	compared := must(strconv.Atoi(m.goTool("run", ".", registry.URL)))
	if t.Logf("%d of %d records were compared with twmb/avro", compared, total); compared < total/2 {
		t.Error("that is too few")
	}
}

func TestAvroProgramLinksNoServerOrOtherFormat(t *testing.T) {
	m := newModule(t)
	m.write("types/types.go", []byte(generate(t, parseFile(t, "all.avsc"))))
	m.write("main.go", []byte(`package main

import (
	"context"

	"github.com/registryd/registryd/client"
	"user/types"
)

func main() { client.NewSerde[types.AllTypes](context.Background(), nil, "") }
`))
	m.goTool("build", "-o", "program", ".")
	linked := m.goTool("version", "-m", "program")
	if !strings.Contains(linked, "hamba/avro") {
		t.Fatalf("the list of modules is not as expected:\n%s", linked)
	}
	for _, unwanted := range []string{"echo", "pgx", "sqlite", "protocompile", "protobuf", "jsonschema", "migrate"} {
		if strings.Contains(linked, unwanted) {
			t.Errorf("the program links %s:\n%s", unwanted, linked)
		}
	}
}
