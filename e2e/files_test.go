package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/registryd/registryd/api"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	s := newSite(t, shop)
	s.Run(t, "push", "schemas").Want(0)
	for name, save := range map[string]func(path, text string) (string, string){
		"byte-order mark": func(path, text string) (string, string) { return path, "\ufeff" + text },
		"CRLF":            func(path, text string) (string, string) { return path, strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":              func(path, text string) (string, string) { return path, strings.ReplaceAll(text, "\n", "\r") },
		"UTF-16": func(path, text string) (string, string) {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return path, text
		},
		"upper-case extensions": func(path, text string) (string, string) {
			return strings.NewReplacer(".avsc", ".AVSC", "bill.proto", "bill.PROTO", "cart.json", "cart.Json").Replace(path), text
		},
		"comments": func(path, text string) (string, string) {
			if strings.HasSuffix(path, ".json") {
				return path, text
			}
			return path, "// Owned by checkout.\n/* See the wiki. */\n" + text
		},
	} {
		t.Run(name, func(t *testing.T) {
			saved := files{}
			for path, text := range shop {
				path, text = save(path, text)
				saved[path] = text
			}
			saved.write(t, filepath.Join(s.Dir, "my files, "+name))
			wantOutcomes(t, s.Run(t, "check", "my files, "+name+"/schemas", "-o", "json").Want(0), allOfShop(api.Unchanged))
		})
	}
}

func TestLinkedFoldersAreChecked(t *testing.T) {
	t.Parallel()
	c := files{"old/n.avsc": avro("N", "n long"), "common/n.avsc": avro("N", "n int"), "new/readme.txt": ""}.offline(t)
	must(t, os.Symlink("../common", filepath.Join(c.Dir, "new", "linked")))
	c.Run(t, "check", "new", "--against", "old").Want(1)
	must(t, os.Symlink(".", filepath.Join(c.Dir, "new", "loop")))
	c.Run(t, "check", "new", "--against", "old").Want(2, "symbolic links")
}

func TestBadFilesAreNamedWithTheCause(t *testing.T) {
	t.Parallel()
	n := avro("N", "n int")
	for name, c := range map[string]struct {
		files   files
		args    string
		phrases []string
	}{
		"missing":         {files{}, "gone.avsc", []string{"gone.avsc: no such file"}},
		"no schemas":      {files{"notes.txt": ""}, ".", []string{"no .avsc, .proto or .json file"}},
		"unknown format":  {files{"n.txt": n}, "n.txt", []string{"n.txt", ".avsc, .proto or .json"}},
		"all at once":     {files{"a.avsc": "{\n\n  ,", "b.proto": "\nmessage {", "c.json": "{\n,"}, ".", []string{"a.avsc:3:3", "b.proto:2:", "c.json:2:"}},
		"Latin-1":         {files{"n.avsc": "{\n\"doc\": \"caf\xe9\"}"}, ".", []string{"n.avsc:2:12", "UTF-8"}},
		"unknown type":    {files{"n.avsc": avro("N", "a int", "b Missing")}, ".", []string{"n.avsc:3:", "Missing"}},
		"unknown import":  {files{"n.proto": proto("message N {}", "gone.proto")}, ".", []string{"n.proto:3:", "gone.proto"}},
		"one subject":     {files{"a/n.avsc": n, "b/n.avsc": n}, ".", []string{"a/n.avsc", "b/n.avsc", `subject "n"`}},
		"several, one":    {files{"a.avsc": n, "b.avsc": n}, ". --subject s", []string{"--subject needs exactly one file"}},
		"circle":          {files{"a.avsc": avro("A", "b B"), "b.avsc": avro("B", "a A")}, ".", []string{"a.avsc -> b.avsc -> a.avsc"}},
		"ambiguous":       {files{"a.avsc": n, "b.avsc": avro("N", "m int"), "c.avsc": avro("C", "n N")}, ".", []string{"c.avsc: shop.N could come from a.avsc or b.avsc"}},
		"manifest key":    {files{"n.avsc": n, "registryd.yaml": "files:\n  n.avsc:\n    subjet: x\n"}, ".", []string{"registryd.yaml:3:", "subjet"}},
		"manifest file":   {files{"n.avsc": n, "registryd.yaml": "files:\n  m.avsc: {subject: x}\n"}, ".", []string{"registryd.yaml", `"m.avsc"`}},
		"manifest syntax": {files{"n.avsc": n, "registryd.yaml": "files: [\n"}, ".", []string{"registryd.yaml:1:"}},
		"manifest space":  {files{"n.avsc": n, "registryd.yaml": "exclude:\u00a0[a]\nfiles: {}"}, ".", []string{"registryd.yaml:1:9", "no-break space"}},
		"two manifests":   {files{"n.avsc": n, "registryd.yaml": "files: {}\n---\nexclude: [a]"}, ".", []string{"second YAML document"}},
		"manifest name":   {files{"n.avsc": n, "registryd.yml": ""}, ".", []string{"rename registryd.yml"}},
		"pin, no copy": {
			files{"c.avsc": avro("C", "n N"), "registryd.yaml": "files: {c.avsc: {references: [{name: shop.N, subject: n, version: 2}]}}"},
			".", []string{"c.avsc", `version 2 of "n"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.files.offline(t).Run(t, append([]string{"check", "--against", t.TempDir()}, strings.Fields(c.args)...)...).Want(2, c.phrases...)
		})
	}
}
