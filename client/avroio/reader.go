// Package avroio is what the code from "registryd gen" runs on. Programs use the generated types
// through a client.Serde, and need this package only for [Duration].
package avroio

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"
	"unsafe"

	"github.com/registryd/registryd/schema/avro/wire"
)

// Options say how to write or read a generated type. Nil stands for the defaults.
type Options struct {
	limits wire.Limits
	borrow bool
}

var defaultOptions = NewOptions(wire.Limits{}, false)

// NewOptions returns options with the given limits. With borrow, strings point into the input.
func NewOptions(limits wire.Limits, borrow bool) *Options {
	return &Options{limits: limits.OrDefault(), borrow: borrow}
}

func (o *Options) orDefault() *Options {
	if o == nil {
		return defaultOptions
	}
	return o
}

// textWindow is how much input is copied at once for strings to share. It bounds both the
// allocations for a record and the memory that one retained string keeps alive.
const textWindow = 4096

// Reader reads one record. It speeds up the common cases of a wire.Reader, which it leaves the
// others and all errors to. After a failure every read returns zero.
type Reader struct {
	in wire.Reader
	// text is the input from textStart on, as a string.
	text      string
	textStart int
	depthLeft int
	// itemsLeft starts at the input's length. Every item that takes bytes has one of its own, so
	// nested collections cannot each claim all that is left.
	itemsLeft int
}

// Start points the reader at a record.
func (r *Reader) Start(data []byte, o *Options) {
	o = o.orDefault()
	r.in.Buf, r.in.Limits = data, &o.limits
	r.depthLeft, r.itemsLeft = o.limits.Depth, len(data)
	if o.borrow {
		r.text = unsafe.String(unsafe.SliceData(data), len(data))
	}
}

// Finish returns the first failure, or an error if bytes are left.
func (r *Reader) Finish() error {
	if r.in.Pos == len(r.in.Buf) && r.in.Pos <= r.in.Limits.Size {
		return r.in.Err()
	}
	return r.in.Finish()
}

// Enter goes down so many levels of records, arrays and maps, and reports whether to go on.
func (r *Reader) Enter(levels int) bool {
	if r.depthLeft -= levels; r.depthLeft < 0 {
		r.in.Fail(ErrTooDeep)
	}
	return r.in.Err() == nil
}

// Leave undoes Enter.
func (r *Reader) Leave(levels int) { r.depthLeft += levels }

// Long reads a long.
func (r *Reader) Long() int64 {
	buf, p := r.in.Buf, r.in.Pos
	var u uint64
	// Nine bytes cannot overflow.
	for shift := uint(0); shift < 63 && uint(p) < uint(len(buf)); shift += 7 {
		b := buf[p]
		p++
		u |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			r.in.Pos = p
			return int64(u>>1) ^ -int64(u&1)
		}
	}
	return r.in.Long()
}

// Int reads an int.
func (r *Reader) Int() int32 {
	if buf, p := r.in.Buf, r.in.Pos; uint(p) < uint(len(buf)) {
		u := uint32(buf[p])
		if u < 0x80 {
			r.in.Pos = p + 1
			return int32(u>>1) ^ -int32(u&1)
		}
		if p+1 < len(buf) && buf[p+1] < 0x80 {
			u = u&0x7f | uint32(buf[p+1])<<7
			r.in.Pos = p + 2
			return int32(u>>1) ^ -int32(u&1)
		}
	}
	return r.in.Int()
}

// Index reads which of n branches a union has.
func (r *Reader) Index(n int) int {
	if buf, p := r.in.Buf, r.in.Pos; uint(p) < uint(len(buf)) && buf[p]&0x81 == 0 && int(buf[p]>>1) < n {
		r.in.Pos = p + 1
		return int(buf[p] >> 1)
	}
	return r.in.Index(n)
}

// Symbol reads an enum.
func Symbol[E ~string](r *Reader, symbols []E) E {
	if i := r.Index(len(symbols)); i < len(symbols) {
		return symbols[i]
	}
	return ""
}

// Bool reads a boolean.
func (r *Reader) Bool() bool {
	if buf, p := r.in.Buf, r.in.Pos; uint(p) < uint(len(buf)) && buf[p] <= 1 {
		r.in.Pos = p + 1
		return buf[p] == 1
	}
	return r.in.Bool()
}

// Float reads a float.
func (r *Reader) Float() float32 { return r.in.Float() }

// Double reads a double.
func (r *Reader) Double() float64 {
	if rest := r.in.Buf[r.in.Pos:]; len(rest) >= 8 {
		r.in.Pos += 8
		return math.Float64frombits(binary.LittleEndian.Uint64(rest))
	}
	return r.in.Double()
}

// Bytes reads bytes into the memory of reuse, if that is large enough.
func (r *Reader) Bytes(reuse []byte) []byte {
	if reuse == nil {
		reuse = []byte{}
	}
	return append(reuse[:0], r.in.Bytes()...)
}

