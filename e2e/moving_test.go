package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/bintest"
)

// format1 has each kind of line and field. It never changes: every release must import it.
func format1(t *testing.T) string {
	data, err := os.ReadFile("testdata/export-format-1.jsonl")
	must(t, err)
	return string(data)
}

// entries returns a site's export without its header, whose revision differs between registries.
func (s site) entries(t *testing.T) string {
	t.Helper()
	_, entries, _ := strings.Cut(s.Run(t, "export").Want(0).Stdout, "\n")
	return entries
}

func exportOf(lines ...string) string {
	return fmt.Sprintf("{\"header\":{\"format\":1}}\n%s\n{\"end\":{\"lines\":%d}}\n", strings.Join(lines, "\n"), len(lines))
}

func versionLine(subject string, version, id int, field string) string {
	return fmt.Sprintf(`{"version":{"subject":%q,"version":%d,"id":%d,"schema":%q}}`, subject, version, id, avro("R", field+" int"))
}

// manyVersions take several requests to import.
func manyVersions() []string {
	lines := make([]string, 4500)
	for i := range lines {
		lines[i] = versionLine(fmt.Sprint("s", i/10), i%10+1, i+1, fmt.Sprint("f", i))
	}
	return lines
}

// behind puts a handler before a site. It passes on the requests that the handler leaves.
func (s site) behind(t *testing.T, handled func(http.ResponseWriter, *http.Request) bool) string {
	target, err := url.Parse(s.node.URL)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !handled(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func refuse(w http.ResponseWriter, status int, when bool) bool {
	if when {
		w.WriteHeader(status)
	}
	return when
}

func TestAnExportOfFormat1IsImportedWhole(t *testing.T) {
	t.Parallel()
	bintest.EachDatabase(t, func(t *testing.T, database string) {
		s := newSiteOn(t, database, files{"saved.JSONL": "\ufeff" + strings.ReplaceAll(format1(t), "\n", "\r\n\r\n")})
		empty := s.entries(t)
		s.Run(t, "import", "saved.JSONL", "--dry-run").Want(0, "0 already here", "dry run")
		equal(t, s.entries(t), empty)

		s.Run(t, "import", "saved.JSONL").Want(0, "verified", "READONLY mode of :.staging:")
		s.node.Restart()
		_, want, _ := strings.Cut(format1(t), "\n")
		equal(t, s.entries(t), want)
		piping(s.Command, format1(t)).Run(t, "import", "-").Want(0, " 0 copied", "verified")
		s.register(t, "fresh", api.Schema{Text: avro("Fresh")})
		equal(t, s.latest(t, "fresh").ID, 101)
	})
}

func TestImportCatchesUpWithARunningRegistry(t *testing.T) {
	t.Parallel()
	source, target := newSite(t, nil), newSite(t, nil)
	piping(source.Command, format1(t)).Run(t, "import", "-").Want(0)
	target.Run(t, "import", "--from", source.node.URL).Want(0, "verified")

	source.register(t, "late", api.Schema{Text: avro("Late")})
	_, err := source.registry.DeleteVersion(t.Context(), "orders-value", 2)
	must(t, err)
	want := source.entries(t)
	must(t, source.registry.SetMode(t.Context(), "", api.ReadOnly))
	target.Run(t, "import", "--from", source.node.URL).Want(0, "verified", "READONLY mode. That is not copied")
	target.Run(t, "export", "copy.jsonl").Want(0)
	_, got, _ := strings.Cut(contentOf(t, target.Command, "copy.jsonl"), "\n")
	equal(t, got, want)
}

func TestImportThroughConfluentsAPI(t *testing.T) {
	t.Parallel()
	source, target := newSite(t, nil), newSite(t, nil)
	piping(source.Command, format1(t)).Run(t, "import", "-").Want(0)
	var limited atomic.Int32
	confluent := source.behind(t, func(w http.ResponseWriter, r *http.Request) bool {
		return refuse(w, http.StatusUnauthorized, r.Header.Get("Authorization") != "Bearer theirs") ||
			refuse(w, http.StatusNotFound, strings.HasPrefix(r.URL.Path, "/api/")) ||
			refuse(w, http.StatusTooManyRequests, r.URL.Path == "/subjects/orders-value/versions/2" && limited.Add(1) < 6)
	})
	target.Run(t, "import", "--from", confluent, "--token", "theirs").Want(2, "--from-token", "nothing was written")
	target.Run(t, "import", "--from", confluent, "--from-token", "theirs").Want(0, "verified")

	// That API shows no authors, comments, purged IDs or deleted contexts.
	hidden := regexp.MustCompile(`(?m),"actor":.*"}}$|^{"(purged|end)".*\n|^{"context".*"deleted".*\n`)
	equal(t, hidden.ReplaceAllString(target.entries(t), ""), hidden.ReplaceAllString(source.entries(t), ""))
}

func TestImportFromARegistryThatKeepsMetadataByVersion(t *testing.T) {
	t.Parallel()
	version := func(subject string, number int, owner string) string {
		return fmt.Sprintf(`{"subject":%q,"version":%d,"id":7,"schema":"\"int\"","metadata":{"properties":{"confluent:version":"%d","owner":%q}}}`, subject, number, number, owner)
	}
	replies := map[string]string{
		"/subjects": `["a","b"]`, "/config": `{"compatibilityLevel":"FULL"}`, "/schemas/ids/7": `{"schema":"\"int\""}`,
		"/subjects/a/versions": `[1,2]`, "/subjects/b/versions": `[1]`,
		"/subjects/a/versions/1": version("a", 1, "old"), "/subjects/a/versions/2": version("a", 2, "new"), "/subjects/b/versions/1": version("b", 1, "new"),
	}
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !refuse(w, http.StatusNotFound, replies[r.URL.Path] == "") {
			fmt.Fprint(w, replies[r.URL.Path])
		}
	}))
	defer source.Close()
	s := newSite(t, nil)
	s.Run(t, "import", "--from", source.URL).Want(1, "ID 7", "--unify-metadata", "Nothing was written")
	s.Run(t, "import", "--from", source.URL, "--unify-metadata").Want(0, `Version 1 of "a" gets`, "reserve-ids", "verified")
	v, err := s.registry.Version(t.Context(), "a", 1)
	must(t, err)
	equal(t, v.Metadata.Properties, map[string]string{"owner": "new"})
}

