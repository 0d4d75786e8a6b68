package ui_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/server"
	"github.com/registryd/registryd/storage"
)

// site is a whole server, as one token sees it.
type site struct {
	t      testing.TB
	server *server.Server
	tokens map[string]string
	token  string
}

func newSite(t testing.TB) *site { return openSite(t, storage.Memory) }

func openSite(t testing.TB, database string) *site {
	t.Helper()
	s := &site{t: t, tokens: map[string]string{}}
	file, all := filepath.Join(t.TempDir(), "tokens"), access.Rights{Admin: []string{"*"}}
	for name, rights := range map[string]access.Rights{"platform": all, "checkout-ci": all, "orders-reader": {Read: []string{"orders"}}} {
		s.tokens[name] = must(access.AddToken(file, name, rights))
	}
	s.server, s.token = must(server.Open(t.Context(), server.Config{Database: database, AuthFile: file})), s.tokens["platform"]
	t.Cleanup(func() { _ = s.server.Close() })
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s site) as(name string) *site {
	s.token = s.tokens[name]
	return &s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Header.Set("Authorization", "Bearer "+s.token)
	s.server.ServeHTTP(w, r)
}

type page struct {
	t      testing.TB
	target string
	*httptest.ResponseRecorder
}

func (s *site) send(method, target, contentType, body string) page {
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Header.Set("Content-Type", contentType)
	p := page{s.t, target, httptest.NewRecorder()}
	s.ServeHTTP(p, r)
	return p
}

// form takes name, value, name, value.
func form(fields ...string) string {
	values := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		values.Set(fields[i], fields[i+1])
	}
	return values.Encode()
}

func (s *site) get(path string, fields ...string) page {
	if len(fields) > 0 {
		path += "?" + form(fields...)
	}
	return s.send(http.MethodGet, path, "", "")
}

func (s *site) post(path string, fields ...string) page {
	return s.send(http.MethodPost, path, "application/x-www-form-urlencoded", form(fields...))
}

func (s *site) call(method, path string, body any) page {
	s.t.Helper()
	return s.send(method, path, "application/json", string(must(json.Marshal(body)))).is(http.StatusOK)
}

func (s *site) register(subject string, content api.Schema) (id int) {
	s.t.Helper()
	var registered api.Version
	reply := s.call(http.MethodPost, "/subjects/"+url.PathEscape(subject)+"/versions?force=true", content)
	if err := json.Unmarshal(reply.Body.Bytes(), &registered); err != nil {
		s.t.Fatal(err)
	}
	return registered.ID
}

func (p page) is(status int) page {
	p.t.Helper()
	if p.Code != status {
		p.t.Fatalf("%s: status %d, want %d: %.1000s", p.target, p.Code, status, p.text())
	}
	return p
}

var (
	inlineTag = regexp.MustCompile(`</?(span|code|strong|a)\b[^>]*>`)
	anyTag    = regexp.MustCompile(`<[^>]*>`)
	target    = regexp.MustCompile(`(?:href|src)="([^"]*)"`)
)

// text is what a reader sees, with single spaces.
func (p page) text() string {
	bare := anyTag.ReplaceAllString(inlineTag.ReplaceAllString(p.Body.String(), ""), " ")
	return strings.Join(strings.Fields(html.UnescapeString(bare)), " ")
}

func (p page) says(phrases ...string) page {
	p.t.Helper()
	text := p.text()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			p.t.Errorf("%.200s lacks %q: %.3000s", p.target, phrase, text)
		}
	}
	return p
}

func (p page) lacks(phrases ...string) {
	p.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(p.Body.String(), phrase) || strings.Contains(p.text(), phrase) {
			p.t.Errorf("%.200s shows %q", p.target, phrase)
		}
	}
}

func (p page) links() (links []string) {
	for _, match := range target.FindAllStringSubmatch(p.Body.String(), -1) {
		if link, _, _ := strings.Cut(html.UnescapeString(match[1]), "#"); link != "" {
			links = append(links, link)
		}
	}
	return links
}

