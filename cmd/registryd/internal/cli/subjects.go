package cli

import (
	"context"
	"fmt"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
)

type subjectsCommand struct {
	Prefix  string `arg:"" optional:"" default:":*:" help:"Only the subjects that start with this."`
	Deleted bool   `help:"Include deleted subjects."`
	listFlags
	registryFlags
}

func (subjectsCommand) Help() string {
	return `Examples:

    registryd subjects
    registryd subjects orders --deleted`
}

func (s subjectsCommand) Run(ctx context.Context, c *console) error {
	registry, err := s.connect()
	if err != nil {
		return err
	}
	subjects, err := registry.Subjects(ctx, append(paramIf(s.Deleted, client.Deleted), client.Prefix(s.Prefix))...)
	if err != nil {
		return err
	}
	if s.json() {
		render.Value(c.out, subjects)
		return nil
	}
	for _, subject := range subjects {
		fmt.Fprintln(c.out, render.Plain(subject))
	}
	return nil
}
