package cli

import (
	"context"
	"fmt"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
	"github.com/registryd/registryd/compat/report"
)

type levelCommand struct {
	Get   getLevelCommand   `cmd:"" default:"withargs" help:"Print the level in force."`
	Set   setLevelCommand   `cmd:"" help:"Set the level."`
	Reset resetLevelCommand `cmd:"" help:"Remove a subject's own config, so that it inherits the level again."`
}

func (levelCommand) Help() string {
	return `Examples:

    registryd level get orders-value
    registryd level set FULL_TRANSITIVE orders-value
    registryd level set BACKWARD`
}

// scope is whose setting a command is about.
type scope struct {
	Subject subjectName `arg:"" optional:"" help:"A subject, or a context as :.name:. Without it, the registry's default."`
	registryFlags
}

// explainUnset rewords the API's "subject not found", which it also says of a subject that exists and lacks the setting.
func (s scope) explainUnset(err error, setting string) error {
	if client.Code(err) == api.SubjectNotFound {
		return fmt.Errorf("%q has no %s of its own to remove", s.Subject, setting)
	}
	return err
}

type getLevelCommand struct{ scope }

func (g getLevelCommand) Run(ctx context.Context, c *console) error {
	registry, err := g.connect()
	if err != nil {
		return err
	}
	config, err := registry.Config(ctx, string(g.Subject), client.DefaultToGlobal)
	if err == nil {
		fmt.Fprintln(c.out, render.Plain(string(config.Level)))
	}
	return err
}

type setLevelCommand struct {
	Level string `arg:"" help:"BACKWARD, FORWARD, FULL, one of those with _TRANSITIVE, or NONE."`
	scope
}

func (s setLevelCommand) Run(ctx context.Context, c *console) error {
	level, err := report.ParseLevel(s.Level)
	if err != nil {
		return err
	}
	registry, err := s.connect()
	if err != nil {
		return err
	}
	if _, err := registry.SetConfig(ctx, string(s.Subject), api.Config{Compatibility: level}); err != nil {
		return err
	}
	return getLevelCommand{s.scope}.Run(ctx, c)
}

type resetLevelCommand struct{ scope }

func (r resetLevelCommand) Run(ctx context.Context, c *console) error {
	registry, err := r.connect()
	if err != nil {
		return err
	}
	if _, err := registry.DeleteConfig(ctx, string(r.Subject)); err != nil {
		return r.explainUnset(err, "config")
	}
	return getLevelCommand(r).Run(ctx, c)
}
