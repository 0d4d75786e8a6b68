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

// MaxLine is the most bytes that a line may have.
const MaxLine = 128 << 20

// Lines reads JSON Lines, in UTF-8 unless a byte-order mark says otherwise.
type Lines struct {
	// Number is that of the line last read, from 1.
	Number int

	r    *bufio.Reader
	line []byte
}

// NewLines returns a reader of r's lines.
func NewLines(r io.Reader) *Lines {
	text := transform.NewReader(bufio.NewReaderSize(r, 256<<10), unicode.BOMOverride(transform.Nop))
	return &Lines{r: bufio.NewReader(text)}
}

// Next returns the next line that is not blank, without the space around it, or io.EOF.
// The line is valid until the next call.
func (l *Lines) Next() ([]byte, error) {
	for {
		l.Number++
		l.line = l.line[:0]
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var part []byte
			part, err = l.r.ReadSlice('\n')
			if l.line = append(l.line, part...); len(l.line) > MaxLine {
				return nil, fmt.Errorf("the line is longer than %d MiB", MaxLine>>20)
			}
		}
		// Joining files puts their byte-order marks at the start of lines.
		line := bytes.TrimSpace(bytes.TrimPrefix(l.line, []byte("\ufeff")))
		switch {
		case err != nil && (len(line) == 0 || !errors.Is(err, io.EOF)):
			return nil, err
		case len(line) > 0:
			return line, nil
		}
	}
}
