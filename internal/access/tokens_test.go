package access

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
)

func add(t *testing.T, path, name string, rights Rights) string {
	token, err := AddToken(path, name, rights)
	if err != nil {
		t.Error(err)
	}
	return token
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parse(t *testing.T, text string) *Tokens {
	t.Helper()
	tokens, err := ParseTokens([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return tokens
}

func basic(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }

func TestATokenIsStoredHashedAndAcceptedInEachForm(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokens")
	token := add(t, path, "ci: ünit", Rights{Read: []string{"*"}, Write: []string{"a b-*", ":.:plain"}, Admin: []string{":.dev"}})
	text := read(t, path)
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 || strings.Contains(text, token[len(tokenPrefix):]) {
		t.Fatalf("the file has the mode %v and holds %s", info.Mode(), text)
	}
	tokens := parse(t, text)
	want := &Caller{"ci: ünit", []Grant{{Read, ""}, {Write, "a b-"}, {Write, "plain"}, {Admin, ":.dev:"}}}
	for _, header := range []string{"Bearer " + token, "bearer  " + token, basic("ci: ünit:" + token), basic(":" + token), basic(token + ":")} {
		if got := tokens.Authenticate(header); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", header, got)
		}
		if allocations := testing.AllocsPerRun(10, func() { tokens.Authenticate(header) }); allocations > 0 {
			t.Errorf("%s: %v allocations", header, allocations)
		}
	}
	_, hash, _ := strings.Cut(text, `"sha256":"`)
	for _, header := range []string{
		"", "Bearer", "Bearer ", token, "Digest " + token, "Basic " + token, basic(""), basic(":"), basic(token + ":wrong"),
		"Bearer " + token[1:], "Bearer " + token + "x", "Bearer " + hash[:64], "Basic " + strings.Repeat("A", 512), "Bearer " + strings.Repeat("A", 5000),
	} {
		if got := tokens.Authenticate(header); got != nil {
			t.Errorf("%q is taken for %+v", header, got)
		}
	}
}

func TestAFileCutShortNeverGrantsMore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokens")
	header := "Bearer " + add(t, path, "ci", Rights{Write: []string{"orders-", "payments-"}})
	text := read(t, path)
	want := parse(t, text).Authenticate(header)
	for end := range len(text) {
		if tokens, err := ParseTokens([]byte(text[:end])); err == nil && tokens.Len() > 0 && !reflect.DeepEqual(tokens.Authenticate(header), want) {
			t.Errorf("%q grants %+v", text[:end], tokens.Authenticate(header))
		}
	}
}

func TestAFileAsEditorsSaveItKeepsItsTokens(t *testing.T) {
	path, rights := filepath.Join(t.TempDir(), "tokens"), Rights{Read: []string{"*"}}
	first := add(t, path, "first", rights)
	saved := "\ufeff" + strings.ReplaceAll(strings.TrimSpace(read(t, path)), "\n", " \r\n\r\n\t")
	if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	second := add(t, path, "second", rights)
	if tokens := parse(t, read(t, path)); tokens.Authenticate("Bearer "+first) == nil || tokens.Authenticate("Bearer "+second) == nil {
		t.Errorf("a token is lost from %q", read(t, path))
	}
}

func TestABadLineIsNamedButNotQuoted(t *testing.T) {
	hash := `,"sha256":"` + strings.Repeat("ab", 32) + `"}`
	good := `{"name":"a","read":["*"]` + hash
	for line, want := range map[string]string{
		"rgd_PASTED": "not one JSON object",
		`{"name":"a","read":["*"],"sha256":"rgd_PASTED"}`: "64 hex digits",
		`{"name":"a","reed":["*"]` + hash:                 "not one JSON object",
		`{"name":"a","read":["x"],"read":["*"]` + hash:    "not one JSON object",
		`{"name":"a"` + hash:                              "at least one prefix",
		`{"name":"a","read":[""]` + hash:                  "not a prefix",
		`{"name":"a","read":[null]` + hash:                "not a prefix",
		`{"name":"a","read":[":.:"]` + hash:               "not a prefix",
		`{"name":"a","read":["*-value"]` + hash:           "not a prefix",
		`{"name":"anonymous","read":["*"]` + hash:         "needs a name",
		`{"name":"a\nb","read":["*"]` + hash:              "needs a name",
		good:                                              "same token",
		"# a comment\r" + good:                            "line ends",
		"#\x00 \x00":                                      "UTF-8",
	} {
		_, err := ParseTokens([]byte(good + "\n" + line))
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "line 2: ") || !strings.Contains(got, want) || strings.Contains(got, "PASTED") {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestAddingLeavesAnotherKindOfFileAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes")
	if err := os.WriteFile(path, []byte("notes"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := AddToken(path, "ci", Rights{Read: []string{"*"}}); err == nil || read(t, path) != "notes" {
		t.Errorf("got %v and %q", err, read(t, path))
	}
}

func TestTokensAddedTogetherAreAllKept(t *testing.T) {
	path, made := filepath.Join(t.TempDir(), "tokens"), make([]string, 50)
	var group sync.WaitGroup
	for i := range made {
		group.Go(func() { made[i] = add(t, path, fmt.Sprint(i), Rights{Read: []string{"*"}}) })
	}
	group.Wait()
	tokens := parse(t, read(t, path))
	for i, token := range made {
		if caller := tokens.Authenticate("Bearer " + token); caller == nil || caller.Name != fmt.Sprint(i) {
			t.Errorf("token %d belongs to %+v", i, caller)
		}
	}
}
