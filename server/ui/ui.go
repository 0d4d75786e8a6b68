// Package ui serves the web pages under /ui/. They are rendered on the server, read through
// a registry.View with the caller's rights, and change nothing.
package ui

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry"
)

// Register adds the pages to e, whose router must see paths without a trailing slash.
// caller says who sent a request.
func Register(e *echo.Echo, reg *registry.Registry, caller func(echo.Context) (*access.Caller, error)) {
	e.GET("/ui", func(c echo.Context) error {
		who, err := caller(c)
		if err != nil {
			return err
		}
		names := reg.Read(c.Request().Context(), who).Subjects("", registry.Live, registry.Page{Limit: 50})
		return c.String(http.StatusOK, strings.Join(names, "\n"))
	})
}
