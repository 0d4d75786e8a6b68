package cli

import (
	"fmt"

	"github.com/registryd/registryd/internal/access"
)

// Rights come from the command line alone, so that no stray variable widens a token.
type tokenCommand struct {
	Name     string   `arg:"" help:"Who holds the token. The change feed shows it as the author of writes."`
	AuthFile string   `required:"" placeholder:"FILE" help:"The token file. It is made if it does not exist."`
	Read     []string `env:"-" sep:"none" placeholder:"PREFIX" help:"Read and check the subjects that start with PREFIX."`
	Write    []string `env:"-" sep:"none" placeholder:"PREFIX" help:"Also register and soft-delete there."`
	Admin    []string `env:"-" sep:"none" placeholder:"PREFIX" help:"Also delete permanently, force, and change levels and modes there."`
}

func (tokenCommand) Help() string {
	return `The token is printed once and stored only as a hash. Repeat a flag for several prefixes. ":.name:" is a context, and "*" is the whole registry, which import and export need. To revoke a token, delete its line. Running nodes notice either within a second.

Examples:

    registryd token ops --auth-file tokens --admin '*'
    registryd token orders-ci --auth-file tokens --write orders- --read common.`
}

func (t tokenCommand) Run(c *console) error {
	token, err := access.AddToken(t.AuthFile, t.Name, access.Rights{Read: t.Read, Write: t.Write, Admin: t.Admin})
	if err != nil {
		return err
	}
	fmt.Fprintf(c.log, "Added %q to %s. Keep the token now: it cannot be shown again.\n", t.Name, t.AuthFile)
	fmt.Fprintln(c.out, token)
	return nil
}
