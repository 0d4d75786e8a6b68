package catalog

import (
	"encoding/binary"
	"strings"

	"github.com/registryd/registryd/api"
)

// idKey is a context's number in its upper half and an ID in the lower.
type idKey uint64

// contextRow numbers a context, so that keys are integers. The number lives only in memory.
type contextRow struct {
	api.ContextMark
	number uint32
}

func (c contextRow) key(id int) idKey { return idKey(c.number)<<32 | idKey(uint32(id)) }

// digestItem indexes an entry by the start of a hash, so a search seldom follows the pointer.
type digestItem struct {
	start uint64
	entry *Entry
}

func newDigestItem(digest []byte, e *Entry) digestItem {
	return digestItem{binary.BigEndian.Uint64(digest), e}
}

func byDigest(a, b digestItem) bool {
	switch {
	case a.start != b.start:
		return a.start < b.start
	case a.entry == nil || b.entry == nil: // the pivot of a search comes first
		return b.entry != nil
	case a.entry.Context != b.entry.Context:
		return a.entry.Context < b.entry.Context
	default:
		return a.entry.key < b.entry.key
	}
}

// link ties an ID to a version that holds it, or that it refers to.
type link struct {
	id      idKey
	subject string
	version int32
}

func byID(a, b link) bool {
	if a.id != b.id {
		return a.id < b.id
	}
	return byVersion(a, b)
}

func byVersion(a, b link) bool {
	switch {
	case a.subject != b.subject:
		return a.subject < b.subject
	case a.version != b.version:
		return a.version < b.version
	default:
		return a.id < b.id
	}
}

// utf16Order lifts the lead bytes of U+E000 to U+FFFF above those of the other planes,
// which makes byte order the UTF-16 order that Confluent lists subjects in.
var utf16Order = strings.NewReplacer("\xee", "\xfe", "\xef", "\xff")

func sortKey(name string) string { return utf16Order.Replace(name) }
