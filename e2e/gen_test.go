package e2e

import (
	"go/parser"
	"go/token"
	"testing"
)

func TestGenFindsTheTypesThatASchemaUses(t *testing.T) {
	t.Parallel()
	c := files{"order.avsc": avro("Order", "id long", "to Address"), "address.avsc": avro("Address", "city string")}.offline(t)
	source := c.Run(t, "gen", "--package", "events", "order.avsc").Want(0, "package events", "type Order struct", "type Address struct").Stdout
	_, err := parser.ParseFile(token.NewFileSet(), "events.go", source, 0)
	must(t, err)
	c.Run(t, "gen", "--package", "not a name", "order.avsc").Want(2, "not a name")
	c.Run(t, "gen", "order.avsc").Want(2, "--package")
}
