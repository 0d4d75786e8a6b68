package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/load"
	"github.com/registryd/registryd/schema"
)

const seedConnections = 4

// plan is the history that every target is given.
type plan struct {
	format                     schema.Type
	subjects, versions, fields int
	// prefix keeps this run's subjects apart from an earlier one's.
	prefix string
}

type workload struct {
	name     string
	requests []load.Request
}

func (p plan) subject(s int) string { return fmt.Sprintf("%s-%d", p.prefix, s) }

func (p plan) body(s, version int, extra ...string) string {
	return load.Body(load.Version(p.format, fmt.Sprint("R", s), p.fields, version, extra...))
}

// seed registers the history, and returns the workloads that use it.
func (p plan) seed(target load.Target) ([]workload, error) {
	ids := make([][]int, p.subjects)
	var seeding errgroup.Group
	seeding.SetLimit(seedConnections)
	for s := range p.subjects {
		seeding.Go(func() (err error) {
			ids[s], err = p.seedSubject(target, s)
			return err
		})
	}
	if err := seeding.Wait(); err != nil {
		return nil, err
	}
	work := []workload{{name: "by-id"}, {name: "latest"}, {name: "lookup"}, {name: "re-register"}, {name: "check"}, {name: "register"}}
	add := func(w int, method, path, body string) {
		work[w].requests = append(work[w].requests, load.Request{Method: method, Path: path, Body: body})
	}
	for s := range p.subjects {
		subject := "/subjects/" + p.subject(s)
		for v, id := range ids[s] {
			add(0, http.MethodGet, fmt.Sprint("/schemas/ids/", id), "")
			add(2, http.MethodPost, subject, p.body(s, v+1))
			add(3, http.MethodPost, subject+"/versions", p.body(s, v+1))
		}
		add(1, http.MethodGet, subject+"/versions/latest", "")
		add(4, http.MethodPost, "/compatibility"+subject+"/versions", p.body(s, p.versions, "x"+load.Unique))
	}
	add(5, http.MethodPost, "/subjects/"+p.prefix+"-new-"+load.Unique+"/versions", load.Body(load.Record(p.format, "New"+load.Unique, p.fields)))
	for _, w := range work {
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(w.requests), func(i, j int) { w.requests[i], w.requests[j] = w.requests[j], w.requests[i] })
	}
	return work, nil
}

func (p plan) seedSubject(target load.Target, s int) (ids []int, err error) {
	if _, err := target.Call(load.Request{Method: http.MethodPut, Path: "/config/" + p.subject(s), Body: fmt.Sprintf(`{"compatibility":%q}`, load.Strictest(p.format))}); err != nil {
		return nil, err
	}
	for v := range p.versions {
		reply, err := target.Call(load.Request{Method: http.MethodPost, Path: "/subjects/" + p.subject(s) + "/versions", Body: p.body(s, v+1)})
		var registered api.Version
		if err == nil {
			err = json.Unmarshal(reply, &registered)
		}
		if err != nil {
			return nil, err
		}
		ids = append(ids, registered.ID)
	}
	return ids, nil
}
