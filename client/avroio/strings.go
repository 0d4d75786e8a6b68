package avroio

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"

	"github.com/registryd/registryd/schema/avro/wire"
)

// Strings must be UTF-8, and most are short and ASCII. Those are checked a word at a time.

const highBits = 0x8080808080808080

// textWindow is how much input is copied at once for strings to share. It bounds both the
// allocations for a record and the memory that one retained string keeps alive.
const textWindow = 4096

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

// String reads a string.
func (r *Reader) String(p int) (string, int) {
	if p >= len(r.buf) {
		return "", failed
	}
	// Rotating halves a one-byte length, and makes a negative or longer one 64 or more.
	n := int(bits.RotateLeft8(r.byteAt(p), -1))
	start, end := p+1, p+1+n
	if n <= shortString && start+shortString <= len(r.buf) {
		masks := &asciiMasks[n]
		if r.wordAt(start)&masks[0]|r.wordAt(start+8)&masks[1]|r.wordAt(start+16)&masks[2] != 0 {
			return r.cut(r.checkedString(p))
		}
	} else if n >= 64 || n == 0 || end < 8 || end > len(r.buf) || !r.isASCII(start, end) {
		return r.cut(r.checkedString(p))
	}
	if uint(start-r.textStart) < uint(len(r.text)) && end-r.textStart <= len(r.text) {
		return unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(r.text)), start-r.textStart)), n), end
	}
	return r.cut(start, end)
}

// cut returns a part of the input as a string, copying a new window if it has to.
func (r *Reader) cut(start, end int) (string, int) {
	if start == end {
		return "", end
	}
	if end-r.textStart > len(r.text) {
		r.text, r.textStart = string(r.buf[start:min(max(end, start+textWindow), len(r.buf))]), start
	}
	return r.text[start-r.textStart : end-r.textStart], end
}

// isASCII needs end to be at least 8.
func (r *Reader) isASCII(start, end int) bool {
	var seen uint64
	for ; start < end-8; start += 8 {
		seen |= r.wordAt(start)
	}
	return (seen|r.wordAt(end-8)>>(8*uint(start+8-end)))&highBits == 0
}

// checkedString returns where a string's bytes start and end.
func (r *Reader) checkedString(p int) (start, end int) {
	value, end := r.sized(p)
	if !utf8.Valid(value) {
		return failed, failed
	}
	return end - len(value), end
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
