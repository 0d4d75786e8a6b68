package records

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/compat"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

func stringCodec(client.Frame) (compat.Codec, error) {
	s, err := avro.Parse(`"string"`, schema.Options{})
	if err != nil {
		return nil, err
	}
	return compat.NewCodec(s, "")
}

func encodeStrings(t *testing.T, r io.Reader, w io.Writer) error {
	codec, err := stringCodec(client.Frame{})
	if err != nil {
		return err
	}
	return Encode(NewInput(t.Context(), "in", r), w, 7, codec, Layouts["stream"])
}

func TestRecordsOfAnySizeSurviveAnyReads(t *testing.T) {
	var lines strings.Builder
	for size := 0; size < 4*batchSize; size = 3*size + 1 {
		lines.WriteString(`"` + strings.Repeat("x", size) + "\"\nnull\n")
	}
	for name, reading := range map[string]func(io.Reader) io.Reader{"whole": iotest.DataErrReader, "in halves": iotest.HalfReader} {
		var stream, again bytes.Buffer
		must(t, encodeStrings(t, reading(strings.NewReader(lines.String())), &stream))
		must(t, DecodeStream(NewInput(t.Context(), "in", reading(&stream)), &again, stringCodec, false))
		if again.String() != lines.String() {
			t.Errorf("read %s, the records changed", name)
		}
	}
}

func TestARecordPassesWhileItsPipeStaysOpen(t *testing.T) {
	linesIn, typed := io.Pipe()
	streamIn, streamOut := io.Pipe()
	shown, linesOut := io.Pipe()
	go func() { streamOut.CloseWithError(encodeStrings(t, linesIn, streamOut)) }()
	go func() {
		linesOut.CloseWithError(DecodeStream(NewInput(t.Context(), "in", streamIn), linesOut, stringCodec, false))
	}()
	defer shown.Close()
	defer typed.Close()
	screen := bufio.NewReader(shown)
	for _, line := range []string{"\"one\"\n", "null\n", "\"two\"\n"} {
		_, err := io.WriteString(typed, line)
		must(t, err)
		if got, err := screen.ReadString('\n'); got != line {
			t.Fatalf("got %q, %v for %q", got, err, line)
		}
	}
}

func FuzzDecodeStream(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x07\x00\x00\x00\x00\x07\x02a\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		var whole, piecemeal bytes.Buffer
		wholeErr := DecodeStream(NewInput(t.Context(), "in", bytes.NewReader(stream)), &whole, stringCodec, true)
		err := DecodeStream(NewInput(t.Context(), "in", iotest.OneByteReader(bytes.NewReader(stream))), &piecemeal, stringCodec, true)
		if whole.String() != piecemeal.String() || (err == nil) != (wholeErr == nil) {
			t.Fatalf("read at once: %q, %v; a byte at a time: %q, %v", &whole, wholeErr, &piecemeal, err)
		}
	})
}
