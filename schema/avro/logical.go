package avro

import (
	"math"
	"slices"

	"github.com/registryd/registryd/internal/jsontree"
)

// Logical is a logical type of the Avro specification.
type Logical uint8

// The logical types.
const (
	NoLogical Logical = iota
	Decimal
	BigDecimal
	UUID
	Date
	TimeMillis
	TimeMicros
	TimestampMillis
	TimestampMicros
	TimestampNanos
	LocalTimestampMillis
	LocalTimestampMicros
	LocalTimestampNanos
	Duration
)

var logicalNames = []string{"", "decimal", "big-decimal", "uuid", "date", "time-millis", "time-micros",
	"timestamp-millis", "timestamp-micros", "timestamp-nanos",
	"local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos", "duration"}

func (l Logical) String() string { return logicalNames[l] }

// setLogical reads the logical type of n from its definition. As the specification asks,
// one that is unknown or invalid is ignored.
func (n *Node) setLogical(definition *jsontree.Value) {
	name, _ := definition.StringMember("logicalType")
	logical := Logical(max(slices.Index(logicalNames, name), 0))
	var valid bool
	switch logical {
	case NoLogical:
	case Decimal:
		valid = n.setDecimal(definition)
	case BigDecimal:
		valid = n.Kind == Bytes
	case UUID:
		valid = n.Kind == String || n.Kind == Fixed && n.Size == 16
	case Duration:
		valid = n.Kind == Fixed && n.Size == 12
	case Date, TimeMillis:
		valid = n.Kind == Int
	default:
		valid = n.Kind == Long
	}
	if valid {
		n.Logical = logical
	}
}

func (n *Node) setDecimal(definition *jsontree.Value) bool {
	precision, ok := definition.Member("precision").Int(32)
	var scale int64
	if given := definition.Member("scale"); ok && given != nil {
		scale, ok = given.Int(32)
	}
	fits := n.Kind == Bytes || n.Kind == Fixed && float64(precision) <= math.Log10(2)*(8*float64(n.Size)-1)
	if !ok || !fits || precision <= 0 || scale < 0 || scale > precision {
		return false
	}
	n.Precision, n.Scale = int(precision), int(scale)
	return true
}
