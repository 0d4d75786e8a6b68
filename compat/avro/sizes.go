package avro

import (
	"fmt"
	"math"

	"github.com/registryd/registryd/schema/avro"
)

// minSizes remembers, for records, the fewest bytes that a value takes.
type minSizes map[*avro.Node]int

// of returns a lower bound on the size of a value, which is exact for floats, fixeds and what takes no bytes.
func (m minSizes) of(n *avro.Node) int {
	switch n.Kind {
	case avro.Null:
		return 0
	case avro.Float:
		return 4
	case avro.Double:
		return 8
	case avro.Fixed:
		return n.Size
	case avro.Record:
		if size, known := m[n]; known {
			return size
		}
		m[n] = 1 // a record that holds itself has no values, so any bound is true
		var size int64
		for i := range n.Fields {
			size = min(size+int64(m.of(n.Fields[i].Type)), math.MaxInt32-1)
		}
		m[n] = int(size)
		return m[n]
	default:
		return 1
	}
}

// ofItem does the same for an array's item, or a map's entry with its key.
func (m minSizes) ofItem(collection *avro.Node) int {
	if collection.Kind == avro.Map {
		return 1 + m.of(collection.Elem)
	}
	return m.of(collection.Elem)
}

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
