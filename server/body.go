package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/semaphore"

	"github.com/registryd/registryd/api"
)

const (
	// lightBody is the size up to which a request never waits and is never refused for load.
	lightBody = 128 << 10
	// turnBytes is how much of a body one turn covers, so that the largest are worked on alone.
	turnBytes = 4 << 20
	// heavyWait is how long a heavy request waits for its turn.
	heavyWait = 30 * time.Second
)

// heavyRequests bounds the memory that large bodies take: their bytes while they arrive
// and wait, and the many times more that parsing and judging one needs.
type heavyRequests struct {
	turns           *semaphore.Weighted
	underWay, bytes atomic.Int64
}

func newHeavyRequests(config *Config) *heavyRequests {
	return &heavyRequests{turns: semaphore.NewWeighted(int64(config.MaxHeavyRequests))}
}

// received is a request's body, and what it holds of heavyRequests.
type received struct {
	buffer         *bytes.Buffer
	charged, turns int64
	// source is here to save an allocation.
	source io.LimitedReader
	// replay is the request's Body from here on.
	replay bufferedBody
}

type bufferedBody struct{ bytes.Reader }

func (*bufferedBody) Close() error { return nil }

func (r *received) bytes() []byte {
	if r == nil {
		return nil
	}
	return r.buffer.Bytes()
}

// receiveBody reads the whole body before any work starts, so that a slow sender holds nobody's turn.
func (c *call) receiveBody() *api.Error {
	r, config := c.Request(), &c.server.config
	if r.ContentLength == 0 {
		return nil
	}
	if r.ContentLength > int64(config.MaxBodyBytes) {
		return bodyTooLarge(config)
	}
	c.body = &received{buffer: buffers.Get().(*bytes.Buffer)}
	for body := c.body; body.source.N == 0; {
		body.source = io.LimitedReader{R: r.Body, N: lightBody}
		_, err := body.buffer.ReadFrom(&body.source)
		switch size := body.buffer.Len(); {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return &api.Error{Code: http.StatusRequestTimeout, Message: fmt.Sprintf(
				"The request did not arrive within the time limit for slow clients of %v (--client-timeout).", config.ClientTimeout)}
		case err != nil:
			return &api.Error{Code: api.BadRequest, Message: "The body could not be read: " + err.Error()}
		case size > config.MaxBodyBytes:
			return bodyTooLarge(config)
		case size > lightBody && !c.charge(int64(size)):
			return c.tooBusy(fmt.Sprintf("Large requests already hold their memory limit of %d bytes (--max-heavy-bytes).", config.MaxHeavyBytes))
		}
	}
	c.body.replay.Reset(c.body.bytes())
	r.Body = &c.body.replay
	if c.body.charged == 0 {
		return nil
	}
	return c.awaitTurn()
}

func bodyTooLarge(config *Config) *api.Error {
	return &api.Error{Code: api.TooLarge, Message: fmt.Sprintf("The body is over the body size limit of %d bytes (--max-body-bytes).", config.MaxBodyBytes)}
}

// charge counts the bytes that have arrived, and not those that a client only announces.
func (c *call) charge(size int64) bool {
	heavy := c.server.heavy
	total := heavy.bytes.Add(size - c.body.charged)
	if c.body.charged = size; total > int64(c.server.config.MaxHeavyBytes) {
		c.releaseBody() // at once, so that those which arrive beside it need not fail too
		return false
	}
	return true
}

func (c *call) awaitTurn() *api.Error {
	ctx, cancel := context.WithTimeout(c.ctx(), heavyWait)
	defer cancel()
	heavy, limit := c.server.heavy, int64(c.server.config.MaxHeavyRequests)
	turns := min(1+c.body.charged/turnBytes, limit)
	if heavy.turns.Acquire(ctx, turns) != nil {
		return c.tooBusy(fmt.Sprintf("This large request waited %v behind the limit of %d concurrent heavy requests (--max-heavy-requests).", heavyWait, limit))
	}
	c.body.turns = turns
	heavy.underWay.Add(1)
	c.Response().Before(c.endTurn) // nor does a slow reader hold a turn
	return nil
}

func (c *call) tooBusy(limit string) *api.Error {
	c.Response().Header().Set("Retry-After", "1")
	return &api.Error{Code: api.TooBusy, Message: limit + " Try again shortly."}
}

func (c *call) endTurn() {
	if c.body != nil && c.body.turns > 0 {
		c.server.heavy.underWay.Add(-1)
		c.server.heavy.turns.Release(c.body.turns)
		c.body.turns = 0
	}
}

func (c *call) releaseBody() {
	if c.body == nil {
		return
	}
	c.endTurn()
	if c.body.charged > 0 {
		c.server.heavy.bytes.Add(-c.body.charged)
	}
	c.body.replay.Reset(nil)
	release(c.body.buffer)
	c.body = nil
}

// refuse answers at once, and then throws away the rest of a large body. Many clients read
// nothing until they have sent it all, and would see a broken connection in place of the reason.
func (c *call) refuse(refusal *api.Error) error {
	c.releaseBody()
	r, response := c.Request(), c.Response()
	if r.ContentLength >= 0 && r.ContentLength <= lightBody || http.NewResponseController(response).EnableFullDuplex() != nil {
		return refusal
	}
	text, err := json.Marshal(refusal, encoding)
	if err != nil {
		return err
	}
	response.Header().Set("Connection", "close")
	response.Header().Set("Content-Length", strconv.Itoa(len(text)))
	if err := c.Blob(refusal.Code.Status(), confluentV1[0], text); err != nil {
		return err
	}
	response.Flush()
	_, err = io.Copy(io.Discard, r.Body) // ClientTimeout ends this
	return err
}
