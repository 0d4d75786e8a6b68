package jsonserde

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro/wire"
)

// guard runs a step that validates a document, and gives its failure the error that other formats would have.
func guard(doc []byte, limits wire.Limits, step func() error) error {
	// The validator has its own limit on depth, so only a lower one needs a pass ahead of it.
	depth := min(limits.Depth, schema.DefaultMaxDepth)
	if depth < schema.DefaultMaxDepth {
		if err := scan(doc, depth); err != nil {
			return err
		}
	}
	err := step()
	if err == nil {
		return nil
	}
	if fault := scan(doc, depth); fault != nil {
		return fault
	}
	return fmt.Errorf("%w: %w", wire.ErrMalformed, err)
}

// scan finds a document that is too deep, ends too early or goes on too long.
func scan(doc []byte, depth int) error {
	tokens := jsontext.NewDecoder(bytes.NewBuffer(doc))
	for {
		switch _, err := tokens.ReadToken(); {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("%w: the JSON ends early", wire.ErrTruncated)
		case err != nil:
			return fmt.Errorf("%w: %w", wire.ErrMalformed, err)
		case tokens.StackDepth() > depth:
			return fmt.Errorf("%w: the JSON nests deeper than %d levels", wire.ErrLimit, depth)
		case tokens.StackDepth() > 0:
		case len(bytes.Trim(doc[tokens.InputOffset():], " \t\r\n")) > 0:
			return fmt.Errorf("%w: the JSON ends at byte %d", wire.ErrTrailingBytes, tokens.InputOffset())
		default:
			return nil
		}
	}
}
