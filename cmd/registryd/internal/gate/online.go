package gate

import (
	"context"
	"fmt"
	"net/http"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
)

// Check says what pushing the files would do.
func Check(ctx context.Context, registry *client.Client, r Request) (Outcome, error) {
	items, err := r.prepare(ctx, registry)
	if err != nil {
		return Outcome{}, err
	}
	return r.submit(ctx, items, registry.Check)
}

// Push registers all of the files or none.
func Push(ctx context.Context, registry *client.Client, r Request, params ...client.Param) (Outcome, error) {
	items, err := r.prepare(ctx, registry)
	if err != nil {
		return Outcome{}, err
	}
	if r.Strict {
		// The registry knows only its levels, so the stricter rule is applied first.
		if outcome, err := r.submit(ctx, items, registry.Check); err != nil || !outcome.Accepted {
			return outcome, err
		}
		r.Strict = false
	}
	outcome, err := r.submit(ctx, items, func(ctx context.Context, batch api.Batch) (api.BatchResult, error) {
		return registry.Push(ctx, batch, params...)
	})
	outcome.Stored = outcome.Accepted
	return outcome, err
}

// prepare returns the items to register, having confirmed that each pinned version is what
// its copy says. In another registry, the same number may name another schema.
func (r Request) prepare(ctx context.Context, registry *client.Client) ([]schemafiles.Item, error) {
	set, err := r.load(ctx, schemafiles.Remote{Client: registry})
	if err != nil {
		return nil, err
	}
	var items []schemafiles.Item
	for _, item := range set.Items() {
		if item.CopyOf == 0 {
			items = append(items, item)
		} else if err := confirmCopy(ctx, registry, item); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func confirmCopy(ctx context.Context, registry *client.Client, item schemafiles.Item) error {
	found, err := registry.Lookup(ctx, item.Subject, item.Schema)
	if err == nil && found.Version != item.CopyOf {
		// An import may have put one schema at several versions.
		var pinned api.Version
		if pinned, err = registry.Version(ctx, item.Subject, item.CopyOf); err == nil && pinned.GUID != found.GUID {
			err = &api.Error{Code: api.SchemaNotFound, Message: fmt.Sprintf("it is version %d there", found.Version)}
		}
	}
	if status := client.Code(err).Status(); status == http.StatusNotFound || status == http.StatusUnprocessableEntity {
		return schemafiles.Problems{{Path: item.Path, Message: fmt.Sprintf(
			"this is not version %d of %q in the registry (%v): pull again, or use export and import to copy a registry with its history",
			item.CopyOf, item.Subject, err)}}
	}
	return err
}
