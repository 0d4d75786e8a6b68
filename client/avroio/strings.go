package avroio

import (
	"encoding/binary"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/registryd/registryd/schema/avro/wire"
)

// Strings must be UTF-8, and most are short and ASCII. Those are checked a word at a time.

const highBits = 0x8080808080808080

// shortString is the longest string that Reader.String checks without a loop.
const shortString = 24

// asciiMasks holds, for each length, the high bits of that many bytes.
var asciiMasks = func() (masks [shortString + 1][4]uint64) {
	for n := range masks {
		for i := range n {
			masks[n][i/8] |= 0x80 << (i % 8 * 8)
		}
	}
	return masks
}()

// textBlock is the memory that strings are copied to, one after another and record after record, so
// that few need an allocation. A byte below used never changes. The block's size, 1 KiB, bounds
// what one retained string keeps alive.
type textBlock struct {
	used  int
	bytes [1016]byte
}

// longString is the length from which a string gets memory of its own.
const longString = 256

var textBlocks = sync.Pool{New: func() any { return new(textBlock) }}

func (t *textBlock) fits(n int) bool { return t != nil && t.used+n < len(t.bytes) }

// renewText gives the reader a block that fits n more bytes.
func (r *Reader) renewText(n int) {
	if r.text == nil {
		r.text = textBlocks.Get().(*textBlock)
	}
	if !r.text.fits(n) {
		r.text = new(textBlock)
	}
}

// String reads a string. It makes a call only as its last step, so that it keeps nothing on the stack.
//
//go:nosplit
func (r *Reader) String(p int) (string, int) {
	n := r.smallAt(p)
	if n > shortString || p+shortString >= len(r.buf) {
		return r.anyString(p)
	}
	first, second, third, masks := r.wordAt(p+1), r.wordAt(p+9), r.wordAt(p+17), &asciiMasks[n]
	switch text := r.text; {
	case first&masks[0]|second&masks[1]|third&masks[2] != 0:
		return r.anyString(p)
	case r.borrow:
		return stringAt(r.pointerAt(p+1), n), p + 1 + n
	case text.fits(shortString):
		// A copy of fixed size is the fastest. The next string overwrites the excess.
		to := unsafe.Add(unsafe.Pointer(&text.bytes), text.used)
		text.used += n
		binary.LittleEndian.PutUint64(word(to, 0), first)
		binary.LittleEndian.PutUint64(word(to, 8), second)
		binary.LittleEndian.PutUint64(word(to, 16), third)
		return stringAt(to, n), p + 1 + n
	default:
		return r.stringInNewText(p)
	}
}

func (r *Reader) stringInNewText(p int) (string, int) {
	r.renewText(shortString)
	return r.String(p)
}

// stringAt is unsafe.String without its checks.
func stringAt(data unsafe.Pointer, n int) string {
	header := struct {
		data unsafe.Pointer
		n    int
	}{data, n}
	return *(*string)(unsafe.Pointer(&header))
}

func (r *Reader) anyString(p int) (string, int) {
	start, end := r.utf8At(p)
	n := end - start
	switch {
	case n == 0:
		return "", end
	case r.borrow:
		return stringAt(r.pointerAt(start), n), end
	case n >= longString:
		return string(r.buf[start:end]), end
	case !r.text.fits(n):
		r.renewText(n)
	}
	to := r.text.bytes[r.text.used:]
	r.text.used += copy(to, r.buf[start:end])
	return stringAt(unsafe.Pointer(&to[0]), n), end
}

// utf8At returns where a string's bytes start and end.
func (r *Reader) utf8At(p int) (start, end int) {
	n := r.smallAt(p)
	if start, end = p+1, p+1+n; n < smallLimit && end >= 8 && end <= len(r.buf) {
		if r.isASCII(start, end) || utf8.Valid(r.buf[start:end]) {
			return start, end
		}
	}
	if value, end := r.sized(p); utf8.Valid(value) {
		return end - len(value), end
	}
	return failed, failed
}

// isASCII needs end to be at least 8.
func (r *Reader) isASCII(start, end int) bool {
	var seen uint64
	for ; start < end-8; start += 8 {
		seen |= r.wordAt(start)
	}
	return (seen|r.wordAt(end-8)>>(8*uint(start+8-end)))&highBits == 0
}

// String appends a string.
func (w *Writer) String(dst []byte, s string) []byte {
	// Overlapping words copy and check at once. A length below 64 takes one byte.
	src, n, at := unsafe.Slice(unsafe.StringData(s), len(s)), len(s), len(dst)
	if n < 64 && n < cap(dst)-at {
		le, out := binary.LittleEndian, dst[at:at+1+n]
		out[0] = byte(n << 1)
		var seen uint64
		switch from, to := unsafe.Pointer(unsafe.SliceData(src)), unsafe.Pointer(&out[0]); {
		case n >= 8:
			seen = le.Uint64(word(from, n-8))
			le.PutUint64(word(to, n-7), seen)
			for i := 0; i < n-8; i += 8 {
				next := le.Uint64(word(from, i))
				le.PutUint64(word(to, i+1), next)
				seen |= next
			}
		case n >= 4:
			head, tail := le.Uint32(src), le.Uint32(src[n-4:])
			le.PutUint32(out[1:], head)
			le.PutUint32(out[n-3:], tail)
			seen = uint64(head | tail)
		case n > 0:
			out[1], out[1+n/2], out[n] = src[0], src[n/2], src[n-1]
			seen = uint64(src[0] | src[n/2] | src[n-1])
		}
		if seen&highBits == 0 {
			return dst[:at+1+n]
		}
	}
	return w.anyString(dst, s)
}

func word(base unsafe.Pointer, offset int) []byte { return (*[8]byte)(unsafe.Add(base, offset))[:] }

func (w *Writer) anyString(dst []byte, s string) []byte {
	if !utf8.ValidString(s) {
		w.Fail(errNotUTF8)
	}
	return wire.AppendString(dst, s)
}
