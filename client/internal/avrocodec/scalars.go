package avrocodec

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"time"
	"unsafe"

	hamba "github.com/hamba/avro/v2"

	"github.com/registryd/registryd/client/avroio"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// leaf binds a type whose memory is that of a V.
func leaf[V any](path string, write func(*hamba.Writer, *V) error, read func(*hamba.Reader, *V) error) *binding {
	return &binding{
		encode: func(p unsafe.Pointer, w *writer) {
			if err := write(w.Writer, (*V)(p)); err != nil {
				w.fail(fmt.Errorf("%s: %w", path, err))
			}
		},
		decode: func(p unsafe.Pointer, r *hamba.Reader) {
			if err := read(r, (*V)(p)); err != nil {
				fail(r, fmt.Errorf("%s: %w", path, err))
			}
		},
	}
}

// exact holds the Go type that has just the values of each primitive.
var exact = map[avro.Kind]reflect.Type{
	avro.Boolean: reflect.TypeFor[bool](),
	avro.Int:     reflect.TypeFor[int32](),
	avro.Long:    reflect.TypeFor[int64](),
	avro.Float:   reflect.TypeFor[float32](),
	avro.Double:  reflect.TypeFor[float64](),
	avro.String:  reflect.TypeFor[string](),
}

func (b *binder) scalar(n *avro.Node, t reflect.Type, path string) *binding {
	wide := t.Kind() == reflect.Int64 || t.Kind() == reflect.Int && t.Size() == 8
	narrow := t.Kind() == reflect.Int && !wide
	base := exact[n.Kind]
	switch {
	case base != nil && base.Kind() == t.Kind(), n.Kind == avro.Long && wide, n.Kind == avro.Int && narrow:
		result := byHamba(hamba.NewPrimitiveSchema(hamba.Type(n.Kind.String()), nil), base, 1)
		if reflect.PointerTo(t).NumMethod() > 0 {
			result.mirror = nil // hamba would act on some methods, and on time.Duration.
		}
		return result
	case n.Kind == avro.Int && wide:
		return leaf(path, writeCheckedInt, func(r *hamba.Reader, v *int64) error { *v = r.ReadLong(); return nil })
	case n.Kind == avro.Float && t.Kind() == reflect.Float64 && b.readOnly:
		return leaf(path, nil, func(r *hamba.Reader, v *float64) error { *v = float64(r.ReadFloat()); return nil })
	case n.Kind == avro.Bytes && isBytes(t):
		return leaf(path,
			func(w *hamba.Writer, v *[]byte) error { w.WriteBytes(*v); return nil },
			// What hamba returns has other values in its spare capacity.
			func(r *hamba.Reader, v *[]byte) error { *v = slices.Clip(r.ReadBytes()); return nil })
	case n.Kind == avro.Fixed && isByteArray(t) && t.Len() == n.Size:
		return leaf(path,
			func(w *hamba.Writer, v *byte) error { _, err := w.Write(unsafe.Slice(v, n.Size)); return err },
			func(r *hamba.Reader, v *byte) error { r.Read(unsafe.Slice(v, n.Size)); return nil })
	case n.Kind == avro.Null && t == nullType:
		return &binding{encode: func(unsafe.Pointer, *writer) {}, decode: func(unsafe.Pointer, *hamba.Reader) {}}
	default:
		return nil
	}
}

func writeCheckedInt(w *hamba.Writer, v *int64) error {
	if *v != int64(int32(*v)) {
		return fmt.Errorf("%w: %d does not fit the schema's int", wire.ErrMalformed, *v)
	}
	w.WriteLong(*v)
	return nil
}

func text(t reflect.Type, path string) *binding {
	return leaf(path,
		func(w *hamba.Writer, v *byte) error {
			value, _ := reflect.TypeAssert[textual](reflect.NewAt(t, unsafe.Pointer(v)))
			raw, err := value.MarshalText()
			w.WriteBytes(raw)
			return err
		},
		func(r *hamba.Reader, v *byte) error {
			target := reflect.NewAt(t, unsafe.Pointer(v))
			target.Elem().SetZero()
			value, _ := reflect.TypeAssert[textual](target)
			return value.UnmarshalText(slices.Clip(r.ReadBytes()))
		})
}

