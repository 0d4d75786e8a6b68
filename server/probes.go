package server

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// The probes need no token.
const (
	healthPath = "/healthz"
	readyPath  = "/readyz"
)

func health(c echo.Context) error { return c.String(http.StatusOK, "ok\n") }

// ready stays 200 while the database is away: every node would fail together, and memory still answers reads.
func (s *Server) ready(c echo.Context) error {
	switch {
	case s.draining.Load():
		return c.String(http.StatusServiceUnavailable, "draining\n")
	case s.registry.Status().DatabaseAway:
		return c.String(http.StatusOK, "ok, from memory: the database is away\n")
	default:
		return health(c)
	}
}
