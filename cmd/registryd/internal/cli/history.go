package cli

import (
	"context"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
)

type historyCommand struct {
	Subject string `arg:"" help:"The subject."`
	listFlags
	registryFlags
}

func (historyCommand) Help() string {
	return `Each verdict judges the records of the version before under that version.

Example:

    registryd history orders-value`
}

func (h historyCommand) Run(ctx context.Context, c *console) error {
	registry, err := h.connect()
	if err != nil {
		return err
	}
	history, err := registry.History(ctx, h.Subject, client.Deleted)
	if err != nil {
		return err
	}
	if h.json() {
		render.Value(c.out, history)
	} else {
		render.History(c.out, history)
	}
	return nil
}
