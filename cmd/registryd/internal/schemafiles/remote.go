package schemafiles

import (
	"cmp"
	"context"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/subject"
)

// Remote is a running registry, as a Registry.
type Remote struct {
	Client *client.Client
	// Prefix selects subjects. Empty means all.
	Prefix string
}

// Subjects lists the subjects.
func (r Remote) Subjects(ctx context.Context) ([]string, error) {
	return r.Client.Subjects(ctx, client.Prefix(cmp.Or(r.Prefix, subject.AnyContext)))
}

// Latest lists the latest version of each subject.
func (r Remote) Latest(ctx context.Context) ([]api.Version, error) {
	var latest []api.Version
	for v, err := range r.Client.Schemas(ctx, client.Prefix(cmp.Or(r.Prefix, subject.AnyContext)), client.LatestOnly) {
		if err != nil {
			return nil, err
		}
		latest = append(latest, v)
	}
	return latest, nil
}
