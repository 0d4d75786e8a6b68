package avro

import (
	"fmt"

	"github.com/registryd/registryd/schema/avro"
)

// describe names a type in an error about a value.
func describe(n *avro.Node) string {
	switch {
	case n.Kind == avro.Fixed:
		return fmt.Sprintf("fixed %s of %d bytes", n.Name, n.Size)
	case n.Kind.Named():
		return n.Kind.String() + " " + n.Name
	default:
		return n.String()
	}
}
