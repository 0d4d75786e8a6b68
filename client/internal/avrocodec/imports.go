package avrocodec

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

func ownSchema(t reflect.Type) (*avro.Schema, error) {
	value, _ := as[selfDefined](t)
	s, err := avro.Parse(value.AvroSchema(), schema.Options{Lenient: true})
	if err != nil {
		return nil, fmt.Errorf("the AvroSchema of %v: %w", t, err)
	}
	return s, nil
}

// importFrom takes the schemas that the types inside t bring with them, as generated types do.
// It runs before anything is derived, since an earlier field may hold a type that one of them defines.
func (d *deriver) importFrom(t reflect.Type, seen map[reflect.Type]bool) error {
	if seen[t] {
		return nil
	}
	seen[t] = true
	if custom, ok := d.settings.Custom[t]; ok {
		return d.importFrom(custom.Stored, seen)
	}
	switch kind := t.Kind(); {
	case is[selfDefined](t):
		return d.importOwn(t)
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
		return d.importFrom(t.Elem(), seen)
	case kind == reflect.Struct:
		fields, _ := fieldsOf(t, "") // Deriving reports a bad field, with its path.
		for _, f := range fields {
			if err := d.importFrom(f.Type, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *deriver) importOwn(t reflect.Type) error {
	s, err := ownSchema(t)
	if err != nil {
		return err
	}
	if !s.Root.Kind.Named() {
		d.defined[t] = derived{json: json.RawMessage(s.Text()), kind: s.Root.Kind}
		return nil
	}
	d.imports = append(d.imports, schema.Import{Name: s.Name(), Schema: s})
	for _, n := range s.NamedTypes() {
		d.taken[n.Name], d.imported[n.Name] = true, n
	}
	d.defined[t] = referenceTo(s.Root)
	return nil
}

func referenceTo(n *avro.Node) derived { return derived{json: reference(n.Name), kind: n.Kind} }
