package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
)

type modeCommand struct {
	Get   getModeCommand   `cmd:"" default:"withargs" help:"Print the mode in force."`
	Set   setModeCommand   `cmd:"" help:"Set the mode."`
	Reset resetModeCommand `cmd:"" help:"Remove a subject's own mode, so that it inherits one again."`
}

func (modeCommand) Help() string {
	return `Examples:

    registryd mode get orders-value
    registryd mode set READONLY
    registryd mode reset orders-value`
}

type getModeCommand struct{ scope }

func (g getModeCommand) Run(ctx context.Context, c *console) error {
	registry, err := g.connect()
	if err != nil {
		return err
	}
	mode, err := registry.Mode(ctx, string(g.Subject), client.DefaultToGlobal)
	if err == nil {
		fmt.Fprintln(c.out, render.Plain(string(mode)))
	}
	return err
}

type setModeCommand struct {
	Mode  string `arg:"" help:"READWRITE, READONLY or IMPORT."`
	Force bool   `env:"-" help:"Enter IMPORT although there are subjects."`
	scope
}

func (s setModeCommand) Run(ctx context.Context, c *console) error {
	registry, err := s.connect()
	if err != nil {
		return err
	}
	if err := registry.SetMode(ctx, string(s.Subject), api.Mode(strings.ToUpper(s.Mode)), paramIf(s.Force, client.Force)...); err != nil {
		return err
	}
	return getModeCommand{s.scope}.Run(ctx, c)
}

type resetModeCommand struct{ scope }

func (r resetModeCommand) Run(ctx context.Context, c *console) error {
	registry, err := r.connect()
	if err != nil {
		return err
	}
	if _, err := registry.DeleteMode(ctx, string(r.Subject)); err != nil {
		return err
	}
	return getModeCommand(r).Run(ctx, c)
}
