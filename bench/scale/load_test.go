//go:build linux

package scale

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/load"
	"github.com/registryd/registryd/schema"
)

const connections = 16

func get(path string) load.Request { return load.Request{Method: http.MethodGet, Path: path} }

func post(path string, s api.Schema) load.Request {
	return load.Request{Method: http.MethodPost, Path: path, Body: load.Body(s)}
}

func check(_ registry, subject, version int) load.Request {
	return post(fmt.Sprintf("/compatibility/subjects/%s/versions/%d", subjectName(subject), version), sample(subject, version, "x"+load.Unique))
}

// workload makes a request about one version of the working set.
type workload struct {
	name    string
	request func(r registry, subject, version int) load.Request
}

// The registrations come last, since they make the small registry larger.
var workloads = []workload{
	{"by-id", func(r registry, subject, version int) load.Request {
		return get(fmt.Sprint("/schemas/ids/", idOf(r.subjects, subject, version)))
	}},
	{"latest", func(_ registry, subject, _ int) load.Request {
		return get("/subjects/" + subjectName(subject) + "/versions/latest")
	}},
	{"lookup", func(_ registry, subject, version int) load.Request {
		return post("/subjects/"+subjectName(subject), sample(subject, version))
	}},
	{"check", check},
	{"register", func(_ registry, subject, _ int) load.Request {
		return post("/subjects/"+subjectName(subject)+load.Unique+"/versions", load.Record(schema.Avro, "New"+load.Unique, fields))
	}},
}

// rate returns requests a second. A run is long enough to include the collection of a large heap.
func (w workload) rate(b *testing.B, r registry) float64 {
	var requests []load.Request
	for n := range workingSet * versions {
		requests = append(requests, w.request(r, n%workingSet*(r.subjects/workingSet), 1+n/workingSet))
	}
	return r.run(b, requests, 2*time.Second)
}

// fillCaches checks a version of every subject, which brings its text and its parsed form into memory.
func (r registry) fillCaches(b *testing.B) {
	var requests []load.Request
	for subject := range r.subjects {
		requests = append(requests, check(r, subject, 1+subject%versions))
	}
	r.run(b, requests, 30*time.Second)
}

func (r registry) run(b *testing.B, requests []load.Request, duration time.Duration) float64 {
	result, err := load.Target{Address: r.Addr}.Run(requests, connections, duration)
	if err != nil || result.Errors > 0 {
		b.Fatalf("%d requests failed: %v\n%s", result.Errors, err, r.Log())
	}
	return result.PerSecond
}
