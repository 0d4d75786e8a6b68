package protobuf

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// view prints a witness as a program would see it. Unlike Protobuf's JSON mapping, it shows the
// default of the field in focus, gives no type a special form, and hides what a closed enum rejects.
type view struct{ focus field }

func (v view) message(dst []byte, m protoreflect.Message) []byte {
	values := map[field]protoreflect.Value{}
	for f, value := range m.Range {
		if f.IsList() || !rejected(f, value) {
			values[f] = value
		}
	}
	if f := v.focus; f != nil && f.ContainingMessage() == m.Descriptor() && f.Message() == nil && !f.IsList() && !values[f].IsValid() {
		values[f] = f.Default()
	}
	dst = append(dst, '{')
	for _, f := range slices.SortedFunc(maps.Keys(values), byNumber) {
		name := string(f.Name())
		if f.IsExtension() {
			name = f.TextName()
		}
		dst = v.field(append(appendString(separate(dst), name), ':'), f, values[f])
	}
	return append(dst, '}')
}

func (v view) field(dst []byte, f field, value protoreflect.Value) []byte {
	switch {
	case f.IsList():
		dst = append(dst, '[')
		for i := range value.List().Len() {
			if item := value.List().Get(i); !rejected(f, item) {
				dst = v.value(separate(dst), f, item)
			}
		}
		return append(dst, ']')
	case f.IsMap():
		entries := map[string]protoreflect.Value{}
		for key, item := range value.Map().Range {
			if !rejected(f.MapValue(), item) {
				entries[key.String()] = item
			}
		}
		dst = append(dst, '{')
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			dst = v.value(append(appendString(separate(dst), key), ':'), f.MapValue(), entries[key])
		}
		return append(dst, '}')
	default:
		return v.value(dst, f, value)
	}
}

func (v view) value(dst []byte, f field, value protoreflect.Value) []byte {
	if f.Message() != nil {
		return v.message(dst, value.Message())
	}
	return appendScalar(dst, f, value)
}

// rejected reports whether a closed enum lacks a value. The other runtimes then set it aside as an unknown field; Go's does not.
func rejected(f field, value protoreflect.Value) bool {
	return closed(f) && f.Enum().Values().ByNumber(value.Enum()) == nil
}

func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last != '{' && last != '[' {
		return append(dst, ',')
	}
	return dst
}

func appendScalar(dst []byte, f field, value protoreflect.Value) []byte {
	switch f.Kind() {
	case protoreflect.StringKind:
		return appendString(dst, value.String())
	case protoreflect.BytesKind:
		return appendString(dst, base64.StdEncoding.EncodeToString(value.Bytes()))
	case protoreflect.EnumKind:
		if known := f.Enum().Values().ByNumber(value.Enum()); known != nil {
			return appendString(dst, string(known.Name()))
		}
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		if math.IsNaN(value.Float()) || math.IsInf(value.Float(), 0) {
			return strconv.AppendQuote(dst, value.String())
		}
	}
	return append(dst, value.String()...)
}

func appendString(dst []byte, text string) []byte {
	quoted, _ := json.Marshal(text)
	return append(dst, quoted...)
}
