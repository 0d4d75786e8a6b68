package server

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry"
)

var (
	staleValue = []string{"true"}
	// A message may quote a name that is not UTF-8.
	encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
)

// unchunked is the size up to which net/http works out Content-Length by itself.
const unchunked = 2048

func (c *call) send(status int, body []byte) error {
	header := c.Response().Header()
	header["Content-Type"] = c.mediaType
	if c.stale {
		header[api.StaleHeader] = staleValue
	}
	if len(body) >= unchunked {
		header["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	c.Response().WriteHeader(status)
	_, err := c.Response().Write(body)
	return err
}

// reply sends a handler's result: err if there is one, and otherwise value as JSON.
func reply[T any](c *call, value T, err error) error {
	if err != nil {
		return err
	}
	return sendJSON(c, http.StatusOK, value)
}

func sendJSON[T any](c *call, status int, value T) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer release(buffer)
	if err := json.MarshalWrite(buffer, value, encoding); err != nil {
		return err
	}
	return c.send(status, buffer.Bytes())
}

// replyWithError gives every failure Confluent's body, unknown routes included.
func (s *Server) replyWithError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	failure, ok := errors.AsType[*api.Error](err)
	if routing, isRouting := errors.AsType[*echo.HTTPError](err); isRouting {
		failure = &api.Error{Code: api.Code(routing.Code), Message: fmt.Sprintf("HTTP %d %s", routing.Code, http.StatusText(routing.Code))}
	} else if !ok {
		if c.Request().Context().Err() == nil {
			s.log.Error("a request failed", "method", c.Request().Method, "route", c.Path(), "error", err)
		}
		failure = &api.Error{Code: api.Internal, Message: "Internal error. The server's log has the cause."}
	}
	mediaType, ok := negotiate(c.Request().Header.Get("Accept"))
	if !ok {
		mediaType = confluentV1
	}
	_ = sendJSON(&call{Context: c, mediaType: mediaType}, failure.Code.Status(), failure) // the client has gone
}

// fields picks what a reply says of a record besides its GUID and content. Confluent's endpoints differ.
type fields uint8

const (
	withSubject fields = 1 << iota
	withVersion
	withID
	withState
	wholeVersion = withSubject | withVersion | withID | withState
)

// appendRecord writes an api.Version around the content, which is already encoded.
func appendRecord(b []byte, r *registry.Record, shown fields, maxID int) []byte {
	b = append(b, '{')
	if shown&withSubject != 0 {
		b = append(appendString(append(b, `"subject":`...), r.Subject), ',')
	}
	if shown&withVersion != 0 {
		b = append(strconv.AppendInt(append(b, `"version":`...), int64(r.Version), 10), ',')
	}
	if shown&withID != 0 {
		b = append(strconv.AppendInt(append(b, `"id":`...), int64(r.ID), 10), ',')
	}
	b = append(registry.AppendGUID(append(b, `"guid":"`...), r.GUID), `",`...)
	b = append(b, r.Fields...)
	if shown&withState != 0 {
		b = strconv.AppendInt(append(b, `,"ts":`...), r.Timestamp, 10)
		b = strconv.AppendBool(append(b, `,"deleted":`...), r.Deleted)
	}
	if maxID > 0 {
		b = strconv.AppendInt(append(b, `,"maxId":`...), int64(maxID), 10)
	}
	if len(r.Aliases) > 0 {
		b = append(b, `,"aliases":`...)
		for i, alias := range r.Aliases {
			b = appendString(append(b, "[,"[min(i, 1)]), alias)
		}
		b = append(b, ']')
	}
	return append(b, '}')
}

func appendString(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // stored names are valid UTF-8
	return b
}

// sendRecord sends a record in the form that the format parameters ask for.
func (c *call) sendRecord(v *registry.View, r registry.Record, shown fields, maxID int) error {
	r, err := c.render(v, r)
	if err != nil {
		return err
	}
	buffer := buffers.Get().(*bytes.Buffer)
	defer release(buffer)
	buffer.Grow(len(r.Fields) + len(r.Subject) + 256)
	return c.send(http.StatusOK, appendRecord(buffer.AvailableBuffer(), &r, shown, maxID))
}

// sendText sends a record's bare schema.
func (c *call) sendText(v *registry.View, r registry.Record) error {
	r, err := c.render(v, r)
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, []byte(r.Text))
}

func (c *call) render(v *registry.View, r registry.Record) (registry.Record, error) {
	return v.Render(r, c.query("format"), c.query("referenceFormat"))
}
