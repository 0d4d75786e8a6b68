// Package transfer moves a registry: it reads and checks exports, makes one from any
// registry that speaks Confluent's API, and imports one.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/fileio"
)

// Export copies a registry's export to w. It fails unless the export arrives whole.
func Export(ctx context.Context, registry *client.Client, w io.Writer) error {
	return download(ctx, registry, w, func(entry) error { return nil })
}

// download also gives visit each entry.
func download(ctx context.Context, registry *client.Client, w io.Writer, visit func(entry) error) error {
	stream, err := registry.Export(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	return readExport("the registry's export", io.TeeReader(stream, w), visit)
}

// entry is a line between an export's header and its end.
type entry struct {
	api.ExportLine
	// number is that of the line, and size its length in bytes.
	number, size int
}

// readExport gives visit each entry, and fails unless they make a whole export.
func readExport(name string, r io.Reader, visit func(entry) error) error {
	lines := fileio.NewLines(r)
	fault := func(err error) error { return fmt.Errorf("%s:%d: %w", name, lines.Number, err) }
	if err := readHeader(lines); err != nil {
		return fault(err)
	}
	for count := 0; ; count++ {
		e, err := readEntry(lines)
		if err != nil {
			return fault(err)
		}
		if e.End == nil {
			if err := visit(e); err != nil {
				return err
			}
			continue
		}
		if e.End.Lines != count {
			return fault(fmt.Errorf("the export was written with %d lines between its header and its end, and it has %d", e.End.Lines, count))
		}
		switch _, err := lines.Next(); {
		case err == nil:
			return fault(errors.New("more follows the export's end: import one export at a time"))
		case !errors.Is(err, io.EOF):
			return fault(err)
		}
		return nil
	}
}

func readHeader(lines *fileio.Lines) error {
	text, err := lines.Next()
	if errors.Is(err, io.EOF) {
		return errors.New("the export is empty")
	} else if err != nil {
		return err
	}
	var first struct {
		Header struct {
			Format int `json:"format"`
		} `json:"header"`
	}
	if json.Unmarshal(text, &first) != nil || first.Header.Format < 1 {
		return fmt.Errorf(`this is not what "registryd export" writes: its first line is %#.60q and not one like {"header":{"format":%d}}`, text, api.ExportFormat)
	}
	if first.Header.Format > api.ExportFormat {
		return fmt.Errorf("the export has format %d, and this release reads up to %d: use a newer registryd", first.Header.Format, api.ExportFormat)
	}
	return nil
}

func readEntry(lines *fileio.Lines) (entry, error) {
	text, err := lines.Next()
	if errors.Is(err, io.EOF) {
		return entry{}, errors.New("the export is cut off: its last line is missing")
	} else if err != nil {
		return entry{}, fmt.Errorf("the export is cut off: %w", err)
	}
	e := entry{number: lines.Number, size: len(text)}
	// A field that is not understood would be lost.
	switch err := json.Unmarshal(text, &e.ExportLine, json.RejectUnknownMembers(true)); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return e, errors.New("the export is cut off in the middle of this line")
	case err != nil:
		return e, errors.New("the line is not valid: " + explain(err))
	}
	kinds := 0
	for _, has := range []bool{e.Context != nil, e.Purged != nil, e.Version != nil, e.Setting != nil, e.End != nil} {
		if has {
			kinds++
		}
	}
	if kinds != 1 || e.Header != nil {
		return e, errors.New("a line after the header holds exactly one of context, purged, version, setting and end")
	}
	return e, nil
}

// explain words a decoding error in terms of the JSON and not of Go's types.
func explain(err error) string {
	mistyped, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return strings.TrimPrefix(err.Error(), "jsontext: ")
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Sprintf("%s is not a field of this format", mistyped.JSONPointer)
	case mistyped.JSONPointer == "":
		return "it must be a JSON object"
	default:
		return fmt.Sprintf("%s has a value of the wrong type", mistyped.JSONPointer)
	}
}
