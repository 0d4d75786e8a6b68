package server

import (
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
)

// ServeHTTP is the one way in, for the API and the pages alike. It drives echo's router itself,
// because echo builds its chain of middleware anew for each request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{Context: s.echo.AcquireContext(), server: s, registry: s.registry}
	c.Reset(r, w)
	if err := c.serve(); err != nil {
		s.replyWithError(err, c)
	}
	s.echo.ReleaseContext(c.Context)
}

func (c *call) serve() (err error) {
	defer func() {
		if p := recover(); p == http.ErrAbortHandler { //nolint:errorlint // net/http compares it the same way
			panic(p)
		} else if p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return dispatch(c)
}

var dispatch = canonicalPath(func(routed echo.Context) error {
	c := routed.(*call)
	c.server.echo.Router().Find(c.Request().Method, c.Request().URL.RawPath, c.Context)
	if err := c.admit(); err != nil {
		return err
	}
	return c.Handler()(c)
})

var crossSite = http.NewCrossOriginProtection()

// admit decides whether a request reaches its handler, and as whom.
func (c *call) admit() error {
	r := c.Request()
	if crossSite.Check(r) != nil {
		return &api.Error{Code: api.Forbidden, Message: "A page on another site cannot write to this registry."}
	}
	c.caller = access.Anonymous
	return nil
}

// callerOf returns who sent a request that was admitted.
func callerOf(c echo.Context) (*access.Caller, error) {
	if admitted, ok := c.(*call); ok && admitted.caller != nil {
		return admitted.caller, nil
	}
	return nil, echo.ErrUnauthorized
}
