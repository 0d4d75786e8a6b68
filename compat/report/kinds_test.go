package report

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func rows(t *testing.T, text, pattern string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1]+": "+match[2])
	}
	if len(found) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return found
}

func TestTheDocsListEveryKind(t *testing.T) {
	source, err := os.ReadFile("kinds.go")
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("../../docs/compatibility.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n### Kinds\n")
	section, _, _ = strings.Cut(section, "\n#")
	declared := rows(t, string(source), `Kind = "(.+)" +// (.+)`)
	if documented := rows(t, section, "(?m)^\\| `(.+)` \\| (.+) \\|$"); !slices.Equal(declared, documented) {
		t.Errorf("kinds.go has\n%s\n\nbut the docs have\n%s", strings.Join(declared, "\n"), strings.Join(documented, "\n"))
	}
}
