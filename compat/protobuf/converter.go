package protobuf

import (
	"fmt"
	"sync"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema/protobuf"
)

// Converter rewrites the records of one schema for another. It is safe for concurrent use and on any bytes.
type Converter struct {
	writer, reader validator
	routes         sync.Map // the writer's message to *route
}

// route is what becomes of the records of one message.
type route struct {
	indexes         []byte
	written, wanted *layout
}

// NewConverter fails with a *report.IncompatibleError if the change from writer to reader is incompatible.
// With one schema for both, the converter is its validator.
func NewConverter(writer, reader *protobuf.Schema) (*Converter, error) {
	if Compare(writer, reader, report.Options{Brief: true}).Verdict == report.Incompatible {
		return nil, &report.IncompatibleError{Report: Compare(writer, reader, report.Options{})}
	}
	return &Converter{writer: validator{schema: writer}, reader: validator{schema: reader}}, nil
}

// Convert validates body, which is a record after its ID, and appends it to dst with the reader's
// message indexes. The payload stays as it is, unknown fields included. On an error dst is returned unchanged.
func (c *Converter) Convert(dst, body []byte) ([]byte, error) {
	m, payload, err := c.writer.schema.ReadIndexes(body)
	if err != nil {
		return dst, err
	}
	r, err := c.route(m)
	if err != nil {
		return dst, err
	}
	if err := c.writer.validate(r.written, payload); err != nil {
		return dst, err
	}
	// A field that is unknown to the writer may be known to the reader.
	if c.reader.schema != c.writer.schema {
		if err := c.reader.validate(r.wanted, payload); err != nil {
			return dst, fmt.Errorf("under the new schema: %w", err)
		}
	}
	return append(append(dst, r.indexes...), payload...), nil
}

func (c *Converter) route(written message) (*route, error) {
	if r, ok := c.routes.Load(written); ok {
		return r.(*route), nil
	}
	wanted, err := c.reader.schema.Message("." + string(written.FullName()))
	if err != nil {
		return nil, err
	}
	r := &route{protobuf.AppendIndexes(nil, wanted), c.writer.layoutOf(written), c.reader.layoutOf(wanted)}
	c.routes.Store(written, r)
	return r, nil
}
