// Registryd is a schema registry for Avro, Protobuf and JSON Schema, and its command line.
package main

import (
	"os"

	"github.com/registryd/registryd/cmd/registryd/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
