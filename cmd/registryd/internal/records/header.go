package records

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/registryd/registryd/schema/avro/wire"
)

const (
	containerMagic = "Obj\x01"
	schemaKey      = "avro.schema"
	codecKey       = "avro.codec"
	syncSize       = 16
	// maxMetadata bounds the entries of a header.
	maxMetadata = 1 << 16
)

// header is the start of an Avro container file.
type header struct {
	metadata map[string]string
	// sync follows the header and each block.
	sync []byte
}

func (h header) codec() string { return cmp.Or(h.metadata[codecKey], "null") }

func (h header) bytes() []byte {
	out := wire.AppendLong([]byte(containerMagic), int64(len(h.metadata)))
	for _, key := range slices.Sorted(maps.Keys(h.metadata)) {
		out = wire.AppendString(wire.AppendString(out, key), h.metadata[key])
	}
	return append(wire.AppendLong(out, 0), h.sync...)
}

func readHeader(in *Input) (h header, err error) {
	if _, err := in.r.Discard(len(containerMagic)); err != nil {
		return h, cutOff(err)
	}
	if h.metadata, err = readMetadata(in); err != nil {
		return h, err
	}
	if h.sync, err = in.appendNext(nil, syncSize); err != nil {
		return h, err
	}
	if h.metadata[schemaKey] == "" {
		return h, errors.New("it holds no schema")
	}
	return h, checkCodec(h.codec())
}

func readMetadata(in *Input) (map[string]string, error) {
	metadata := map[string]string{}
	for room := int64(maxMetadata); ; {
		count, err := readLong(in)
		if count < 0 && err == nil { // a negative count is followed by a size in bytes
			count = -count
			_, err = readLong(in)
		}
		if err != nil || count == 0 {
			return metadata, err
		}
		if count < 0 || count > room {
			return nil, fmt.Errorf("it is damaged, or has more than %d entries", maxMetadata)
		}
		room -= count
		for range count {
			key, err := readText(in)
			if err != nil {
				return nil, err
			}
			if metadata[key], err = readText(in); err != nil {
				return nil, err
			}
		}
	}
}

func readText(in *Input) (string, error) {
	size, err := readLong(in)
	if err != nil {
		return "", err
	}
	if size > maxSize-in.offset() {
		return "", errTooLarge
	}
	text, err := in.appendNext(nil, size)
	return string(text), err
}

// readLong reads one of Avro's longs, which are Go's signed varints.
func readLong(in *Input) (int64, error) {
	n, err := binary.ReadVarint(in.r)
	return n, cutOff(err)
}
