package avroio

import (
	"math"
	"slices"
)

// Block is a run of an array's or map's items.
type Block struct {
	// Len is the number of items. It has passed the limits, and the input is long enough for it.
	Len int
	// itemSize is the fewest bytes that an item takes.
	itemSize int
	// end is where the writer said that the block ends, or 0.
	end int
}

func (r *Reader) block(p, itemSize int) (Block, int) {
	count := int64(r.smallAt(p))
	if count < smallLimit {
		p++
	} else {
		count, p = r.Long(p)
	}
	if count == 0 {
		return Block{}, p
	}
	b := Block{itemSize: itemSize}
	if count < 0 {
		var items []byte
		items, b.end = r.sized(p)
		count, p = -count, b.end-len(items)
	}
	if uint64(count) > math.MaxInt32 || count*int64(itemSize) > int64(len(r.buf)-p) {
		return Block{}, failed
	}
	b.Len = int(count)
	if r.itemsLeft -= b.Len; itemSize > 0 {
		r.room -= b.Len
	} else {
		r.emptyLeft -= b.Len
	}
	if r.itemsLeft|r.room|r.emptyLeft < 0 {
		return Block{}, r.fail(errTooMany)
	}
	return b, p
}

// NextBlock ends a block whose items have been read, and starts the next.
func (r *Reader) NextBlock(p int, done Block) (Block, int) {
	switch {
	case done.end != 0 && done.end != p:
		return Block{}, failed
	case p < len(r.buf) && r.byteAt(p) == 0:
		return Block{}, p + 1
	default:
		return r.block(p, done.itemSize)
	}
}

// StartArray empties a slice and reads the first block of its items, which each take at least itemSize bytes.
func StartArray[T any](r *Reader, p int, items *[]T, itemSize int) (Block, int) {
	if *items == nil {
		*items = []T{}
	}
	*items = (*items)[:0]
	return r.block(p, itemSize)
}

// Extend lengthens a slice by a block's items and returns them, for the caller to overwrite.
func Extend[T any](items *[]T, b Block) []T {
	old := len(*items)
	switch {
	case old+b.Len <= cap(*items):
		*items = (*items)[:old+b.Len]
	case old == 0:
		*items = make([]T, b.Len)
	default:
		*items = slices.Grow(*items, b.Len)[:old+b.Len]
	}
	return (*items)[old:]
}

// StartMap empties a map and reads the first block of its entries, which each take at least entrySize bytes.
func StartMap[T any](r *Reader, p int, entries *map[string]T, entrySize int) (Block, int) {
	b, p := r.block(p, entrySize)
	if *entries == nil {
		*entries = make(map[string]T, b.Len)
	} else {
		clear(*entries)
	}
	return b, p
}
