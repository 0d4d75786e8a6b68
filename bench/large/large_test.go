// Package large times single calls at ten times the usual size, against the built binary on Postgres:
//
//	go test -run '^$' -bench . -benchtime 3x -timeout 30m ./bench/large [-peer URL]
//
// With -peer, a throw-away registry on loopback is given the same Confluent calls.
package large

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/internal/load"
	"github.com/registryd/registryd/internal/pgtest"
	"github.com/registryd/registryd/schema"
)

var peer = flag.String("peer", "", "the URL of another registry, to measure beside registryd")

// registry is one side of a measurement, in one format.
type registry struct {
	load.Target
	format schema.Type
	// subject is a name that no earlier run has used.
	subject string
	// edits numbers the edits, so that no check can be answered from a cache.
	edits int
}

func eachRegistry(b *testing.B, measure func(*testing.B, *registry)) {
	urls := [][2]string{{"registryd", bintest.Serve(b, pgtest.Start(b).URL).URL}}
	if *peer != "" {
		urls = append(urls, [2]string{"peer", *peer})
	}
	for _, format := range []schema.Type{schema.Avro, schema.Protobuf, schema.JSON} {
		for _, named := range urls {
			target, err := load.ParseTarget(named[1])
			if err != nil {
				b.Fatal(err)
			}
			b.Run(strings.ToLower(string(format))+"/"+named[0], func(b *testing.B) {
				measure(b, &registry{Target: target, format: format, subject: fmt.Sprint("large", time.Now().UnixNano())})
			})
		}
	}
}

func (r *registry) call(b *testing.B, method, path, body string) string {
	reply, err := r.Call(load.Request{Method: method, Path: path, Body: body})
	if err != nil {
		b.Fatal(err)
	}
	return string(reply)
}

func (r *registry) register(b *testing.B, subject, body string) (version api.Version) {
	if err := json.Unmarshal([]byte(r.call(b, http.MethodPost, "/subjects/"+subject+"/versions", body)), &version); err != nil {
		b.Fatal(err)
	}
	return version
}

func (r *registry) setLevel(b *testing.B, level string) {
	r.call(b, http.MethodPut, "/config/"+r.subject, `{"compatibility":"`+level+`"}`)
}

// timeEdits times calls that each send a schema with another new field.
func (r *registry) timeEdits(b *testing.B, name string, edited func(field string) api.Schema, call func(*testing.B, string)) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			r.edits++
			body := load.Body(edited(fmt.Sprint("edit", r.edits)))
			b.StartTimer()
			call(b, body)
		}
	})
}

func (r *registry) check(b *testing.B, body string) {
	if reply := r.call(b, http.MethodPost, "/compatibility/subjects/"+r.subject+"/versions", body); !strings.Contains(reply, `"is_compatible":true`) {
		b.Fatal(reply)
	}
}

// BenchmarkLongHistory checks against 1,000 versions, which grow from 20 fields to 220.
func BenchmarkLongHistory(b *testing.B) {
	const versions, versionsPerField = 1000, 5
	eachRegistry(b, func(b *testing.B, r *registry) {
		r.setLevel(b, "NONE")
		for v := range versions {
			s := load.Version(r.format, "R", 20, 1+v/versionsPerField)
			r.register(b, r.subject, load.Body(load.Revised(s, v)))
		}
		r.setLevel(b, string(load.Strictest(r.format)))
		edited := func(field string) api.Schema {
			return load.Version(r.format, "R", 20, versions/versionsPerField, field)
		}
		r.timeEdits(b, "check", edited, r.check)
	})
}

// BenchmarkBigSchema works with a schema of about 2 MB.
func BenchmarkBigSchema(b *testing.B) {
	eachRegistry(b, func(b *testing.B, r *registry) {
		fields := map[schema.Type]int{schema.Avro: 30_000, schema.Protobuf: 48_000, schema.JSON: 30_000}[r.format]
		body := load.Body(load.Record(r.format, "R", fields))
		id := r.register(b, r.subject, body).ID
		edited := func(field string) api.Schema { return load.Record(r.format, "R", fields, field) }
		r.timeEdits(b, "register", edited, func(b *testing.B, body string) { r.register(b, fmt.Sprint(r.subject, "-", r.edits), body) })
		r.timeEdits(b, "check", edited, r.check)
		b.Run("lookup", func(b *testing.B) {
			for b.Loop() {
				r.call(b, http.MethodPost, "/subjects/"+r.subject, body)
			}
		})
		b.Run("by-id", func(b *testing.B) {
			for b.Loop() {
				r.call(b, http.MethodGet, fmt.Sprint("/schemas/ids/", id), "")
			}
		})
	})
}

// BenchmarkReferenceChain checks the last of 300 schemas that each refer to the one before.
func BenchmarkReferenceChain(b *testing.B) {
	const depth = 300
	eachRegistry(b, func(b *testing.B, r *registry) {
		link := func(n int, added ...string) api.Schema {
			s := load.Record(r.format, fmt.Sprint("R", n), 5, added...)
			if n == 0 {
				return s
			}
			return load.Referring(s, fmt.Sprint("R", n-1), fmt.Sprint(r.subject, "-", n-1))
		}
		began := time.Now()
		for n := range depth {
			r.register(b, fmt.Sprint(r.subject, "-", n), load.Body(link(n)))
		}
		perLink := time.Since(began) / depth
		b.Run("register", func(b *testing.B) { b.ReportMetric(float64(perLink), "ns/op") })
		r.register(b, r.subject, load.Body(link(depth)))
		r.timeEdits(b, "check", func(field string) api.Schema { return link(depth, field) }, r.check)
	})
}
