package avroio

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"time"
	"unsafe"

	"github.com/registryd/registryd/schema/avro/wire"
)

// Reader reads one record. Each method takes the position of a value and returns the one after
// it, which keeps the position in a register. A failure returns a position beyond any input, so
// all later reads fail too and Finish reports it. A Reader only notices a fault; a serde finds its cause.
type Reader struct {
	// Branch is the result of Union.
	Branch int

	buf []byte
	// borrow says that strings may point into buf. Otherwise they are copied to text.
	borrow bool
	text   *textBlock

	depthLeft, itemsLeft, emptyLeft int
	// room starts at the input's length. Every item that takes bytes has one of its own, so
	// nested collections cannot each claim all that is left.
	room int
	err  error
}

// failed is the position after a failure. Adding a length to it does not overflow.
const failed = math.MaxInt / 2

var errNotARecord = fmt.Errorf("%w: it is not one whole value of this type", wire.ErrMalformed)

// Start points the reader at a record, whose first position is 0.
func (r *Reader) Start(data []byte, o *Options) {
	o = o.orDefault()
	r.buf, r.room, r.borrow = data, len(data), o.borrow
	r.depthLeft, r.itemsLeft, r.emptyLeft = o.limits.Depth, o.limits.Items, o.limits.EmptyItems
}

// Finish returns an error unless p is the end of the input.
func (r *Reader) Finish(p int) error {
	if r.text != nil {
		textBlocks.Put(r.text)
		r.text = nil
	}
	switch {
	case p == len(r.buf):
		return nil
	case r.err != nil:
		return r.err
	default:
		return errNotARecord
	}
}

func (r *Reader) fail(err error) int {
	if r.err == nil {
		r.err = err
	}
	return failed
}

// Enter goes down so many levels of records, arrays and maps.
func (r *Reader) Enter(p, levels int) int {
	if r.depthLeft -= levels; r.depthLeft < 0 {
		return r.fail(ErrTooDeep)
	}
	return p
}

// Leave undoes Enter.
func (r *Reader) Leave(levels int) { r.depthLeft += levels }

// Failed reports whether p is the position after a failure.
func (r *Reader) Failed(p int) bool { return p > len(r.buf) }

// pointerAt, byteAt and wordAt skip the bounds check, which the caller has made.
func (r *Reader) pointerAt(p int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(r.buf)), p)
}

func (r *Reader) byteAt(p int) byte { return *(*byte)(r.pointerAt(p)) }

func (r *Reader) wordAt(p int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(r.pointerAt(p))[:])
}

func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

// smallLimit is the least number that takes more than one byte.
const smallLimit = 64

// smallAt reads a length, count or index of one byte. For anything else it returns smallLimit or more.
func (r *Reader) smallAt(p int) int {
	if p >= len(r.buf) {
		return smallLimit
	}
	return int(bits.RotateLeft8(r.byteAt(p), -1)) // The sign goes to the top bit, and the continuation bit below it.
}

// Long reads a long.
func (r *Reader) Long(p int) (int64, int) {
	if p < len(r.buf) && r.byteAt(p) < 0x80 {
		return unzigzag(uint64(r.byteAt(p))), p + 1
	}
	if p < len(r.buf) && len(r.buf) >= 8 {
		// Find the last byte within one word, and squeeze out the continuation bits. Near the
		// end the word is the input's last, shifted, with continuation bits in place of what is missing.
		var word uint64
		if last := len(r.buf) - 8; p <= last {
			word = r.wordAt(p)
		} else {
			word = ^(^r.wordAt(last) >> (8 * uint(p-last) & 63))
		}
		if ends := ^word & highBits; ends != 0 {
			word &= (ends ^ (ends - 1)) &^ highBits
			word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
			word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
			word = word&0x000000000fffffff | word&0x0fffffff00000000>>4
			return unzigzag(word), p + bits.TrailingZeros64(ends)/8 + 1
		}
	}
	if p < len(r.buf) {
		if u, size := binary.Uvarint(r.buf[p:]); size > 0 {
			return unzigzag(u), p + size
		}
	}
	return 0, failed
}

