package client_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
)

// stub is a node that answers as a test tells it to, and counts its requests.
type stub struct {
	*httptest.Server
	requests atomic.Int32
}

func newStub(t *testing.T, handle http.HandlerFunc) *stub {
	t.Helper()
	s := &stub{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handle(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func connect(t *testing.T, urls string, options ...client.Option) *client.Client {
	t.Helper()
	c, err := client.New(urls, append([]client.Option{client.WithRetries(2, time.Millisecond)}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func wantError(t *testing.T, err, sentinel error, parts ...string) {
	t.Helper()
	if err == nil || sentinel != nil && !errors.Is(err, sentinel) {
		t.Fatalf("got the error %v, want %v with %q", err, sentinel, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error %q lacks %q", err, part)
		}
	}
}

func TestFailoverStaysWithTheNodeThatAnswered(t *testing.T) {
	for name, failure := range map[string]http.HandlerFunc{
		"503":     answer(503, `{"error_code":503,"message":"database away"}`),
		"proxy":   answer(502, `<html>`),
		"hang-up": hangUp,
		"silence": hang,
	} {
		t.Run(name, func(t *testing.T) {
			bad, good := newStub(t, failure), newStub(t, answer(200, `["a"]`))
			c := connect(t, bad.URL+", "+good.URL+"/", client.WithTimeout(500*time.Millisecond))
			for range 3 {
				if subjects, err := c.Subjects(t.Context()); err != nil || len(subjects) != 1 {
					t.Fatal(subjects, err)
				}
			}
			if n := bad.requests.Load(); n != 1 {
				t.Errorf("the failed node got %d requests, want 1", n)
			}
		})
	}
}

func TestWhatIsRetried(t *testing.T) {
	list := func(c *client.Client) error { _, err := c.Subjects(t.Context()); return err }
	remove := func(c *client.Client) error { _, err := c.DeleteVersion(t.Context(), "s", api.Latest); return err }
	for name, test := range map[string]struct {
		node        http.HandlerFunc
		call        func(*client.Client) error
		requests    int32
		code        api.Code
		unavailable bool
	}{
		"an outage":                 {answer(503, `{"error_code":503,"message":"away"}`), list, 3, api.Unavailable, true},
		"a refusal":                 {answer(404, `{"error_code":40401,"message":"no"}`), list, 1, api.SubjectNotFound, false},
		"a page of another server":  {answer(200, `<html>`), list, 1, 0, false},
		"a delete that may be done": {hangUp, remove, 1, 0, true},
		"a throttled delete":        {answer(429, ``), remove, 3, api.TooBusy, true},
	} {
		t.Run(name, func(t *testing.T) {
			node := newStub(t, test.node)
			err := test.call(connect(t, node.URL))
			if err == nil || client.Code(err) != test.code || errors.Is(err, client.ErrUnavailable) != test.unavailable {
				t.Errorf("got %v (code %d)", err, client.Code(err))
			}
			if n := node.requests.Load(); n != test.requests {
				t.Errorf("got %d requests, want %d", n, test.requests)
			}
		})
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	target := newStub(t, answer(200, `[1]`))
	node := newStub(t, http.RedirectHandler(target.URL, http.StatusFound).ServeHTTP)
	_, err := connect(t, node.URL).DeleteSubject(t.Context(), "s")
	wantError(t, err, nil, "redirect to "+target.URL)
}

func TestDeadlineEndsACall(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := connect(t, newStub(t, hang).URL).Subjects(ctx)
	wantError(t, err, context.DeadlineExceeded)
}

func TestRefuseStale(t *testing.T) {
	node := newStub(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(api.StaleHeader, "true")
		fmt.Fprint(w, `[]`)
	})
	if _, err := connect(t, node.URL).Subjects(t.Context()); err != nil {
		t.Fatal(err)
	}
	_, err := connect(t, node.URL, client.RefuseStale()).Export(t.Context())
	wantError(t, err, client.ErrStale)
}

func TestCredentialsAreSent(t *testing.T) {
	node := newStub(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "[%q]", r.Header.Get("Authorization")) })
	withUser := strings.Replace(node.URL, "//", "//ann:p%40ss@", 1)
	for want, c := range map[string]*client.Client{
		"Basic YW5uOnBAc3M=": connect(t, withUser),
		"Basic Ym9iOng=":     connect(t, withUser, client.WithBasicAuth("bob", "x")),
		"Bearer abc":         connect(t, node.URL, client.WithBearerToken("abc")),
	} {
		if got, err := c.Subjects(t.Context()); err != nil || got[0] != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestCredentialsStayOutOfErrors(t *testing.T) {
	const secret = "hunter2"
	echo := newStub(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
	})
	host := strings.TrimPrefix(newStub(t, hangUp).URL, "http://")
	for _, test := range []struct{ url, token string }{
		{url: "http://ann:" + secret + "@" + host},
		{url: "http://" + secret + "@" + host},
		{url: "ann:" + secret + "@" + host},
		{url: "http://ann:" + secret + "/x@" + host},
		{url: "http://ann:" + secret + "%zz@" + host},
		{url: "http://ann:" + secret + ",x@" + host},
		{url: "http://" + host + "/" + secret + "@" + host},
		{url: "http://" + host + "?token=" + secret},
		{url: echo.URL, token: secret},
		{url: echo.URL, token: secret + "\n"},
	} {
		c, err := client.New(test.url, client.WithRetries(0, 0), client.WithBearerToken(test.token))
		if err == nil {
			_, err = c.Subjects(t.Context())
		}
		if err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: got the error %v", test.url, err)
		}
	}
}

func TestTLS(t *testing.T) {
	node := httptest.NewUnstartedServer(answer(200, `[]`))
	node.Config.ErrorLog = log.New(io.Discard, "", 0)
	node.StartTLS()
	defer node.Close()
	_, err := connect(t, node.URL).Subjects(t.Context())
	wantError(t, err, nil, "certificate")

	roots := x509.NewCertPool()
	roots.AddCert(node.Certificate())
	if _, err := connect(t, node.URL, client.WithTLS(&tls.Config{RootCAs: roots})).Subjects(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestExportOutlastsTheTimeout(t *testing.T) {
	node := newStub(t, func(w http.ResponseWriter, _ *http.Request) {
		for range 8 {
			fmt.Fprintln(w, "{}")
			_ = http.NewResponseController(w).Flush()
			time.Sleep(100 * time.Millisecond)
		}
	})
	export, err := connect(t, node.URL, client.WithTimeout(600*time.Millisecond)).Export(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer export.Close()
	if body, err := io.ReadAll(export); err != nil || len(body) != 8*3 {
		t.Fatalf("got %q, %v", body, err)
	}
}
