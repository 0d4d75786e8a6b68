package fileio

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Interruptible returns a reader that fails as soon as ctx ends, even in a Read that waits on a pipe.
// The buffer of a Read that failed so must not be used again.
func Interruptible(ctx context.Context, r io.Reader) io.Reader { return interruptible{ctx, r} }

type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if i.ctx.Err() != nil {
		return 0, context.Cause(i.ctx)
	}
	type result struct {
		n   int
		err error
	}
	done := make(chan result, 1)
	go func() {
		n, err := i.r.Read(p)
		done <- result{n, err}
	}()
	select {
	case read := <-done:
		return read.n, read.err
	case <-i.ctx.Done():
		return 0, context.Cause(i.ctx)
	}
}

// maxLine is the most bytes that a line may have.
const maxLine = 128 << 20

// Lines reads JSON Lines, in UTF-8 unless a byte-order mark says otherwise.
type Lines struct {
	// Number is that of the line last read, from 1.
	Number int

	raw, r *bufio.Reader
	// rest is the part of buf that has not been returned.
	buf, rest []byte
}

// NewLines returns a reader of r's lines.
func NewLines(r io.Reader) *Lines {
	raw := bufio.NewReaderSize(r, 256<<10)
	return &Lines{raw: raw, r: bufio.NewReader(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)))}
}

// Drained reports whether all that has arrived has been returned, so that Next may have to wait.
func (l *Lines) Drained() bool { return len(l.rest)+l.r.Buffered()+l.raw.Buffered() == 0 }

// Next returns the next line that is not blank, or io.EOF. The line is valid until the next call.
func (l *Lines) Next() ([]byte, error) {
	for {
		l.Number++
		if len(l.rest) == 0 {
			if err := l.fill(); err != nil {
				return nil, err
			}
		}
		var line []byte
		line, l.rest, _ = bytes.Cut(l.rest, []byte("\r")) // a carriage return alone ends a line too
		// Joining files puts their byte-order marks at the start of lines.
		if line = bytes.TrimPrefix(line, []byte("\ufeff")); len(bytes.TrimSpace(line)) > 0 {
			return line, nil
		}
	}
}

// fill reads up to the next line feed.
func (l *Lines) fill() error {
	l.buf = l.buf[:0]
	for {
		part, err := l.r.ReadSlice('\n')
		switch l.buf = append(l.buf, part...); {
		case len(l.buf) > maxLine:
			return fmt.Errorf("the line is longer than %d MiB", maxLine>>20)
		case err == nil, errors.Is(err, io.EOF) && len(l.buf) > 0:
			l.rest = bytes.TrimSuffix(l.buf, []byte("\n"))
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}