func (b *binder) enum(n *avro.Node, t reflect.Type, path string) (*binding, error) {
	if t.Kind() == reflect.String {
		return leaf(path,
			func(w *hamba.Writer, v *string) error {
				index := n.Index(*v)
				if index < 0 {
					return avroio.NotASymbol(*v, n.Name)
				}
				w.WriteLong(int64(index))
				return nil
			},
			func(r *hamba.Reader, v *string) error { *v = n.Symbols[r.ReadLong()]; return nil }), nil
	}
	value, ok := as[enumerated](t)
	if !ok || !isInteger(t) {
		return nil, nil
	}
	symbols := value.AvroSymbols()
	numbers := make([]reflect.Value, len(n.Symbols))
	for i, symbol := range n.Symbols {
		number := slices.Index(symbols, symbol)
		numbers[i] = reflect.ValueOf(number).Convert(t)
		if number < 0 || integerOf(numbers[i]) != int64(number) {
			return nil, fmt.Errorf("%s: %v has no number for the symbol %s", path, t, symbol)
		}
	}
	return leaf(path,
		func(w *hamba.Writer, v *byte) error {
			number := integerOf(reflect.NewAt(t, unsafe.Pointer(v)).Elem())
			if number < 0 || number >= int64(len(symbols)) || n.Index(symbols[number]) < 0 {
				return avroio.NotASymbol(fmt.Sprint(number), n.Name)
			}
			w.WriteLong(int64(n.Index(symbols[number])))
			return nil
		},
		func(r *hamba.Reader, v *byte) error {
			reflect.NewAt(t, unsafe.Pointer(v)).Elem().Set(numbers[r.ReadLong()])
			return nil
		}), nil
}

func integerOf(v reflect.Value) int64 {
	if v.CanInt() {
		return v.Int()
	}
	return int64(v.Uint())
}

// timestamps holds the unit of each kind of timestamp, and whether it is a local one.
var timestamps = map[avro.Logical]struct {
	unit  time.Duration
	local bool
}{
	avro.TimestampMillis: {time.Millisecond, false}, avro.LocalTimestampMillis: {time.Millisecond, true},
	avro.TimestampMicros: {time.Microsecond, false}, avro.LocalTimestampMicros: {time.Microsecond, true},
	avro.TimestampNanos: {time.Nanosecond, false}, avro.LocalTimestampNanos: {time.Nanosecond, true},
}

// logical binds the Go types that stand for logical types.
func logical(n *avro.Node, t reflect.Type, path string) *binding {
	stamp, isStamp := timestamps[n.Logical]
	switch {
	case t == timeType && isStamp:
		return counted(path,
			func(v time.Time) (int64, error) { return avroio.Ticks(v, stamp.unit, stamp.local) },
			func(ticks int64) (time.Time, error) { return avroio.FromTicks(ticks, stamp.unit), nil })
	case t == timeType && n.Logical == avro.Date:
		return counted(path,
			func(v time.Time) (int64, error) { days, err := avroio.Days(v); return int64(days), err },
			func(days int64) (time.Time, error) { return avroio.FromDays(int32(days)), nil })
	case t == durationType && n.Logical == avro.TimeMillis:
		return timeOfDay(path, time.Millisecond)
	case t == durationType && n.Logical == avro.TimeMicros:
		return timeOfDay(path, time.Microsecond)
	case t == ratType && n.Logical == avro.Decimal:
		return decimal(path, avroio.Decimal{Precision: n.Precision, Scale: n.Scale, Size: n.Size})
	case t == avroDurationType && n.Logical == avro.Duration:
		return leaf(path,
			func(w *hamba.Writer, v *avroio.Duration) error { _, err := w.Write(v.Append(nil)); return err },
			func(r *hamba.Reader, v *avroio.Duration) error {
				var raw [avroio.DurationSize]byte
				r.Read(raw[:])
				*v = avroio.DurationFrom(raw)
				return nil
			})
	default:
		return nil
	}
}

// counted binds a type that is stored as an int or long.
func counted[V any](path string, count func(V) (int64, error), from func(int64) (V, error)) *binding {
	return leaf(path,
		func(w *hamba.Writer, v *V) error {
			number, err := count(*v)
			w.WriteLong(number)
			return err
		},
		func(r *hamba.Reader, v *V) (err error) {
			*v, err = from(r.ReadLong())
			return err
		})
}

func timeOfDay(path string, unit time.Duration) *binding {
	return counted(path,
		func(v time.Duration) (int64, error) { return avroio.TimeOfDay(v, unit) },
		func(ticks int64) (time.Duration, error) { return avroio.FromTimeOfDay(ticks, unit) })
}

func decimal(path string, d avroio.Decimal) *binding {
	return leaf(path,
		func(w *hamba.Writer, v *big.Rat) error {
			raw, err := d.Bytes(v)
			if d.Size == 0 {
				w.WriteLong(int64(len(raw)))
			}
			_, _ = w.Write(raw)
			return err
		},
		func(r *hamba.Reader, v *big.Rat) error {
			raw := make([]byte, d.Size)
			if r.Read(raw); d.Size == 0 {
				raw = r.ReadBytes()
			}
			*v = *d.FromBytes(raw)
			return nil
		})
}
