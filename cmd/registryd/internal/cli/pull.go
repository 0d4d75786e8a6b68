package cli

import (
	"context"
	"fmt"

	"github.com/registryd/registryd/cmd/registryd/internal/render"
	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
)

type pullCommand struct {
	Dir string `arg:"" help:"The folder to write to."`

	Prefix    string `help:"Only the subjects that start with this."`
	Overwrite bool   `env:"-" help:"Replace files that differ from the registry's."`
	registryFlags
}

func (pullCommand) Help() string {
	return `Check finds the folder unchanged. What file names cannot say goes into its registryd.yaml.

Examples:

    registryd pull schemas/
    registryd pull schemas/ --prefix orders --overwrite`
}

func (p pullCommand) Run(ctx context.Context, c *console) error {
	registry, err := p.connect()
	if err != nil {
		return err
	}
	folder, subjects, err := schemafiles.Pull(ctx, schemafiles.Remote{Client: registry, Prefix: p.Prefix})
	if err != nil {
		return err
	}
	written, err := folder.Write(p.Dir, p.Overwrite)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.out, "%s in %s; %s written.\n", render.Count(subjects, "subject"), render.Plain(p.Dir), render.Count(written, "file"))
	return nil
}
