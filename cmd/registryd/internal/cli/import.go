package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/fileio"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
	"github.com/registryd/registryd/cmd/registryd/internal/transfer"
)

type importCommand struct {
	File string `arg:"" optional:"" help:"An export, or - for standard input."`

	DryRun       bool `help:"Look for conflicts and write nothing."`
	SkipSettings bool `help:"Copy no levels, other configs or modes."`
	listFlags

	From           string `group:"Source flags:" placeholder:"URL" help:"A registry to copy: registryd, or any that speaks Confluent's API. The URL may hold user:password@."`
	FromToken      string `group:"Source flags:" placeholder:"TOKEN" help:"A bearer token for the source."`
	FromCACert     string `group:"Source flags:" name:"from-ca-cert" placeholder:"FILE" help:"PEM certificates to trust for the source."`
	FromClientCert string `group:"Source flags:" placeholder:"FILE" help:"A PEM certificate to present to the source."`
	FromClientKey  string `group:"Source flags:" placeholder:"FILE" help:"The key of that certificate."`
	Concurrency    int    `group:"Source flags:" default:"8" help:"How many requests to the source may be under way at once."`
	UnifyMetadata  bool   `group:"Source flags:" help:"Where versions share an ID but not their metadata or rules, give all of them those of the highest version."`
	registryFlags
}

func (importCommand) Help() string {
	return `Every ID is kept. Nothing is written if anything conflicts, the copy is verified, and running it again resumes or catches up. It needs an admin.

Examples:

    registryd import backup.jsonl
    registryd import --from https://old-registry.example.com --dry-run
    gunzip < backup.jsonl.gz | registryd import -`
}

func (i importCommand) Validate() error {
	if (i.File == "") == (i.From == "") {
		return errors.New("name either a file or, with --from, a registry")
	}
	if i.Concurrency < 1 {
		return errors.New("--concurrency must be at least 1")
	}
	return nil
}

func (i importCommand) Run(ctx context.Context, c *console) error {
	registry, err := i.connect()
	if err != nil {
		return err
	}
	progress := new(transfer.Progress)
	stop := showProgress(c, progress.String)
	result, err := i.run(ctx, c, transfer.Import{
		To: registry, DryRun: i.DryRun, SkipSettings: i.SkipSettings, SkipWideMode: i.From != "", Progress: progress,
	})
	stop()
	if err != nil {
		return interrupted(ctx, err, "run the import again to finish it")
	}
	if i.json() {
		render.Value(c.out, result)
	} else {
		printImport(c.out, result)
	}
	if result.ConflictCount > 0 {
		return exitCode(exitRefused)
	}
	return nil
}

// run gives the job its export. That is read several times, so a pipe or a registry is first copied to a file.
func (i importCommand) run(ctx context.Context, c *console, job transfer.Import) (result transfer.Result, err error) {
	var file dataFile
	if i.File != "" {
		if file, err = openData(c, i.File); err != nil {
			return result, err
		}
		defer file.Close()
		job.Name = file.name
		if regular, ok := file.ReadCloser.(io.ReaderAt); ok && file.info != nil {
			job.Export = regular
			return job.Run(ctx)
		}
	}
	// A registry that is away or refuses should say so before a long read.
	if _, err := job.To.Import(ctx, api.ImportRequest{DryRun: true}); err != nil {
		return result, err
	}
	scratch, err := fileio.NewScratch()
	if err != nil {
		return result, err
	}
	defer scratch.Close()
	var notes []string
	if i.File != "" {
		_, err = io.Copy(scratch, fileio.Interruptible(ctx, file))
	} else {
		job.Name = "the source"
		notes, err = i.snapshot(ctx, scratch, job.Progress)
	}
	if err != nil {
		return result, err
	}
	job.Export = scratch
	result, err = job.Run(ctx)
	if result.SelfContradictory && i.From != "" && !i.UnifyMetadata {
		notes = append(notes, "If the source's versions differ only in metadata or rules, --unify-metadata keeps those of the highest version of each ID.")
	}
	result.Notes = append(notes, result.Notes...)
	return result, err
}

func (i importCommand) snapshot(ctx context.Context, w io.Writer, progress *transfer.Progress) ([]string, error) {
	connect := func(path string) (*client.Client, error) {
		nodes := strings.Split(i.From, ",")
		for n, node := range nodes {
			nodes[n] = strings.TrimRight(strings.TrimSpace(node), "/") + path
		}
		// Nothing of the target's credentials goes to the source.
		return registryFlags{
			URL: strings.Join(nodes, ","), Token: i.FromToken, Timeout: i.Timeout,
			CACert: i.FromCACert, ClientCert: i.FromClientCert, ClientKey: i.FromClientKey,
		}.connect()
	}
	notes, err := transfer.Source{Connect: connect, Concurrency: i.Concurrency, UnifyMetadata: i.UnifyMetadata, Progress: progress}.Snapshot(ctx, w)
	if err == nil {
		return notes, nil
	}
	// The error is not wrapped, as the advice for it would name the target's flags.
	message := "--from: " + err.Error()
	if client.Code(err).Status() == api.Unauthorized.Status() {
		message += "\ngive the source's credentials with --from-token, or as user:password@ in its URL"
	}
	return nil, errors.New(message + "\nnothing was written")
}

func printImport(w io.Writer, r transfer.Result) {
	for _, conflict := range r.Conflicts {
		fmt.Fprintln(w, "Conflict:", render.Plain(conflict))
	}
	if unlisted := r.ConflictCount - len(r.Conflicts); unlisted > 0 {
		fmt.Fprintf(w, "... and %d more.\n", unlisted)
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, "Note:", render.Plain(note))
	}
	entries := fmt.Sprintf("The source has %s. Its entries (versions, settings and ID marks):", render.Count(r.Versions, "version"))
	switch {
	case r.ConflictCount > 0:
		fmt.Fprintf(w, "%s. Nothing was written.\n", render.Count(r.ConflictCount, "conflict"))
	case r.Verified:
		fmt.Fprintf(w, "%s %d copied, %d already here.\nThe copy is verified.\n", entries, r.Changed, r.Unchanged)
	default:
		fmt.Fprintf(w, "%s %d to copy, %d already here.\nNo conflicts. This was a dry run.\n", entries, r.Changed, r.Unchanged)
	}
}
