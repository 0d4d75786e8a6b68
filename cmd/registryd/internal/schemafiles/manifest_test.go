package schemafiles

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/registryd/registryd/schema"
)

func TestMain(m *testing.M) {
	// A -rapid.seed on the command line is parsed later, and wins.
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

// entryFrom reads a manifest beside n.avsc and returns that file's entry.
func entryFrom(dir string, text []byte) (entry, error) {
	if _, err := (Folder{ManifestName: text, "n.avsc": nil}).Write(dir, true); err != nil {
		return entry{}, err
	}
	m, err := readManifest(dir)
	if err != nil {
		return entry{}, err
	}
	e := m.entryOf(filepath.Join(dir, "n.avsc"))
	e.manifest = nil
	return e, nil
}

func TestManifestValuesKeepTheirSpelling(t *testing.T) {
	got, err := entryFrom(t.TempDir(), []byte(`
files:
  n.avsc:
    subject: 007 # a comment
    metadata:
      properties: {release: 1.10, 2.50: 0x1F, pii: True, since: 2024-01-02, big: 12345678901234567890123}
`))
	want := entry{Subject: "007", Metadata: &metadata{Properties: map[string]string{
		"release": "1.10", "2.50": "0x1F", "pii": "True", "since": "2024-01-02", "big": "12345678901234567890123",
	}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v with %+v, error %v", got, got.Metadata, err)
	}
}

func TestManifestReadsBackAsWritten(t *testing.T) {
	dir := t.TempDir()
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[-:#&*!|>'"%@,\[\]{}?<~ \n\t\\a1.]{0,6}`), rapid.SampledFrom([]string{"null", "<<", "1e3", "no"}))
	rapid.Check(t, func(t *rapid.T) {
		name := "s" + text.Draw(t, "subject")
		want := entry{
			Subject: name, References: []entryReference{{Name: name, Subject: name, Version: 2}},
			Metadata: &metadata{Properties: rapid.MapOfN(text, text, 1, 3).Draw(t, "properties"), Sensitive: []string{text.Draw(t, "sensitive")}},
			RuleSet:  &ruleSet{DomainRules: []rule{{OnFailure: "DLQ", Expr: text.Draw(t, "expr")}}},
		}
		l := layout{folder: Folder{}, entries: map[string]entry{"n.avsc": want}}
		if err := l.writeManifest(); err != nil {
			t.Fatal(err)
		}
		if got, err := entryFrom(dir, l.folder[ManifestName]); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("error %v, got %+v with %+q from:\n%s", err, got, got.Metadata, l.folder[ManifestName])
		}
	})
}

func TestFileNamesAreDistinctAndStayInside(t *testing.T) {
	part := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"..", ".", "/", `\`, "a", "A", "a-2", ".proto", "nul", strings.Repeat("é", 150)}))
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		names, folder, count := fileNames{}, Folder{}, rapid.IntRange(1, 8).Draw(t, "count")
		for range count {
			name := strings.Join(rapid.SliceOfN(part, 0, 5).Draw(t, "name"), "")
			folder[strings.ToLower(names.claim("", "."+part.Draw(t, "context"), name, schema.Protobuf))] = nil
		}
		dir := filepath.Join(base, "out")
		defer os.RemoveAll(dir)
		if _, err := folder.Write(dir, false); err != nil {
			t.Fatal(err)
		}
		l, err := newLoader(t.Context(), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if found, err := l.list(dir, true); err != nil || len(found) != count {
			t.Fatalf("%d names gave the files %q, error %v", count, found, err)
		}
	})
}
