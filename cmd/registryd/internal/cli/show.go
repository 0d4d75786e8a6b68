package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
)

type showCommand struct {
	Subject string        `arg:"" optional:"" help:"The subject. With --id, it picks the context."`
	Version versionNumber `arg:"" optional:"" help:"A version number, or latest (the default)."`

	ID      string `env:"-" help:"A schema's ID or GUID."`
	Deleted bool   `help:"Find deleted versions too."`
	listFlags
	registryFlags
}

func (showCommand) Help() string {
	return `Text output is the schema alone. JSON output adds its ID, references and metadata.

Examples:

    registryd show orders-value > orders-value.avsc
    registryd show orders-value 3
    registryd show --id 42 --output json`
}

func (s showCommand) Run(ctx context.Context, c *console) error {
	if s.ID == "" && s.Subject == "" || s.ID != "" && s.Version != 0 {
		return errors.New("name a schema either by subject and version or with --id")
	}
	registry, err := s.connect()
	if err != nil {
		return err
	}
	v, err := s.fetch(ctx, registry)
	if err != nil {
		return err
	}
	if s.json() {
		render.Value(c.out, v)
	} else {
		render.Source(c.out, schemafiles.Readable(v))
	}
	return nil
}

func (s showCommand) fetch(ctx context.Context, registry *client.Client) (v api.StoredVersion, err error) {
	if s.ID == "" {
		return registry.StoredVersion(ctx, s.Subject, cmp.Or(int(s.Version), api.Latest), paramIf(s.Deleted, client.Deleted)...)
	}
	if id, invalid := strconv.ParseInt(s.ID, 10, 32); invalid == nil {
		v.Version, err = registry.SchemaByID(ctx, int(id), paramIf(s.Subject != "", client.Under(s.Subject))...)
		v.ID = int(id)
		return v, err
	}
	guid, err := client.ParseGUID(s.ID)
	if err != nil {
		return v, errors.New("--id takes a schema's number or its GUID")
	}
	v.Version, err = registry.SchemaByGUID(ctx, guid)
	return v, err
}
