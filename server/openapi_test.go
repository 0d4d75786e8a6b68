package server

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/registryd/registryd"
	"github.com/registryd/registryd/storage"
)

var document = sync.OnceValues(func() (*openapi3.T, error) { return openapi3.NewLoader().LoadFromData(registryd.OpenAPI) })

var routeParameter = regexp.MustCompile(`:(\w+)`)

func documentPath(route string) string { return routeParameter.ReplaceAllString(route, "{$1}") }

// checkAgainstDocument fails the test if a reply is not one that openapi.yaml describes for its route.
func checkAgainstDocument(n *node, r *http.Request, a answer) {
	n.t.Helper()
	doc, err := document()
	if err != nil {
		n.t.Fatal(err)
	}
	routed := n.server.echo.NewContext(r, nil)
	n.server.echo.Router().Find(r.Method, r.URL.RawPath, routed)
	item := doc.Paths.Value(documentPath(routed.Path()))
	if item == nil || item.GetOperation(r.Method) == nil {
		return // TestDocumentListsExactlyTheRoutes covers the routes themselves
	}
	header := a.header.Clone()
	if strings.HasSuffix(header.Get("Content-Type"), "+json") {
		header.Set("Content-Type", "application/json")
	}
	route := &routers.Route{Spec: doc, PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)}
	err = openapi3filter.ValidateResponse(n.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, Route: route},
		Status:                 a.status, Header: header, Body: reader(a.body),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
	if err != nil {
		n.t.Errorf("%s: the reply %s disagrees with openapi.yaml: %v", a.request, a.body, err)
	}
}

func TestDocumentListsExactlyTheRoutes(t *testing.T) {
	doc, err := openapi3.NewLoader().LoadFromData(registryd.OpenAPI)
	if err == nil {
		err = doc.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	var documented, served []string
	for path, item := range doc.Paths.Map() {
		for method := range item.Operations() {
			documented = append(documented, method+" "+path)
		}
	}
	n := start(t, Config{Database: storage.Memory})
	for _, route := range n.server.echo.Routes() {
		if !strings.HasPrefix(route.Path, "/ui") {
			served = append(served, route.Method+" "+documentPath(route.Path))
		}
	}
	for _, route := range served {
		if !slices.Contains(documented, route) {
			t.Errorf("%s is served but not in openapi.yaml", route)
		}
	}
	for _, route := range documented {
		if !slices.Contains(served, route) {
			t.Errorf("%s is in openapi.yaml but not served", route)
		}
	}
	if n.do("GET /openapi.yaml").body != string(registryd.OpenAPI) {
		t.Error("the document is not served")
	}
}
