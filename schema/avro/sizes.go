package avro

import "math"

// MinSizes remembers, for records, the fewest bytes that a value takes.
type MinSizes map[*Node]int

// Of returns a lower bound on the size of a value, which is exact for floats, fixeds and what takes no bytes.
func (m MinSizes) Of(n *Node) int {
	switch n.Kind {
	case Null:
		return 0
	case Float:
		return 4
	case Double:
		return 8
	case Fixed:
		return n.Size
	case Record:
		if size, known := m[n]; known {
			return size
		}
		m[n] = 1 // a record that holds itself has no values, so any bound is true
		var size int64
		for i := range n.Fields {
			size = min(size+int64(m.Of(n.Fields[i].Type)), math.MaxInt32-1)
		}
		m[n] = int(size)
		return m[n]
	default:
		return 1
	}
}

// OfItem does the same for an array's item, or a map's entry with its key.
func (m MinSizes) OfItem(collection *Node) int {
	if collection.Kind == Map {
		return 1 + m.Of(collection.Elem)
	}
	return m.Of(collection.Elem)
}
