package cli

import (
	"context"
	"fmt"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
)

type deleteCommand struct {
	Subject string        `arg:"" help:"The subject."`
	Version versionNumber `arg:"" optional:"" help:"A version number, or latest. Without it, every version."`

	Permanent bool `env:"-" help:"Remove for good what was deleted before. Records that carry its ID can no longer be read."`
	registryFlags
}

func (deleteCommand) Help() string {
	return `A deleted version leaves lists and checks, but its ID still resolves, so stored records stay readable.

Examples:

    registryd delete orders-value 3
    registryd delete orders-value
    registryd delete orders-value --permanent`
}

func (d deleteCommand) Run(ctx context.Context, c *console) error {
	registry, err := d.connect()
	if err != nil {
		return err
	}
	params := paramIf(d.Permanent, client.Permanent)
	versions := make([]int, 1)
	if d.Version == 0 {
		versions, err = registry.DeleteSubject(ctx, d.Subject, params...)
	} else {
		versions[0], err = registry.DeleteVersion(ctx, d.Subject, int(d.Version), params...)
	}
	if err != nil {
		return err
	}
	verb := "Deleted"
	if d.Permanent {
		verb = "Permanently deleted"
	}
	fmt.Fprintf(c.out, "%s %s of %s.\n", verb, render.Versions(versions), render.Plain(d.Subject))
	return nil
}
