package ui

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry"
)

// timeline is all of a subject's versions, oldest first. It is never empty.
type timeline []registry.Stub

// latest returns the index of the latest live version or, if all are deleted, of the last.
func (t timeline) latest() int {
	for i, stub := range slices.Backward(t) {
		if !stub.Deleted {
			return i
		}
	}
	return len(t) - 1
}

// find returns the index of a version. 0 means the latest.
func (t timeline) find(version int) (int, error) {
	if version == 0 {
		return t.latest(), nil
	}
	i, found := slices.BinarySearchFunc(t, version, func(s registry.Stub, n int) int { return cmp.Compare(s.Version, n) })
	if !found {
		return 0, &api.Error{Code: api.VersionNotFound, Message: fmt.Sprintf("Subject '%s' has no version %d.", t[0].Subject, version)}
	}
	return i, nil
}

// window returns the bounds of the run of up to size versions that holds index i. Runs are counted from the newest.
func (t timeline) window(i, size int) (from, to int) {
	to = len(t) - (len(t)-1-i)/size*size
	return max(0, to-size), to
}

// locate returns a subject's timeline, and the index of a version in it.
func (r *request) locate(name string, version int) (timeline, int, error) {
	stubs, err := r.view.Timeline(name)
	if err != nil {
		return nil, 0, err
	}
	i, err := timeline(stubs).find(version)
	return stubs, i, err
}

// version is a stored version, and its text as people read it.
type version struct {
	registry.Record
	// submitted is a .proto file's own text, if that is kept.
	submitted string
}

func (r *request) open(stub registry.Stub) (version, error) {
	record, err := r.view.Fill(stub)
	if err != nil {
		return version{}, err
	}
	return r.withSource(record)
}

func (r *request) withSource(record registry.Record) (version, error) {
	v := version{Record: record}
	if r.view.Stale { // only the database has sources
		return v, nil
	}
	stored, err := r.view.Stored(v.Record)
	if err == nil {
		v.submitted = stored[0].Source
	}
	return v, err
}

func (v *version) text() string { return readable(v.Type, cmp.Or(v.submitted, v.Text)) }

func rawSource(r *request) error {
	t, i, err := r.locate(r.form.Get("name"), r.number("version"))
	if err != nil {
		return err
	}
	v, err := r.open(t[i])
	if err != nil {
		return err
	}
	return r.String(http.StatusOK, v.text())
}
