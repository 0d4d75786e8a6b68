package avrocodec

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"unsafe"

	hamba "github.com/hamba/avro/v2"
	"github.com/modern-go/reflect2"

	"github.com/registryd/registryd/client/internal/codec"
	"github.com/registryd/registryd/schema/avro"
)

// hambaAPI reads only validated bytes, so its own limits are off. Its cache confuses schemas, so that is off too.
var hambaAPI = hamba.Config{
	DisableCaching:         true,
	DisableBlockSizeHeader: true,
	BlockLength:            1 << 30,
	MaxByteSliceSize:       -1,
}.Freeze()

// maxMirror bounds the types in one mirror, because hamba expands a type each time it is used.
const maxMirror = 256

// binding moves one Go type to and from one Avro type. Both functions take the value's address
// and leave any error in the writer or reader.
//
// hamba does this for whole trees of types wherever it is faithful. The others are joined by hand
// around such trees: those where it would wrap, round or keep old data, and those that it lacks.
type binding struct {
	encode func(p unsafe.Pointer, w *writer)
	decode func(p unsafe.Pointer, r *hamba.Reader)
	// mirror is the type as a schema for hamba, or nil if hamba must not be given it.
	mirror hamba.Schema
	// size counts the types in mirror.
	size int
}

// writer also counts the records that may still be entered, which ends a value that holds itself.
type writer struct {
	*hamba.Writer
	depthLeft int
}

func (w *writer) fail(err error) {
	if w.Error == nil {
		w.Error = err
	}
}

func fail(r *hamba.Reader, err error) {
	if r.Error == nil {
		r.Error = err
	}
}

// byHamba leaves a type to hamba.
func byHamba(mirror hamba.Schema, t reflect.Type, size int) *binding {
	goType := reflect2.Type2(t)
	encoder := hambaAPI.EncoderOf(mirror, goType)
	b := &binding{
		encode: func(p unsafe.Pointer, w *writer) { encoder.Encode(p, w.Writer) },
		decode: hambaAPI.DecoderOf(mirror, reflect2.PtrTo(goType)).Decode,
		size:   size,
	}
	if goType.LikePtr() {
		// hamba takes such a value as an interface holds it: itself, not its address.
		b.encode = func(p unsafe.Pointer, w *writer) { encoder.Encode(*(*unsafe.Pointer)(p), w.Writer) }
	}
	if size < maxMirror {
		b.mirror = mirror
	}
	return b
}

type pairing struct {
	node   *avro.Node
	goType reflect.Type
}

// binder checks a Go type against a schema, and builds its binding on the way.
type binder struct {
	settings codec.Settings
	readOnly bool
	bound    map[pairing]*binding
	mirrors  int
}

func bindType(root *avro.Node, t reflect.Type, settings codec.Settings, readOnly bool) (*binding, error) {
	b := binder{settings: settings, readOnly: readOnly, bound: map[pairing]*binding{}}
	return b.bind(root, t, displayName(t))
}

// mirrorName is never used twice, as hamba tells types apart by their print.
func (b *binder) mirrorName() string {
	b.mirrors++
	return "T" + strconv.Itoa(b.mirrors)
}

func (b *binder) bind(n *avro.Node, t reflect.Type, path string) (*binding, error) {
	built, err := b.build(n, t, path)
	if err == nil && built == nil {
		err = fmt.Errorf("%s: %v cannot hold the schema's %v exactly", path, t, n)
	}
	return built, err
}

// sharedRecord binds each record once. The binding is still empty when a record that holds
// itself gets it, so its functions must be looked up when they are called.
func (b *binder) sharedRecord(n *avro.Node, t reflect.Type, path string) (*binding, error) {
	if known, ok := b.bound[pairing{n, t}]; ok {
		return known, nil
	}
	result := &binding{}
	b.bound[pairing{n, t}] = result
	built, err := b.record(n, t, cmp.Or(t.Name(), path))
	if err != nil {
		return nil, err
	}
	*result = *built
	return result, nil
}

// build returns nil if the two types do not go together.
func (b *binder) build(n *avro.Node, t reflect.Type, path string) (*binding, error) {
	if custom, ok := b.settings.Custom[t]; ok {
		return b.custom(n, t, custom, path)
	}
	switch {
	case n.Kind == avro.Union && t.Kind() == reflect.Struct && is[oneOf](t):
		return b.union(n, t, path)
	case n.Kind == avro.Union:
		return b.optional(n, t, path)
	case t.Kind() == reflect.Pointer:
		return b.required(n, t, path)
	case n.Kind == avro.Record && t.Kind() == reflect.Struct:
		return b.sharedRecord(n, t, path)
	case n.Kind == avro.Array && t.Kind() == reflect.Slice:
		return b.array(n, t, path)
	case n.Kind == avro.Map && t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		return b.dictionary(n, t, path)
	case n.Kind == avro.Enum:
		return b.enum(n, t, path)
	case n.Kind == avro.String && is[textual](t):
		return text(t, path), nil
	case t == timeType || t == ratType || t == avroDurationType || t == durationType && n.Logical != avro.NoLogical:
		return logical(n, t, path), nil
	default:
		return b.scalar(n, t, path), nil
	}
}

func (b *binder) custom(n *avro.Node, t reflect.Type, custom codec.Custom, path string) (*binding, error) {
	for next, hops := custom, 0; next.Stored != nil; next, hops = b.settings.Custom[next.Stored], hops+1 {
		if hops > len(b.settings.Custom) {
			return nil, fmt.Errorf("%s: the codecs store %v as itself", path, t)
		}
	}
	stored, err := b.bind(n, custom.Stored, path)
	return &binding{
		encode: func(p unsafe.Pointer, w *writer) {
			s := reflect.New(custom.Stored)
			if err := custom.Encode(reflect.NewAt(t, p).Interface(), s.Interface()); err != nil {
				w.fail(fmt.Errorf("%s: %w", path, err))
				return
			}
			stored.encode(s.UnsafePointer(), w)
		},
		decode: func(p unsafe.Pointer, r *hamba.Reader) {
			s := reflect.New(custom.Stored)
			if stored.decode(s.UnsafePointer(), r); r.Error != nil {
				return
			}
			if err := custom.Decode(reflect.NewAt(t, p).Interface(), s.Interface()); err != nil {
				fail(r, fmt.Errorf("%s: %w", path, err))
			}
		},
	}, err
}
