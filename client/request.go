package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/registryd/registryd/api"
)

const (
	maxBackoff    = 5 * time.Second
	maxReplyBytes = 1 << 30
	maxErrorBytes = 1 << 20
)

// Param is a query parameter of a call. Each call lists those that it takes.
type Param struct{ Name, Value string }

// The parameters that have no argument.
var (
	// Deleted includes soft-deleted versions.
	Deleted = Param{"deleted", "true"}
	// Permanent removes for good what was soft-deleted before.
	Permanent = Param{"permanent", "true"}
	// Normalize compares and stores the schema in its normalized form.
	Normalize = Param{"normalize", "true"}
	// Force skips the compatibility check, or enters IMPORT mode although subjects exist.
	Force = Param{"force", "true"}
	// LatestOnly leaves out all but each subject's latest version.
	LatestOnly = Param{"latestOnly", "true"}
	// DefaultToGlobal answers with the inherited setting where a subject has none.
	DefaultToGlobal = Param{"defaultToGlobal", "true"}
)

// Prefix keeps the subjects that start with prefix. ":*:" stands for every context.
func Prefix(prefix string) Param { return Param{"subjectPrefix", prefix} }

// Under looks an ID up in the context of a subject, or in a context given as ":.name:".
func Under(subject string) Param { return Param{"subject", subject} }

type request struct {
	method string
	// path holds the segments, unescaped.
	path   []string
	params []Param
	body   any
}

func get(params []Param, path ...string) request {
	return request{method: http.MethodGet, path: path, params: params}
}

func (r request) target() (string, error) {
	var target string
	for _, segment := range r.path {
		if segment == "" {
			return "", errors.New("the subject or name is empty")
		}
		target += "/" + url.PathEscape(segment)
	}
	query := url.Values{}
	for _, p := range r.params {
		query.Add(p.Name, p.Value)
	}
	if len(query) > 0 {
		target += "?" + query.Encode()
	}
	return target, nil
}

// call sends a request and decodes its JSON reply.
func call[T any](ctx context.Context, c *Client, r request) (T, error) {
	var result T
	err := c.send(ctx, r, func(reply *reply) error {
		defer reply.Close()
		body, err := io.ReadAll(io.LimitReader(reply.body, maxReplyBytes))
		if err != nil {
			return &transientError{cause: err}
		}
		if reply.status == http.StatusNoContent {
			return nil
		}
		if err := json.Unmarshal(body, &result); err != nil {
			return fmt.Errorf("%s did not answer as a schema registry does: %w", reply.node, err)
		}
		return nil
	})
	return result, err
}

// transientError is a failure that another node or a later attempt may not have.
type transientError struct {
	cause error
	// untouched says that the registry has certainly not acted on the request.
	untouched  bool
	retryAfter time.Duration
}

func (e *transientError) Error() string   { return ErrUnavailable.Error() + ": " + e.cause.Error() }
func (e *transientError) Unwrap() []error { return []error{ErrUnavailable, e.cause} }

// send tries each node in turn, pausing between rounds, and gives the first good reply to consume.
func (c *Client) send(ctx context.Context, r request, consume func(*reply) error) error {
	target, err := r.target()
	if err != nil {
		return err
	}
	var body []byte
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return err
		}
	}
	first, backoff := int(c.preferred.Load()), c.backoff
	for attempt := 1; ; attempt++ {
		index := (first + attempt - 1) % len(c.nodes)
		reply, err := c.attempt(ctx, c.nodes[index], r.method, target, body)
		if err == nil {
			err = consume(reply)
		}
		failure, transient := errors.AsType[*transientError](err)
		if !transient {
			c.preferred.Store(int32(index))
			return err
		}
		// Repeating a delete of "latest" whose reply was lost would delete a second version.
		unsafeToRepeat := r.method == http.MethodDelete && !failure.untouched
		if unsafeToRepeat || ctx.Err() != nil || attempt == len(c.nodes)*(c.retries+1) {
			return err
		}
		if attempt%len(c.nodes) == 0 {
			pause := min(max(backoff/2+rand.N(backoff/2+1), failure.retryAfter), maxBackoff)
			backoff = min(2*backoff, maxBackoff)
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return fmt.Errorf("%w (%w)", err, ctx.Err())
			}
		}
	}
}

// reply is a successful response whose body is still to be read.
type reply struct {
	node   string
	status int
	body   io.ReadCloser
	// deadline cancels the request when the attempt has taken too long.
	deadline *time.Timer
	cancel   context.CancelCauseFunc
}

func (r *reply) Close() error {
	r.deadline.Stop()
	defer r.cancel(nil)
	if r.body == nil {
		return nil
	}
	return r.body.Close()
}

func (c *Client) attempt(ctx context.Context, n node, method, target string, body []byte) (_ *reply, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	r := &reply{node: n.url, cancel: cancel}
	r.deadline = time.AfterFunc(c.timeout, func() { cancel(fmt.Errorf("no answer within %v", c.timeout)) })
	defer func() {
		if err != nil {
			r.Close()
		}
	}()

	req, err := c.newRequest(ctx, n, method, target, body)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(req) //nolint:bodyclose // The reply owns the body.
	if err != nil {
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			return nil, err
		}
		op, _ := errors.AsType[*net.OpError](err)
		return nil, &transientError{cause: err, untouched: op != nil && op.Op == "dial"}
	}
	r.status, r.body = response.StatusCode, response.Body
	if r.status/100 != 2 {
		return nil, refusal(n, response)
	}
	if c.refuseStale && response.Header.Get(api.StaleHeader) == "true" {
		return nil, &transientError{cause: ErrStale}
	}
	return r, nil
}

func (c *Client) newRequest(ctx context.Context, n node, method, target string, body []byte) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, method, n.url+target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "registryd-go")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	authorization := n.authorization
	if c.authorization != nil {
		if authorization, err = c.authorization(ctx); err != nil {
			return nil, fmt.Errorf("getting a token: %w", err)
		}
	}
	if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	return req, nil
}

var transientStatuses = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
	http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// refusal turns a failed response into an error that holds an *api.Error.
func refusal(n node, response *http.Response) error {
	var refused api.Error
	err := json.NewDecoder(io.LimitReader(response.Body, maxErrorBytes)).Decode(&refused)
	if err != nil || refused.Code == 0 {
		// A proxy's page is not quoted: it may echo the request's credentials.
		refused = api.Error{Code: api.Code(response.StatusCode), Message: n.url + " answered " + response.Status}
		if location, err := response.Location(); err == nil {
			refused.Message += fmt.Sprintf(", a redirect to %s://%s%s", location.Scheme, location.Host, location.Path)
		}
	}
	if !slices.Contains(transientStatuses, response.StatusCode) {
		return &refused
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &transientError{
		cause:      &refused,
		untouched:  response.StatusCode == http.StatusTooManyRequests,
		retryAfter: time.Duration(seconds) * time.Second,
	}
}
