package ui_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
)

var itoa = strconv.Itoa

// load imports n Avro versions, which is quicker than registering them and takes any text.
func (s *site) load(n int, nth func(i int) (subject string, version int, text string)) {
	s.t.Helper()
	lines := make([]api.ExportLine, n)
	for i := range lines {
		v := api.Version{ID: i + 1}
		v.Subject, v.Version, v.Text = nth(i)
		lines[i].Version = &api.StoredVersion{Version: v}
	}
	for chunk := range slices.Chunk(lines, 5000) {
		s.call(http.MethodPost, "/api/v1/import", api.ImportRequest{Lines: chunk}).lacks("conflicts")
	}
}

func (s *site) loadSubjects(n int) {
	s.load(n, func(i int) (string, int, string) {
		return fmt.Sprintf("topic-%06d-value", i), 1, record("team.Event"+itoa(i), "id", "created_at", "account", "region", "payload", "own_"+itoa(i)).Text
	})
}

func (s *site) loadHistory(n int) {
	s.load(n, func(i int) (string, int, string) { return "long", i + 1, record("R", "id", "f"+itoa(i)).Text })
}

// loadLarge imports versions of about 2 MB. Each renames one field in a hundred.
func (s *site) loadLarge(versions int) {
	s.load(versions, func(version int) (string, int, string) {
		fields := make([]string, 30_000)
		for i := range fields {
			if fields[i] = "a_field_with_a_long_name_" + itoa(i); i%100 == 0 {
				fields[i] += "_v" + itoa(version)
			}
		}
		return "large", version + 1, record("Large", fields...).Text
	})
}

func (p page) atMost(bytes int) page {
	p.t.Helper()
	if p.is(http.StatusOK).Body.Len() > bytes {
		p.t.Errorf("%s has %d bytes, want at most %d", p.target, p.Body.Len(), bytes)
	}
	return p
}

func TestListsArePaged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.loadSubjects(120)
	name, next := regexp.MustCompile(`topic-\d+-value`), regexp.MustCompile(`rel="next" href="([^"]*)"`)
	s.search("q", "created_at")
	for _, start := range []string{"/ui/", "/ui/?q=created_at", "/ui/activity"} {
		var seen []string
		pages := 0
		for link := []string{"", start}; link != nil; pages++ {
			p := s.get(strings.ReplaceAll(link[1], "&amp;", "&"))
			seen, link = append(seen, name.FindAllString(p.text(), -1)...), next.FindStringSubmatch(p.Body.String())
		}
		if slices.Sort(seen); pages != 3 || len(seen) != 120 || len(slices.Compact(seen)) != 120 {
			t.Errorf("%s: %d pages list %d subjects, want 3 and each of 120 once", start, pages, len(seen))
		}
	}
	s.get("/ui/activity", "name", "topic-000003-value").says("topic-000003-value imported v1").lacks("topic-000004", "Older")
}

func TestALongHistoryIsWindowed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.loadHistory(1000)
	s.get("/ui/subject", "name", "long").atMost(50<<10).says("Versions 1,000", "v1000 reading v993: ", "Older").lacks("v900")
	s.get("/ui/subject", "name", "long", "version", "1").says("v1 first version", "v8 reading v1: ", "Newer")
	s.get("/ui/subject", "name", "long", "writers", "3").says("v1000 reading v3: ")
	s.post("/ui/try", "name", "long", "new", record("R", "id").Text).atMost(50<<10).says("as version 1001", "and 949 more")
}

func TestALargeSchemaIsPaged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.loadLarge(2)
	s.get("/ui/subject", "name", "large", "page", "61").atMost(1 << 20).says("a_field_with_a_long_name_29999")
	s.get("/ui/subject", "name", "large", "tab", "source").atMost(1 << 20).says("1–1,000 of 30,006")
	s.get("/ui/compare", "name", "large").atMost(1<<20).says("+300 −300", "91 unchanged lines")
}

func BenchmarkPages(b *testing.B) {
	for _, scene := range []struct {
		name    string
		fill    func(*site)
		targets []string
	}{
		{"100000 subjects", func(s *site) { s.loadSubjects(100_000); s.search("q", "x") },
			[]string{"?page=1000", "?q=topic-0999", "?q=own_77777", "?q=region", "?q=4242", "activity"}},
		{"1000 versions", func(s *site) { s.loadHistory(1000) }, []string{"subject?name=long", "compare?name=long&from=1"}},
		{"2 MB", func(s *site) { s.loadLarge(4) }, []string{"subject?name=large", "subject?name=large&tab=source", "compare?name=large", "try?name=large"}},
	} {
		b.Run(scene.name, func(b *testing.B) {
			s := newSite(b)
			scene.fill(s)
			for _, target := range scene.targets {
				b.Run(target, func(b *testing.B) {
					b.ReportAllocs()
					for s.t = b; b.Loop(); {
						s.get("/ui/" + target).is(http.StatusOK)
					}
				})
			}
		})
	}
}
