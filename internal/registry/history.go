package registry

import (
	"context"
	"slices"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/registry/replica"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/storage"
)

// MaxFeedPage is the most changes that one call of Feed returns.
const MaxFeedPage = 1000

// History lists all of a subject's versions, oldest first, each judged against the one before it.
func (v *View) History(requested string) ([]api.HistoryEntry, error) {
	s, err := v.subject(requested, true)
	if err != nil {
		return nil, err
	}
	versions := slices.Collect(s.Newest(true))
	slices.Reverse(versions)
	results, err := v.parseStored(entriesOf(versions))
	if err != nil {
		return nil, err
	}
	options := report.Options{Brief: true, Lenient: v.effectiveConfig(s.Name).Policy == lenientPolicy}
	history := make([]api.HistoryEntry, len(versions))
	for i, version := range versions {
		history[i] = api.HistoryEntry{
			Version: int(version.Number), ID: version.Entry.ID(), Time: time.UnixMilli(version.Time).UTC(),
			Actor: version.Actor(), Deleted: version.Deleted,
		}
		if i > 0 && results[i-1].err == nil && results[i].err == nil {
			history[i].Verdict = new(v.Compare(results[i-1].schema, results[i].schema, options).Verdict)
		}
	}
	return history, nil
}

// Stored returns records with all that is kept of them, which includes a .proto file's text as submitted.
func (v *View) Stored(records ...Record) ([]api.StoredVersion, error) {
	var keys []storage.SourceKey
	for i := range records {
		if r := &records[i]; r.Type == schema.Protobuf {
			keys = append(keys, storage.SourceKey{Subject: r.Subject, Version: r.Version, ID: r.ID})
		}
	}
	if len(keys) > 0 && v.Stale {
		return nil, errAway
	}
	ctx, cancel := context.WithTimeout(v.ctx, replica.ReadTimeout)
	defer cancel()
	sources, err := v.registry.store.Sources(ctx, keys)
	if err != nil {
		return nil, v.unreachable(err)
	}
	stored := make([]api.StoredVersion, len(records))
	for i := range records {
		r := &records[i]
		stored[i] = api.StoredVersion{
			Version: api.Version{
				Subject: r.Subject, Version: r.Version, ID: r.ID, GUID: string(AppendGUID(nil, r.GUID)),
				Schema: r.Schema, Timestamp: r.Timestamp, Deleted: new(r.Deleted),
			},
			Actor: r.Actor, Source: sources[storage.SourceKey{Subject: r.Subject, Version: r.Version, ID: r.ID}],
		}
	}
	return stored, nil
}

// Revision returns the number of the last write that the view holds.
func (v *View) Revision() int64 { return v.catalog.Head.Revision }

// feedScan is how many changes one call of Feed looks at for a caller who sees few of them.
const feedScan = 20 * MaxFeedPage

// Feed returns up to limit of the visible changes that follow a revision.
// The page is empty only at the end, or after a long run of hidden changes; Next moves on in both cases.
func (v *View) Feed(after int64, limit int) (api.Feed, error) {
	if v.Stale {
		return api.Feed{}, errAway
	}
	if limit <= 0 || limit > MaxFeedPage {
		limit = MaxFeedPage
	}
	feed := api.Feed{Changes: []api.Event{}, Next: after}
	for step := limit; feed.Next < v.Revision() && feed.Next-after < feedScan; step = MaxFeedPage {
		ctx, cancel := context.WithTimeout(v.ctx, replica.ReadTimeout)
		changes, err := v.registry.store.Changes(ctx, feed.Next+1, step)
		cancel()
		if err != nil {
			return api.Feed{}, v.unreachable(err)
		}
		for i := range changes {
			if feed.Next = changes[i].Revision; v.visible(changes[i].Subject) {
				if feed.Changes = append(feed.Changes, changes[i].Event); len(feed.Changes) == limit {
					return feed, nil
				}
			}
		}
		if len(changes) < step {
			break
		}
	}
	return feed, nil
}
