package avrocodec

import (
	"reflect"
	"unsafe"

	hamba "github.com/hamba/avro/v2"

	"github.com/registryd/registryd/schema/avro"
)

// sliceHeader is the memory of any slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// array leaves a slice to hamba unless the target is reused, where hamba would keep old items.
func (b *binder) array(n *avro.Node, t reflect.Type, path string) (*binding, error) {
	item, err := b.bind(n.Elem, t.Elem(), path+"[]")
	if err != nil {
		return nil, err
	}
	if item.mirror != nil && !b.settings.Reuse {
		return byHamba(hamba.NewArraySchema(item.mirror), t, item.size+1), nil
	}
	size, empty := int(t.Elem().Size()), reflect.MakeSlice(t, 0, 0).UnsafePointer()
	return &binding{
		encode: func(p unsafe.Pointer, w *writer) {
			slice := (*sliceHeader)(p)
			if slice.len > 0 {
				w.WriteLong(int64(slice.len))
			}
			for i := 0; i < slice.len && w.Error == nil; i++ {
				item.encode(unsafe.Add(slice.data, i*size), w)
			}
			w.WriteLong(0)
		},
		decode: func(p unsafe.Pointer, r *hamba.Reader) {
			slice := (*sliceHeader)(p)
			if slice.len = 0; slice.data == nil {
				slice.data = empty
			}
			for count, _ := r.ReadBlockHeader(); count > 0; count, _ = r.ReadBlockHeader() {
				if int(count) > slice.cap-slice.len {
					reflect.NewAt(t, p).Elem().Grow(int(count))
				}
				for ; count > 0 && r.Error == nil; count-- {
					item.decode(unsafe.Add(slice.data, slice.len*size), r)
					slice.len++
				}
			}
		},
	}, nil
}

// dictionary leaves a map to hamba unless the target is reused, where hamba would keep old keys.
func (b *binder) dictionary(n *avro.Node, t reflect.Type, path string) (*binding, error) {
	value, err := b.bind(n.Elem, t.Elem(), path+"[]")
	if err != nil {
		return nil, err
	}
	if value.mirror != nil && !b.settings.Reuse {
		return byHamba(hamba.NewMapSchema(value.mirror), t, value.size+1), nil
	}
	return &binding{
		encode: func(p unsafe.Pointer, w *writer) {
			if m := reflect.NewAt(t, p).Elem(); m.Len() > 0 {
				w.WriteLong(int64(m.Len()))
				k, v := reflect.New(t.Key()).Elem(), reflect.New(t.Elem())
				for entries := m.MapRange(); entries.Next() && w.Error == nil; {
					k.SetIterKey(entries)
					v.Elem().SetIterValue(entries)
					w.WriteString(k.String())
					value.encode(v.UnsafePointer(), w)
				}
			}
			w.WriteLong(0)
		},
		decode: func(p unsafe.Pointer, r *hamba.Reader) {
			m := reflect.NewAt(t, p).Elem()
			if m.Clear(); m.IsNil() {
				m.Set(reflect.MakeMap(t))
			}
			for count, _ := r.ReadBlockHeader(); count > 0; count, _ = r.ReadBlockHeader() {
				k, v := reflect.New(t.Key()).Elem(), reflect.New(t.Elem())
				for ; count > 0 && r.Error == nil; count-- {
					k.SetString(r.ReadString())
					v.Elem().SetZero()
					value.decode(v.UnsafePointer(), r)
					m.SetMapIndex(k, v.Elem())
				}
			}
		},
	}, nil
}
