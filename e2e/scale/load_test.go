//go:build linux

package scale

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const connections = 16

type call struct{ method, path, body string }

func post(path, text string) call {
	return call{http.MethodPost, path, `{"schema":"` + strings.ReplaceAll(text, `"`, `\"`) + `"}`}
}

func check(subject, version, n int) call {
	return post(fmt.Sprintf("/compatibility/subjects/%s/versions/%d", subjectName(subject), version),
		schemaText(recordName(subject), version, fmt.Sprint("x", n)))
}

// workload makes a request about one version of the working set. n is different each time.
type workload struct {
	name    string
	request func(r registry, subject, version, n int) call
}

// The registrations come last, since they make the small registry larger.
var workloads = []workload{
	{"by-id", func(r registry, subject, version, _ int) call {
		return call{http.MethodGet, fmt.Sprint("/schemas/ids/", idOf(r.subjects, subject, version)), ""}
	}},
	{"latest", func(_ registry, subject, _, _ int) call {
		return call{http.MethodGet, "/subjects/" + subjectName(subject) + "/versions/latest", ""}
	}},
	{"lookup", func(_ registry, subject, version, _ int) call {
		return post("/subjects/"+subjectName(subject), schemaText(recordName(subject), version))
	}},
	{"check", func(_ registry, subject, version, n int) call { return check(subject, version, n) }},
	{"register", func(r registry, subject, _, n int) call {
		return post(fmt.Sprintf("/subjects/%s-%d/versions", subjectName(subject), n), schemaText(recordName(r.subjects+n), 1))
	}},
}

var serial atomic.Int64

func (w workload) rate(b *testing.B, r registry) float64 {
	return load(b, r.URL, time.Second, math.MaxInt32, func(n int) call {
		return w.request(r, n%workingSet*(r.subjects/workingSet), 1+n/workingSet%versions, int(serial.Add(1)))
	})
}

// load sends requests until the time or their count is up, and returns how many were answered in a second.
func load(b *testing.B, url string, limit time.Duration, count int, request func(n int) call) float64 {
	var (
		next, answered atomic.Int64
		senders        sync.WaitGroup
		began          = time.Now()
	)
	for range connections {
		senders.Go(func() {
			for n := int(next.Add(1)) - 1; n < count && time.Since(began) < limit; n = int(next.Add(1)) - 1 {
				if err := send(url, request(n)); err != nil {
					b.Error(err)
					return
				}
				answered.Add(1)
			}
		})
	}
	senders.Wait()
	return float64(answered.Load()) / time.Since(began).Seconds()
}

var httpClient = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: connections}}

func send(url string, c call) error {
	request, err := http.NewRequest(c.method, url+c.path, strings.NewReader(c.body))
	if err != nil {
		return err
	}
	reply, err := httpClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(reply.Body)
		return fmt.Errorf("%s %s: %d %s", c.method, c.path, reply.StatusCode, body)
	}
	_, err = io.Copy(io.Discard, reply.Body)
	return err
}
