package records

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/schema"
	avroschema "github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

const (
	// blockSize is how many bytes of records go into a block that is written.
	blockSize = 128 << 10
	// maxBlockRecords ends a block of records that take no bytes, whose count nothing else bounds.
	maxBlockRecords = maxSize
)

// Container is an Avro container file whose header has been read.
type Container struct {
	// Schema wrote the records.
	Schema *avroschema.Schema

	in     *Input
	header header
	// blocks and records count what has been read.
	blocks, records int64
}

func openContainer(in *Input) (*Container, error) {
	h, err := readHeader(in)
	if err != nil {
		return nil, fmt.Errorf("%s: the header: %w", in.name, err)
	}
	writer, err := avroschema.Parse(h.metadata[schemaKey], schema.Options{Lenient: true})
	if err != nil {
		return nil, fmt.Errorf("%s: the schema in the header: %w", in.name, err)
	}
	return &Container{Schema: writer, in: in, header: h}, nil
}

// Codec returns the name of the file's compression.
func (c *Container) Codec() string { return c.header.codec() }

// Migrate writes the container again under another schema. It keeps the metadata but for the entries
// in set, of which an empty one is removed, and the codec unless one is named.
func (c *Container) Migrate(w io.Writer, to *avroschema.Schema, codec string, set map[string]string) (Totals, error) {
	converter, err := avro.NewConverter(c.Schema, to)
	if err != nil {
		return Totals{}, err
	}
	h := header{metadata: maps.Clone(c.header.metadata), sync: make([]byte, syncSize)}
	rand.Read(h.sync)
	for key, value := range set {
		if h.metadata[key] = value; value == "" {
			delete(h.metadata, key)
		}
	}
	h.metadata[schemaKey], h.metadata[codecKey] = to.Render("resolved"), cmp.Or(codec, c.Codec())
	if err := checkCodec(h.codec()); err != nil {
		return Totals{}, err
	}
	written, err := w.Write(h.bytes())
	if err != nil {
		return Totals{}, err
	}
	totals, err := run(c.in, w, func() worker {
		return &blockMigrator{blockReader: c.newReader(), converter: converter, sync: h.sync, compressor: compressors[h.codec()]()}
	})
	totals.Out.File += int64(written)
	return totals, err
}

// Decode writes the records as JSON Lines.
func (c *Container) Decode(w io.Writer) error {
	validator, err := avro.NewConverter(c.Schema, c.Schema)
	if err != nil {
		return err
	}
	codec := avro.NewCodec(c.Schema)
	_, err = run(c.in, w, func() worker { return &blockDecoder{c.newReader(), validator, codec} })
	return err
}

// block is a block as it is stored.
type block struct {
	// number and firstRecord count from 1.
	number, firstRecord int64
	offset, count       int64
	// end is where its bytes end in the batch.
	end int
}

// blockReader holds a batch of blocks.
type blockReader struct {
	*Container
	expander         compressor
	batch            []block
	stored, expanded []byte
}

func (c *Container) newReader() blockReader {
	return blockReader{Container: c, expander: compressors[c.Codec()]()}
}

func (r *blockReader) read() error {
	r.batch, r.stored = r.batch[:0], r.stored[:0]
	for start := r.in.offset(); r.in.offset()-start < batchSize; {
		if _, err := r.in.r.Peek(1); err != nil {
			return err
		}
		r.blocks++
		b := block{number: r.blocks, firstRecord: r.records + 1, offset: r.in.offset()}
		if err := r.readBlock(&b); err != nil {
			return r.blockFault(b, err)
		}
		r.records += b.count
		r.batch = append(r.batch, b)
	}
	return nil
}

func (r *blockReader) readBlock(b *block) (err error) {
	if b.count, err = readLong(r.in); err != nil {
		return err
	}
	if b.count < 0 || b.count > maxBlockRecords {
		return fmt.Errorf("it is damaged: it claims %d records, and the limit is %d", b.count, maxBlockRecords)
	}
	size, err := readLong(r.in)
	if err != nil {
		return err
	}
	if r.stored, err = r.in.appendNext(r.stored, size); err != nil {
		return err
	}
	b.end = len(r.stored)
	if r.stored, err = r.in.appendNext(r.stored, syncSize); err != nil {
		return err
	}
	if !bytes.Equal(r.stored[b.end:], r.header.sync) {
		return errors.New("it is damaged: the file's sync marker does not follow it")
	}
	r.stored = r.stored[:b.end]
	return nil
}

func (r *blockReader) blockFault(b block, err error) error {
	return fmt.Errorf("%s: block %d at byte %d, which starts with record %d: %w", r.in.name, b.number, b.offset, b.firstRecord, err)
}

// each gives take the bytes from each record of the batch to the end of its block.
// It returns those after the record. Between records, each calls pause.
func (r *blockReader) each(out *output, take func(data []byte) ([]byte, error), pause func() error) error {
	start := 0
	for _, b := range r.batch {
		data, err := r.expander.expand(r.expanded, r.stored[start:b.end])
		if err != nil {
			return r.blockFault(b, fmt.Errorf("it cannot be expanded with %s: %w", r.Codec(), err))
		}
		r.expanded, start = data, b.end
		out.In.Records += int64(len(data))
		for i := range b.count {
			if data, err = take(data); err != nil {
				return fmt.Errorf("%s: record %d, in block %d at byte %d: %w", r.in.name, b.firstRecord+i, b.number, b.offset, err)
			}
			if err := pause(); err != nil {
				return err
			}
		}
		if len(data) > 0 {
			return r.blockFault(b, fmt.Errorf("%d bytes are left after its %d records", len(data), b.count))
		}
		out.Records += b.count
	}
	return nil
}

type blockMigrator struct {
	blockReader
	converter  *avro.Converter
	compressor compressor
	sync       []byte
	// converted holds count records that are not yet in a block.
	converted, compressed []byte
	count                 int64
}

func (m *blockMigrator) process(out *output) error {
	err := m.each(out, func(data []byte) (rest []byte, err error) {
		m.converted, rest, err = m.converter.ConvertNext(m.converted, data)
		return rest, err
	}, func() error {
		if m.count++; len(m.converted) < blockSize && m.count < blockSize {
			return nil
		}
		return m.endBlock(out)
	})
	if err != nil || m.count == 0 {
		return err
	}
	return m.endBlock(out)
}

func (m *blockMigrator) endBlock(out *output) (err error) {
	if m.compressed, err = m.compressor.compress(m.compressed, m.converted); err != nil {
		return err
	}
	out.Out.Records += int64(len(m.converted))
	out.buf = append(wire.AppendBytes(wire.AppendLong(out.buf, m.count), m.compressed), m.sync...)
	m.converted, m.count = m.converted[:0], 0
	if err := out.ctx.Err(); err != nil {
		return err
	}
	return out.spill()
}

type blockDecoder struct {
	blockReader
	validator *avro.Converter
	codec     *avro.Codec
}

func (d *blockDecoder) process(out *output) error {
	return d.each(out, func(data []byte) ([]byte, error) {
		rest, err := d.validator.ValidateNext(data)
		if err == nil {
			out.buf, err = d.codec.ToJSON(out.buf, data[:len(data)-len(rest)])
		}
		return rest, err
	}, func() error {
		out.buf = append(out.buf, '\n')
		return out.spill()
	})
}
