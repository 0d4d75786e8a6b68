package ui

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/compat"
	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/schema"
)

// decoding is the form of the page, and as much as could be read of the record.
type decoding struct {
	// Input is the record. Schema names its writer if it has no frame, and Hint the subject or context of the ID.
	Input, Schema, Hint string

	Frame, Body []byte
	Writer      *registry.Record
	GUID        string
	Source      block
	Value       []byte
	Problem     error
	Permalink   string
}

func decode(r *request) error {
	d := &decoding{Input: r.text("record"), Schema: strings.TrimSpace(r.form.Get("schema")), Hint: r.form.Get("name")}
	if r.form.Has("record") {
		d.Problem, d.Permalink = r.decodeRecord(d), r.permalink()
	}
	return r.render(statusOf(d.Problem), "decode", "Decode a record", d)
}

func (r *request) decodeRecord(d *decoding) error {
	frame, err := d.split()
	if err != nil {
		return err
	}
	writer, err := r.writerOf(frame, d.Hint)
	if err != nil {
		return err
	}
	d.Writer, d.GUID = &writer, string(registry.AppendGUID(nil, writer.GUID))
	stored, err := r.withSource(writer)
	if err != nil {
		return err
	}
	d.Source = newBlock(stored.text(), linesPerPage)
	parsed, err := r.view.Parse(writer)
	if err != nil {
		return err
	}
	codec, err := compat.NewCodec(parsed, "")
	if err != nil {
		return err
	}
	body := d.Body
	if d.Frame == nil && writer.Type == schema.Protobuf {
		body = append([]byte{0}, body...) // the index of the file's first message
	}
	value, err := codec.ToJSON(nil, body)
	if err != nil {
		return fmt.Errorf("the bytes are not a record of schema %d: %w", writer.ID, err)
	}
	d.Value = value
	return nil
}

// split fills in the frame and the body, and returns what names the writer.
func (d *decoding) split() (frame client.Frame, err error) {
	record, err := parseBytes(d.Input)
	switch {
	case err != nil:
	case d.Schema == "":
		if frame, d.Body, err = client.ParseFrame(record); err == nil {
			d.Frame = record[:len(record)-len(d.Body)]
		}
	default:
		d.Body = record
		if frame.GUID, err = client.ParseGUID(d.Schema); err != nil {
			if frame.ID, err = strconv.Atoi(d.Schema); err != nil {
				err = fmt.Errorf("%q is neither an ID nor a GUID", d.Schema)
			}
		}
	}
	return frame, err
}

func (r *request) writerOf(frame client.Frame, hint string) (registry.Record, error) {
	if frame.GUID != (client.GUID{}) {
		return r.view.ByGUID(frame.GUID.String())
	}
	return r.view.ByID(frame.ID, hint)
}

var (
	hexDecorations    = strings.NewReplacer(`\x`, "", "0x", "", "0X", "", ":", "", ",", "")
	base64Decorations = strings.NewReplacer("-", "+", "_", "/", "=", "")
)

// parseBytes reads hex or base64. A framed record in base64 starts with "AA" and so
// can look like hex, but a framed record in hex starts with "0".
func parseBytes(text string) ([]byte, error) {
	text = strings.Trim(strings.Join(strings.Fields(text), ""), `"'`)
	if text == "" {
		return nil, errors.New("the record is empty")
	}
	if !strings.HasPrefix(text, "AA") {
		record, err := hex.DecodeString(hexDecorations.Replace(text))
		if errors.Is(err, hex.ErrLength) && text[0] == '0' {
			return nil, errors.New("the hex has an odd number of digits")
		}
		if err == nil {
			return record, nil
		}
	}
	record, err := base64.RawStdEncoding.DecodeString(base64Decorations.Replace(text))
	if err != nil {
		return nil, errors.New("the text is neither hex nor base64")
	}
	return record, nil
}
