package avro

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// FromJSON appends the record that a JSON document holds to dst. Besides what ToJSON writes it
// takes {"type": value} around any union's value, a bare value that fits exactly one branch, 1.0 for 1,
// and numbers for times and decimals. A missing field gets its default, and an unknown one is an error.
// After an error, which names the field, dst is returned as it was.
func (c *Codec) FromJSON(dst, doc []byte) ([]byte, error) {
	parser := jsontree.NewParser()
	defer parser.Release()
	v, err := parser.Parse(string(doc), 2*wire.DefaultDepth+2) // each level may be wrapped in its branch's name
	if err != nil {
		return dst, err
	}
	r := jsonReader{out: dst, start: len(dst)}
	if err := r.value(c.root, v); err != nil {
		return dst, r.where.wrap(err)
	}
	return r.out, nil
}

var errRecordTooLarge = fmt.Errorf("%w: the record takes more than %d bytes", wire.ErrLimit, wire.DefaultSize)

type jsonReader struct {
	out   []byte
	start int
	where errorPath
}

func expected(n *avro.Node, v *jsontree.Value) error {
	found := "an object"
	switch v.Kind {
	case jsontree.Object:
	case jsontree.Array:
		found = "a list"
	case jsontree.String:
		found = fmt.Sprintf("%.40q", v.Text)
	default:
		found = fmt.Sprintf("%.40s", v.Text)
	}
	return fmt.Errorf("expected %s, found %s", describe(n), found)
}

func (r *jsonReader) value(n *avro.Node, v *jsontree.Value) (err error) {
	switch {
	case n.Kind == avro.Union:
		err = r.union(n, v)
	case n.Kind == avro.Record && v.Kind == jsontree.Object:
		err = r.record(n, v)
	case n.Kind == avro.Array && v.Kind == jsontree.Array, n.Kind == avro.Map && v.Kind == jsontree.Object:
		err = r.collection(n, v)
	case n.Kind == avro.Int || n.Kind == avro.Long:
		err = r.whole(n, v)
	case n.Kind == avro.Float || n.Kind == avro.Double:
		err = r.real(n, v)
	case n.Kind == avro.Bytes || n.Kind == avro.Fixed:
		err = r.binary(n, v)
	case n.Kind == avro.String && v.Kind == jsontree.String:
		r.out = wire.AppendString(r.out, v.Text)
	case n.Kind == avro.Enum && v.Kind == jsontree.String:
		symbol := n.Index(v.Text)
		if symbol < 0 {
			return fmt.Errorf("%.40q is not a symbol of %s (%.200s)", v.Text, n.Name, strings.Join(n.Symbols, ", "))
		}
		r.out = wire.AppendLong(r.out, int64(symbol))
	case n.Kind == avro.Boolean && v.Kind == jsontree.Bool:
		r.out = wire.AppendBool(r.out, v.Text == "true")
	case n.Kind != avro.Null || v.Kind != jsontree.Null:
		return expected(n, v)
	}
	if err == nil && len(r.out)-r.start > wire.DefaultSize {
		return errRecordTooLarge
	}
	return err
}

func (r *jsonReader) record(n *avro.Node, v *jsontree.Value) error {
	var few [32]*jsontree.Value
	given := slices.Grow(few[:0], len(n.Fields))[:len(n.Fields)]
	for i := range v.Items {
		at, key := i, v.Items[i].Key
		if i >= len(n.Fields) || n.Fields[i].Name != key {
			if at = n.Index(key); at < 0 {
				return fmt.Errorf("%s has no field %.80q", n.Name, key)
			}
		}
		given[at] = &v.Items[i]
	}
	for i, member := range given {
		f := &n.Fields[i]
		var err error
		if member != nil {
			err = r.value(f.Type, member)
		} else if r.out, err = f.AppendDefault(r.out); err != nil {
			err = fmt.Errorf("missing, and no default can be filled in: %w", err)
		} else if len(r.out)-r.start > wire.DefaultSize {
			err = errRecordTooLarge
		}
		if err != nil {
			r.where.field(f.Name)
			return err
		}
	}
	return nil
}

func (r *jsonReader) collection(n *avro.Node, v *jsontree.Value) error {
	if len(v.Items) > 0 {
		r.out = wire.AppendLong(r.out, int64(len(v.Items)))
	}
	for i := range v.Items {
		item := &v.Items[i]
		if n.Kind == avro.Map {
			r.out = wire.AppendString(r.out, item.Key)
		}
		if err := r.value(n.Elem, item); err != nil {
			if n.Kind == avro.Map {
				r.where.key(item.Key)
			} else {
				r.where.item(i)
			}
			return err
		}
	}
	r.out = append(r.out, 0)
	return nil
}

func (r *jsonReader) branch(union *avro.Node, index int, v *jsontree.Value) error {
	r.out = wire.AppendLong(r.out, int64(index))
	return r.value(union.Branches[index], v)
}

