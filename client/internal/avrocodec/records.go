package avrocodec

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	hamba "github.com/hamba/avro/v2"

	"github.com/registryd/registryd/client/avroio"
	"github.com/registryd/registryd/schema/avro"
)

type boundField struct {
	*binding
	offset uintptr
}

func (b *binder) record(n *avro.Node, t reflect.Type, path string) (*binding, error) {
	goFields, err := fieldsOf(t, path)
	if err != nil {
		return nil, err
	}
	fields := make([]boundField, len(n.Fields))
	for _, f := range goFields {
		i := n.Index(f.name)
		if i < 0 {
			i = slices.IndexFunc(n.Fields, func(field avro.Field) bool { return slices.Contains(field.Aliases, f.name) })
		}
		if i < 0 || fields[i].binding != nil {
			return nil, fmt.Errorf("%s.%s would be lost: %s has no field %q for it", path, f.Name, n.Name, f.name)
		}
		bound, err := b.bind(n.Fields[i].Type, f.Type, path+"."+f.Name)
		if err != nil {
			return nil, err
		}
		fields[i] = boundField{bound, f.Offset}
	}
	for i := range fields {
		if fields[i].binding == nil {
			if fields[i].binding, err = b.absent(&n.Fields[i], path); err != nil {
				return nil, err
			}
		}
	}
	if mirror, size := b.mirrorRecord(n, t, goFields, fields); mirror != nil {
		return byHamba(mirror, t, size), nil
	}
	return joinFields(fields), nil
}

// mirrorRecord returns nil unless hamba would find the same fields and can take them all.
func (b *binder) mirrorRecord(n *avro.Node, t reflect.Type, goFields []goField, fields []boundField) (hamba.Schema, int) {
	if len(goFields) != len(fields) || len(goFields) != t.NumField() {
		return nil, 0
	}
	mirrors, size := make([]*hamba.Field, len(fields)), 1
	for _, f := range goFields {
		i := n.Index(f.name)
		if f.irregular || i < 0 || fields[i].mirror == nil {
			return nil, 0
		}
		var err error
		if mirrors[i], err = hamba.NewField(f.name, fields[i].mirror); err != nil {
			return nil, 0 // It refuses some names that Avro allows.
		}
		size += fields[i].size
	}
	mirror, err := hamba.NewRecordSchema(b.mirrorName(), "", mirrors)
	if err != nil {
		return nil, 0
	}
	return mirror, size
}

func joinFields(fields []boundField) *binding {
	return &binding{
		encode: func(p unsafe.Pointer, w *writer) {
			if w.depthLeft--; w.depthLeft < 0 {
				w.fail(avroio.ErrTooDeep)
			}
			for i := 0; i < len(fields) && w.Error == nil; i++ {
				fields[i].encode(unsafe.Add(p, fields[i].offset), w)
			}
			w.depthLeft++
		},
		decode: func(p unsafe.Pointer, r *hamba.Reader) {
			for i := 0; i < len(fields) && r.Error == nil; i++ {
				fields[i].decode(unsafe.Add(p, fields[i].offset), r)
			}
		},
	}
}

// absent binds a field that the struct lacks. It is skipped, and written as its default.
func (b *binder) absent(f *avro.Field, path string) (*binding, error) {
	result := &binding{decode: func(_ unsafe.Pointer, r *hamba.Reader) { skip(f.Type, r) }}
	if b.readOnly {
		return result, nil
	}
	if f.Default == "" {
		return nil, fmt.Errorf("%s has no field for %q, which has no default", path, f.Name)
	}
	value, err := f.AppendDefault(nil)
	if err != nil {
		return nil, fmt.Errorf("%s has no field for %q, whose default is unusable: %w", path, f.Name, err)
	}
	result.encode = func(_ unsafe.Pointer, w *writer) { _, _ = w.Write(value) }
	return result, nil
}

// skip passes a value that has been validated.
func skip(n *avro.Node, r *hamba.Reader) {
	switch n.Kind {
	case avro.Boolean:
		r.SkipBool()
	case avro.Int, avro.Long, avro.Enum:
		r.ReadLong()
	case avro.Float:
		r.SkipFloat()
	case avro.Double:
		r.SkipDouble()
	case avro.Bytes, avro.String:
		r.SkipBytes()
	case avro.Fixed:
		r.SkipNBytes(n.Size)
	case avro.Union:
		skip(n.Branches[r.ReadLong()], r)
	case avro.Record:
		for i := range n.Fields {
			skip(n.Fields[i].Type, r)
		}
	case avro.Array, avro.Map:
		for count, _ := r.ReadBlockHeader(); count > 0; count, _ = r.ReadBlockHeader() {
			for range count {
				if n.Kind == avro.Map {
					r.SkipString()
				}
				skip(n.Elem, r)
			}
		}
	}
}
