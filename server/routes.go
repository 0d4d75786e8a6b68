package server

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/server/ui"
)

// route lists every endpoint. A test holds openapi.yaml to it.
func (s *Server) route() {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	for _, r := range []struct {
		method, path string
		handler      func(*call) error
	}{
		{post, "/", root},
		{get, "/v1/metadata/id", clusterID},
		{get, "/v1/metadata/version", serverVersion},
		{get, "/v1/metadata/deployment", deployment},
		{get, "/associations/resources/:namespace/:name", noAssociations},
		{get, "/associations/resources/:namespace", noAssociations},
		{get, "/associations/subjects/:subject", noAssociations},

		{get, "/subjects", listSubjects},
		{post, "/subjects/:subject", lookup},
		{del, "/subjects/:subject", deleteSubject},
		{get, "/subjects/:subject/metadata", versionWithMetadata},
		{get, "/subjects/:subject/versions", listVersions},
		{post, "/subjects/:subject/versions", register},
		{get, "/subjects/:subject/versions/:version", getVersion},
		{del, "/subjects/:subject/versions/:version", deleteVersion},
		{get, "/subjects/:subject/versions/:version/schema", getVersionText},
		{get, "/subjects/:subject/versions/:version/referencedby", referencedBy},
		{post, "/compatibility/subjects/:subject/versions", testCompatibility},
		{post, "/compatibility/subjects/:subject/versions/:version", testCompatibility},

		{get, "/schemas", listSchemas},
		{get, "/schemas/types", listTypes},
		{get, "/schemas/ids/:id", getByID},
		{get, "/schemas/ids/:id/schema", getTextByID},
		{get, "/schemas/ids/:id/subjects", subjectsOfID},
		{get, "/schemas/ids/:id/versions", versionsOfID},
		{get, "/schemas/guids/:guid", getByGUID},
		{get, "/schemas/guids/:guid/ids", idsOfGUID},

		{get, "/config", getConfig},
		{put, "/config", setConfig},
		{del, "/config", deleteConfig},
		{get, "/config/:subject", getConfig},
		{put, "/config/:subject", setConfig},
		{del, "/config/:subject", deleteConfig},
		{get, "/mode", getMode},
		{put, "/mode", setMode},
		{del, "/mode", deleteMode},
		{get, "/mode/:subject", getMode},
		{put, "/mode/:subject", setMode},
		{del, "/mode/:subject", deleteMode},
		{get, "/contexts", listContexts},
		{del, "/contexts/:context", deleteContext},

		{post, "/api/v1/diff", diff},
		{post, "/api/v1/check", checkBatch},
		{post, "/api/v1/push", pushBatch},
		{get, "/api/v1/subjects/:subject/history", history},
		{get, "/api/v1/subjects/:subject/versions/:version", storedVersion},
		{get, "/api/v1/changes", changeFeed},
		{get, "/api/v1/export", export},
		{post, "/api/v1/import", importLines},
	} {
		s.echo.Add(r.method, r.path, handle(r.handler))
	}
	s.echo.GET("/", home)
	s.echo.GET("/openapi.yaml", openAPI)
	s.echo.Match([]string{get, http.MethodHead}, healthPath, health)
	s.echo.Match([]string{get, http.MethodHead}, readyPath, s.ready)
	s.echo.GET("/metrics", s.serveMetrics)
	ui.Register(s.echo, s.registry, callerOf)
}

// home sends a browser to the pages. Java's HTTP client asks for text/html first too, but never for XHTML.
func home(c echo.Context) error {
	c.Response().Header().Set("Vary", "Accept")
	if accept := c.Request().Header.Get("Accept"); accept == "text/html" || strings.Contains(accept, "application/xhtml+xml") {
		return c.Redirect(http.StatusFound, "/ui/")
	}
	return handle(root)(c)
}
