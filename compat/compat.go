// Package compat judges schema changes and converts records, in any format. Its functions
// are pure. The rules are in one subpackage for each format, and their vocabulary in report.
package compat

import (
	"fmt"

	avrocompat "github.com/registryd/registryd/compat/avro"
	jsoncompat "github.com/registryd/registryd/compat/jsonschema"
	protocompat "github.com/registryd/registryd/compat/protobuf"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/jsonschema"
	"github.com/registryd/registryd/schema/protobuf"
)

// Compare judges records written under writer and read under reader.
func Compare(writer, reader schema.Schema, opts report.Options) report.Report {
	if writer.Type() != reader.Type() {
		return formatChanged(writer.Type(), reader.Type())
	}
	switch writer := writer.(type) {
	case *protobuf.Schema:
		return protocompat.Compare(writer, reader.(*protobuf.Schema), opts)
	case *jsonschema.Schema:
		return jsoncompat.Compare(writer, reader.(*jsonschema.Schema), opts)
	default:
		return avrocompat.Compare(writer.(*avro.Schema), reader.(*avro.Schema), opts)
	}
}

func formatChanged(writer, reader schema.Type) report.Report {
	return report.New([]report.Change{{
		Kind: report.FormatChanged, Verdict: report.Incompatible, Reason: report.ByConfluentRule,
		Old: string(writer), New: string(reader), ConfluentError: "SCHEMA_TYPE_CHANGED",
		Message: fmt.Sprintf("Incompatible because of different schema type: records written as %s cannot be read as %s.", writer, reader),
		Fix:     "Register the other format under a new subject, or set schemaType if it was forgotten.",
	}})
}
