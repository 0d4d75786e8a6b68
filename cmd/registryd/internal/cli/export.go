package cli

import (
	"context"
	"io"

	"github.com/registryd/registryd/cmd/registryd/internal/transfer"
)

type exportCommand struct {
	File string `arg:"" default:"-" help:"The file to write, which appears only when it is complete. The default is standard output."`
	registryFlags
}

func (exportCommand) Help() string {
	return `The export is one consistent snapshot, taken while the registry goes on working. It needs an admin. If it does not arrive whole, the exit code is 2.

Examples:

    registryd export backup.jsonl
    registryd export | gzip > backup.jsonl.gz`
}

func (e exportCommand) Run(ctx context.Context, c *console) error {
	registry, err := e.connect()
	if err != nil {
		return err
	}
	err = writeData(c, e.File, dataFile{}, func(w io.Writer) error { return transfer.Export(ctx, registry, w) })
	return interrupted(ctx, err, "the export is incomplete")
}
