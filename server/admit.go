package server

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"runtime/debug"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
)

// epoch lets a request be timed by the monotonic clock alone, at half the cost of time.Now.
var epoch = time.Now()

// ServeHTTP is the one way in, for the API and the pages alike. It drives echo's router itself,
// because echo builds its chain of middleware anew for each request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Since(epoch)
	c := &call{Context: s.echo.AcquireContext(), server: s, registry: s.registry}
	c.Reset(r, w)
	defer c.finish(began)
	if s.draining.Load() {
		w.Header().Set("Connection", "close") // the client's next request goes to another node
	}
	if err := dispatch(c); err != nil {
		s.replyWithError(err, c)
	}
}

// finish is deferred, and recovers from a handler's panic.
func (c *call) finish(began time.Duration) {
	s, panicked := c.server, recover()
	aborted := panicked == http.ErrAbortHandler //nolint:errorlint // net/http compares it the same way
	if panicked != nil && !aborted {
		s.log.Error("a request panicked", "route", c.Path(), "panic", fmt.Sprint(panicked), "stack", string(debug.Stack()))
		aborted = c.Response().Committed
		s.replyWithError(&api.Error{Code: api.Internal, Message: "Internal error. The server's log has the cause."}, c)
	}
	c.releaseBody()
	took := time.Since(epoch) - began
	s.metrics.count(route{c.Request().Method, c.Path()}, c.Response().Status, took)
	if s.log.Enabled(c.ctx(), slog.LevelDebug) {
		c.logRequest(took)
	}
	s.echo.ReleaseContext(c.Context)
	if aborted {
		panic(http.ErrAbortHandler) // a reply that broke off must not look whole
	}
}

// logRequest leaves out the headers and the query, where a client may have put a secret.
func (c *call) logRequest(took time.Duration) {
	r, name := c.Request(), ""
	if c.caller != nil {
		name = c.caller.Name
	}
	c.server.log.Debug("request", "method", r.Method, "path", r.URL.Path, "status", c.Response().Status,
		"seconds", took.Seconds(), "caller", name, "remote", r.RemoteAddr)
}

var dispatch = canonicalPath(func(unrouted echo.Context) error {
	c := unrouted.(*call)
	c.server.echo.Router().Find(c.Request().Method, c.Request().URL.RawPath, c.Context)
	if path := c.Path(); path != healthPath && path != readyPath {
		if refusal := c.admit(); refusal != nil {
			return c.refuse(refusal)
		}
	}
	return c.Handler()(c)
})

var crossSite = http.NewCrossOriginProtection()

// admit decides whether a request reaches its handler, and as whom. Only then is its body read.
func (c *call) admit() *api.Error {
	r := c.Request()
	if crossSite.Check(r) != nil {
		return &api.Error{Code: api.Forbidden, Message: "A page on another site cannot write to this registry."}
	}
	if c.server.config.isPrivate() && mayBeRebound(r) {
		return &api.Error{Code: api.Forbidden, Message: "A browser must reach a registry without tokens as localhost or by its IP address. " +
			"To serve it under another name, start it with --auth-file or --allow-anonymous."}
	}
	if refusal := c.authenticate(); refusal != nil {
		return refusal
	}
	return c.receiveBody()
}

// mayBeRebound reports whether a browser came under a name that a foreign site could have pointed at
// this machine, which makes its pages same-origin. Other clients may use any name, as through a tunnel.
func mayBeRebound(r *http.Request) bool {
	if r.Header["Origin"] == nil && !strings.HasPrefix(header(r, "User-Agent"), "Mozilla/") {
		return false
	}
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	_, notAnAddress := netip.ParseAddr(host)
	return notAnAddress != nil && host != "localhost" && !strings.HasSuffix(host, ".localhost")
}

// header is Header.Get for a name that is already in canonical form.
func header(r *http.Request, name string) string {
	if values := r.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// The Basic challenge makes a browser ask for the token.
var challenge = []string{`Basic realm="registryd", charset="UTF-8"`}

func (c *call) authenticate() *api.Error {
	if c.server.tokens == nil {
		c.caller = access.Anonymous
		return nil
	}
	authorization := header(c.Request(), "Authorization")
	if c.caller = c.server.tokens.Load().Authenticate(authorization); c.caller != nil {
		return nil
	}
	c.Response().Header()["Www-Authenticate"] = challenge
	if authorization == "" {
		return &api.Error{Code: api.Unauthorized, Message: "This registry needs a token: send it as a Bearer token, or as the password of Basic authentication."}
	}
	return &api.Error{Code: api.Unauthorized, Message: "The token is not one of this registry's, or it was revoked."}
}

// callerOf returns who sent a request that was admitted.
func callerOf(c echo.Context) (*access.Caller, error) {
	if admitted, ok := c.(*call); ok && admitted.caller != nil {
		return admitted.caller, nil
	}
	return nil, echo.ErrUnauthorized
}
