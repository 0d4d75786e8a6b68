package records

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/fileio"
	"github.com/registryd/registryd/compat"
	"github.com/registryd/registryd/schema"
)

// tombstoneJSON is a tombstone's line. Kafka's serializers write a null value as one, too.
const tombstoneJSON = "null"

// DecodeStream writes a stream's records as JSON Lines. With ids, each is {"id": ID, "value": record}.
func DecodeStream(in *Input, w io.Writer, codecs Resolver[compat.Codec], ids bool) error {
	s := newStream(in, codecs)
	decode := func(dst []byte, from *source[compat.Codec], body []byte) ([]byte, error) {
		if !ids {
			dst, err := from.handler.ToJSON(dst, body)
			return append(dst, '\n'), err
		}
		if from.frame.GUID != (client.GUID{}) {
			dst = fmt.Appendf(dst, `{"guid":"%v"`, from.frame.GUID)
		} else {
			dst = strconv.AppendInt(append(dst, `{"id":`...), int64(from.frame.ID), 10)
		}
		dst, err := from.handler.ToJSON(append(dst, `,"value":`...), body)
		return append(dst, "}\n"...), err
	}
	_, err := run(in, w, func() worker {
		return &streamWorker[compat.Codec]{
			streamReader[compat.Codec]{stream: s}, decode, func(dst, _ []byte) []byte { return append(dst, tombstoneJSON+"\n"...) },
		}
	})
	return err
}

// Layout appends a framed record, or a tombstone for nil, to what is written.
type Layout func(dst, record []byte) []byte

// Layouts are the ways to write framed records, by name. In the two for people, a tombstone is an empty line.
var Layouts = map[string]Layout{
	"stream": func(dst, record []byte) []byte {
		length := len(record)
		if record == nil {
			length = tombstoneLength
		}
		return append(binary.BigEndian.AppendUint32(dst, uint32(length)), record...)
	},
	"hex":    func(dst, record []byte) []byte { return append(hex.AppendEncode(dst, record), '\n') },
	"base64": func(dst, record []byte) []byte { return append(base64.StdEncoding.AppendEncode(dst, record), '\n') },
}

// Encode writes JSON Lines as records framed with an ID.
func Encode(in *Input, w io.Writer, id int, codec compat.Codec, layout Layout) error {
	lines := fileio.NewLines(in.r)
	_, err := run(in, w, func() worker {
		return &lineEncoder{name: in.name, lines: lines, frame: client.Frame{ID: id}, codec: codec, layout: layout}
	})
	return err
}

type lineEncoder struct {
	name   string
	lines  *fileio.Lines
	frame  client.Frame
	codec  compat.Codec
	layout Layout

	batch        []line
	text, record []byte
}

// line is a line's number, and where it ends in the batch.
type line struct{ number, end int }

func (e *lineEncoder) read() error {
	e.batch, e.text = e.batch[:0], e.text[:0]
	for len(e.batch) == 0 || len(e.text) < batchSize && !e.lines.Drained() {
		text, err := e.lines.Next()
		if errors.Is(err, io.EOF) {
			return err
		} else if err != nil {
			return fmt.Errorf("%s:%d: %w", e.name, e.lines.Number, err)
		}
		e.text = append(e.text, text...)
		e.batch = append(e.batch, line{e.lines.Number, len(e.text)})
	}
	return nil
}

func (e *lineEncoder) process(out *output) (err error) {
	start := 0
	for _, l := range e.batch {
		if doc := e.text[start:l.end]; string(bytes.TrimSpace(doc)) == tombstoneJSON {
			out.buf = e.layout(out.buf, nil)
		} else {
			if e.record, err = e.codec.FromJSON(e.frame.Append(e.record[:0]), doc); err != nil {
				return e.fault(l.number, doc, err)
			}
			out.buf = e.layout(out.buf, e.record)
		}
		if err := out.spill(); err != nil {
			return err
		}
		start = l.end
	}
	return nil
}

// fault words a line that is no JSON in the same way for every format.
func (e *lineEncoder) fault(number int, doc []byte, err error) error {
	if invalid, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(doc, new(json.RawMessage))); ok {
		return fmt.Errorf("%s:%d:%d: %w; each line must be one whole JSON value, as `jq -c` writes them", e.name, number, invalid.Offset, invalid)
	}
	if placed, ok := errors.AsType[*schema.Error](err); ok && placed.Column > 0 {
		return fmt.Errorf("%s:%d:%d: %s", e.name, number, placed.Column, placed.Message)
	}
	return fmt.Errorf("%s:%d: %w", e.name, number, err)
}