// Int reads an int.
func (r *Reader) Int(p int) (int32, int) {
	if p < len(r.buf) && r.byteAt(p) < 0x80 {
		return int32(unzigzag(uint64(r.byteAt(p)))), p + 1
	}
	// With no call in it, this function needs no stack frame.
	var u uint64
	for shift := 0; shift < 32 && p < len(r.buf); shift += 7 {
		b := r.byteAt(p)
		u |= uint64(b&0x7f) << (shift & 31)
		if p++; b < 0x80 {
			if u > math.MaxUint32 {
				break
			}
			return int32(unzigzag(u)), p
		}
	}
	return 0, failed
}

// Union reads which of n branches follows, into Branch.
func (r *Reader) Union(p, n int) int {
	if i := r.smallAt(p); i < min(n, smallLimit) {
		r.Branch = i
		return p + 1
	}
	i, p := r.Int(p)
	if r.Branch = int(i); uint(i) >= uint(n) {
		return failed
	}
	return p
}

// Symbol reads an enum.
func Symbol[E ~string](r *Reader, p int, symbols []E) (E, int) {
	if i := r.smallAt(p); i < len(symbols) && i < smallLimit {
		return symbols[i], p + 1
	}
	if i, p := r.Int(p); uint(i) < uint(len(symbols)) {
		return symbols[i], p
	}
	return "", failed
}

// Bool reads a boolean.
func (r *Reader) Bool(p int) (bool, int) {
	if p < len(r.buf) && r.byteAt(p) <= 1 {
		return r.byteAt(p) == 1, p + 1
	}
	return false, failed
}

// Float reads a float.
func (r *Reader) Float(p int) (float32, int) {
	if p+4 <= len(r.buf) {
		return math.Float32frombits(binary.LittleEndian.Uint32(r.buf[p:])), p + 4
	}
	return 0, failed
}

// Double reads a double.
func (r *Reader) Double(p int) (float64, int) {
	if p+8 <= len(r.buf) {
		return math.Float64frombits(r.wordAt(p)), p + 8
	}
	return 0, failed
}

// take returns n bytes of the input itself.
func (r *Reader) take(p int, n int64) ([]byte, int) {
	if n < 0 || n > int64(len(r.buf)-p) {
		return nil, failed
	}
	return r.buf[p : p+int(n)], p + int(n)
}

// sized returns a bytes value, which is part of the input.
func (r *Reader) sized(p int) ([]byte, int) {
	n, p := r.Long(p)
	return r.take(p, n)
}

// Bytes reads bytes into the memory of reuse, if that is large enough.
func (r *Reader) Bytes(p int, reuse []byte) ([]byte, int) {
	if reuse == nil {
		reuse = []byte{}
	}
	value, p := r.sized(p)
	return append(reuse[:0], value...), p
}

// Fixed fills dst.
func (r *Reader) Fixed(p int, dst []byte) int {
	value, p := r.take(p, int64(len(dst)))
	copy(dst, value)
	return p
}

// Date reads a date.
func (r *Reader) Date(p int) (time.Time, int) {
	days, p := r.Int(p)
	return FromDays(days), p
}

// Timestamp reads a timestamp, local or not.
func (r *Reader) Timestamp(p int, unit time.Duration) (time.Time, int) {
	ticks, p := r.Long(p)
	return FromTicks(ticks, unit), p
}

// TimeMillis reads a time-millis.
func (r *Reader) TimeMillis(p int) (time.Duration, int) {
	ticks, p := r.Int(p)
	return time.Duration(ticks) * time.Millisecond, p
}

// TimeMicros reads a time-micros.
func (r *Reader) TimeMicros(p int) (time.Duration, int) {
	ticks, p := r.Long(p)
	d, err := FromTimeOfDay(ticks, time.Microsecond)
	if err != nil {
		return 0, r.fail(err)
	}
	return d, p
}

// Decimal reads a decimal.
func (r *Reader) Decimal(p int, d Decimal) (*big.Rat, int) {
	size := int64(d.Size)
	if size == 0 {
		size, p = r.Long(p)
	}
	raw, p := r.take(p, size)
	return d.FromBytes(raw), p
}

// Duration reads a duration.
func (r *Reader) Duration(p int) (Duration, int) {
	var raw [DurationSize]byte
	p = r.Fixed(p, raw[:])
	return DurationFrom(raw), p
}

// OrNew returns p, or a new value if p is nil.
func OrNew[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}