func TestImportWritesNothingUnlessAllOfItFits(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.register(t, "here", api.Schema{Text: avro("Here")})
	before, fitting := s.entries(t), manyVersions()[1:]
	whole := exportOf(fitting...)
	with := func(line string) string { return exportOf(append(fitting[:len(fitting):len(fitting)], line)...) }
	for _, c := range []struct {
		export string
		code   int
		want   string
	}{
		{with(versionLine("x", 1, 1, "a")), 1, "id 1"},
		{with(versionLine("here", 1, 9000, "a")), 1, "already holds ID 1"},
		{with(versionLine("x", 1, 2, "other")), 1, "lines 2 and 4501 give ID 2"},
		{with(versionLine("s0", 2, 9000, "other")), 1, "lines 2 and 4501 differ"},
		{with(`{"purged":{"context":".","id":2,"hash":"` + strings.Repeat("0", 64) + `"}}`), 1, "give ID 2"},
		{with(`{"setting":{"subject":"x","mode":"SOMETIMES"}}`), 1, "SOMETIMES"},
		{with(`{"version":{"delted":true}}`), 2, "in.jsonl:4501: the line is not valid: /version/delted"},
		{with(`{}`), 2, "in.jsonl:4501: a line after the header holds exactly one"},
		{whole[:strings.Index(whole, `{"end"`)], 2, "cut off"},
		{whole[:len(whole)-100], 2, "in.jsonl:4500: the export is cut off"},
		{strings.Replace(whole, fitting[7]+"\n", "", 1), 2, "written with 4499 lines"},
		{whole + whole, 2, "one export at a time"},
		{strings.Replace(whole, `"format":1`, `"format":2`, 1), 2, "newer registryd"},
		{avro("R"), 2, `in.jsonl:1: this is not what "registryd export" writes`},
		{"", 2, "empty"},
	} {
		files{"in.jsonl": c.export}.write(t, s.Dir)
		s.Run(t, "import", "in.jsonl").Want(c.code, c.want)
	}
	equal(t, s.entries(t), before)
}

func TestImportResumesAndNoticesLostWrites(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{"in.jsonl": exportOf(manyVersions()...)})
	var requests atomic.Int32
	failing := s.behind(t, func(w http.ResponseWriter, _ *http.Request) bool {
		return refuse(w, http.StatusForbidden, requests.Add(1) > 4) // three checks and one write pass
	})
	s.Run(t, "import", "in.jsonl", "--url", failing).Want(2, "run the import again")

	forgetful := s.behind(t, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			fmt.Fprint(w, `{"changed":0,"unchanged":1}`)
		}
		return r.Method == http.MethodPost
	})
	s.Run(t, "import", "in.jsonl", "--url", forgetful).Want(2, "could not be verified", "2000 of the 4500")

	strict := s.behind(t, func(w http.ResponseWriter, r *http.Request) bool {
		return refuse(w, http.StatusRequestEntityTooLarge, r.ContentLength > 100_000)
	})
	s.Run(t, "import", "in.jsonl", "--url", strict).Want(0, "2500 copied, 2000 already here", "verified")
}

func TestExportAndImportTrustNoPartialOrStaleReply(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{"backup.jsonl": "yesterday's"})
	whole := format1(t)
	cut := s.behind(t, func(w http.ResponseWriter, _ *http.Request) bool {
		fmt.Fprint(w, whole[:strings.Index(whole, `{"end"`)])
		return true
	})
	stale := s.behind(t, func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set(api.StaleHeader, "true")
		fmt.Fprint(w, whole)
		return true
	})
	before := s.entries(t)
	for url, want := range map[string]string{cut: "cut off", stale: client.ErrStale.Error()} {
		s.Run(t, "export", "--url", url).Want(2, want)
		s.Run(t, "export", "--url", url, "backup.jsonl").Want(2, want)
		s.Run(t, "import", "--from", url).Want(2, want)
	}
	equal(t, contentOf(t, s.Command, "backup.jsonl"), "yesterday's")
	equal(t, s.entries(t), before)
}

func TestReservedIDsAreNotGiven(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.Run(t, "reserve-ids", "500").Want(0, "above 500")
	s.Run(t, "reserve-ids", "20").Want(0, "already")
	s.Run(t, "reserve-ids", "70", "--context", "dev").Want(0, ".dev")
	s.Run(t, "reserve-ids", "2147483647").Want(2, "some are left")
	for subject, id := range map[string]int{"a": 501, ":.dev:a": 71} {
		s.register(t, subject, api.Schema{Text: avro("A")})
		equal(t, s.latest(t, subject).ID, id)
	}
}
