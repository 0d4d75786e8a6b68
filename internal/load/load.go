// Package load drives a registry with requests, for benchmarks. It writes HTTP by hand and
// reads little of each reply, because it shares the machine's cores with the server that it measures.
package load

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Unique in a request's path or body becomes a number that no other request has.
// It is as wide as the number, so the request's length does not change.
const Unique = "@@UNIQUE-NUMBER@"

const replyTimeout = 30 * time.Second

// serial starts at the time, so that a registry that outlives a run sees no number twice.
var serial atomic.Int64

func init() { serial.Store(time.Now().UnixMicro()) }

// Request is one call.
type Request struct {
	Method, Path, Body string
}

// Target is a registry on this machine.
type Target struct {
	// Address is host:port.
	Address string
	// Token, if set, is sent as a bearer token.
	Token string
}

// ParseTarget reads an http:// URL, whose password is the token. Only loopback hosts are
// taken, since a run fills its registry with junk.
func ParseTarget(text string) (Target, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" || u.Port() == "" || u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback() {
		return Target{}, errors.New("a target is the URL of a throw-away registry on loopback, such as http://127.0.0.1:8081")
	}
	token, _ := u.User.Password()
	return Target{u.Host, token}, nil
}

func (t Target) encode(r Request) []byte {
	var authorization string
	if t.Token != "" {
		authorization = "Authorization: Bearer " + t.Token + "\r\n"
	}
	return fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: %s\r\n%sContent-Type: application/vnd.schemaregistry.v1+json\r\nContent-Length: %d\r\n\r\n%s",
		r.Method, r.Path, t.Address, authorization, len(r.Body), r.Body)
}

// Call sends one request and returns the body of its reply, which must be a 200.
func (t Target) Call(r Request) ([]byte, error) {
	request, err := http.NewRequest(r.Method, "http://"+t.Address+r.Path, strings.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/vnd.schemaregistry.v1+json")
	if t.Token != "" {
		request.Header.Set("Authorization", "Bearer "+t.Token)
	}
	reply, err := (&http.Client{Timeout: replyTimeout}).Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %.300s", r.Method, r.Path, reply.Status, body)
	}
	return body, err
}

// Result is what one run measured.
type Result struct {
	PerSecond float64
	P99       time.Duration
	// Errors counts replies other than 200.
	Errors int
}

// Run sends the requests in turn, over and over, on several connections for a fixed time.
func (t Target) Run(requests []Request, connections int, duration time.Duration) (Result, error) {
	encoded := make([][]byte, len(requests))
	for i, r := range requests {
		encoded[i] = t.encode(r)
	}
	var (
		next    atomic.Int64
		workers = make([]worker, connections)
		running sync.WaitGroup
		start   = time.Now()
	)
	for i := range workers {
		running.Go(func() {
			workers[i].err = workers[i].run(t.Address, start.Add(duration), func() []byte { return encoded[next.Add(1)%int64(len(encoded))] })
		})
	}
	running.Wait()
	elapsed := time.Since(start)
	var (
		result    Result
		latencies []time.Duration
	)
	for i := range workers {
		if workers[i].err != nil {
			return Result{}, workers[i].err
		}
		latencies, result.Errors = append(latencies, workers[i].latencies...), result.Errors+workers[i].failed
	}
	slices.Sort(latencies)
	result.PerSecond, result.P99 = float64(len(latencies))/elapsed.Seconds(), latencies[len(latencies)*99/100]
	return result, nil
}

type worker struct {
	latencies []time.Duration
	failed    int
	err       error
}

func (w *worker) run(address string, end time.Time, next func() []byte) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(end.Add(replyTimeout)); err != nil {
		return err
	}
	replies := bufio.NewReaderSize(conn, 16<<10)
	for sent := time.Now(); sent.Before(end) || len(w.latencies) == 0; sent = time.Now() {
		request := next()
		if bytes.Contains(request, []byte(Unique)) {
			request = bytes.ReplaceAll(request, []byte(Unique), strconv.AppendInt(nil, serial.Add(1), 10))
		}
		if _, err := conn.Write(request); err != nil {
			return err
		}
		ok, err := skipReply(replies)
		if err != nil {
			return err
		}
		if w.latencies = append(w.latencies, time.Since(sent)); !ok {
			w.failed++
		}
	}
	return nil
}

// skipReply reads past one reply, and reports whether it was a 200.
func skipReply(r *bufio.Reader) (ok bool, err error) {
	line, err := r.ReadSlice('\n')
	ok, length := bytes.HasPrefix(line, []byte("HTTP/1.1 200")), -1
	for err == nil && len(line) > len("\r\n") {
		line, err = r.ReadSlice('\n')
		if name, value, _ := bytes.Cut(line, []byte(":")); err == nil && bytes.EqualFold(name, []byte("Content-Length")) {
			length, err = strconv.Atoi(string(bytes.TrimSpace(value)))
		}
	}
	if err == nil && length < 0 {
		_, err = io.Copy(io.Discard, httputil.NewChunkedReader(r))
		length = len("\r\n")
	}
	if err == nil {
		_, err = r.Discard(length)
	}
	return ok, err
}
