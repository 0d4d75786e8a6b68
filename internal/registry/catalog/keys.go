package catalog

import (
	"encoding/binary"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/schema"
)

// idKey is a context's number in its upper half and an ID in the lower.
type idKey uint64

// contextRow numbers a context, so that keys are integers. The number lives only in memory.
type contextRow struct {
	api.ContextMark
	number uint32
	// plain holds the traits of the context's entries that have no references, for each type.
	plain map[schema.Type]*traits
}

func newContextRow(name string, number int) contextRow {
	row := contextRow{number: uint32(number), plain: map[schema.Type]*traits{}}
	for _, t := range [...]schema.Type{"", schema.Avro, schema.Protobuf, schema.JSON} {
		row.plain[t] = &traits{Context: name, Type: t}
	}
	return row
}

func (c contextRow) key(id int) idKey { return idKey(c.number)<<32 | idKey(uint32(id)) }

// digestItem indexes an ID by the start of a hash. It holds no pointer for the collector to follow.
type digestItem struct {
	start uint64
	id    idKey
}

func newDigestItem(digest []byte, id idKey) digestItem {
	return digestItem{binary.BigEndian.Uint64(digest), id}
}

func byDigest(a, b digestItem) bool { return a.start < b.start || a.start == b.start && a.id < b.id }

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
