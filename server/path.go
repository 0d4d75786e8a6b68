package server

import (
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/subject"
)

// errNoContextPrefix keeps a push or an import from landing in the default context unnoticed.
var errNoContextPrefix = &api.Error{
	Code:    api.BadRequest,
	Message: "This call spans all contexts. Take /contexts/NAME out of the URL, and write subjects as :.NAME:subject.",
}

// canonicalPath prepares a URL for routing. The router gets the path still escaped, so that a
// subject may hold "%2F", without empty segments, and with a /contexts/{name} prefix moved into the subject.
func canonicalPath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		u := c.Request().URL
		if u.RawPath == "" {
			u.RawPath = u.EscapedPath()
		}
		if path := u.RawPath; strings.HasSuffix(path, "/") || strings.Contains(path, "//") || strings.HasPrefix(path, "/contexts/") {
			segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
			if len(segments) > 2 && segments[0] == "contexts" {
				context, err := parseContext(unescape(segments[1]))
				if err != nil {
					return err
				}
				if segments[2] == "api" && !slices.Contains(segments[2:], "subjects") {
					return errNoContextPrefix
				}
				segments = intoContext(context, segments[2:], u)
			}
			u.RawPath = "/" + strings.Join(segments, "/")
		}
		return next(c)
	}
}

// unescape decodes a segment of a path that net/http has already found well-formed.
func unescape(segment string) string {
	decoded, _ := url.PathUnescape(segment)
	return decoded
}

func parseContext(text string) (string, error) {
	context, ok := subject.ParseContext(text)
	if !ok {
		return "", &api.Error{Code: api.BadRequest, Message: "A context's name cannot contain a colon."}
	}
	return context, nil
}

// intoContext qualifies the subject that a request names, in its path or its query.
func intoContext(context string, segments []string, u *url.URL) []string {
	qualify := func(name string) string {
		if subject.IsQualified(name) || strings.HasPrefix(name, subject.AnyContext) {
			return name
		}
		return ":" + context + ":" + name
	}
	qualifyParameter := func(key string) {
		query := u.Query()
		query.Set(key, qualify(query.Get(key)))
		u.RawQuery = query.Encode()
	}
	switch first := segments[0]; {
	case len(segments) == 1 && (first == "config" || first == "mode"):
		return append(segments, url.PathEscape(qualify("")))
	case len(segments) == 1 && (first == "subjects" || first == "schemas"):
		qualifyParameter("subjectPrefix")
	case first == "schemas":
		qualifyParameter("subject")
	default:
		i := slices.IndexFunc(segments, func(s string) bool { return s == "subjects" || s == "config" || s == "mode" })
		if i >= 0 && i+1 < len(segments) {
			segments[i+1] = url.PathEscape(qualify(unescape(segments[i+1])))
		}
	}
	return segments
}
