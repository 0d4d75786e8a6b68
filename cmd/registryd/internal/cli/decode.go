package cli

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/records"
	"github.com/registryd/registryd/compat"
	"github.com/registryd/registryd/internal/subject"
)

type decodeCommand struct {
	In  string `arg:"" default:"-" help:"A stream of framed records or an Avro container file. The default is standard input."`
	Out string `arg:"" default:"-" help:"The file to write. The default is standard output."`

	Hex     *string     `env:"-" xor:"record" placeholder:"RECORD" help:"Decode this one framed record."`
	Base64  *string     `env:"-" xor:"record" name:"base64" placeholder:"RECORD" help:"Decode this one framed record."`
	IDs     bool        `name:"ids" help:"Write each framed record as {\"id\": ID, \"value\": RECORD}."`
	Context contextName `default:"." placeholder:"NAME" help:"The context that the IDs belong to."`
	registryFlags
}

func (decodeCommand) Help() string {
	return `Each record becomes one line, and a tombstone becomes null. A container file needs no registry.

Examples:

    kcat -C -b broker -t orders -u -f '%R%s' | registryd decode
    registryd decode orders.avro orders.jsonl
    registryd decode --hex 00000000010e --ids`
}

// contextName is a context as ".name", or "." for the default one.
type contextName string

func (c *contextName) UnmarshalText(text []byte) error {
	name, ok := subject.ParseContext(string(text))
	if !ok || len(text) == 0 {
		return fmt.Errorf("%q is not a context: use a name such as staging, or . for the default one", text)
	}
	*c = contextName(name)
	return nil
}

func (d decodeCommand) Run(ctx context.Context, c *console) error {
	file, err := d.open(c)
	if err != nil {
		return err
	}
	defer file.Close()
	err = writeData(c, d.Out, file, func(w io.Writer) error { return d.decode(ctx, records.NewInput(ctx, file.name, file), w) })
	return interrupted(ctx, err, "not all records were decoded")
}

// open returns the input. A record from a flag becomes a stream of one.
func (d decodeCommand) open(c *console) (dataFile, error) {
	var record []byte
	var err error
	name := "--hex"
	switch {
	case d.Hex == nil && d.Base64 == nil:
		return openData(c, d.In)
	case d.In != standardStream:
		return dataFile{}, errors.New("give either a file or one record with --hex or --base64")
	case d.Hex != nil:
		// These are how tools and databases print bytes.
		record, err = hex.DecodeString(strings.NewReplacer("0x", "", `\x`, "", ":", "", ",", "").Replace(strings.ToLower(withoutSpace(*d.Hex))))
	default:
		name = "--base64"
		record, err = base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(withoutSpace(*d.Base64)))
	}
	if err == nil {
		_, _, err = client.ParseFrame(record)
	}
	if err != nil {
		return dataFile{}, fmt.Errorf("%s: %w", name, err)
	}
	return dataFile{ReadCloser: io.NopCloser(bytes.NewReader(records.Layouts["stream"](nil, record))), name: name}, nil
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

func (d decodeCommand) decode(ctx context.Context, in *records.Input, w io.Writer) error {
	container, err := in.Container()
	if err != nil {
		return err
	}
	if container != nil {
		if d.IDs {
			return errors.New("--ids is for framed records, and those of a container file have no ID")
		}
		return container.Decode(w)
	}
	registry, err := d.connect()
	if err != nil {
		return err
	}
	return records.DecodeStream(in, w, func(frame client.Frame) (compat.Codec, error) {
		writer, err := writerOf(ctx, registry, subject.Join(string(d.Context), ""), frame)
		if err != nil {
			return nil, err
		}
		return compat.NewCodec(writer, "")
	}, d.IDs)
}
