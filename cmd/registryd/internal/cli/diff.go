package cli

import (
	"context"

	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
	"github.com/registryd/registryd/compat"
	"github.com/registryd/registryd/compat/report"
)

type diffCommand struct {
	Old string `arg:"" help:"The schema that wrote the records."`
	New string `arg:"" help:"The schema that is to read them."`

	Root    string `placeholder:"DIR" help:"Where import paths start. By default they are sought from each file's folder upward."`
	Lenient bool   `help:"Judge JSON Schema under the LENIENT policy."`
	reportFlags
}

func (diffCommand) Help() string {
	return `Each side finds what it refers to among the files around it. A pipe has none, so for a schema with imports use check --against git:REF.

Examples:

    registryd diff order-v1.avsc order-v2.avsc
    registryd diff <(git show main:order.proto) order.proto --output json`
}

func (d diffCommand) Run(ctx context.Context, c *console) error {
	before, err := schemafiles.ParseFile(ctx, d.Old, schemafiles.Options{Root: d.Root, Format: schemafiles.TypeOf(d.New)})
	if err != nil {
		return d.annotate(c, err)
	}
	after, err := schemafiles.ParseFile(ctx, d.New, schemafiles.Options{Root: d.Root, Format: before.Type()})
	if err != nil {
		return d.annotate(c, err)
	}
	changes := compat.Compare(before.Schema, after.Schema, report.Options{Lenient: d.Lenient})
	blocking := changes.Verdict == report.Incompatible || changes.Verdict == report.MigrationRequired && d.strict()
	d.printer(c).Diff(after.Path, changes, blocking)
	if blocking {
		return exitCode(exitRefused)
	}
	return nil
}
