package gen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/registryd/registryd/schema/avro"
)

// scalar is the code for a type without parts. In encode, %s is the value.
type scalar struct{ goType, encode, decode string }

// isBuiltIn reports whether a fixed stands for a Go type that exists already.
func isBuiltIn(n *avro.Node) bool { return n.Logical == avro.Decimal || n.Logical == avro.Duration }

// scalarOf returns the code for n, if n needs neither a declaration nor a loop.
func (g *generator) scalarOf(n *avro.Node) (scalar, bool) {
	if s, ok := g.logicalOf(n); ok {
		return s, true
	}
	switch n.Kind {
	case avro.Boolean:
		return scalar{"bool", g.from("wire", "AppendBool(dst, %s)"), "r.Bool()"}, true
	case avro.Int:
		return scalar{"int32", g.from("wire", "AppendLong(dst, int64(%s))"), "r.Int()"}, true
	case avro.Long:
		return scalar{"int64", g.from("wire", "AppendLong(dst, %s)"), "r.Long()"}, true
	case avro.Float:
		return scalar{"float32", g.from("wire", "AppendFloat(dst, %s)"), "r.Float()"}, true
	case avro.Double:
		return scalar{"float64", g.from("wire", "AppendDouble(dst, %s)"), "r.Double()"}, true
	case avro.String:
		return scalar{"string", "w.String(dst, %s)", "r.String()"}, true
	default:
		return scalar{}, false
	}
}

func (g *generator) logicalOf(n *avro.Node) (scalar, bool) {
	timestamp := func(method, unit string) (scalar, bool) {
		return scalar{g.from("time", "Time"), "w." + method + "(dst, %s, time." + unit + ")", "r.Timestamp(time." + unit + ")"}, true
	}
	switch n.Logical {
	case avro.Date:
		return scalar{g.from("time", "Time"), "w.Date(dst, %s)", "r.Date()"}, true
	case avro.TimeMillis:
		return scalar{g.from("time", "Duration"), "w.TimeOfDay(dst, %s, time.Millisecond)", "r.TimeMillis()"}, true
	case avro.TimeMicros:
		return scalar{g.from("time", "Duration"), "w.TimeOfDay(dst, %s, time.Microsecond)", "r.TimeMicros()"}, true
	case avro.TimestampMillis:
		return timestamp("Timestamp", "Millisecond")
	case avro.TimestampMicros:
		return timestamp("Timestamp", "Microsecond")
	case avro.TimestampNanos:
		return timestamp("Timestamp", "Nanosecond")
	case avro.LocalTimestampMillis:
		return timestamp("LocalTimestamp", "Millisecond")
	case avro.LocalTimestampMicros:
		return timestamp("LocalTimestamp", "Microsecond")
	case avro.LocalTimestampNanos:
		return timestamp("LocalTimestamp", "Nanosecond")
	case avro.Duration:
		return scalar{g.from("avroio", "Duration"), "avroio.Duration.Append(%s, dst)", "r.Duration()"}, true
	case avro.Decimal:
		decimal := fmt.Sprintf("avroio.Decimal{Precision: %d, Scale: %d", n.Precision, n.Scale)
		if n.Kind == avro.Fixed {
			decimal += fmt.Sprintf(", Size: %d", n.Size)
		}
		return scalar{"*" + g.from("big", "Rat"), "w.Decimal(dst, %s, " + decimal + "})", "r.Decimal(" + decimal + "})"}, true
	default:
		return scalar{}, false
	}
}

// goType returns the Go type of n. A union that needs a struct is named after hint.
func (g *generator) goType(n *avro.Node, hint string) string {
	if s, ok := g.scalarOf(n); ok {
		return s.goType
	}
	switch n.Kind {
	case avro.Null:
		return "struct{}"
	case avro.Bytes:
		return "[]byte"
	case avro.Array:
		return "[]" + g.goType(n.Elem, hint)
	case avro.Map:
		return "map[string]" + g.goType(n.Elem, hint)
	case avro.Union:
		if value := n.Optional(); value != nil {
			return g.pointerTo(value, hint)
		}
		if g.unions[n] == "" {
			g.unions[n] = g.topLevel.claim(hint, hint+"Union")
			g.pending = append(g.pending, n)
		}
		return g.unions[n]
	default:
		return g.goNames[n.Name]
	}
}

// pointerTo returns the type of an n that may be missing. A decimal is a pointer already.
func (g *generator) pointerTo(n *avro.Node, hint string) string {
	return "*" + strings.TrimPrefix(g.goType(n, hint), "*")
}

// tag returns a field's tag. It has what a plain struct needs in order to hold the type too.
func tag(name string, n *avro.Node) string {
	text := "avro:" + strconv.Quote(name)
	for n.Elem != nil || n.Optional() != nil {
		if n.Elem != nil {
			n = n.Elem
		} else {
			n = n.Optional()
		}
	}
	switch n.Logical {
	case avro.NoLogical, avro.BigDecimal:
	case avro.Decimal:
		text += fmt.Sprintf(` logical:"decimal(%d,%d)"`, n.Precision, n.Scale)
	default:
		text += " logical:" + strconv.Quote(n.Logical.String())
	}
	return literal(text)
}
