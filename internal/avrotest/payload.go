package avrotest

import (
	"fmt"
	"math"

	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// Payload returns a valid record of a generated schema in Avro's binary encoding, with many edge
// values. Its bytes values are ASCII, so that they convert to strings, and it holds no NaN.
func (g *Generator) Payload(s *avro.Schema) []byte { return g.value(nil, s.Root, 6) }

func (g *Generator) value(dst []byte, n *avro.Node, depth int) []byte {
	switch n.Kind {
	case avro.Boolean:
		return wire.AppendBool(dst, g.oneIn(2))
	case avro.Int:
		return wire.AppendLong(dst, pick(g, 0, -1, 64, math.MinInt32, math.MaxInt32, int64(g.rand.Int32()>>g.rand.IntN(31))))
	case avro.Long:
		return wire.AppendLong(dst, pick(g, 0, -65, math.MinInt64, math.MaxInt64, 1705314600123, g.rand.Int64()>>g.rand.IntN(63)))
	case avro.Float:
		return wire.AppendFloat(dst, pick(g, 0, -0.1, math.MaxFloat32, float32(math.Inf(1)), g.rand.Float32()))
	case avro.Double:
		return wire.AppendDouble(dst, pick(g, math.Copysign(0, -1), 5e-324, math.MaxFloat64, math.Inf(-1), g.rand.NormFloat64()))
	case avro.String:
		return wire.AppendString(dst, pick(g, "", "a", "größe 港 \"\\\n😀", g.letters(g.rand.IntN(80))))
	case avro.Bytes:
		return wire.AppendString(dst, pick(g, "", "\x01", "\x02\x07\x02", g.letters(g.rand.IntN(80))))
	case avro.Fixed:
		return append(dst, g.letters(n.Size)...)
	case avro.Enum:
		return wire.AppendLong(dst, int64(g.rand.IntN(len(n.Symbols))))
	case avro.Union:
		branch := 0
		if depth > 0 {
			branch = g.rand.IntN(len(n.Branches))
		}
		return g.value(wire.AppendLong(dst, int64(branch)), n.Branches[branch], depth-1)
	case avro.Array, avro.Map:
		return g.collection(dst, n, depth)
	default:
		for _, f := range n.Fields {
			dst = g.value(dst, f.Type, depth-1)
		}
		return dst
	}
}

func (g *Generator) letters(n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = byte('a' + g.rand.IntN(26))
	}
	return string(text)
}

func (g *Generator) collection(dst []byte, n *avro.Node, depth int) []byte {
	left := 0
	if depth > 0 {
		left = g.rand.IntN(4)
	}
	for left > 0 {
		count := left
		if g.SplitBlocks {
			count = 1 + g.rand.IntN(left)
		}
		var items []byte
		for range count {
			if left--; n.Kind == avro.Map {
				items = wire.AppendString(items, fmt.Sprint("k", left))
			}
			items = g.value(items, n.Elem, depth-1)
		}
		if g.SplitBlocks && g.oneIn(2) {
			dst = wire.AppendBytes(wire.AppendLong(dst, int64(-count)), items)
		} else {
			dst = append(wire.AppendLong(dst, int64(count)), items...)
		}
	}
	return append(dst, 0)
}
