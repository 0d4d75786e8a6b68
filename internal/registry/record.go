package registry

import (
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/storage"
)

// Record is one version of a subject, with its content.
type Record struct {
	Subject string
	Version int
	ID      int
	GUID    storage.GUID
	// Timestamp is in milliseconds since the epoch.
	Timestamp int64
	Actor     string
	Deleted   bool
	// Aliases are filled by Schemas, on request.
	Aliases []string
	*Content

	entry *catalog.Entry
}

// Time returns when the version was registered.
func (r *Record) Time() time.Time { return time.UnixMilli(r.Timestamp).UTC() }

func newRecord(name string, version *catalog.Version, content *Content) Record {
	return Record{
		Subject: name, Version: int(version.Number), ID: version.Entry.ID(), GUID: version.Entry.GUID,
		Timestamp: version.Time, Actor: version.Actor(), Deleted: version.Deleted, Content: content, entry: version.Entry,
	}
}

func (v *View) record(name string, version *catalog.Version) (Record, error) {
	content, err := v.content(version.Entry)
	return newRecord(name, version, content), err
}

// place is a version and the name of its subject.
type place struct {
	name    string
	version *catalog.Version
}

func (v *View) records(places []place) ([]Record, error) {
	entries := make([]*catalog.Entry, len(places))
	for i, p := range places {
		entries[i] = p.version.Entry
	}
	contents, err := v.contents(entries)
	if err != nil {
		return nil, err
	}
	records := make([]Record, len(places))
	for i, p := range places {
		records[i] = newRecord(p.name, p.version, contents[i])
	}
	return records, nil
}

// Render returns a record in the form that Confluent's format and referenceFormat
// parameters name. A form that does not exist for it leaves it as it is stored.
func (v *View) Render(r Record, format, referenceFormat string) (Record, error) {
	rendered := r.Schema
	if format != "" {
		s, err := v.Parse(r)
		if err != nil && !hasCode(err, api.InvalidSchema) {
			return r, err
		}
		if err == nil {
			if text := s.Render(format); text != "" {
				rendered.Text = text
			}
		}
	}
	if referenceFormat == "qualified" {
		rendered.References = nil
		for _, ref := range r.References {
			ref.Subject = subject.In(r.entry.Context, ref.Subject)
			rendered.References = append(rendered.References, ref)
		}
	} else if rendered.Text == r.Text {
		return r, nil
	}
	r.Content = NewContent(rendered)
	return r, nil
}
