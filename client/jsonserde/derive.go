package jsonserde

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/jsonschema"
)

// node is a derived schema. The zero node accepts anything.
type node struct {
	Dialect     string           `json:"$schema,omitempty"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Ref         string           `json:"$ref,omitempty"`
	AnyOf       []*node          `json:"anyOf,omitempty"`
	Type        string           `json:"type,omitempty"`
	Format      string           `json:"format,omitempty"`
	Items       *node            `json:"items,omitempty"`
	Properties  map[string]*node `json:"properties,omitempty"`
	Required    []string         `json:"required,omitempty"`
	// Additional is a contentModel for a struct and the values' node for a map.
	Additional  any              `json:"additionalProperties,omitempty"`
	Default     json.RawMessage  `json:"default,omitempty"`
	Definitions map[string]*node `json:"definitions,omitempty"`
}

// deriver writes the schema of what a Go type marshals as.
type deriver struct {
	top   reflect.Type
	model contentModel
	// inside holds the types being derived, and refs the address of those that hold themselves.
	inside      map[reflect.Type]bool
	refs        map[reflect.Type]string
	definitions map[string]*node
}

// contentModel says whether a struct's object may hold other properties. The schema that is
// registered is closed, because adding a property to an open one is incompatible.
type contentModel bool

const closed, open contentModel = false, true

func pathOf(t reflect.Type) string { return cmp.Or(t.Name(), t.Kind().String()) }

func derive(t reflect.Type, title string, model contentModel) (*jsonschema.Schema, error) {
	d := deriver{t, model, map[reflect.Type]bool{}, map[reflect.Type]string{}, map[string]*node{}}
	root, err := d.derive(t, pathOf(t))
	if err != nil {
		return nil, err
	}
	root.Dialect, root.Title, root.Definitions = "http://json-schema.org/draft-07/schema#", title, d.definitions
	text, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	return jsonschema.Parse(string(text), schema.Options{})
}

func (d *deriver) derive(t reflect.Type, path string) (*node, error) {
	if d.inside[t] && t.Name() != "" && d.refs[t] == "" {
		d.refs[t] = d.address(t)
	}
	if ref := d.refs[t]; ref != "" {
		return &node{Ref: ref}, nil
	}
	d.inside[t] = true
	n, err := d.build(t, path)
	delete(d.inside, t)
	if ref := d.refs[t]; ref != "" && t != d.top {
		d.definitions[strings.TrimPrefix(ref, definitions)] = n
		return &node{Ref: ref}, err
	}
	return n, err
}

const definitions = "#/definitions/"

func (d *deriver) address(t reflect.Type) string {
	if t == d.top {
		return "#"
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	if name != url.PathEscape(name) {
		name = "Type"
	}
	free := name
	for n := 2; d.definitions[free] != nil; n++ {
		free = name + strconv.Itoa(n)
	}
	d.definitions[free] = &node{}
	return definitions + free
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// marshalsItself reports whether a type's JSON may be of any shape.
func marshalsItself(t reflect.Type) bool {
	return implements[jsonv2.Marshaler](t) || implements[jsonv2.MarshalerTo](t)
}

func (d *deriver) build(t reflect.Type, path string) (*node, error) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return &node{Type: "string", Format: "date-time"}, nil
	case marshalsItself(t), kind == reflect.Interface && t.NumMethod() == 0:
		return &node{}, nil
	case implements[encoding.TextMarshaler](t), kind == reflect.String, kind == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return &node{Type: "string"}, nil
	case kind == reflect.Bool:
		return &node{Type: "boolean"}, nil
	case reflect.Int <= kind && kind <= reflect.Uint64:
		return &node{Type: "integer"}, nil
	case kind == reflect.Float32 || kind == reflect.Float64:
		return &node{Type: "number"}, nil
	case kind == reflect.Pointer:
		value, err := d.derive(t.Elem(), path)
		return &node{AnyOf: []*node{{Type: "null"}, value}}, err
	case kind == reflect.Slice || kind == reflect.Array:
		items, err := d.derive(t.Elem(), path+"[]")
		return &node{Type: "array", Items: items}, err
	case kind == reflect.Map && (t.Key().Kind() == reflect.String || implements[encoding.TextMarshaler](t.Key())):
		values, err := d.derive(t.Elem(), path+"[]")
		return &node{Type: "object", Additional: values}, err
	case kind == reflect.Struct:
		object := &node{Type: "object", Properties: map[string]*node{}, Additional: d.model}
		return object, d.addFields(object, t, path)
	default:
		return nil, fmt.Errorf("%s: JSON has no type for %v: give it MarshalJSON and UnmarshalJSON, or tag the field `json:\"-\"`", path, t)
	}
}

// addFields gives the fields of an untagged embedded struct to the outer one.
func (d *deriver) addFields(object *node, t reflect.Type, path string) error {
	for f := range t.Fields() {
		tag := strings.Split(f.Tag.Get("json"), ",")
		name, at := cmp.Or(tag[0], f.Name), path+"."+f.Name
		var err error
		switch {
		case f.Tag.Get("json") == "-" || f.Name == "_":
		case f.Anonymous && tag[0] == "" && f.Type.Kind() == reflect.Struct:
			err = d.addFields(object, f.Type, path)
		case f.Anonymous && tag[0] == "":
			err = fmt.Errorf("%s is embedded and not a struct: name it in a json tag", at)
		case !f.IsExported():
			err = fmt.Errorf("%s is unexported, so it would be lost: export it, or tag it `json:\"-\"`", at)
		case object.Properties[name] != nil:
			err = fmt.Errorf("%s is the second field named %q", at, name)
		default:
			err = d.addField(object, f, name, tag[1:], at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *deriver) addField(object *node, f reflect.StructField, name string, options []string, path string) error {
	property, err := d.derive(f.Type, path)
	if err != nil {
		return err
	}
	if slices.Contains(options, "string") {
		property.quoteNumbers()
	}
	property.Description = f.Tag.Get("doc")
	object.Properties[name] = property

	omitted := slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero")
	text, hasDefault := f.Tag.Lookup("default")
	nilable := slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface}, f.Type.Kind())
	switch {
	case hasDefault && omitted:
		return fmt.Errorf("%s has a default, so it must not be omitted: its zero value would read as that", path)
	case hasDefault:
		if property.Default = json.RawMessage(text); property.isString() {
			property.Default, _ = json.Marshal(text)
		}
		if err := jsonv2.Unmarshal(property.Default, reflect.New(f.Type).Interface(), jsonOptions); err != nil && !slices.Contains(options, "string") {
			return fmt.Errorf("%s: the default %q: %w", path, text, err)
		}
	case omitted || nilable:
		return nil
	}
	object.Required = append(object.Required, name)
	return nil
}

// value looks through a pointer.
func (n *node) value() *node {
	if len(n.AnyOf) > 0 {
		return n.AnyOf[1]
	}
	return n
}

func (n *node) isString() bool { return n.value().Type == "string" }

func (n *node) quoteNumbers() {
	if value := n.value(); value.Type == "integer" || value.Type == "number" {
		value.Type = "string"
	}
}
