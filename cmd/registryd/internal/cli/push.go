package cli

import (
	"context"
	"errors"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/gate"
)

type pushCommand struct {
	Force bool `env:"-" help:"Register breaking changes too. This needs an admin, and the change feed records it."`
	gateFlags
}

func (pushCommand) Help() string {
	return `All files are registered in one transaction, and running it again changes nothing.

Examples:

    registryd push schemas/
    registryd push order.avsc --subject orders-value --url https://registry.example.com`
}

func (p pushCommand) Run(ctx context.Context, c *console) error {
	if p.Force && p.strict() {
		return errors.New("--force contradicts --fail-on migration-required")
	}
	registry, err := p.connect()
	if err != nil {
		return err
	}
	outcome, err := gate.Push(ctx, registry, p.request(), paramIf(p.Force, client.Force)...)
	return p.finish(c, outcome, err)
}
