package avroio

import (
	"fmt"
	"math/big"
	"time"

	"github.com/registryd/registryd/schema/avro/wire"
)

// ErrTooDeep is the error of a value that nests beyond Limits.Depth, as one that holds itself does.
var ErrTooDeep = fmt.Errorf("%w: the value nests deeper than Limits.Depth", wire.ErrLimit)

var (
	errTooMany = fmt.Errorf("%w: arrays and maps hold more items than Limits allow", wire.ErrLimit)
	errNotUTF8 = fmt.Errorf("%w: a string is not valid UTF-8", wire.ErrMalformed)
	errNil     = fmt.Errorf("%w: a pointer is nil where the schema has no null", wire.ErrMalformed)
)

// NotASymbol is the error of a value that its enum lacks.
func NotASymbol(value, enum string) error {
	return fmt.Errorf("%w: %q is not a symbol of %s", wire.ErrMalformed, value, enum)
}

// NotOneBranch is the error of a union that has several fields set, or none although it has no null.
func NotOneBranch(union string, set int) error {
	return fmt.Errorf("%w: %s is a union and has %d of its fields set", wire.ErrMalformed, union, set)
}

// Writer checks one value while it is appended. It keeps the first error.
type Writer struct {
	depthLeft, itemsLeft, emptyLeft int
	err                             error
}

// NewWriter returns a writer for one value.
func NewWriter(o *Options) Writer {
	limits := &o.orDefault().limits
	return Writer{depthLeft: limits.Depth, itemsLeft: limits.Items, emptyLeft: limits.EmptyItems}
}

// Err returns the first error.
func (w *Writer) Err() error { return w.err }

// Fail notes an error, unless it is nil or not the first.
func (w *Writer) Fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Enter goes down so many levels of records, arrays and maps, and reports whether to go on.
func (w *Writer) Enter(levels int) bool {
	if w.depthLeft -= levels; w.depthLeft < 0 {
		w.Fail(ErrTooDeep)
	}
	return w.err == nil
}

// Leave undoes Enter.
func (w *Writer) Leave(levels int) { w.depthLeft += levels }

// Present reports whether a pointer that must not be nil is set.
func (w *Writer) Present(set bool) bool {
	if !set {
		w.Fail(errNil)
	}
	return set
}

// Count starts an array or map of n items. A zero byte ends it.
func (w *Writer) Count(dst []byte, n int) []byte {
	if n == 0 {
		return dst
	}
	if w.itemsLeft -= n; w.itemsLeft < 0 {
		w.Fail(errTooMany)
	}
	return wire.AppendLong(dst, int64(n))
}

// CountEmpty is Count for items that take no bytes.
func (w *Writer) CountEmpty(dst []byte, n int) []byte {
	if w.emptyLeft -= n; w.emptyLeft < 0 {
		w.Fail(errTooMany)
	}
	return w.Count(dst, n)
}

// Date appends t's calendar day.
func (w *Writer) Date(dst []byte, t time.Time) []byte {
	days, err := Days(t)
	w.Fail(err)
	return wire.AppendLong(dst, int64(days))
}

// Timestamp appends t in whole units.
func (w *Writer) Timestamp(dst []byte, t time.Time, unit time.Duration) []byte {
	ticks, err := Ticks(t, unit, false)
	w.Fail(err)
	return wire.AppendLong(dst, ticks)
}

// LocalTimestamp appends t's wall clock in whole units.
func (w *Writer) LocalTimestamp(dst []byte, t time.Time, unit time.Duration) []byte {
	ticks, err := Ticks(t, unit, true)
	w.Fail(err)
	return wire.AppendLong(dst, ticks)
}

// TimeOfDay appends d in whole units.
func (w *Writer) TimeOfDay(dst []byte, d, unit time.Duration) []byte {
	ticks, err := TimeOfDay(d, unit)
	w.Fail(err)
	return wire.AppendLong(dst, ticks)
}

// Decimal appends a decimal.
func (w *Writer) Decimal(dst []byte, v *big.Rat, d Decimal) []byte {
	raw, err := d.Bytes(v)
	if w.Fail(err); d.Size > 0 {
		return append(dst, raw...)
	}
	return wire.AppendBytes(dst, raw)
}
