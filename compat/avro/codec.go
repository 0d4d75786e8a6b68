package avro

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// Codec translates the records of one schema between Avro's binary encoding and readable JSON,
// without loss. It applies the default limits of package wire, and is safe for concurrent use.
//
// The JSON is Avro's own JSON encoding, but for three things. A union of null and one other type
// needs no {"type": value} around it. Logical types are strings such as "12.34" or
// "2024-01-15T10:30:00.000Z", and fall back to a number or {"raw": bytes} where they are out of
// range. NaN and the infinities are strings.
type Codec struct {
	root *avro.Node
	// itemSizes holds the least size of each collection's items.
	itemSizes map[*avro.Node]int

	// For witnesses: an error in place of the fallback, and every branch by its name.
	refuseRaw, nameBranches bool
}

// NewCodec returns the codec of a schema.
func NewCodec(s *avro.Schema) *Codec {
	c := newCodec(s.Root)
	c.itemSizes = map[*avro.Node]int{}
	c.measure(s.Root, avro.MinSizes{}, map[*avro.Node]bool{})
	return c
}

// newCodec returns a codec for trusted bytes, which takes every item for one without bytes.
func newCodec(root *avro.Node) *Codec { return &Codec{root: root} }

func (c *Codec) measure(n *avro.Node, sizes avro.MinSizes, seen map[*avro.Node]bool) {
	if n.Kind.Primitive() || seen[n] {
		return
	}
	seen[n] = true
	if n.Elem != nil {
		c.itemSizes[n] = sizes.OfItem(n)
		c.measure(n.Elem, sizes, seen)
	}
	for i := range n.Fields {
		c.measure(n.Fields[i].Type, sizes, seen)
	}
	for _, branch := range n.Branches {
		c.measure(branch, sizes, seen)
	}
}

// ToJSON appends one whole record to dst as a line's worth of JSON. After an error, which wraps
// one of package wire and names the field, dst is returned as it was.
func (c *Codec) ToJSON(dst, payload []byte) ([]byte, error) {
	w := jsonWriter{Codec: c, Reader: wire.Reader{Buf: payload}, out: dst, end: len(dst) + maxJSONSize(len(payload))}
	w.value(c.root)
	if err := w.Finish(); err != nil {
		return dst, w.where.wrap(err)
	}
	return w.out, nil
}

// errorPath collects the way to a fault, from the inside out.
type errorPath []string

func (p *errorPath) field(name string) { *p = append(*p, "."+name) }
func (p *errorPath) item(index int)    { *p = append(*p, "["+strconv.Itoa(index)+"]") }
func (p *errorPath) key(key string)    { *p = append(*p, fmt.Sprintf("[%.40q]", key)) }

func (p errorPath) wrap(err error) error {
	const shown = 32
	if len(p) == 0 {
		return err
	}
	if len(p) > shown {
		p = append(p[:shown], "…")
	}
	slices.Reverse(p)
	return fmt.Errorf("%s: %w", strings.TrimPrefix(strings.Join(p, ""), "."), err)
}

// maxJSONSize is ample for real records. Values that take no bytes could otherwise print without end.
func maxJSONSize(payloadSize int) int { return 16<<20 + 256*min(payloadSize, 2<<20) }

type jsonWriter struct {
	*Codec
	wire.Reader
	out []byte
	// end is the length that out may not pass.
	end   int
	where errorPath
}

func (w *jsonWriter) checkSize() {
	if len(w.out) > w.end && w.Err() == nil {
		w.Fail(fmt.Errorf("%w: the record takes more than %d bytes as JSON", wire.ErrLimit, maxJSONSize(len(w.Buf))))
	}
}

func (w *jsonWriter) value(n *avro.Node) {
	switch n.Kind {
	case avro.Null:
		w.out = append(w.out, "null"...)
	case avro.Boolean:
		w.out = strconv.AppendBool(w.out, w.Bool())
	case avro.Int:
		w.whole(n, int64(w.Int()))
	case avro.Long:
		w.whole(n, w.Long())
	case avro.Float:
		w.out = appendReal(w.out, float64(w.Float()), 32)
	case avro.Double:
		w.out = appendReal(w.out, w.Double(), 64)
	case avro.String:
		w.out = jsontree.AppendString(w.out, w.Text())
	case avro.Bytes:
		w.binary(n, w.Bytes())
	case avro.Fixed:
		w.binary(n, w.Fixed(n.Size))
	case avro.Enum:
		if i := w.Index(len(n.Symbols)); w.Err() == nil {
			w.out = jsontree.AppendString(w.out, n.Symbols[i])
		}
	case avro.Union:
		w.union(n)
	default:
		w.checkSize()
		if w.Enter() && n.Kind == avro.Record {
			w.record(n)
		} else if w.Err() == nil {
			w.collection(n)
		}
		w.Leave()
	}
}

