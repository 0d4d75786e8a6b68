package cli

import (
	"context"
	"io"

	"github.com/registryd/registryd/cmd/registryd/internal/records"
	"github.com/registryd/registryd/compat"
)

type encodeCommand struct {
	In  string `arg:"" default:"-" help:"JSON Lines. The default is standard input."`
	Out string `arg:"" default:"-" help:"The file to write. The default is standard output."`

	Schema  string `required:"" placeholder:"SCHEMA" help:"SUBJECT, SUBJECT@VERSION or a schema file that is registered."`
	Message string `placeholder:"NAME" help:"The Protobuf message to write, if it is not the file's first."`
	As      string `default:"stream" enum:"stream,hex,base64" help:"Write each record behind its length (stream), or as a line of hex or base64."`
	targetFlags
}

func (encodeCommand) Help() string {
	return `Each line is one record, and null is a tombstone. Nothing is registered.

Examples:

    registryd encode --schema orders-value orders.jsonl orders.bin
    echo '{"id": 7}' | registryd encode --schema orders-value@2 --as hex`
}

func (e encodeCommand) Run(ctx context.Context, c *console) error {
	file, err := openData(c, e.In)
	if err != nil {
		return err
	}
	defer file.Close()
	to, err := e.find(ctx, e.Schema, true)
	if err != nil {
		return err
	}
	codec, err := compat.NewCodec(to.Schema, e.Message)
	if err != nil {
		return err
	}
	err = writeData(c, e.Out, file, func(w io.Writer) error {
		return records.Encode(records.NewInput(ctx, file.name, file), w, to.version.ID, codec, records.Layouts[e.As])
	})
	return interrupted(ctx, err, "not all records were encoded")
}
