// Package ui serves the web pages under /ui/. They are rendered on the server, read through
// a registry.View with the caller's rights, and change nothing.
package ui

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry"
)

// patience is how long a page spends on verdicts, or waits for the search index, before it shows what it has.
const patience = time.Second

// Register adds the pages to e, whose router must see paths without a trailing slash.
// caller says who sent a request. The server must have limited the request's body.
func Register(e *echo.Echo, reg *registry.Registry, caller func(echo.Context) (*access.Caller, error)) {
	browser := registry.NewBrowser()
	read := []string{http.MethodGet, http.MethodHead}
	form := []string{http.MethodGet, http.MethodHead, http.MethodPost}
	for _, route := range []struct {
		methods []string
		path    string
		page    func(*request) error
	}{
		{read, "/ui", subjects},
		{read, "/ui/subject", subjectPage},
		{read, "/ui/source", rawSource},
		{read, "/ui/compare", compare},
		{form, "/ui/try", try},
		{form, "/ui/decode", decode},
		{read, "/ui/activity", activity},
		{read, "/ui/*", noPage},
	} {
		e.Match(route.methods, route.path, func(c echo.Context) error {
			who, err := caller(c)
			if err != nil {
				return err
			}
			r := &request{Context: c, registry: reg, browser: browser, caller: who, view: reg.Read(c.Request().Context(), who)}
			return r.serve(route.page)
		})
	}
	e.Match(read, "/ui/assets/:name", asset)
}

// request is one visit to a page.
type request struct {
	echo.Context
	registry *registry.Registry
	browser  *registry.Browser
	caller   *access.Caller
	view     *registry.View
	form     url.Values
	// deadline ends the time for verdicts. The first one sets it.
	deadline time.Time
}

func (r *request) serve(page func(*request) error) error {
	protect(r.Response().Header())
	if r.view.Stale {
		r.Response().Header().Set(api.StaleHeader, "true")
	}
	err := r.readForm()
	if err == nil {
		err = page(r)
	}
	if failure, ok := errors.AsType[*api.Error](err); ok {
		status := failure.Code.Status()
		return r.render(status, "error", http.StatusText(status), failure.Message)
	}
	return err
}

func (r *request) readForm() error {
	// This lifts ParseForm's own limit, which is below the server's.
	r.Request().Body = http.MaxBytesReader(r.Response(), r.Request().Body, math.MaxInt64)
	if err := r.Request().ParseForm(); err != nil {
		return badRequest("The form could not be read: %v.", err)
	}
	r.form = r.Request().Form
	return nil
}

func badRequest(format string, args ...any) error {
	return &api.Error{Code: api.BadRequest, Message: fmt.Sprintf(format, args...)}
}

func noPage(*request) error {
	return &api.Error{Code: http.StatusNotFound, Message: "There is no such page."}
}

func (r *request) hasToken() bool { return r.caller != access.Anonymous }

// number returns a positive parameter, or 0 if it is absent or anything else.
func (r *request) number(name string) int {
	n, err := strconv.ParseInt(strings.TrimSpace(r.form.Get(name)), 10, 32)
	if err != nil {
		return 0
	}
	return int(max(n, 0))
}

// text returns a text area's content, without the carriage returns that browsers add.
func (r *request) text(name string) string {
	return strings.ReplaceAll(r.form.Get(name), "\r\n", "\n")
}

// verdict returns nil where the versions cannot be compared, or the page's time for that is spent.
func (r *request) verdict(writer, reader registry.Stub) *report.Verdict {
	if r.deadline.IsZero() {
		r.deadline = time.Now().Add(patience)
	}
	if verdict, ok := r.browser.Verdict(r.view, writer, reader, r.deadline); ok {
		return &verdict
	}
	return nil
}

// statusOf is the status of a page that shows an error beside its form. Finding
// fault with the input is the page's job, so only what kept it from that counts.
func statusOf(err error) int {
	if failure, ok := errors.AsType[*api.Error](err); ok && (failure.Code == api.Unavailable || failure.Code == api.Forbidden) {
		return failure.Code.Status()
	}
	return http.StatusOK
}
