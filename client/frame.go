package client

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
)

// The names of the Kafka headers that carry a frame when the record holds the payload alone.
const (
	KeyHeader   = "__key_schema_id"
	ValueHeader = "__value_schema_id"
)

const (
	magicID     = 0
	magicGUID   = 1
	idFrameSize = 1 + 4
)

// GUID is the hash of a schema's content. Unlike an ID, it is the same in every registry.
type GUID [16]byte

// ParseGUID reads a GUID, with or without its hyphens.
func ParseGUID(text string) (GUID, error) {
	raw, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	if err != nil || len(raw) != len(GUID{}) {
		return GUID{}, fmt.Errorf("%q is not a GUID", text)
	}
	return GUID(raw), nil
}

func (g GUID) String() string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", g[:4], g[4:6], g[6:8], g[8:10], g[10:])
}

// Frame names the schema that wrote a record: by GUID if that is set, and otherwise by ID.
type Frame struct {
	ID   int
	GUID GUID
}

func (f Frame) byGUID() bool { return f.GUID != GUID{} }

func (f Frame) String() string {
	if f.byGUID() {
		return f.GUID.String()
	}
	return strconv.Itoa(f.ID)
}

// Append adds the frame to dst: byte 0 and the ID in four bytes, or byte 1 and the GUID.
func (f Frame) Append(dst []byte) []byte {
	if f.byGUID() {
		return append(append(dst, magicGUID), f.GUID[:]...)
	}
	return binary.BigEndian.AppendUint32(append(dst, magicID), uint32(f.ID))
}

// ParseFrame reads the frame at the start of a record or of a header's value, and returns what
// follows it. It fails with [ErrTombstone], [ErrBadMagic] or [ErrTruncated].
func ParseFrame(record []byte) (Frame, []byte, error) {
	const guidFrameSize = 1 + len(GUID{})
	switch {
	case record == nil:
		return Frame{}, nil, ErrTombstone
	case len(record) > 0 && record[0] > magicGUID:
		return Frame{}, nil, fmt.Errorf("%w 0x%02x: the record was not written with a schema ID", ErrBadMagic, record[0])
	case len(record) >= idFrameSize && record[0] == magicID:
		return Frame{ID: int(int32(binary.BigEndian.Uint32(record[1:])))}, record[idFrameSize:], nil
	case len(record) < guidFrameSize:
		return Frame{}, nil, fmt.Errorf("%w: %d bytes are too few for a frame", ErrTruncated, len(record))
	case GUID(record[1:]) == GUID{}:
		return Frame{}, nil, fmt.Errorf("%w: the GUID after it is all zeros, which names no schema", ErrBadMagic)
	default:
		return Frame{GUID: GUID(record[1:])}, record[guidFrameSize:], nil
	}
}
