package ui

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/schema"
)

//go:embed templates assets
var files embed.FS

// maxText is how many bytes of a line, a doc or a message are shown.
const maxText = 2000

var formatNames = map[schema.Type]string{schema.Avro: "Avro", schema.Protobuf: "Protobuf", schema.JSON: "JSON Schema"}

// templates are parsed for the first visitor, not at start-up.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"link":    link,
		"clip":    clip,
		"json":    jsonBlock,
		"marshal": marshalBlock,
		"format":  func(t schema.Type) string { return formatNames[t] },
		"formats": func() map[schema.Type]string { return formatNames },
		"count":   func(n int) string { return humanize.Comma(int64(n)) },
		"hex":     func(b []byte) string { return clip(fmt.Sprintf("% x", b[:min(len(b), maxText)])) },
	}).ParseFS(files, "templates/*.html"))
})

// layout is what surrounds every page.
type layout struct {
	Title, Section string
	// Caller is empty without tokens.
	Caller string
	Stale  bool
}

// render sends the named template inside the layout.
func (r *request) render(status int, name, title string, data any) error {
	around := layout{Title: title, Section: name, Stale: r.view.Stale}
	if r.hasToken() {
		around.Caller = r.caller.Name
	}
	var page bytes.Buffer
	for _, part := range []struct {
		name string
		data any
	}{{"top", around}, {name, data}, {"bottom", nil}} {
		if err := templates().ExecuteTemplate(&page, part.name, part.data); err != nil {
			return err
		}
	}
	return r.HTMLBlob(status, page.Bytes())
}

func protect(h http.Header) {
	h.Set("Content-Security-Policy",
		"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "private, no-cache")
}

func asset(c echo.Context) error {
	name := c.Param("name")
	content, err := files.ReadFile("assets/" + name)
	if err != nil {
		return echo.ErrNotFound
	}
	protect(c.Response().Header())
	c.Response().Header().Set("ETag", fmt.Sprintf(`"%.8x"`, sha256.Sum256(content)))
	http.ServeContent(c.Response(), c.Request(), name, time.Time{}, bytes.NewReader(content))
	return nil
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}
