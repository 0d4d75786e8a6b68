// Package wire is Avro's binary encoding of single values, with the checks and limits that
// make it safe to read any bytes. The converter and generated code are both built on it.
package wire

import (
	"cmp"
	"errors"
)

// Every error of a Reader wraps one of these.
var (
	// ErrTruncated means that the data ends inside a value.
	ErrTruncated = errors.New("the data is truncated")
	// ErrTrailingBytes means that bytes are left after the record.
	ErrTrailingBytes = errors.New("the data has trailing bytes")
	// ErrLimit means that the record is larger or deeper than Limits allow.
	ErrLimit = errors.New("the data exceeds a limit")
	// ErrMalformed means that the bytes are no value of their type.
	ErrMalformed = errors.New("the data is malformed")
)

// The limits in force where Limits leaves a zero.
const (
	DefaultDepth      = 10_000
	DefaultItems      = 1 << 24
	DefaultEmptyItems = 1 << 20
	DefaultSize       = 64 << 20
)

// Limits bound the work and memory that one record can demand. A zero means the default.
type Limits struct {
	// Depth is how deeply records, arrays and maps may nest.
	Depth int
	// Items is how many items all of a record's arrays and maps may hold together.
	Items int
	// EmptyItems is how many of those may be of a type that takes no bytes, such as null.
	EmptyItems int
	// Size is how many bytes a record may take, before and after conversion.
	Size int
}

// OrDefault returns l with each zero replaced by its default.
func (l Limits) OrDefault() Limits {
	return Limits{
		Depth:      cmp.Or(l.Depth, DefaultDepth),
		Items:      cmp.Or(l.Items, DefaultItems),
		EmptyItems: cmp.Or(l.EmptyItems, DefaultEmptyItems),
		Size:       cmp.Or(l.Size, DefaultSize),
	}
}
