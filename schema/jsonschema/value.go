package jsonschema

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
)

// AppendValue prints a value compactly, with keys in their order and numbers as they were written.
func AppendValue(dst []byte, v *jsontree.Value) []byte {
	switch v.Kind {
	case jsontree.String:
		return jsontree.AppendString(dst, v.Text)
	case jsontree.Array:
		return append(appendItems(append(dst, '['), v), ']')
	case jsontree.Object:
		return append(appendItems(append(dst, '{'), v), '}')
	default:
		return append(dst, v.Text...)
	}
}

func appendItems(dst []byte, v *jsontree.Value) []byte {
	for i := range v.Items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.Kind == jsontree.Object {
			dst = append(jsontree.AppendString(dst, v.Items[i].Key), ':')
		}
		dst = AppendValue(dst, &v.Items[i])
	}
	return dst
}

// Excerpt prints a value for a message, cut short if it is long.
func Excerpt(v *jsontree.Value) string {
	const limit = 80
	text := AppendValue(nil, v)
	if len(text) > limit {
		return strings.ToValidUTF8(string(text[:limit]), "") + "…"
	}
	return string(text)
}

// CloneValue returns a deep copy.
func CloneValue(v *jsontree.Value) jsontree.Value {
	clone := *v
	clone.Items = slices.Clone(v.Items)
	for i := range clone.Items {
		clone.Items[i] = CloneValue(&v.Items[i])
	}
	return clone
}

// Equal reports whether two values are equal as JSON Schema defines it: the order of keys
// and the spelling of numbers do not count.
func Equal(a, b *jsontree.Value) bool {
	switch {
	case a.IsNumber() && b.IsNumber():
		return ParseNumber(a.Text).Compare(ParseNumber(b.Text)) == 0
	case a.Kind != b.Kind || a.Text != b.Text || len(a.Items) != len(b.Items):
		return false
	}
	others := members{object: b}
	for i := range a.Items {
		other := &b.Items[i]
		if a.Kind == jsontree.Object && other.Key != a.Items[i].Key {
			other = others.get(a.Items[i].Key)
		}
		if other == nil || !Equal(&a.Items[i], other) {
			return false
		}
	}
	return true
}

// shortList is the length up to which searching a list beats building a map.
const shortList = 16

// members finds an object's members by key, through an index if there are many.
type members struct {
	object *jsontree.Value
	index  map[string]*jsontree.Value
}

func (m *members) get(key string) *jsontree.Value {
	items := m.object.Items
	if len(items) <= 4*shortList || m.object.Kind != jsontree.Object {
		return m.object.Member(key)
	}
	if m.index == nil {
		m.index = make(map[string]*jsontree.Value, len(items))
		for i := range items {
			m.index[items[i].Key] = &items[i]
		}
	}
	return m.index[key]
}

// ValueSet is the values of an enum or a const.
type ValueSet struct {
	Values []jsontree.Value
	byHash map[uint64][]*jsontree.Value
}

// NewValueSet returns the set of the given values, which must not change afterwards.
func NewValueSet(values ...jsontree.Value) *ValueSet {
	set := &ValueSet{Values: values}
	if len(values) > shortList {
		set.byHash = make(map[uint64][]*jsontree.Value, len(values))
		for i := range values {
			hash := hashValue(&values[i])
			set.byHash[hash] = append(set.byHash[hash], &values[i])
		}
	}
	return set
}

// Has reports whether the set holds a value equal to v.
func (s *ValueSet) Has(v *jsontree.Value) bool { return s.first(v) != nil }

func (s *ValueSet) distinct() bool {
	for i := range s.Values {
		if s.first(&s.Values[i]) != &s.Values[i] {
			return false
		}
	}
	return true
}

// first returns the earliest value that is equal to v, or nil.
func (s *ValueSet) first(v *jsontree.Value) *jsontree.Value {
	if s.byHash != nil {
		for _, candidate := range s.byHash[hashValue(v)] {
			if Equal(candidate, v) {
				return candidate
			}
		}
		return nil
	}
	for i := range s.Values {
		if Equal(&s.Values[i], v) {
			return &s.Values[i]
		}
	}
	return nil
}

// seed is random so that nobody can prepare two schemas with one digest.
var seed = maphash.MakeSeed()

func hashString(s string) uint64 { return maphash.String(seed, s) }

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// hashValue is the same for values that are Equal.
func hashValue(v *jsontree.Value) uint64 {
	if v.IsNumber() {
		n := ParseNumber(v.Text)
		return mix(mix(hashString(n.digits), uint64(n.exponent)), uint64(n.sign))
	}
	hash := mix(hashString(v.Text), uint64(v.Kind))
	for i := range v.Items {
		if item := &v.Items[i]; v.Kind == jsontree.Object {
			hash += mix(hashString(item.Key), hashValue(item))
		} else {
			hash = mix(hash, hashValue(item))
		}
	}
	return hash
}
