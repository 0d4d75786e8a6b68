package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/records"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
	"github.com/registryd/registryd/compat"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

type migrateCommand struct {
	In  string `arg:"" help:"An Avro container file or a stream of framed records, or - for standard input."`
	Out string `arg:"" optional:"" help:"The file to write, or - for standard output."`

	To       string            `required:"" placeholder:"SCHEMA" help:"A schema file, SUBJECT or SUBJECT@VERSION."`
	DryRun   bool              `help:"Print the plan and write nothing."`
	Codec    string            `enum:",null,deflate,snappy,zstandard" default:"" placeholder:"NAME" help:"Compress a container with null, deflate, snappy or zstandard, and not as the input is."`
	Metadata map[string]string `mapsep:"none" placeholder:"KEY=VALUE" help:"Set an entry of a container's metadata, or remove it with KEY=."`
	Lenient  bool              `help:"Judge JSON Schema under the LENIENT policy. Each record is still validated."`
	listFlags
	targetFlags
}

func (migrateCommand) Help() string {
	return `The input is never changed, and the output appears only when it is complete. A stream is framed records, each behind its length in four bytes, and its schemas come from the registry.

Examples:

    registryd migrate --to order-v2.avsc orders.avro orders-v2.avro
    registryd migrate --to orders-value@3 --dry-run orders.avro
    kcat -C -b broker -t orders -e -f '%R%s' | registryd migrate --to orders-value - orders.bin`
}

func (m migrateCommand) Validate() error {
	if m.Out == "" && !m.DryRun {
		return errors.New("name the file to write, or use --dry-run")
	}
	for key := range m.Metadata {
		if strings.HasPrefix(key, "avro.") {
			return fmt.Errorf("--metadata: Avro reserves the key %q", key)
		}
	}
	return nil
}

func (m migrateCommand) Run(ctx context.Context, c *console) error {
	file, err := openData(c, m.In)
	if err != nil {
		return err
	}
	defer file.Close()
	job := migration{migrateCommand: m, console: c, file: file, input: records.NewInput(ctx, file.name, file), reports: unbuffered{c}}
	if m.Out == standardStream {
		job.reports = c.log
	}
	err = job.run(ctx)
	if _, incompatible := errors.AsType[*report.IncompatibleError](err); err != nil && !incompatible {
		return interrupted(ctx, err, "the input is unchanged, and no file was written")
	}
	return job.conclude()
}

// migration is one run of the command.
type migration struct {
	migrateCommand
	console *console
	file    dataFile
	input   *records.Input
	to      target
	// reports takes the plans and the summary.
	reports io.Writer
	result  migrationResult
}

type migrationResult struct {
	To    string `json:"to"`
	Plans []plan `json:"plans"`
	// Totals is nil unless the output was written.
	Totals *records.Totals `json:"totals,omitzero"`
}

// plan is what happens to the records of one schema.
type plan struct {
	From string `json:"from"`
	report.Report
}

func (m *migration) run(ctx context.Context) error {
	container, err := m.input.Container()
	if err != nil {
		return err
	}
	isStream := container == nil
	if isStream && (m.Codec != "" || len(m.Metadata) > 0) {
		return fmt.Errorf("--codec and --metadata are for Avro container files, and %s is not one", m.file.name)
	}
	if m.to, err = m.find(ctx, m.To, isStream); err != nil {
		return err
	}
	m.result = migrationResult{To: m.to.name, Plans: []plan{}}
	defer showProgress(m.console, func() string { return m.file.progress(m.input.Progress()) })()
	if isStream {
		return m.stream(ctx)
	}
	if m.plan(m.file.name, container.Schema); m.DryRun || m.refused() {
		return nil
	}
	return m.write(func(w io.Writer) (records.Totals, error) {
		return container.Migrate(w, m.to.Schema.(*avro.Schema), m.Codec, m.Metadata)
	})
}

func (m *migration) stream(ctx context.Context) error {
	registry, err := m.connect()
	if err != nil {
		return err
	}
	planned := func(frame client.Frame) (schema.Schema, error) {
		writer, err := writerOf(ctx, registry, m.to.version.Subject, frame)
		if err == nil {
			m.plan("schema "+frame.String(), writer)
		}
		return writer, err
	}
	if m.DryRun {
		return records.ScanStream(m.input, func(frame client.Frame) error {
			_, err := planned(frame)
			return err
		})
	}
	guid, _ := client.ParseGUID(m.to.version.GUID) // older registries have none
	return m.write(func(w io.Writer) (records.Totals, error) {
		return records.MigrateStream(m.input, w, records.Target{ID: m.to.version.ID, GUID: guid}, func(frame client.Frame) (compat.Converter, error) {
			writer, err := planned(frame)
			if err != nil {
				return nil, err
			}
			return compat.NewConverter(writer, m.to.Schema, report.Options{Lenient: m.Lenient})
		})
	})
}

func (m *migration) write(migrate func(io.Writer) (records.Totals, error)) error {
	return writeData(m.console, m.Out, m.file, func(w io.Writer) error {
		totals, err := migrate(w)
		if err == nil {
			m.result.Totals = &totals
		}
		return err
	})
}

// plan judges and prints the step from one writer's schema to the target.
func (m *migration) plan(from string, writer schema.Schema) {
	changes := compat.Compare(writer, m.to.Schema, report.Options{Lenient: m.Lenient})
	m.result.Plans = append(m.result.Plans, plan{from, changes})
	if m.json() {
		return
	}
	fmt.Fprintf(m.reports, "From %s to %s: %s\n\n", render.Plain(from), render.Plain(m.to.name), changes.Verdict)
	shown := report.Report{Verdict: changes.Verdict, Changes: slices.Clone(changes.Changes)}
	for i := range shown.Changes {
		if m.to.path == "" {
			shown.Changes[i].Line = 0 // a line of the registry's print helps nobody
		}
	}
	render.Text{W: m.reports, Color: !color.NoColor}.Changes(m.to.path, shown)
}

func (m *migration) refused() bool {
	return slices.ContainsFunc(m.result.Plans, func(p plan) bool { return p.Verdict == report.Incompatible })
}

func (m *migration) conclude() error {
	switch t := m.result.Totals; {
	case m.json():
		render.Value(m.reports, m.result)
	case t != nil:
		fmt.Fprintf(m.reports, "Migrated %s.\n", counted(*t))
		fmt.Fprintf(m.reports, "  Read:    %s of records, %s as stored\n", size(t.In.Records), size(t.In.File))
		fmt.Fprintf(m.reports, "  Written: %s of records, %s as stored\n", size(t.Out.Records), size(t.Out.File))
	case m.refused():
		fmt.Fprintln(m.reports, "Refused: some records would fail or change meaning. No file was written.")
	default:
		fmt.Fprintln(m.reports, "This was a dry run. No file was written.")
	}
	if m.refused() {
		return exitCode(exitRefused)
	}
	return nil
}

func counted(t records.Totals) string {
	text := render.Count(int(t.Records), "record")
	if t.Tombstones > 0 {
		text += " and " + render.Count(int(t.Tombstones), "tombstone")
	}
	return text
}
