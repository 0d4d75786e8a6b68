package records

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/compat"
)

const (
	lengthSize = 4
	// tombstoneLength is the length that kcat gives a null value.
	tombstoneLength = -1
)

// startsStream reports whether a stream can start with a length and the byte after it.
func startsStream(start []byte) bool {
	if len(start) <= lengthSize {
		return true
	}
	length := int32(binary.BigEndian.Uint32(start))
	_, _, err := client.ParseFrame(start[lengthSize:])
	return length == tombstoneLength || length == 0 || length > 0 && length <= maxSize && !errors.Is(err, client.ErrBadMagic)
}

// Resolver returns what handles the records of one schema. It is called once
// for each schema in a stream, in the stream's order, and never concurrently.
type Resolver[T any] func(client.Frame) (T, error)

// stream is an input of framed records, each behind its length, and a T for each schema in it.
type stream[T any] struct {
	in      *Input
	resolve Resolver[T]
	known   map[client.Frame]*source[T]
	// latest saves the map for a run of records with one schema.
	latest  *source[T]
	records int64
}

type source[T any] struct {
	frame   client.Frame
	handler T
}

func newStream[T any](in *Input, resolve Resolver[T]) *stream[T] {
	return &stream[T]{in: in, resolve: resolve, known: map[client.Frame]*source[T]{}}
}

func (s *stream[T]) sourceOf(frame client.Frame) (*source[T], error) {
	if s.latest != nil && s.latest.frame == frame {
		return s.latest, nil
	}
	if s.latest = s.known[frame]; s.latest == nil {
		handler, err := s.resolve(frame)
		if err != nil {
			return nil, err
		}
		s.latest = &source[T]{frame, handler}
		s.known[frame] = s.latest
	}
	return s.latest, nil
}

// framed is a record in a batch. One without a source is a tombstone or empty.
type framed[T any] struct {
	source *source[T]
	// body and end are where its body starts and ends in the batch.
	body, end int32
}

// streamReader holds a batch of a stream, with the bytes as they are in the input.
type streamReader[T any] struct {
	*stream[T]
	batch []framed[T]
	data  []byte
	// first is the number of the batch's first record, and start its offset.
	first, start int64
}

func (r *streamReader[T]) read() error {
	r.batch, r.data, r.first, r.start = r.batch[:0], r.data[:0], r.records+1, r.in.offset()
	if _, err := r.in.r.Peek(1); err != nil {
		return err
	}
	// Taking only what has arrived lets a slow pipe's records through at once.
	r.data, _ = r.in.appendNext(r.data, int64(r.in.r.Buffered()))
	for at := 0; at < len(r.data); r.records++ {
		record, err := r.readRecord(at)
		if err != nil {
			return r.fault(len(r.batch), at, err)
		}
		r.batch, at = append(r.batch, record), int(record.end)
	}
	return nil
}

// readRecord takes the record at data[at], and reads whatever of it is missing there.
func (r *streamReader[T]) readRecord(at int) (record framed[T], err error) {
	if err := r.need(at + lengthSize); err != nil {
		return record, err
	}
	length := int(int32(binary.BigEndian.Uint32(r.data[at:])))
	at += lengthSize
	if length == tombstoneLength || length == 0 {
		return framed[T]{end: int32(at)}, nil
	}
	if length < 0 || length > maxSize {
		return record, fmt.Errorf("its length is given as %d bytes: %w", length, errTooLarge)
	}
	if err := r.need(at + length); err != nil {
		return record, err
	}
	frame, body, err := client.ParseFrame(r.data[at : at+length])
	if err != nil {
		return record, err
	}
	source, err := r.sourceOf(frame)
	return framed[T]{source, int32(at + length - len(body)), int32(at + length)}, err
}

func (r *streamReader[T]) need(end int) (err error) {
	if end > len(r.data) {
		r.data, err = r.in.appendNext(r.data, int64(end-len(r.data)))
	}
	return err
}

func (r *streamReader[T]) fault(index, at int, err error) error {
	return fmt.Errorf("%s: record %d at byte %d: %w", r.in.name, r.first+int64(index), r.start+int64(at), err)
}

// streamWorker appends something for each record.
type streamWorker[T any] struct {
	streamReader[T]
	// record gets a record's body. After an error it need not restore dst.
	record func(dst []byte, from *source[T], body []byte) ([]byte, error)
	// tombstone gets the four bytes of a length.
	tombstone func(dst, length []byte) []byte
}

func (w *streamWorker[T]) process(out *output) error {
	at := 0
	for i, record := range w.batch {
		if record.source == nil {
			out.buf = w.tombstone(out.buf, w.data[at:record.end])
			out.Tombstones++
		} else {
			longer, err := w.record(out.buf, record.source, w.data[record.body:record.end])
			if err != nil {
				return w.fault(i, at, fmt.Errorf("written with schema %v: %w", record.source.frame, err))
			}
			out.buf = longer
			out.Records++
		}
		if err := out.spill(); err != nil {
			return err
		}
		at = int(record.end)
	}
	return nil
}

// Target is the schema that a stream's records are given. Its GUID may be zero.
type Target struct {
	ID   int
	GUID client.GUID
}

// MigrateStream writes a stream again with each record converted. A record that names
// its schema by GUID goes on doing so, and tombstones pass through.
func MigrateStream(in *Input, w io.Writer, to Target, converters Resolver[compat.Converter]) (Totals, error) {
	s := newStream(in, converters)
	byID, byGUID := client.Frame{ID: to.ID}.Append(nil), client.Frame{ID: to.ID, GUID: to.GUID}.Append(nil)
	convert := func(dst []byte, from *source[compat.Converter], body []byte) ([]byte, error) {
		start, frame := len(dst), byID
		if from.frame.GUID != (client.GUID{}) {
			frame = byGUID
		}
		dst, err := from.handler.Convert(append(append(dst, 0, 0, 0, 0), frame...), body)
		if err != nil {
			return nil, err
		}
		binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-lengthSize))
		return dst, nil
	}
	totals, err := run(in, w, func() worker {
		return &streamWorker[compat.Converter]{
			streamReader[compat.Converter]{stream: s}, convert, func(dst, length []byte) []byte { return append(dst, length...) },
		}
	})
	lengths := lengthSize * (totals.Records + totals.Tombstones)
	totals.In.Records, totals.Out.Records = totals.In.File-lengths, totals.Out.File-lengths
	return totals, err
}

// ScanStream reads a stream only to tell found of each schema in it.
func ScanStream(in *Input, found func(client.Frame) error) error {
	r := streamReader[struct{}]{stream: newStream(in, func(frame client.Frame) (struct{}, error) { return struct{}{}, found(frame) })}
	for {
		if err := r.read(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
