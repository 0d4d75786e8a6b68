package codec

import (
	"encoding/binary"
	"fmt"

	"github.com/registryd/registryd/schema/avro/wire"
)

// CutIndex splits Protobuf's message indexes from the payload after them. They are a count and
// then that many positions, all zigzag varints.
func CutIndex(data []byte) (index, payload []byte, err error) {
	end := 0
	for read, count := int64(-1), int64(0); read < count; read++ {
		value, size := binary.Varint(data[end:])
		switch {
		case size == 0:
			return nil, nil, fmt.Errorf("%w: it ends in its message indexes", wire.ErrTruncated)
		case size < 0 || value < 0:
			return nil, nil, fmt.Errorf("%w: a message index is out of range", wire.ErrMalformed)
		case read < 0:
			count = value
		}
		end += size
	}
	return data[:end], data[end:], nil
}
