package avrocodec

import (
	"fmt"
	"reflect"
	"unsafe"

	hamba "github.com/hamba/avro/v2"

	"github.com/registryd/registryd/client/avroio"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// isNil reads the first word of a pointer, slice or map.
func isNil(p unsafe.Pointer) bool { return *(*unsafe.Pointer)(p) == nil }

// required binds a pointer to a type that has no null.
func (b *binder) required(n *avro.Node, t reflect.Type, path string) (*binding, error) {
	elem := t.Elem()
	if elem == t {
		return nil, nil
	}
	value, err := b.bind(n, elem, path)
	return &binding{
		encode: func(p unsafe.Pointer, w *writer) {
			if isNil(p) {
				w.fail(fmt.Errorf("%s: %w: it is nil, and the schema has no null there", path, wire.ErrMalformed))
				return
			}
			value.encode(*(*unsafe.Pointer)(p), w)
		},
		decode: func(p unsafe.Pointer, r *hamba.Reader) {
			if isNil(p) {
				*(*unsafe.Pointer)(p) = reflect.New(elem).UnsafePointer()
			}
			value.decode(*(*unsafe.Pointer)(p), r)
		},
	}, err
}

// optional binds a union of null and one more type to a pointer, slice or map.
// It is joined by hand, as hamba allocates for each such value that it reads.
func (b *binder) optional(n *avro.Node, t reflect.Type, path string) (*binding, error) {
	branch := n.Optional()
	if branch == nil || t.Kind() != reflect.Pointer && t.Kind() != reflect.Slice && t.Kind() != reflect.Map {
		return nil, nil
	}
	value, err := b.bind(branch, t, path)
	null := int64(n.Index("null"))
	return &binding{
		encode: func(p unsafe.Pointer, w *writer) {
			if isNil(p) {
				w.WriteLong(null)
				return
			}
			w.WriteLong(1 - null)
			value.encode(p, w)
		},
		decode: func(p unsafe.Pointer, r *hamba.Reader) {
			if r.ReadLong() != null {
				value.decode(p, r)
			} else if !isNil(p) {
				reflect.NewAt(t, p).Elem().SetZero()
			}
		},
	}, err
}

// union binds a struct that has a pointer for each branch but null. A field's tag names its
// branch, or else its position does.
func (b *binder) union(n *avro.Node, t reflect.Type, path string) (*binding, error) {
	goFields, err := fieldsOf(t, path)
	if err != nil {
		return nil, err
	}
	null := n.Index("null")
	branches := make([]boundField, len(n.Branches))
	for position, f := range goFields {
		i := n.Index(f.name)
		if i < 0 {
			if i = position; 0 <= null && null <= position {
				i++
			}
		}
		if i < 0 || i >= len(branches) || i == null || branches[i].binding != nil || f.Type.Kind() != reflect.Pointer {
			return nil, fmt.Errorf("%s.%s is not the one pointer to a branch of %v", path, f.Name, n)
		}
		bound, err := b.bind(n.Branches[i], f.Type, path+"."+f.Name)
		if err != nil {
			return nil, err
		}
		branches[i] = boundField{bound, f.Offset}
	}
	for i, branch := range branches {
		if branch.binding == nil && i != null {
			return nil, fmt.Errorf("%s: %v has no field for the branch %s", path, t, n.Branches[i].BranchName())
		}
	}
	return joinBranches(branches, null, path), nil
}

func joinBranches(branches []boundField, null int, path string) *binding {
	return &binding{
		encode: func(p unsafe.Pointer, w *writer) {
			chosen, set := null, 0
			for i, branch := range branches {
				if i != null && !isNil(unsafe.Add(p, branch.offset)) {
					chosen = i
					set++
				}
			}
			if set > 1 || chosen < 0 {
				w.fail(avroio.NotOneBranch(path, set))
				return
			}
			if w.WriteLong(int64(chosen)); chosen != null {
				branches[chosen].encode(unsafe.Add(p, branches[chosen].offset), w)
			}
		},
		decode: func(p unsafe.Pointer, r *hamba.Reader) {
			chosen := int(r.ReadLong())
			for i, branch := range branches {
				switch i {
				case null:
				case chosen:
					branch.decode(unsafe.Add(p, branch.offset), r)
				default:
					*(*unsafe.Pointer)(unsafe.Add(p, branch.offset)) = nil
				}
			}
		},
	}
}
