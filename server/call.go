package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry"
)

// call is one request.
type call struct {
	echo.Context
	server   *Server
	registry *registry.Registry
	caller   *access.Caller
	// body is nil if the request has none.
	body *received
	// mediaType is the content type of the reply.
	mediaType []string
	// stale says that the reply comes from memory while the database is away.
	stale bool
}

// handle does what every API request needs before its handler.
func handle(handler func(*call) error) echo.HandlerFunc {
	return func(admitted echo.Context) error {
		c := admitted.(*call)
		// echo lets the last parameter swallow slashes.
		if values := c.ParamValues(); len(values) > 0 && strings.Contains(values[len(values)-1], "/") {
			return echo.ErrNotFound
		}
		mediaType, ok := negotiate(header(c.Request(), "Accept"))
		if !ok {
			return &api.Error{Code: http.StatusNotAcceptable, Message: "Replies are JSON, which the Accept header rules out."}
		}
		c.mediaType = mediaType
		return handler(c)
	}
}

func (c *call) ctx() context.Context { return c.Request().Context() }

// view returns the registry with every acknowledged write in it.
func (c *call) view() *registry.View {
	v := c.registry.Read(c.ctx(), c.caller)
	c.stale = v.Stale
	return v
}

func (c *call) subject() string { return unescape(c.Param("subject")) }

func (c *call) version() (int, error) {
	text := unescape(c.Param("version"))
	if strings.EqualFold(text, "latest") {
		return api.Latest, nil
	}
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil || number < 1 && number != api.Latest {
		return 0, &api.Error{Code: api.InvalidVersion, Message: fmt.Sprintf(
			`The specified version '%s' is not a valid version id. Allowed values are between [1, 2^31-1] and the string "latest"`, text)}
	}
	return int(number), nil
}

func (c *call) query(name string) string {
	if c.Request().URL.RawQuery == "" {
		return ""
	}
	return c.QueryParam(name)
}

func (c *call) flag(name string) bool { return strings.EqualFold(c.query(name), "true") }

// number reads an optional integer parameter.
func (c *call) number(name string) (int, error) {
	text := c.query(name)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, &api.Error{Code: api.BadRequest, Message: fmt.Sprintf("The parameter %s must be an integer.", name)}
	}
	return n, nil
}

// page reads offset and limit. If most is positive, it is both the default limit and the highest.
func (c *call) page(most int) (page registry.Page, err error) {
	if page.Offset, err = c.number("offset"); err != nil {
		return page, err
	}
	if page.Limit, err = c.number("limit"); page.Limit <= 0 || most > 0 && page.Limit > most {
		page.Limit = most
	}
	return page, err
}

func (c *call) show() registry.Show {
	switch {
	case c.flag("deletedOnly"):
		return registry.DeletedOnly
	case c.flag("deleted"):
		return registry.LiveAndDeleted
	default:
		return registry.Live
	}
}

// maxPooledBuffer keeps a rare large body from staying in memory.
const maxPooledBuffer = 1 << 20

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func release(b *bytes.Buffer) {
	if b.Cap() <= maxPooledBuffer {
		b.Reset()
		buffers.Put(b)
	}
}

var lastDuplicateWins = jsontext.AllowDuplicateNames(true)

// decode reads the request's JSON body.
func decode[T any](c *call) (body T, err error) {
	if !isReadable(header(c.Request(), "Content-Type")) {
		return body, &api.Error{Code: http.StatusUnsupportedMediaType, Message: "Send the body as application/json or " + confluentV1[0] + "."}
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(c.body.bytes(), []byte("\ufeff")))
	if len(text) == 0 || string(text) == "null" {
		return body, &api.Error{Code: api.MissingBody, Message: "The request needs a JSON body."}
	}
	if limit := max(c.server.config.MaxBodyBytes/bytesPerValue, lightBody); hasMoreValues(text, limit) {
		return body, &api.Error{Code: api.TooLarge, Message: fmt.Sprintf(
			"The body is over the limit of %d JSON values, which grows with --max-body-bytes.", limit)}
	}
	if err := json.Unmarshal(text, &body, lastDuplicateWins); err != nil {
		return body, &api.Error{Code: api.BadRequest, Message: "The body is not valid: " + explain(err)}
	}
	return body, nil
}

// bytesPerValue sets the limit on a body's JSON values. An empty object takes 3 bytes to send and hundreds to hold.
const bytesPerValue = 64

// hasMoreValues counts up to the first syntax error, where decoding stops too. A schema's text is one value.
func hasMoreValues(text []byte, limit int) bool {
	if len(text) <= 2*limit {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), lastDuplicateWins)
	for values := 0; values <= limit; {
		token, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		if inside, read := decoder.StackIndex(decoder.StackDepth()); token.Kind() != '{' && token.Kind() != '[' && (inside != '{' || read%2 == 0) {
			values++ // at its end, and not for a member's name
		}
	}
	return true
}

// explain words a decoding error in terms of the JSON and not of Go's types.
func explain(err error) string {
	mistyped, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return strings.TrimPrefix(err.Error(), "jsontext: ")
	case mistyped.JSONPointer.LastToken() == "schema":
		return fmt.Sprintf("%s must be a string that holds the schema's text", mistyped.JSONPointer)
	case mistyped.JSONPointer == "":
		return "it must be a JSON object"
	default:
		return fmt.Sprintf("%s has a value of the wrong type", mistyped.JSONPointer)
	}
}
