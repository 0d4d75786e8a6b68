// Package records reads and rewrites stored records: Avro container files, streams of
// framed records, and JSON Lines. It works on all cores, in order, a batch at a time.
package records

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/registryd/registryd/cmd/registryd/internal/fileio"
)

const (
	// batchSize is how much input a worker takes at once.
	batchSize = 256 << 10
	// flushSize is how much output a worker holds before it waits to write it.
	flushSize = 2 << 20
	// maxSize bounds a header, a block before and after compression, and a framed record.
	maxSize = 128 << 20
)

var (
	errCutOff   = errors.New("the file is cut off")
	errTooLarge = fmt.Errorf("it is damaged, or larger than the limit of %d MiB", maxSize>>20)
)

// Input is a file or pipe of records. It can be read once.
type Input struct {
	name   string
	ctx    context.Context
	stop   context.CancelCauseFunc
	source countingReader
	r      *bufio.Reader
}

// NewInput reads r, which messages call name, until ctx ends.
func NewInput(ctx context.Context, name string, r io.Reader) *Input {
	in := &Input{name: name}
	in.ctx, in.stop = context.WithCancelCause(ctx)
	in.source.r = fileio.Interruptible(in.ctx, r)
	in.r = bufio.NewReaderSize(&in.source, batchSize)
	return in
}

// Progress returns how many bytes have been read. It may be called at any time.
func (in *Input) Progress() int64 { return in.source.count.Load() }

// offset returns the position of the next byte.
func (in *Input) offset() int64 { return in.Progress() - int64(in.r.Buffered()) }

// Container reads the header of an input that is an Avro container file. It returns nil for a stream
// of framed records, none of which starts like a container, and an error for anything else.
func (in *Input) Container() (*Container, error) {
	start, err := in.r.Peek(lengthSize + 1)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(start) == 0 && strings.EqualFold(filepath.Ext(in.name), ".avro"):
		return nil, fmt.Errorf("%s is empty, and even a container file without records has a header", in.name)
	case bytes.HasPrefix(start, []byte(containerMagic)):
		return openContainer(in)
	case !startsStream(start):
		return nil, fmt.Errorf("%s starts with %q, so it is neither an Avro container file nor framed records "+
			"that each follow their length, as `kcat -f '%%R%%s'` writes them", in.name, start)
	}
	return nil, nil
}

// appendNext appends the next n bytes to dst. Memory follows the bytes that arrive, as n may be a lie.
func (in *Input) appendNext(dst []byte, n int64) ([]byte, error) {
	if n < 0 || n > maxSize {
		return dst, fmt.Errorf("its size is given as %d bytes: %w", n, errTooLarge)
	}
	for left := int(n); left > 0; {
		step := min(left, max(len(dst), batchSize))
		end := len(dst) + step
		dst = slices.Grow(dst, step)
		if _, err := io.ReadFull(in.r, dst[len(dst):end]); err != nil {
			return dst, cutOff(err)
		}
		dst, left = dst[:end], left-step
	}
	return dst, nil
}

// cutOff names an end of input in the middle of something.
func cutOff(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	return err
}

type countingReader struct {
	r     io.Reader
	count atomic.Int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.count.Add(int64(n))
	return n, err
}
