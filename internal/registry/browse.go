package registry

import (
	"context"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/registry/replica"
	"github.com/registryd/registryd/schema"
)

const maxVerdicts = 50_000

// Browser keeps what only people who look around need: an index of names, and the verdicts
// between stored versions. Both start empty and fill on demand. It is safe for concurrent use.
type Browser struct {
	index    nameIndex
	verdicts *otter.Cache[pairing, report.Verdict]
}

type pairing struct {
	writer, reader *catalog.Entry
	lenient        bool
}

// NewBrowser returns a Browser for the views of one Registry.
func NewBrowser() *Browser {
	return &Browser{
		index:    nameIndex{names: map[*catalog.Entry]string{}},
		verdicts: otter.Must(&otter.Options[pairing, report.Verdict]{MaximumSize: maxVerdicts}),
	}
}

// Stub is a version without its text.
type Stub struct {
	Subject     string
	Version, ID int
	Type        schema.Type
	Time        time.Time
	Actor       string
	Deleted     bool

	version *catalog.Version
}

func newStub(name string, version *catalog.Version) Stub {
	return Stub{
		Subject: name, Version: int(version.Number), ID: version.Entry.ID(), Type: version.Entry.Type,
		Time: time.UnixMilli(version.Time).UTC(), Actor: version.Actor(), Deleted: version.Deleted, version: version,
	}
}

// Timeline lists all of a subject's versions, oldest first. It reads no text.
func (v *View) Timeline(requested string) ([]Stub, error) {
	s, err := v.subject(requested, true)
	if err != nil {
		return nil, err
	}
	stubs := make([]Stub, len(s.Versions))
	for i := range s.Versions {
		stubs[i] = newStub(s.Name, &s.Versions[i])
	}
	return stubs, nil
}

// Holds reports whether a subject still has a version with that number and ID, live or not. Zero matches any.
func (v *View) Holds(name string, number, id int) bool {
	s, err := v.subject(name, true)
	if err != nil || number == 0 {
		return err == nil
	}
	version := s.Version(number)
	return version != nil && (id == 0 || version.Entry.ID() == id)
}

// Fill returns the version that a stub stands for.
func (v *View) Fill(s Stub) (Record, error) { return v.record(s.Subject, s.version) }

// ParseSource is Parse for a record's text as submitted, which has comments that the stored one lacks.
func (v *View) ParseSource(r Record, source string) (schema.Schema, error) {
	c, err := v.candidate(r.Subject, api.Schema{Type: r.Type, References: r.References, Text: source}, false)
	if err == nil {
		err = v.read(c)
	}
	if err != nil {
		return nil, err
	}
	return c.schema, nil
}

// CompareVersions judges one version's records under another, by the policy of the reader's subject.
func (v *View) CompareVersions(writer, reader Stub, options report.Options) (report.Report, error) {
	p := v.pair(writer, reader)
	sides, err := v.parseStored([]*catalog.Entry{p.writer, p.reader})
	if err != nil {
		return report.Report{}, err
	}
	for i, side := range [...]string{"writer's schema", "reader's schema"} {
		if sides[i].err != nil {
			return report.Report{}, &schemaError{side, sides[i].err}
		}
	}
	options.Lenient = p.lenient
	return v.Compare(sides[0].schema, sides[1].schema, options), nil
}

func (v *View) pair(writer, reader Stub) pairing {
	return pairing{writer.version.Entry, reader.version.Entry, v.effectiveConfig(reader.Subject).Policy == lenientPolicy}
}

// Verdict is the verdict of CompareVersions. Past the deadline it answers only from what it remembers.
// It is not ok then, nor if the two cannot be compared.
func (b *Browser) Verdict(v *View, writer, reader Stub, deadline time.Time) (verdict report.Verdict, ok bool) {
	p := v.pair(writer, reader)
	if !v.seesImports(p.writer) || !v.seesImports(p.reader) {
		return verdict, false
	}
	if verdict, ok = b.verdicts.GetIfPresent(p); ok || time.Now().After(deadline) {
		return verdict, ok
	}
	r, err := v.CompareVersions(writer, reader, report.Options{Brief: true})
	if err == nil {
		b.verdicts.Set(p, r.Verdict)
	}
	return r.Verdict, err == nil
}

// seesImports reports whether the caller may see what an entry's parsed form shows.
func (v *View) seesImports(e *catalog.Entry) bool {
	return len(e.References) == 0 || v.caller.CanEverywhere(access.Read) || v.requireImports([]*catalog.Entry{e}, map[*catalog.Entry]bool{}) == nil
}

// Recent is Feed backwards: up to limit of the visible changes at or below a revision, newest
// first, of one subject or, for "", of all. Next continues it, and is 0 at the start of history.
func (v *View) Recent(from int64, name string, limit int) (api.Feed, error) {
	if v.Stale {
		return api.Feed{}, errAway
	}
	from = max(0, min(from, v.Revision()))
	feed := api.Feed{Next: from}
	for step := int64(limit); feed.Next > 0 && from-feed.Next < feedScan; step = MaxFeedPage {
		below := max(0, feed.Next-step)
		ctx, cancel := context.WithTimeout(v.ctx, replica.ReadTimeout)
		changes, err := v.registry.store.Changes(ctx, below+1, int(feed.Next-below))
		cancel()
		if err != nil {
			return api.Feed{}, v.unreachable(err)
		}
		for _, change := range slices.Backward(changes) {
			if v.visible(change.Subject) && (name == "" || change.Subject == name) {
				if len(feed.Changes) == limit {
					feed.Next = change.Revision
					return feed, nil
				}
				feed.Changes = append(feed.Changes, change.Event)
			}
		}
		feed.Next = below
	}
	return feed, nil
}
