package avrocodec

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"time"

	"github.com/registryd/registryd/client/avroio"
	"github.com/registryd/registryd/schema/avro"
)

// field derives a record's field from a struct field and its tags.
func (d *deriver) field(f goField, at site) (fieldJSON, error) {
	if !avro.ValidName(f.name) {
		return fieldJSON{}, fmt.Errorf("%s: %q is not a valid Avro name", at.path, f.name)
	}
	t, err := d.derive(f.Type, at)
	if err != nil {
		return fieldJSON{}, err
	}
	field := fieldJSON{Name: f.name, Type: t.json, Doc: f.Tag.Get("doc")}
	field.Aliases = strings.FieldsFunc(f.Tag.Get("aliases"), func(r rune) bool { return r == ',' || r == ' ' })

	text, given := f.Tag.Lookup("default")
	if !given || t.optional != nil && text == "null" {
		field.Default = implicitDefault(t)
		return field, nil
	}
	if t.optional != nil {
		// Readers before Avro 1.12 need a union's default to be of its first branch.
		t = *t.optional
		field.Type = []any{t.json, "null"}
	}
	if field.Default, err = defaultOf(t, text); err != nil {
		return fieldJSON{}, fmt.Errorf("%s: the default %q %w", at.path, text, err)
	}
	return field, nil
}

// implicitDefault is that of pointers, slices and maps. Nothing else has one, so that a
// renamed field is refused rather than read as zero.
func implicitDefault(t derived) json.RawMessage {
	switch {
	case t.optional != nil:
		return json.RawMessage(`null`)
	case t.kind == avro.Array:
		return json.RawMessage(`[]`)
	case t.kind == avro.Map:
		return json.RawMessage(`{}`)
	case t.kind == avro.Bytes && t.decimal == nil:
		return json.RawMessage(`""`)
	default:
		return nil
	}
}

// defaultOf reads a default tag: a number for a decimal, bare text for times and for what
// Avro spells as a string, and otherwise JSON.
func defaultOf(t derived, text string) (json.RawMessage, error) {
	switch {
	case t.decimal != nil:
		value, ok := new(big.Rat).SetString(text)
		if !ok {
			return nil, errors.New("is not a number")
		}
		raw, err := t.decimal.Bytes(value)
		if err != nil {
			return nil, errors.New("does not fit the decimal")
		}
		return bytesDefault(raw)
	case t.kind == avro.Bytes || t.kind == avro.Fixed:
		return bytesDefault([]byte(text))
	case t.kind == avro.String || t.kind == avro.Enum:
		return json.Marshal(text)
	case t.ticks != nil && !json.Valid([]byte(text)):
		ticks, err := t.ticks(text)
		if err != nil {
			return nil, fmt.Errorf("is neither a number nor a time that fits: %w", err)
		}
		return json.Marshal(ticks)
	case !json.Valid([]byte(text)):
		return nil, fmt.Errorf("is not a JSON value of type %v", t.kind)
	default:
		return json.RawMessage(text), nil
	}
}

// ticksParser returns nil unless t is a time or a duration.
func ticksParser(t reflect.Type, logical string) func(string) (int64, error) {
	switch {
	case t == durationType:
		unit := map[string]time.Duration{"": time.Nanosecond, "time-micros": time.Microsecond, "time-millis": time.Millisecond}[logical]
		return func(text string) (int64, error) {
			d, err := time.ParseDuration(text)
			return int64(d / unit), err
		}
	case t != timeType:
		return nil
	case logical == "date":
		return func(text string) (int64, error) {
			day, err := time.Parse(time.DateOnly, text)
			if err != nil {
				return 0, err
			}
			days, err := avroio.Days(day)
			return int64(days), err
		}
	default:
		stamp := timestamps[timestampNamed(logical)]
		return func(text string) (int64, error) {
			at, err := time.Parse(time.RFC3339, text)
			if err != nil {
				return 0, err
			}
			return avroio.Ticks(at, stamp.unit, stamp.local)
		}
	}
}

// bytesDefault spells each byte as the character of the same number.
func bytesDefault(raw []byte) (json.RawMessage, error) {
	chars := make([]rune, len(raw))
	for i, b := range raw {
		chars[i] = rune(b)
	}
	return json.Marshal(string(chars))
}

// isUUID recognizes the UUID types of the common packages without importing them.
func isUUID(t reflect.Type) bool { return t.Name() == "UUID" && isByteArray(t) && t.Len() == 16 }

// logical derives a type that has a logical type, by its tag or by nature.
func (d *deriver) logical(t reflect.Type, at site) (derived, error) {
	of := func(kind avro.Kind, logical string) (derived, error) {
		return derived{json: typeJSON{Type: kind.String(), Logical: logical}, kind: kind, ticks: ticksParser(t, logical)}, nil
	}
	holds := func(kind reflect.Kind, special reflect.Type) bool {
		return t == special || t.Kind() == kind && t != durationType
	}
	var decimal avroio.Decimal
	_, notDecimal := fmt.Sscanf(strings.ReplaceAll(at.logical, " ", ""), "decimal(%d,%d)", &decimal.Precision, &decimal.Scale)

	switch name := at.logical; {
	case name == "" && t == timeType:
		return of(avro.Long, "timestamp-micros")
	case name == "" && t == ratType:
		return derived{}, fmt.Errorf("%s: a decimal needs its precision and scale, as in `logical:\"decimal(10,2)\"`", at.path)
	case (name == "" || name == "duration") && t == avroDurationType:
		return d.fixed(t, avroio.DurationSize, "duration", at)
	case (name == "" || name == "uuid") && isByteArray(t) && t.Len() == 16 && !is[textual](t):
		return d.fixed(t, t.Len(), "uuid", at)
	case (name == "" || name == "uuid") && t != timeType && t != ratType && (t.Kind() == reflect.String || is[textual](t)):
		return of(avro.String, "uuid")
	case notDecimal == nil && (t == ratType || isBytes(t)) && 0 < decimal.Precision && 0 <= decimal.Scale && decimal.Scale <= decimal.Precision:
		text := typeJSON{Type: "bytes", Logical: "decimal", Precision: decimal.Precision, Scale: decimal.Scale}
		return derived{json: text, kind: avro.Bytes, decimal: &decimal}, nil
	case name == "date" && holds(reflect.Int32, timeType), name == "time-millis" && holds(reflect.Int32, durationType):
		return of(avro.Int, name)
	case name == "time-micros" && holds(reflect.Int64, durationType), timestampNamed(name) != avro.NoLogical && holds(reflect.Int64, timeType):
		return of(avro.Long, name)
	default:
		return derived{}, fmt.Errorf("%s: %q is not a logical type for %v", at.path, name, t)
	}
}

func timestampNamed(name string) avro.Logical {
	for logical := range timestamps {
		if logical.String() == name {
			return logical
		}
	}
	return avro.NoLogical
}
