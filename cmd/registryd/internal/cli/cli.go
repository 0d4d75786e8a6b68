// Package cli is the command line: flags in, output out. Each command has a file,
// and its Run method may take a context.Context and a *console.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/registryd/registryd/cmd/registryd/internal/render"
)

// The exit codes.
const (
	exitFine    = 0
	exitRefused = 1
	exitFailed  = 2
)

const description = `A schema registry for Avro, Protobuf and JSON Schema.

Flags can also be set as REGISTRYD_* variables. The exit code is 0 if all is fine, 1 if a change is refused, and 2 if the command could not do its job.`

// grammar is every command, in the order of the help.
type grammar struct {
	Server   serverCommands   `embed:"" group:"Run a registry:"`
	Deploy   deployCommands   `embed:"" group:"Gate a deploy:"`
	Everyday everydayCommands `embed:"" group:"Look after a registry:"`
	Records  recordCommands   `embed:"" group:"Work with records and move a registry:"`

	Completion  completionCommand `cmd:"" help:"Print the script that completes commands in a shell."`
	Version     versionCommand    `cmd:"" help:"Print the version."`
	ShowVersion kong.VersionFlag  `name:"version" env:"-" hidden:""`
}

type deployCommands struct {
	Diff  diffCommand  `cmd:"" help:"Judge the change from one schema file to another, offline."`
	Check checkCommand `cmd:"" help:"Judge schema files against the registry or against older files."`
	Push  pushCommand  `cmd:"" help:"Check schema files, then register all of them or none."`
	Pull  pullCommand  `cmd:"" help:"Write each subject's latest schema to a folder."`
	Gen   genCommand   `cmd:"" help:"Print Go types and fast codecs for Avro schemas."`
}

type everydayCommands struct {
	Subjects subjectsCommand `cmd:"" help:"List the subjects."`
	Show     showCommand     `cmd:"" help:"Print a schema, by subject and version or by ID."`
	History  historyCommand  `cmd:"" help:"List a subject's versions with their verdicts."`
	Changes  changesCommand  `cmd:"" help:"List who changed what in the registry."`
	Level    levelCommand    `cmd:"" help:"Get or set a compatibility level."`
	Mode     modeCommand     `cmd:"" help:"Get or set a mode."`
	Delete   deleteCommand   `cmd:"" help:"Delete a subject or one of its versions."`
}

type recordCommands struct {
	Migrate migrateCommand `cmd:"" help:"Rewrite stored records under another schema."`
	Encode  encodeCommand  `cmd:"" help:"Turn JSON Lines into framed records."`
	Decode  decodeCommand  `cmd:"" help:"Turn framed records or an Avro container file into JSON Lines."`

	Export     exportCommand     `cmd:"" help:"Write the whole registry as JSON Lines."`
	Import     importCommand     `cmd:"" help:"Copy an export or another registry into this one, with its IDs."`
	ReserveIDs reserveIDsCommand `cmd:"" name:"reserve-ids" help:"Keep the IDs up to a number from being given to new schemas."`
}

// console is a command's streams. Results go to out, and progress and errors to log.
type console struct {
	in io.Reader
	// out is flushed when the command ends, and a failed write then fails the command.
	out *bufio.Writer
	log io.Writer
}

// exitCode is returned by a command that has printed its reason and has only to end with that code.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Run runs one command and returns its exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	parser := kong.Must(&grammar{},
		kong.Name("registryd"), kong.Description(description), kong.Writers(stdout, stderr),
		kong.DefaultEnvars("REGISTRYD"), kong.Vars{"version": version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
	// If a shell is asking for completions, this answers and ends the process.
	kongplete.Complete(parser)
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fail(stderr, fmt.Errorf("%w (see `%s --help`)", err, commandPath(err)))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends a command that does not stop by itself.
	context.AfterFunc(ctx, stop)
	command.BindTo(ctx, (*context.Context)(nil))
	streams := &console{in: stdin, out: bufio.NewWriterSize(stdout, 64<<10), log: stderr}
	err = command.Run(streams)
	if err := streams.out.Flush(); err != nil {
		return fail(stderr, err)
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err != nil {
		return fail(stderr, explain(err))
	}
	return exitFine
}

// secrets finds passwords and tokens, which an error repeats if they were given in the wrong place.
var secrets = regexp.MustCompile(strings.Join([]string{
	`(?P<before>:/+[^/:@\s\[]*:)\S*(?P<after>@)`,
	// Without a scheme, a host must follow: git:HEAD@{1} and team:orders@3 hold no password.
	`(?P<before>(?:^|[\s"'=])[\w.%+@-]+:)[^/\s]\S*(?P<after>@(?:[A-Za-z\[]|\d+\.))`,
	`(?P<before>password=)[^&\s]+`,
	`(?P<before>rgd_)[A-Z2-7]+`,
}, "|"))

func fail(stderr io.Writer, err error) int {
	for line := range strings.SplitSeq(secrets.ReplaceAllString(err.Error(), "${before}xxxxx${after}"), "\n") {
		fmt.Fprintln(stderr, "registryd:", render.Plain(line))
	}
	return exitFailed
}

// commandPath returns as much of the command's name as was understood.
func commandPath(err error) string {
	if usage, ok := errors.AsType[*kong.ParseError](err); ok && usage.Context.Selected() != nil {
		return "registryd " + usage.Context.Selected().Path()
	}
	return "registryd"
}
