package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
)

// maxReserved leaves room below the largest ID, since a mark is never lowered.
const maxReserved = 2_000_000_000

type reserveIDsCommand struct {
	Through int `arg:"" help:"The highest ID to reserve."`

	Context contextName `default:"." placeholder:"NAME" help:"The context. Each has its own IDs."`
	registryFlags
}

func (reserveIDsCommand) Help() string {
	return `After a restore, records may carry IDs that the backup does not know. Reserve past them before producers connect. This needs an admin and cannot be undone; an import can still fill reserved IDs.

Examples:

    registryd reserve-ids 100000
    registryd reserve-ids 5000 --context staging`
}

func (r reserveIDsCommand) Run(ctx context.Context, c *console) error {
	if r.Through < 1 || r.Through > maxReserved {
		return fmt.Errorf("reserve from 1 to %d IDs, so that some are left for new schemas", maxReserved)
	}
	registry, err := r.connect()
	if err != nil {
		return err
	}
	result, err := registry.Import(ctx, api.ImportRequest{Lines: []api.ExportLine{{Context: &api.ContextMark{Name: string(r.Context), MaxID: r.Through}}}})
	if err != nil {
		return err
	}
	if len(result.Conflicts) > 0 {
		return errors.New(result.Conflicts[0])
	}
	already := ""
	if result.Changed == 0 {
		already = " That was so already."
	}
	fmt.Fprintf(c.out, "New schemas in context %s get IDs above %d.%s\n", render.Plain(string(r.Context)), r.Through, already)
	return nil
}
