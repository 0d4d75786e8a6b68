package wire

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"
)

// Reader reads the values of one record from Buf, starting at Pos. After the first failure
// every read returns zero, so a caller may read on and ask Err or Finish once at the end.
// Reader{Buf: payload} is ready to use, with the default limits.
type Reader struct {
	Buf []byte
	Pos int
	// Limits may be nil.
	Limits *Limits

	depth, items, emptyItems int
	err                      error
}

var defaultLimits Limits

func (r *Reader) limits() *Limits {
	if r.Limits == nil {
		return &defaultLimits
	}
	return r.Limits
}

// Err returns the first failure.
func (r *Reader) Err() error { return r.err }

// Finish returns the first failure, or else an error if the record is too large or bytes are left.
func (r *Reader) Finish() error {
	r.CheckSize(r.Pos)
	if r.Pos < len(r.Buf) {
		r.fail(ErrTrailingBytes, "%d more after the record's end", len(r.Buf)-r.Pos)
	}
	return r.err
}

// Fail stops the reader with err, unless it has failed already.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.Pos = len(r.Buf)
}

func (r *Reader) fail(cause error, format string, numbers ...int) {
	if r.err == nil {
		args := make([]any, len(numbers))
		for i, n := range numbers {
			args[i] = n
		}
		r.err = fmt.Errorf("%w at byte %d: %s", cause, r.Pos, fmt.Sprintf(format, args...))
	}
	r.Pos = len(r.Buf)
}

// CheckSize fails if a record of so many bytes is over the limit.
func (r *Reader) CheckSize(size int) {
	if limit := cmp.Or(r.limits().Size, DefaultSize); size > limit {
		r.fail(ErrLimit, "the record takes more than %d bytes", limit)
	}
}

// Long reads a long.
func (r *Reader) Long() int64 {
	var u uint64
	buf, shift := r.Buf, uint(0)
	for p := r.Pos; uint(p) < uint(len(buf)); p++ {
		b := buf[p]
		if shift == 63 && b > 1 {
			r.fail(ErrMalformed, "a number has more than 64 bits")
			return 0
		}
		u |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			r.Pos = p + 1
			return int64(u>>1) ^ -int64(u&1)
		}
		shift += 7
	}
	r.fail(ErrTruncated, "a number is missing or cut short")
	return 0
}

// Int reads an int.
func (r *Reader) Int() int32 {
	const maxIntBytes = 5
	start := r.Pos
	v := r.Long()
	if v != int64(int32(v)) || r.Pos-start > maxIntBytes {
		r.Pos = start
		r.fail(ErrMalformed, "an int has more than 32 bits")
		return 0
	}
	return int32(v)
}

// Index reads the position of an enum's symbol or a union's branch, of which there are n.
func (r *Reader) Index(n int) int {
	start := r.Pos
	i := int(r.Int())
	if uint(i) >= uint(n) {
		r.Pos = start
		r.fail(ErrMalformed, "index %d is outside an enum or union of %d", i, n)
		return 0
	}
	return i
}

// Bool reads a boolean.
func (r *Reader) Bool() bool {
	b := r.Fixed(1)
	if len(b) == 0 {
		return false
	}
	if b[0] > 1 {
		r.Pos--
		r.fail(ErrMalformed, "a boolean is %d, not 0 or 1", int(b[0]))
	}
	return b[0] == 1
}

// Float reads a float.
func (r *Reader) Float() float32 {
	if b := r.Fixed(4); len(b) == 4 {
		return math.Float32frombits(binary.LittleEndian.Uint32(b))
	}
	return 0
}

// Double reads a double.
func (r *Reader) Double() float64 {
	if b := r.Fixed(8); len(b) == 8 {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// Fixed reads n bytes. The result shares Buf's memory, and is nil after a failure.
func (r *Reader) Fixed(n int) []byte {
	rest := r.Buf[r.Pos:]
	if n > len(rest) {
		r.fail(ErrTruncated, "a value needs %d bytes and %d are left", n, len(rest))
		return nil
	}
	r.Pos += n
	return rest[:n:n]
}

// Bytes reads a bytes value. The result shares Buf's memory.
func (r *Reader) Bytes() []byte {
	n := r.length()
	r.CheckSize(n)
	return r.Fixed(n)
}

func (r *Reader) length() int {
	n := r.Long()
	if n < 0 {
		r.fail(ErrMalformed, "a length is negative")
		return 0
	}
	return int(min(n, math.MaxInt))
}

// Text reads a string and checks that it is UTF-8. The result shares Buf's memory.
func (r *Reader) Text() []byte {
	b := r.Bytes()
	if !utf8.Valid(b) {
		r.Pos -= len(b)
		r.fail(ErrMalformed, "a string is not valid UTF-8")
		return nil
	}
	return b
}

// Enter counts one level of nesting, and reports whether reading may go on.
// Code that can recurse calls it first, and Leave when it is done.
func (r *Reader) Enter() bool {
	r.depth++
	if limit := cmp.Or(r.limits().Depth, DefaultDepth); r.depth > limit {
		r.fail(ErrLimit, "values nest deeper than %d levels", limit)
	}
	return r.err == nil
}

// Leave undoes Enter.
func (r *Reader) Leave() { r.depth-- }

// Block is a run of an array's or map's items. A collection is read like this:
//
//	for b := r.Block(itemSize); b.Len > 0; b = r.NextBlock(b) {
//		// read b.Len items
//	}
type Block struct {
	// Len is the number of items. It has passed the limits, and the data is long enough for it.
	Len      int
	itemSize int
	end      int // where the writer said that the block ends, or 0
}

// Sized reports whether the writer gave the block's size in bytes.
func (b Block) Sized() bool { return b.end > 0 }

// Block starts an array or map whose items each take at least itemSize bytes.
func (r *Reader) Block(itemSize int) Block {
	count := r.Long()
	if count == 0 {
		return Block{}
	}
	b := Block{itemSize: itemSize}
	if count < 0 {
		count = -max(count, -math.MaxInt64)
		size := r.length()
		if size > len(r.Buf)-r.Pos {
			r.fail(ErrTruncated, "a block needs %d bytes and %d are left", size, len(r.Buf)-r.Pos)
		}
		b.end = r.Pos + size
	}
	b.Len = int(min(count, math.MaxInt32))
	if r.admit(b); r.err != nil {
		return Block{}
	}
	return b
}

func (r *Reader) admit(b Block) {
	if limit := cmp.Or(r.limits().Items, DefaultItems); b.Len > limit-r.items {
		r.fail(ErrLimit, "arrays and maps hold more than %d items", limit)
		return
	}
	r.items += b.Len
	if b.itemSize == 0 {
		r.emptyItems += b.Len
		if limit := cmp.Or(r.limits().EmptyItems, DefaultEmptyItems); r.emptyItems > limit {
			r.fail(ErrLimit, "arrays hold more than %d items that take no bytes", limit)
		}
	} else if left := len(r.Buf) - r.Pos; int64(b.Len)*int64(min(b.itemSize, math.MaxInt32)) > int64(left) {
		r.fail(ErrTruncated, "%d items cannot fit in the %d bytes that are left", b.Len, left)
	}
}

// NextBlock ends a block whose items have been read, and starts the next.
func (r *Reader) NextBlock(done Block) Block {
	if done.Sized() && done.end != r.Pos {
		r.fail(ErrMalformed, "a block's stated size puts its end at byte %d", done.end)
	}
	return r.Block(done.itemSize)
}