// crawl returns every page that links lead to.
func (s *site) crawl() (pages []page) {
	seen := map[string]bool{"/ui/": true}
	for queue := []string{"/ui/"}; len(queue) > 0; queue = queue[1:] {
		p := s.get(queue[0])
		pages = append(pages, p)
		if !strings.HasPrefix(p.Header().Get("Content-Type"), "text/html") {
			continue
		}
		for _, link := range p.links() {
			if !strings.HasPrefix(link, "/ui/") {
				s.t.Fatalf("%s links to %s", p.target, link)
			}
			if !seen[link] {
				queue, seen[link] = append(queue, link), true
			}
		}
	}
	return pages
}

// record returns an Avro record whose fields are strings with a default.
func record(name string, fields ...string) api.Schema {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = fmt.Sprintf(`{"name":%q,"type":"string","default":""}`, field)
	}
	return api.Schema{Text: fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(texts, ","))}
}

// story is a subject of the shop. Each edit makes a version, and the last one breaks old records.
type story struct {
	subject, file string
	format        schema.Type
	references    []api.Reference
	edits         [][2]string
	// field and doc are in the latest version, where tryEdit is refused.
	field, doc string
	tryEdit    [2]string
	// body is a record of the first version, in hex, that holds value.
	body, value string

	firstID int
}

var stories = []story{
	{
		subject: "orders-value", file: "order.avsc", format: schema.Avro,
		references: []api.Reference{{Name: "shop.common.Money", Subject: "shop.common.Money", Version: 1}},
		edits: [][2]string{
			{`"SHIPPED"]`, `"SHIPPED", "RETURNED"]`},
			{"]}}}\n", `]}}}, {"name": "coupon", "type": ["null", "string"], "default": null, "doc": "As the customer typed it."}`},
			{`"type": "int", "doc"`, `"type": "long", "doc"`},
			{"Never empty.", "In the order of the basket. Never empty."},
			{"timestamp-millis", "timestamp-micros"},
		},
		field: "customer_id", doc: "The account that pays.", tryEdit: [2]string{`"sku", "type": "string"`, `"sku", "type": "long"`},
		body: "48" + fmt.Sprintf("%x", "0b9d6c1e-6f0a-4c53-9d57-2f6f3f0c8a11") + "54 80a0abfef962 02 02 0a4d55472d37 04 0404d2 06455552 00", value: `"sku": "MUG-7"`,
	},
	{
		subject: "shipments-value", file: "shipment.proto", format: schema.Protobuf,
		edits: [][2]string{
			{"scans = 4;\n", "scans = 4;\n  optional string tracking_url = 5;\n"},
			{"int64 weight_grams", "int32 weight_grams"},
		},
		field: "tracking_url", doc: "Weight with packaging.", tryEdit: [2]string{"string order_id", "int64 order_id"},
		body: "00 0a04412d3137 10e209 1801", value: `"A-17"`,
	},
	{
		subject: "customers-value", file: "customer.json", format: schema.JSON,
		edits: [][2]string{
			{`"plus"]`, `"plus", "business"]`},
			{`"maxLength": 320`, `"maxLength": 24`},
		},
		field: "postcode", doc: "Confirmed by a link.", tryEdit: [2]string{`"integer"`, `"string"`},
		body: fmt.Sprintf("%x", `{"id":42,"email":"a@example.com"}`), value: `"id": 42`,
	},
}

func (s *story) last() string { return fmt.Sprint(len(s.edits) + 1) }

func (s *story) record() string { return fmt.Sprintf("00 %08x %s", s.firstID, s.body) }

func testdata(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

// shop registers the stories, and returns them with their IDs.
func (s *site) shop() (told []story) {
	s.t.Helper()
	s.register("shop.common.Money", api.Schema{Text: testdata("money.avsc")})
	for _, story := range stories {
		content := api.Schema{Type: story.format, Text: testdata(story.file), References: story.references}
		story.firstID = s.register(story.subject, content)
		for _, edit := range story.edits {
			content.Text = strings.Replace(content.Text, edit[0], edit[1], 1)
			s.as("checkout-ci").register(story.subject, content)
		}
		told = append(told, story)
	}
	s.register("orders-key", api.Schema{Text: `"string"`})
	s.register(":.staging:refunds-value", record("Refund", "order_id"))
	s.register(":.staging:refunds-value", record("Refund", "order_id", "reason"))
	s.call(http.MethodPut, "/config/shop.common.Money", api.Config{Compatibility: "FULL_TRANSITIVE"})
	return told
}
