package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
	"github.com/registryd/registryd/internal/gen"
	"github.com/registryd/registryd/schema/avro"
)

type genCommand struct {
	Schemas []string `arg:"" name:"schema" sep:"none" help:"Avro schema files and folders of them."`

	Package string `required:"" placeholder:"NAME" help:"The Go package's name."`
	Root    string `placeholder:"DIR" help:"Where to look for the named types that the schemas use."`
}

func (genCommand) Help() string {
	return `The source goes to standard output. Types are named after the records.

Example:

    registryd gen --package events order.avsc refund.avsc > events/schemas.go`
}

func (g genCommand) Run(ctx context.Context, c *console) error {
	parsed, err := schemafiles.Parse(ctx, g.Schemas, schemafiles.Options{Root: g.Root})
	if err != nil {
		return err
	}
	if len(parsed) == 0 {
		return errors.New("there is no .avsc file in those folders")
	}
	schemas := make([]*avro.Schema, len(parsed))
	for i, file := range parsed {
		var isAvro bool
		if schemas[i], isAvro = file.Schema.(*avro.Schema); !isAvro {
			return fmt.Errorf("%s: gen takes only Avro schemas; for Protobuf, use protoc-gen-go", file.Path)
		}
	}
	source, err := gen.Generate(g.Package, schemas)
	if err != nil {
		return err
	}
	_, err = c.out.Write(source)
	return err
}