func (w *jsonWriter) key(name string) { w.out = append(jsontree.AppendString(w.out, name), ':') }

func (w *jsonWriter) record(n *avro.Node) {
	w.out = append(w.out, '{')
	for i := range n.Fields {
		f := &n.Fields[i]
		if i > 0 {
			w.out = append(w.out, ',')
		}
		w.key(f.Name)
		if w.value(f.Type); w.Err() != nil {
			w.where.field(f.Name)
			return
		}
	}
	w.out = append(w.out, '}')
}

func (w *jsonWriter) collection(n *avro.Node) {
	brackets := "[]"
	if n.Kind == avro.Map {
		brackets = "{}"
	}
	w.out = append(w.out, brackets[0])
	count := 0
	for b := w.Block(w.itemSizes[n]); b.Len > 0; b = w.NextBlock(b) {
		for range b.Len {
			if count > 0 {
				w.out = append(w.out, ',')
			}
			var key []byte
			if n.Kind == avro.Map {
				key = w.Text()
				w.out = append(jsontree.AppendString(w.out, key), ':')
			}
			w.value(n.Elem)
			if w.checkSize(); w.Err() != nil {
				if key != nil {
					w.where.key(string(key))
				} else {
					w.where.item(count)
				}
				return
			}
			count++
		}
	}
	w.out = append(w.out, brackets[1])
}

func (w *jsonWriter) union(n *avro.Node) {
	i := w.Index(len(n.Branches))
	if w.Err() != nil {
		return
	}
	branch, start := n.Branches[i], len(w.out)
	if branch.Kind == avro.Null || n.Optional() != nil && !w.nameBranches {
		w.value(branch)
		if name := branch.BranchName(); w.Err() == nil && looksWrapped(w.out[start:], branch) {
			w.out = append(slices.Insert(w.out, start, append(jsontree.AppendString([]byte{'{'}, name), ':')...), '}')
		}
		return
	}
	w.out = append(w.out, '{')
	w.key(branch.BranchName())
	w.value(branch)
	w.out = append(w.out, '}')
}

// looksWrapped reports whether a bare value could be taken for {"branch name": value}.
func looksWrapped(value []byte, branch *avro.Node) bool {
	rest, isObject := bytes.CutPrefix(value, []byte(`{"`))
	if !isObject || len(branch.Fields) > 1 {
		return false
	}
	var buf [64]byte
	name := jsontree.AppendString(buf[:0], branch.BranchName())
	return bytes.HasPrefix(rest, name[1:])
}

func (w *jsonWriter) whole(n *avro.Node, v int64) {
	if n.Logical != avro.NoLogical {
		var readable bool
		if w.out, readable = appendTime(w.out, n.Logical, v); readable {
			return
		}
		if w.refuseRaw {
			w.Fail(fmt.Errorf("%d is out of range for %s", v, n))
		}
	}
	w.out = strconv.AppendInt(w.out, v, 10)
}

func (w *jsonWriter) binary(n *avro.Node, raw []byte) {
	if w.Err() != nil {
		return
	}
	if n.Logical == avro.NoLogical {
		w.out = appendLatin1(w.out, raw)
		return
	}
	var err error
	if w.out, err = appendLogicalBytes(w.out, n, raw); err == nil {
		return
	}
	if w.refuseRaw && !errors.Is(err, errTooManyToPrint) {
		w.Fail(err)
	}
	w.out = append(appendLatin1(append(w.out, `{"raw":`...), raw), '}')
}

// appendLatin1 writes bytes as the characters 0 to 255, escaping all but printable ASCII.
func appendLatin1(dst, raw []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for _, c := range raw {
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c < ' ' || c >= utf8.RuneSelf-1:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

func appendReal(dst []byte, f float64, bits int) []byte {
	if word := jsontree.NonFinite(f); word != "" {
		return jsontree.AppendString(dst, word)
	}
	format := byte('e')
	if size := math.Abs(f); size == 0 || size >= 1e-6 && size < 1e15 {
		format = 'f'
	}
	return strconv.AppendFloat(dst, f, format, -1, bits)
}
