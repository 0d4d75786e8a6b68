// Package codec is the seam between the serdes, which handle frames, IDs and caches,
// and the formats, which handle payloads.
package codec

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/registryd/registryd/client/avroio"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro/wire"
)

// The reasons why a schema's records cannot be read into a Go type.
var (
	ErrWrongType    = errors.New("the record is of another type")
	ErrIncompatible = errors.New("cannot read this version")
)

// Incompatible marks the error of making a converter.
func Incompatible(err error) error { return fmt.Errorf("%w: %w", ErrIncompatible, err) }

// Settings are the options that formats act on.
type Settings struct {
	// Name is the full name given to a derived type, or "".
	Name string
	// DefaultName replaces the Go name of a derived type that is given none. It counts as given if DefaultNameIsFull.
	DefaultName       string
	DefaultNameIsFull bool
	Limits            wire.Limits
	Reuse             bool
	Borrow            bool
	// Custom holds the user's codecs, by the Go type that they handle.
	Custom map[reflect.Type]Custom
}

// Custom stores one Go type as another.
type Custom struct {
	Stored reflect.Type
	// Encode and Decode take a pointer to each of the two types.
	Encode, Decode func(value, stored any) error
}

// Language is the part of a format that needs no Go type.
type Language interface {
	Type() schema.Type
	Parse(text string, options schema.Options) (schema.Schema, error)
	// JSON returns the function that prints the records of a schema.
	JSON(writer schema.Schema, limits wire.Limits) (AppendJSON, error)
}

// AppendJSON adds a payload to dst as JSON. index holds the Protobuf message indexes.
type AppendJSON func(dst, index, payload []byte) ([]byte, error)

// Format makes codecs for the Go type T.
type Format[T any] interface {
	Language
	// Name returns the full name that T has by itself.
	Name(settings Settings) string
	// Bind checks T against a schema or, if that is nil, finds T's own.
	// With readOnly it allows what would only harm encoding.
	Bind(s schema.Schema, settings Settings, readOnly bool) (*Codec[T], error)
}

// Codec ties the Go type T to one schema.
type Codec[T any] struct {
	Source
	// Name is the full name of the type.
	Name string
	// ByShortName says that the type was given no name, so that it matches Name in any namespace.
	ByShortName bool
	// Advice says how to follow the fix in a registry's refusal, if the user did not write the schema.
	Advice string
	// Index follows the frame of each record written: Protobuf's message indexes.
	Index []byte
	// Append adds a value's payload to dst.
	Append func(dst []byte, v *T) ([]byte, error)
	// Generated is T's own method, if it has one that fits, and Options are for it. It spares
	// a small record the call of Append, which has the last word on a value that it refuses.
	Generated func(v *T, dst []byte, o *avroio.Options) ([]byte, error)
	Options   *avroio.Options
	// Reader prepares to read what a schema wrote. It fails with ErrWrongType or ErrIncompatible.
	Reader func(writer schema.Schema) (*Reader[T], error)
}

// Source is a schema and the imports that must be registered before it.
type Source struct {
	Schema  schema.Schema
	Imports []Import
	// Alternatives are spellings that are looked up first, and serve if the subject already holds one.
	Alternatives []string
}

// Import is a schema that another refers to by Name, which is also its subject.
type Import struct {
	Name   string
	Source *Source
}

// Reader reads the records of one writer's schema into T.
type Reader[T any] struct {
	// Open is set where a payload needs unwrapping, as when that schema holds several types. It fails with ErrWrongType for
	// a record of another one, and otherwise returns the payload for Decode and Convert.
	Open func(index, payload []byte) ([]byte, error)
	// Decode replaces *v.
	Decode func(payload []byte, v *T) error
	// Convert adds to dst the payload as the codec's own schema would have written it.
	Convert func(dst, payload []byte) ([]byte, error)
	// Converts says that the payloads do not read as they are.
	Converts bool
	// Unreadable says that Open refuses T's own records too, as incompatible. It still
	// tells them from those of other types, which a dispatcher may know.
	Unreadable bool
	// Foreign says that the writer's type has the same name but is in another namespace.
	Foreign bool
}
