package jsontree

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is the sort of a JSON value.
type Kind uint8

// The kinds. A number is a Real if it is written with a fraction or an exponent.
const (
	Null Kind = iota
	Bool
	Integer
	Real
	String
	Array
	Object
)

// Value is a JSON value, and also an object's member when it has a Key.
type Value struct {
	Kind   Kind
	Line   int32
	Offset int
	Key    string
	// Text is a string's content, or a number, boolean or null as written.
	Text  string
	Items []Value
}

// Member returns the member of an object that has the given key, or nil.
func (v *Value) Member(key string) *Value {
	if v.Kind == Object {
		for i := range v.Items {
			if v.Items[i].Key == key {
				return &v.Items[i]
			}
		}
	}
	return nil
}

// StringMember returns the member with the given key if it is a string.
func (v *Value) StringMember(key string) (string, bool) {
	if member := v.Member(key); member != nil && member.Kind == String {
		return member.Text, true
	}
	return "", false
}

// IsNumber reports whether v is an Integer or a Real.
func (v *Value) IsNumber() bool { return v.Kind == Integer || v.Kind == Real }

// Int returns v if it is an integer that fits in so many bits.
func (v *Value) Int(bits int) (int64, bool) {
	if v == nil || v.Kind != Integer {
		return 0, false
	}
	n, err := strconv.ParseInt(v.Text, 10, bits)
	return n, err == nil
}

// SortKeys orders the members of every object in v.
func (v *Value) SortKeys() {
	if v.Kind == Object {
		slices.SortFunc(v.Items, func(a, b Value) int { return strings.Compare(a.Key, b.Key) })
	}
	for i := range v.Items {
		v.Items[i].SortKeys()
	}
}

// String returns v as Java's Jackson library prints it: compactly, with reals as doubles.
func (v *Value) String() string {
	if v.Kind <= Integer && v.Text != "-0" {
		return v.Text
	}
	return string(v.append(make([]byte, 0, 64)))
}

func (v *Value) append(dst []byte) []byte {
	switch v.Kind {
	case String:
		return AppendString(dst, v.Text)
	case Real:
		if f, err := strconv.ParseFloat(v.Text, 64); err == nil {
			return AppendJavaDouble(dst, f)
		}
	case Integer:
		if v.Text == "-0" {
			return append(dst, '0')
		}
	case Array:
		return append(v.appendItems(append(dst, '[')), ']')
	case Object:
		return append(v.appendItems(append(dst, '{')), '}')
	}
	return append(dst, v.Text...)
}

func (v *Value) appendItems(dst []byte) []byte {
	for i := range v.Items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.Kind == Object {
			dst = append(AppendString(dst, v.Items[i].Key), ':')
		}
		dst = v.Items[i].append(dst)
	}
	return dst
}

// NonFinite returns the word for NaN or an infinity, which JSON carries as a string, or "".
func NonFinite(f float64) string {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	default:
		return ""
	}
}

// AppendJavaDouble writes f as Java's Double.toString does, in quotes if it is not finite.
func AppendJavaDouble(dst []byte, f float64) []byte {
	if word := NonFinite(f); word != "" {
		return AppendString(dst, word)
	}
	format := byte('E')
	if size := math.Abs(f); size == 0 || size >= 1e-3 && size < 1e7 {
		format = 'f'
	}
	text := strconv.FormatFloat(f, format, -1, 64)
	if !strings.Contains(text, ".") {
		text = strconv.FormatFloat(f, format, 1, 64)
	}
	digits, exponent, scientific := strings.Cut(text, "E")
	if dst = append(dst, digits...); scientific {
		power, _ := strconv.ParseInt(exponent, 10, 16)
		dst = strconv.AppendInt(append(dst, 'E'), power, 10)
	}
	return dst
}

// The short escapes, letter by letter.
const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
)

var needsEscape = func() (table [256]bool) {
	for c := range ' ' {
		table[c] = true
	}
	table['"'], table['\\'] = true, true
	return table
}()

// AppendString writes valid UTF-8 as a JSON string, escaping only what must be.
func AppendString[Text string | []byte](dst []byte, s Text) []byte {
	const hex = "0123456789ABCDEF"
	dst = append(dst, '"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if !needsEscape[c] {
			continue
		}
		dst = append(dst, s[start:i]...)
		start = i + 1
		if short := strings.IndexByte(escapedBytes, c); short >= 0 {
			dst = append(dst, '\\', escapeLetters[short])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(append(dst, s[start:]...), '"')
}
