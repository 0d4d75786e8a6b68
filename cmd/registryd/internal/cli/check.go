package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/registryd/registryd/cmd/registryd/internal/gate"
	"github.com/registryd/registryd/compat/report"
)

// gateFlags are what check and push share.
type gateFlags struct {
	Paths []string `arg:"" name:"path" sep:"none" help:"Schema files (.avsc, .proto, .json) and folders of them."`

	Subject string `help:"The subject of the one file given. By default it is the file's name without the extension."`
	Root    string `placeholder:"DIR" help:"Where import paths start. By default it is the folder given."`
	reportFlags
	registryFlags
}

func (f gateFlags) request() gate.Request {
	return gate.Request{Paths: f.Paths, Root: f.Root, Subject: f.Subject, Strict: f.strict()}
}

// finish prints an outcome and turns it into an exit code.
func (f gateFlags) finish(c *console, outcome gate.Outcome, err error) error {
	if err != nil {
		return f.annotate(c, err)
	}
	f.printer(c).Outcome(outcome)
	switch {
	case outcome.Failed():
		return exitCode(exitFailed)
	case !outcome.Accepted:
		return exitCode(exitRefused)
	default:
		return nil
	}
}

type checkCommand struct {
	Against string `placeholder:"DIR|git:REF" help:"Judge offline, against the files in a folder or at a git revision."`
	Level   string `help:"The compatibility level for --against (default BACKWARD)."`
	Lenient bool   `help:"With --against, judge JSON Schema under the LENIENT policy."`
	gateFlags
}

func (checkCommand) Help() string {
	return `The answer is the one that push would get, and nothing is stored. Files that refer to each other are judged together.

Examples:

    registryd check schemas/
    registryd check order.avsc --subject orders-value
    registryd check schemas/ --against git:origin/main --level FULL --output github`
}

func (k checkCommand) Run(ctx context.Context, c *console) error {
	outcome, err := k.judge(ctx)
	return k.finish(c, outcome, err)
}

func (k checkCommand) judge(ctx context.Context) (gate.Outcome, error) {
	if k.Against != "" {
		level, err := report.ParseLevel(cmp.Or(k.Level, string(report.Backward)))
		if err != nil {
			return gate.Outcome{}, err
		}
		return gate.CheckOffline(ctx, gate.Baseline{Source: k.Against, Level: level, Lenient: k.Lenient}, k.request())
	}
	if k.Level != "" || k.Lenient {
		return gate.Outcome{}, errors.New("--level and --lenient need --against: a registry uses its own settings (see `registryd level`)")
	}
	registry, err := k.connect()
	if err != nil {
		return gate.Outcome{}, err
	}
	return gate.Check(ctx, registry, k.request())
}