func (r *jsonReader) union(n *avro.Node, v *jsontree.Value) error {
	if v.Kind == jsontree.Object && len(v.Items) == 1 {
		inner := &v.Items[0]
		if i := n.Index(inner.Key); i >= 0 && n.Branches[i].Kind != avro.Null && (!takesObject(n.Branches[i]) || inner.Kind == jsontree.Object) {
			return r.branch(n, i, inner)
		}
	}
	if null := n.Index("null"); null >= 0 && v.Kind == jsontree.Null {
		return r.branch(n, null, v)
	} else if n.Optional() != nil {
		return r.branch(n, 1-null, v)
	}
	// Only scalars are tried out, so that no part of the document is read twice.
	chosen, start := -1, len(r.out)
	// 1.0 is a whole number only where no branch is meant for fractions.
	fraction := v.Kind == jsontree.Real && (n.Index("float") >= 0 || n.Index("double") >= 0)
	for i, b := range n.Branches {
		if fraction && (b.Kind == avro.Int || b.Kind == avro.Long) {
			continue
		}
		fits := hasShapeOf(b, v)
		if v.Kind < jsontree.Array {
			fits = r.value(b, v) == nil
			r.out = r.out[:start]
		}
		if fits && chosen >= 0 {
			return fmt.Errorf(`the value could be %s or %s: name the branch, as in {%q: ...}`, n.Branches[chosen], b, b.BranchName())
		} else if fits {
			chosen = i
		}
	}
	if chosen < 0 {
		return expected(n, v)
	}
	return r.branch(n, chosen, v)
}

func takesObject(n *avro.Node) bool { return n.Kind == avro.Record || n.Kind == avro.Map }

func (r *jsonReader) whole(n *avro.Node, v *jsontree.Value) (err error) {
	number, ok := v.Int(64)
	if v.Kind == jsontree.String && n.Logical != avro.NoLogical {
		if number, err = parseTime(n.Logical, v.Text); err != nil {
			return err
		}
	} else if v.Kind != jsontree.Integer {
		if number, err = wholeReal(n, v); err != nil {
			return err
		}
	} else if !ok {
		return outOfRange(n, v)
	}
	if n.Kind == avro.Int && number != int64(int32(number)) {
		return outOfRange(n, v)
	}
	r.out = wire.AppendLong(r.out, number)
	return nil
}

// wholeReal reads a number such as 1.0, which is how pandas writes an integer column that has gaps.
func wholeReal(n *avro.Node, v *jsontree.Value) (int64, error) {
	number, scale, ok := parseDecimal(v.Text)
	if v.Kind != jsontree.Real || !ok || !rescale(number, scale, 0) {
		return 0, expected(n, v)
	}
	const exactBits = 53 // from 2^53 on, several integers share one double
	if number.BitLen() > exactBits {
		return 0, fmt.Errorf("%.40s may have been rounded: write so large a number without a point or an exponent", v.Text)
	}
	return number.Int64(), nil
}

func outOfRange(n *avro.Node, v *jsontree.Value) error {
	return fmt.Errorf("%.40s is out of range for %s", v.Text, n.Kind)
}

func (r *jsonReader) real(n *avro.Node, v *jsontree.Value) error {
	bits := 64
	if n.Kind == avro.Float {
		bits = 32
	}
	number, err := strconv.ParseFloat(v.Text, bits)
	switch {
	case v.IsNumber() && err != nil:
		return outOfRange(n, v)
	case !v.IsNumber() && (err != nil || jsontree.NonFinite(number) != v.Text):
		return expected(n, v)
	case math.IsNaN(number):
		number = wire.NaN()
	}
	if n.Kind == avro.Float {
		r.out = wire.AppendFloat(r.out, float32(number))
	} else {
		r.out = wire.AppendDouble(r.out, number)
	}
	return nil
}

func (r *jsonReader) binary(n *avro.Node, v *jsontree.Value) (err error) {
	if raw := v.Member("raw"); raw != nil && len(v.Items) == 1 && n.Logical != avro.NoLogical {
		v = raw
	} else if n.Logical != avro.NoLogical {
		r.out, err = appendLogicalValue(r.out, n, v)
		return err
	}
	if v.Kind != jsontree.String {
		return expected(n, v)
	}
	raw := make([]byte, 0, len(v.Text))
	for _, c := range v.Text {
		if c > math.MaxUint8 {
			return errors.New(`bytes are written as the characters \u0000 to \u00ff, and ` + strconv.QuoteRune(c) + " is not one")
		}
		raw = append(raw, byte(c))
	}
	switch {
	case n.Kind == avro.Bytes:
		r.out = wire.AppendBytes(r.out, raw)
	case len(raw) == n.Size:
		r.out = append(r.out, raw...)
	default:
		return fmt.Errorf("expected %s, found %d bytes", describe(n), len(raw))
	}
	return nil
}
