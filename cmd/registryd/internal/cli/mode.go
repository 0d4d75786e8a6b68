package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
	"github.com/registryd/registryd/internal/subject"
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
	Mode  string `arg:"" help:"READWRITE, READONLY, READONLY_OVERRIDE or IMPORT."`
	Force bool   `env:"-" help:"Enter IMPORT although there are subjects."`
	scope
}

func (s setModeCommand) Run(ctx context.Context, c *console) error {
	registry, err := s.connect()
	if err != nil {
		return err
	}
	mode, force := api.Mode(strings.ToUpper(s.Mode)), s.Force
	if mode == api.Import && !force {
		// Unforced, the API refuses a scope with live subjects, and in any other removes the deleted versions for good.
		if force, err = s.isEmpty(ctx, registry); err != nil {
			return err
		}
	}
	if err := registry.SetMode(ctx, string(s.Subject), mode, paramIf(force, client.Force)...); err != nil {
		return err
	}
	return getModeCommand{s.scope}.Run(ctx, c)
}

// isEmpty reports whether a mode set here would govern no live subject.
func (s scope) isEmpty(ctx context.Context, registry *client.Client) (bool, error) {
	governed := subject.Canonical(string(s.Subject))
	context, name := subject.Split(governed)
	if governed == "" || context == subject.GlobalContext {
		governed = subject.AnyContext
	}
	live, err := registry.Subjects(ctx, client.Prefix(governed))
	if name != "" {
		return !slices.Contains(live, governed), err
	}
	return len(live) == 0, err
}

type resetModeCommand struct{ scope }

func (r resetModeCommand) Run(ctx context.Context, c *console) error {
	registry, err := r.connect()
	if err != nil {
		return err
	}
	if _, err := registry.DeleteMode(ctx, string(r.Subject)); err != nil {
		return r.explainUnset(err, "mode")
	}
	return getModeCommand(r).Run(ctx, c)
}