// Fixed fills dst.
func (r *Reader) Fixed(dst []byte) { copy(dst, r.in.Fixed(len(dst))) }

// String reads a string, which must be UTF-8.
func (r *Reader) String() string {
	// Most strings are short and ASCII. Masked words check those without a loop.
	if buf, p := r.in.Buf, r.in.Pos; p+17 <= len(buf) && buf[p]&0x81 == 0 && buf[p] <= 2*16 {
		window := (*[17]byte)(buf[p:])
		n := int(window[0] >> 1)
		masks := &asciiMasks[n]
		seen := binary.LittleEndian.Uint64(window[1:])&masks[0] | binary.LittleEndian.Uint64(window[9:])&masks[1]
		if start := p + 1 - r.textStart; seen == 0 && start+n <= len(r.text) {
			r.in.Pos = p + 1 + n
			return r.text[start : start+n]
		}
	}
	return r.anyString()
}

// asciiMasks holds, for each length up to 16, the high bits of that many bytes in two words.
var asciiMasks = func() (masks [17][2]uint64) {
	for n := range masks {
		for i := range n {
			masks[n][i/8] |= 0x80 << (i % 8 * 8)
		}
	}
	return masks
}()

func (r *Reader) anyString() string {
	buf, p := r.in.Buf, r.in.Pos
	var n int
	if p < len(buf) && buf[p]&0x81 == 0 && p+1+int(buf[p]>>1) <= len(buf) && validUTF8(buf[p+1:p+1+int(buf[p]>>1)]) {
		n = int(buf[p] >> 1)
		r.in.Pos = p + 1 + n
	} else {
		n = len(r.in.Text())
	}
	if n == 0 {
		return ""
	}
	start := r.in.Pos - n
	if r.in.Pos-r.textStart > len(r.text) {
		r.text, r.textStart = string(buf[start:min(start+max(n, textWindow), len(buf))]), start
	}
	return r.text[start-r.textStart:][:n]
}

// Date reads a date.
func (r *Reader) Date() time.Time { return FromDays(r.Int()) }

// Timestamp reads a timestamp, local or not.
func (r *Reader) Timestamp(unit time.Duration) time.Time { return FromTicks(r.Long(), unit) }

// TimeMillis reads a time-millis.
func (r *Reader) TimeMillis() time.Duration { return time.Duration(r.Int()) * time.Millisecond }

// TimeMicros reads a time-micros.
func (r *Reader) TimeMicros() time.Duration {
	d, err := FromTimeOfDay(r.Long(), time.Microsecond)
	if err != nil {
		r.in.Fail(err)
	}
	return d
}

// Decimal reads a decimal.
func (r *Reader) Decimal(d Decimal) *big.Rat {
	if d.Size > 0 {
		return d.FromBytes(r.in.Fixed(d.Size))
	}
	return d.FromBytes(r.in.Bytes())
}

// Duration reads a duration.
func (r *Reader) Duration() Duration {
	var raw [DurationSize]byte
	r.Fixed(raw[:])
	return DurationFrom(raw)
}

var errOverclaimed = fmt.Errorf("%w: arrays and maps claim more items than there are bytes", wire.ErrLimit)

// Block is a run of an array's or map's items.
type Block struct {
	wire.Block
	takesBytes bool
}

func (r *Reader) admit(b wire.Block, takesBytes bool) Block {
	if takesBytes {
		if r.itemsLeft -= b.Len; r.itemsLeft < 0 {
			r.in.Fail(errOverclaimed)
			return Block{}
		}
	}
	return Block{b, takesBytes}
}

// NextBlock ends a block whose items have been read, and starts the next.
func (r *Reader) NextBlock(done Block) Block {
	if buf, p := r.in.Buf, r.in.Pos; uint(p) < uint(len(buf)) && buf[p] == 0 && !done.Sized() {
		r.in.Pos = p + 1
		return Block{}
	}
	return r.admit(r.in.NextBlock(done.Block), done.takesBytes)
}

// StartArray empties a slice and reads the first block of its items, which each take at least itemSize bytes.
func StartArray[T any](r *Reader, items *[]T, itemSize int) Block {
	if *items == nil {
		*items = []T{}
	}
	*items = (*items)[:0]
	return r.admit(r.in.Block(itemSize), itemSize > 0)
}

// Extend lengthens a slice by a block's items and returns them, for the caller to overwrite.
func Extend[T any](items *[]T, b Block) []T {
	old := len(*items)
	if cap(*items) == 0 {
		*items = make([]T, b.Len)
	} else {
		*items = slices.Grow(*items, b.Len)[:old+b.Len]
	}
	return (*items)[old:]
}

// StartMap empties a map and reads the first block of its entries, which each take at least entrySize bytes.
func StartMap[T any](r *Reader, entries *map[string]T, entrySize int) Block {
	b := r.admit(r.in.Block(entrySize), true)
	if *entries == nil {
		*entries = make(map[string]T, b.Len)
	} else {
		clear(*entries)
	}
	return b
}

// OrNew returns p, or a new value if p is nil.
func OrNew[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}
