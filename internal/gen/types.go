package gen

import (
	"cmp"
	"encoding/json"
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
		return scalar{"bool", g.from("wire", "AppendBool(dst, %s)"), "r.Bool(p)"}, true
	case avro.Int:
		return scalar{"int32", g.from("wire", "AppendLong(dst, int64(%s))"), "r.Int(p)"}, true
	case avro.Long:
		return scalar{"int64", g.from("wire", "AppendLong(dst, %s)"), "r.Long(p)"}, true
	case avro.Float:
		return scalar{"float32", g.from("wire", "AppendFloat(dst, %s)"), "r.Float(p)"}, true
	case avro.Double:
		return scalar{"float64", g.from("wire", "AppendDouble(dst, %s)"), "r.Double(p)"}, true
	case avro.String:
		return scalar{"string", "w.String(dst, %s)", "r.String(p)"}, true
	default:
		return scalar{}, false
	}
}

func (g *generator) logicalOf(n *avro.Node) (scalar, bool) {
	timestamp := func(method, unit string) (scalar, bool) {
		return scalar{g.from("time", "Time"), "w." + method + "(dst, %s, time." + unit + ")", "r.Timestamp(p, time." + unit + ")"}, true
	}
	switch n.Logical {
	case avro.Date:
		return scalar{g.from("time", "Time"), "w.Date(dst, %s)", "r.Date(p)"}, true
	case avro.TimeMillis:
		return scalar{g.from("time", "Duration"), "w.TimeOfDay(dst, %s, time.Millisecond)", "r.TimeMillis(p)"}, true
	case avro.TimeMicros:
		return scalar{g.from("time", "Duration"), "w.TimeOfDay(dst, %s, time.Microsecond)", "r.TimeMicros(p)"}, true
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
		return scalar{g.from("avroio", "Duration"), "avroio.Duration.Append(%s, dst)", "r.Duration(p)"}, true
	case avro.Decimal:
		decimal := fmt.Sprintf("avroio.Decimal{Precision: %d, Scale: %d", n.Precision, n.Scale)
		if n.Kind == avro.Fixed {
			decimal += fmt.Sprintf(", Size: %d", n.Size)
		}
		return scalar{"*" + g.from("big", "Rat"), "w.Decimal(dst, %s, " + decimal + "})", "r.Decimal(p, " + decimal + "})"}, true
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

// fieldTag adds what lets a field evolve when a plain struct holds its record.
func fieldTag(f *avro.Field) string {
	text := tag(f.Name, f.Type)
	if len(f.Aliases) > 0 {
		text += " aliases:" + strconv.Quote(strings.Join(f.Aliases, ","))
	}
	value := f.Default
	switch kind := cmp.Or(f.Type.Optional(), f.Type).Kind; {
	case value == "" || value == "null" || value == "[]" || f.DefaultError() != nil:
		return text
	case kind == avro.Bytes || kind == avro.Fixed || kind == avro.Union:
		return text // A tag has no exact spelling for these.
	case kind == avro.String || kind == avro.Enum:
		_ = json.Unmarshal([]byte(f.Default), &value) // A default without an error is a JSON string.
	}
	return text + " default:" + strconv.Quote(value)
}

// tag returns the tag that ties a Go field to a field or branch.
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
	return text
}
