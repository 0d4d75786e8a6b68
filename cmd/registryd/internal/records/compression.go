package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// compressor is one of a container's codecs. Each method may use the memory of scratch
// for its result. A compressor serves one worker.
type compressor interface {
	compress(scratch, data []byte) ([]byte, error)
	expand(scratch, block []byte) ([]byte, error)
}

var compressors = map[string]func() compressor{
	"null":      func() compressor { return uncompressed{} },
	"deflate":   func() compressor { return &deflater{} },
	"snappy":    func() compressor { return snappy{} },
	"zstandard": func() compressor { return &zstandard{} },
}

func checkCodec(name string) error {
	if compressors[name] == nil {
		return fmt.Errorf("the codec %.40q is not one of null, deflate, snappy and zstandard", name)
	}
	return nil
}

type uncompressed struct{}

func (uncompressed) compress(_, data []byte) ([]byte, error) { return data, nil }
func (uncompressed) expand(_, block []byte) ([]byte, error)  { return block, nil }

type deflater struct {
	w *flate.Writer
	r io.Reader
}

func (d *deflater) compress(scratch, data []byte) (_ []byte, err error) {
	if d.w == nil {
		if d.w, err = flate.NewWriter(nil, flate.DefaultCompression); err != nil {
			return nil, err
		}
	}
	out := bytes.NewBuffer(scratch[:0])
	d.w.Reset(out)
	_, err = d.w.Write(data)
	err = errors.Join(err, d.w.Close())
	return out.Bytes(), err
}

func (d *deflater) expand(scratch, block []byte) ([]byte, error) {
	if d.r == nil {
		d.r = flate.NewReader(nil)
	}
	if err := d.r.(flate.Resetter).Reset(bytes.NewReader(block), nil); err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(scratch[:0])
	// Stopping at the limit and then asking for more spares a last doubling of the buffer.
	if _, err := out.ReadFrom(io.LimitReader(d.r, maxSize-bytes.MinRead)); err != nil {
		return nil, err
	}
	if n, _ := d.r.Read(make([]byte, 1)); n > 0 {
		return nil, errTooLarge
	}
	return out.Bytes(), nil
}

// snappy follows each block with the CRC-32 of its expanded bytes.
type snappy struct{}

// maxSnappyRatio is above what the format can reach: 64 bytes from a copy of 3.
const maxSnappyRatio = 32

func (snappy) compress(scratch, data []byte) ([]byte, error) {
	scratch = slices.Grow(scratch[:0], s2.MaxEncodedLen(len(data))+crc32.Size)
	return binary.BigEndian.AppendUint32(s2.EncodeSnappy(scratch[:cap(scratch)], data), crc32.ChecksumIEEE(data)), nil
}

func (snappy) expand(scratch, block []byte) ([]byte, error) {
	end := len(block) - crc32.Size
	if end < 0 {
		return nil, errors.New("it has no checksum")
	}
	if size, err := s2.DecodedLen(block[:end]); err != nil || size > min(maxSize, maxSnappyRatio*end) {
		return nil, errTooLarge
	}
	data, err := s2.Decode(scratch[:cap(scratch)], block[:end])
	if err == nil && crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(block[end:]) {
		err = errors.New("its checksum does not match")
	}
	return data, err
}

type zstandard struct {
	w *zstd.Encoder
	r *zstd.Decoder
}

func (z *zstandard) compress(scratch, data []byte) (_ []byte, err error) {
	if z.w == nil {
		z.w, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithWindowSize(2*blockSize), zstd.WithZeroFrames(true))
		if err != nil {
			return nil, err
		}
	}
	return z.w.EncodeAll(data, scratch[:0]), nil
}

func (z *zstandard) expand(scratch, block []byte) (_ []byte, err error) {
	if z.r == nil {
		if z.r, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxSize)); err != nil {
			return nil, err
		}
	}
	data, err := z.r.DecodeAll(block, scratch[:0])
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
		err = errTooLarge
	}
	return data, err
}
