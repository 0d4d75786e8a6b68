package avrocodec

import (
	"encoding"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"time"

	"github.com/registryd/registryd/client/avroio"
)

// The methods by which a Go type says more about its schema.
type (
	named       interface{ AvroName() string }
	selfDefined interface{ AvroSchema() string }
	enumerated  interface{ AvroSymbols() []string }
	defaulted   interface{ AvroDefaultSymbol() string }
	oneOf       interface{ AvroUnion() }
	textual     interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}
)

var (
	timeType         = reflect.TypeFor[time.Time]()
	durationType     = reflect.TypeFor[time.Duration]()
	ratType          = reflect.TypeFor[big.Rat]()
	avroDurationType = reflect.TypeFor[avroio.Duration]()
	nullType         = reflect.TypeFor[struct{}]()
)

// as returns a new t as an I. Methods that t has only by embedding do not count:
// they speak for one field, and would lose the others.
func as[I any](t reflect.Type) (I, bool) {
	value, ok := reflect.TypeAssert[I](reflect.New(t))
	if ok && embedding(t, reflect.TypeFor[I]()) != nil {
		var none I
		return none, false
	}
	return value, ok
}

func is[I any](t reflect.Type) bool {
	_, ok := as[I](t)
	return ok
}

// embedding returns the embedded type from which t may have the methods of iface, or nil.
func embedding(t, iface reflect.Type) reflect.Type {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for f := range t.Fields() {
		if f.Anonymous && (f.Type.Implements(iface) || reflect.PointerTo(f.Type).Implements(iface)) {
			return f.Type
		}
	}
	return nil
}

// givenName returns t's own AvroName, or "". An embedded type's differs from it, or else is where it came from.
func givenName(t reflect.Type) string {
	value, ok := reflect.TypeAssert[named](reflect.New(t))
	if !ok {
		return ""
	}
	if embedded := embedding(t, reflect.TypeFor[named]()); embedded != nil {
		inner, ok := reflect.TypeAssert[named](reflect.New(embedded))
		if !ok || inner.AvroName() == value.AvroName() {
			return ""
		}
	}
	return value.AvroName()
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func isByteArray(t reflect.Type) bool {
	return t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8
}

// goField is a struct field that is stored. Offset counts from the outermost struct.
type goField struct {
	reflect.StructField
	// name is the Avro name.
	name string
	// irregular says that hamba would not find the field by that name.
	irregular bool
}

// fieldsOf lists a struct's stored fields. Those of an untagged embedded struct count as its own.
func fieldsOf(t reflect.Type, path string) ([]goField, error) {
	var fields []goField
	for f := range t.Fields() {
		tag := f.Tag.Get("avro")
		name, _, _ := strings.Cut(tag, ",")
		switch {
		case tag == "-" || f.Name == "_":
		case f.Anonymous && name == "" && isPlainStruct(f.Type):
			inner, err := fieldsOf(f.Type, path)
			if err != nil {
				return nil, err
			}
			for _, field := range inner {
				field.Offset += f.Offset
				field.irregular = true
				fields = append(fields, field)
			}
		case !f.IsExported():
			return nil, fmt.Errorf("%s.%s is unexported, so it would be lost: export it, or tag it `avro:\"-\"`", path, f.Name)
		case name == "":
			_, hasTag := f.Tag.Lookup("avro")
			fields = append(fields, goField{StructField: f, name: f.Name, irregular: hasTag || f.Anonymous})
		default:
			fields = append(fields, goField{StructField: f, name: name, irregular: f.Anonymous})
		}
	}
	seen := map[string]string{}
	for _, f := range fields {
		if other, taken := seen[f.name]; taken {
			return nil, fmt.Errorf("%s.%s and %s.%s are both named %q", path, other, path, f.Name, f.name)
		}
		seen[f.name] = f.Name
	}
	return fields, nil
}

// isPlainStruct reports whether t is a struct that stands for a record.
func isPlainStruct(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != avroDurationType && !is[textual](t) && !is[oneOf](t)
}

// displayName starts the paths in errors.
func displayName(t reflect.Type) string {
	if t.Name() != "" {
		return t.Name()
	}
	return t.Kind().String()
}
