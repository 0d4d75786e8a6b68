// Package client is the Go library for registryd and any other registry that speaks
// Confluent's API.
//
// A [Client] makes the REST calls and remembers what each ID means. A [Serde] writes and
// reads records of one Go type, each framed with the ID of the schema that wrote it, and
// a [Decoder] only reads them. This package handles Avro; packages protoserde and
// jsonserde make the same types for Protobuf and JSON Schema.
//
// Everything here is safe for concurrent use.
package client

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// Client talks to one registry, which may have several nodes. Share one in a program,
// so that its serdes share connections and cached schemas.
type Client struct {
	settings
	nodes []node
	// preferred is the index of the node that answered last.
	preferred atomic.Int32
	schemas   schemaCache
	counters  counters
}

// node is one address of the registry. Credentials are kept out of url, which errors print.
type node struct {
	url           string
	authorization string
}

type settings struct {
	http          *http.Client
	tls           *tls.Config
	authorization func(context.Context) (string, error)
	timeout       time.Duration
	retries       int
	backoff       time.Duration
	refuseStale   bool
	cacheBytes    int
	missTTL       time.Duration
}

// Option changes how a Client works.
type Option func(*settings)

// WithBasicAuth sends a user name and password, in place of any in the URL.
func WithBasicAuth(user, password string) Option {
	return func(s *settings) {
		s.authorization = func(context.Context) (string, error) { return basicAuth(user, password), nil }
	}
}

// WithBearerToken sends a fixed token.
func WithBearerToken(token string) Option {
	return WithTokenSource(func(context.Context) (string, error) { return token, nil })
}

// WithTokenSource asks for a bearer token before each request, for tokens that expire.
func WithTokenSource(token func(context.Context) (string, error)) Option {
	return func(s *settings) {
		s.authorization = func(ctx context.Context) (string, error) {
			t, err := token(ctx)
			return "Bearer " + t, err
		}
	}
}

// WithTLS sets the trusted authorities or a client certificate.
func WithTLS(config *tls.Config) Option { return func(s *settings) { s.tls = config } }

// WithHTTPClient sends requests through the given client. It cannot be combined with WithTLS.
func WithHTTPClient(c *http.Client) Option { return func(s *settings) { s.http = c } }

// WithTimeout limits each attempt of a request. The default is 10 seconds.
func WithTimeout(d time.Duration) Option { return func(s *settings) { s.timeout = d } }

// WithRetries sets how often a request is repeated after every node has failed it, and the
// first pause, which doubles each time. The defaults are 3 and 100 milliseconds.
func WithRetries(retries int, backoff time.Duration) Option {
	return func(s *settings) { s.retries, s.backoff = retries, backoff }
}

// RefuseStale turns a reply that a node gave while its database was away into [ErrStale].
func RefuseStale() Option { return func(s *settings) { s.refuseStale = true } }

// WithCacheSize bounds the bytes of schema text that the client keeps. The default is 64 MiB.
func WithCacheSize(bytes int) Option { return func(s *settings) { s.cacheBytes = bytes } }

// WithMissTTL sets how long an unknown ID is refused without asking again. The default is 2 seconds.
func WithMissTTL(d time.Duration) Option { return func(s *settings) { s.missTTL = d } }

// New returns a client for the registry at urls: one URL, or several nodes of the same registry
// separated by commas. A URL may hold a user and password, and a path. New makes no request.
func New(urls string, options ...Option) (*Client, error) {
	c := &Client{settings: settings{
		timeout:    10 * time.Second,
		retries:    3,
		backoff:    100 * time.Millisecond,
		cacheBytes: 64 << 20,
		missTTL:    2 * time.Second,
	}}
	for _, option := range options {
		option(&c.settings)
	}
	if c.timeout <= 0 || c.retries < 0 || c.backoff < 0 {
		return nil, errors.New("the timeout must be positive, and the retries and backoff not negative")
	}
	for i, raw := range strings.Split(urls, ",") {
		n, ok := parseNode(strings.TrimSpace(raw))
		if !ok {
			// The text is not quoted, as it may hold a password.
			return nil, fmt.Errorf("registry URL %d is not of the form http[s]://[user:password@]host[:port][/path]; "+
				"percent-encode any punctuation in a password", i+1)
		}
		c.nodes = append(c.nodes, n)
	}
	if c.http != nil && c.tls != nil {
		return nil, errors.New("WithTLS cannot be combined with WithHTTPClient: set TLS on that client's transport")
	}
	if c.http == nil {
		c.http = newHTTPClient(c.tls)
	}
	return c, nil
}

func parseNode(raw string) (node, bool) {
	u, err := url.Parse(raw)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" ||
		strings.ContainsAny(raw, "?#") || strings.Contains(u.Path, "@") {
		return node{}, false
	}
	var n node
	if u.User != nil {
		password, _ := u.User.Password()
		n.authorization = basicAuth(u.User.Username(), password)
		u.User = nil
	}
	n.url = strings.TrimRight(u.String(), "/")
	return n, true
}

func basicAuth(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func newHTTPClient(config *tls.Config) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			TLSClientConfig:     config,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 32,
			IdleConnTimeout:     90 * time.Second,
		},
		// Following a redirect can turn a write into a GET that reports success.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Close drops the idle connections. The client stays usable.
func (c *Client) Close() { c.http.CloseIdleConnections() }
