package avrocodec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/registryd/registryd/client/avroio"
	"github.com/registryd/registryd/client/internal/codec"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

// typeJSON is an Avro type that is written as an object. In the fields of type any, a
// type may also be a string or a list.
type typeJSON struct {
	Type      string      `json:"type"`
	Name      string      `json:"name,omitempty"`
	Namespace *string     `json:"namespace,omitempty"`
	Fields    []fieldJSON `json:"fields,omitzero"`
	Symbols   []string    `json:"symbols,omitzero"`
	Default   string      `json:"default,omitempty"`
	Items     any         `json:"items,omitempty"`
	Values    any         `json:"values,omitempty"`
	Size      *int        `json:"size,omitempty"`
	Logical   string      `json:"logicalType,omitempty"`
	Precision int         `json:"precision,omitempty"`
	Scale     int         `json:"scale,omitempty"`
}

type fieldJSON struct {
	Name    string          `json:"name"`
	Type    any             `json:"type"`
	Doc     string          `json:"doc,omitempty"`
	Default json.RawMessage `json:"default,omitempty"`
	Aliases []string        `json:"aliases,omitempty"`
}

// derived is a type as JSON, and what a default of it looks like.
type derived struct {
	json any
	kind avro.Kind
	// decimal is set for that logical type.
	decimal *avroio.Decimal
	// ticks is set for a time or duration, and reads one as the number that is stored.
	ticks func(text string) (int64, error)
	// optional is the type that a pointer points to.
	optional *derived
}

// site is the place of a type in the Go value.
type site struct {
	// path names it in errors.
	path string
	// name is for a type that has none in Go.
	name string
	// logical is the tag of the field that it is in.
	logical string
}

// deriver writes the schema of a Go type.
type deriver struct {
	settings  codec.Settings
	top       reflect.Type
	topName   string
	namespace string
	defined   map[reflect.Type]derived
	taken     map[string]bool
	// imports are the schemas that nested types bring with them, and imported their types by name.
	imports  []schema.Import
	imported map[string]*avro.Node
	// open holds the types being derived since the nearest record, which alone can hold itself.
	open map[reflect.Type]bool
}

// topName returns the full name of t's top type, and whether the user gave it.
func topName(t reflect.Type, settings codec.Settings) (name string, given bool) {
	if name := cmp.Or(settings.Name, givenName(t)); name != "" {
		return name, true
	}
	if settings.DefaultName != "" {
		return settings.DefaultName, settings.DefaultNameIsFull
	}
	return goName(t), false
}

var (
	packagePaths = regexp.MustCompile(`[^\[\],* ]*\.`)
	notInNames   = regexp.MustCompile(`[^A-Za-z0-9_]+`)
)

// goName makes a valid name of t's, which turns Page[example.com/shop.Order] into Page_Order.
func goName(t reflect.Type) string {
	name := t.Name()
	if generic := strings.Contains(name, "["); generic {
		name = packagePaths.ReplaceAllString(strings.TrimRight(name, "]"), "")
	}
	return notInNames.ReplaceAllString(name, "_")
}

func derive(t reflect.Type, settings codec.Settings) (*avro.Schema, error) {
	d := deriver{
		settings: settings, top: t, defined: map[reflect.Type]derived{}, taken: map[string]bool{},
		imported: map[string]*avro.Node{}, open: map[reflect.Type]bool{},
	}
	if err := d.importFrom(t, map[reflect.Type]bool{}); err != nil {
		return nil, err
	}
	d.topName, _ = topName(t, settings)
	if d.topName == "" && isPlainStruct(t) {
		return nil, fmt.Errorf("%v has no name: give it one with the option WithName", t)
	}
	d.namespace = d.topName[:max(strings.LastIndexByte(d.topName, '.'), 0)]
	root, err := d.derive(t, site{path: displayName(t), name: "Item"})
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(root.json)
	if err != nil {
		return nil, err
	}
	s, err := avro.Parse(string(text), schema.Options{Imports: d.imports})
	if err == nil && len(d.imports) > 0 {
		s, err = avro.Parse(s.Render("resolved"), schema.Options{})
	}
	if invalid, ok := err.(*schema.Error); ok { //nolint:errorlint // Parse returns it bare.
		// Its line and column are in a text that the user never sees.
		return nil, fmt.Errorf("%v has no valid schema: %s", t, invalid.Message)
	}
	return s, checkDefaults(s)
}

func checkDefaults(s *avro.Schema) error {
	for _, record := range s.NamedTypes() {
		for i := range record.Fields {
			if err := record.Fields[i].DefaultError(); err != nil {
				return fmt.Errorf("the default of %s.%s: %w", record.ShortName(), record.Fields[i].Name, err)
			}
		}
	}
	return nil
}

func (d *deriver) derive(t reflect.Type, at site) (derived, error) {
	if known, ok := d.defined[t]; ok && at.logical == "" {
		return known, nil
	}
	if d.open[t] {
		return derived{}, fmt.Errorf("%s: %v holds itself, which only a struct may", at.path, t)
	}
	d.open[t] = true
	defer delete(d.open, t)

	if custom, ok := d.settings.Custom[t]; ok {
		return d.derive(custom.Stored, at)
	}
	switch {
	case t.Kind() == reflect.Pointer:
		return d.optional(t, at)
	case t != d.top && d.imported[givenName(t)] != nil:
		return referenceTo(d.imported[givenName(t)]), nil
	case is[enumerated](t):
		return d.enum(t, at)
	case is[oneOf](t):
		return d.union(t, at)
	case t.Kind() == reflect.Slice && !isBytes(t) && !is[textual](t):
		items, err := d.derive(t.Elem(), at)
		return derived{json: typeJSON{Type: "array", Items: items.json}, kind: avro.Array}, err
	case t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		values, err := d.derive(t.Elem(), at)
		return derived{json: typeJSON{Type: "map", Values: values.json}, kind: avro.Map}, err
	case at.logical != "" || t == timeType || t == ratType || t == avroDurationType || isUUID(t):
		return d.logical(t, at)
	case isPlainStruct(t) && t != nullType:
		return d.record(t, at)
	case isByteArray(t) && !is[textual](t):
		return d.fixed(t, t.Len(), "", at)
	default:
		return primitive(t, at)
	}
}

func primitive(t reflect.Type, at site) (derived, error) {
	kind := map[reflect.Kind]avro.Kind{
		reflect.Bool: avro.Boolean, reflect.Int32: avro.Int, reflect.Int64: avro.Long, reflect.Int: avro.Long,
		reflect.Float32: avro.Float, reflect.Float64: avro.Double, reflect.String: avro.String,
	}[t.Kind()]
	switch {
	case is[textual](t):
		kind = avro.String
	case isBytes(t):
		kind = avro.Bytes
	case t == nullType:
		kind = avro.Null
	case kind != 0:
	case isInteger(t):
		return derived{}, fmt.Errorf("%s: %v cannot hold every Avro int or long: use int32 or int64, or the option WithCodec", at.path, t)
	default:
		return derived{}, fmt.Errorf("%s: Avro has no type for %v: use the option WithCodec, or tag the field `avro:\"-\"`", at.path, t)
	}
	return derived{json: kind.String(), kind: kind, ticks: ticksParser(t, "")}, nil
}

func isInteger(t reflect.Type) bool { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Uintptr }

func (d *deriver) optional(t reflect.Type, at site) (derived, error) {
	value, err := d.derive(t.Elem(), at)
	if err == nil && (value.kind == avro.Union || value.kind == avro.Null) {
		err = fmt.Errorf("%s: %v has two kinds of nil, and Avro has one", at.path, t)
	}
	return derived{json: []any{"null", value.json}, kind: avro.Union, optional: &value}, err
}

// define names a record, enum or fixed, and notes how to refer to it from now on.
func (d *deriver) define(t reflect.Type, kind avro.Kind, at site) (typeJSON, error) {
	name := givenName(t)
	if t == d.top && d.topName != "" {
		name = d.topName
	}
	if name == "" {
		base := d.qualify(cmp.Or(goName(t), at.name))
		name = base
		for n := 2; d.taken[name]; n++ {
			name = base + strconv.Itoa(n)
		}
	}
	if d.taken[name] {
		return typeJSON{}, fmt.Errorf("%s: two Go types are named %q", at.path, name)
	}
	d.taken[name] = true
	d.defined[t] = derived{json: reference(name), kind: kind}
	dot := strings.LastIndexByte(name, '.')
	return typeJSON{Type: kind.String(), Name: name[dot+1:], Namespace: new(name[:max(dot, 0)])}, nil
}

func (d *deriver) qualify(name string) string {
	if d.namespace == "" {
		return name
	}
	return d.namespace + "." + name
}

// reference spells a full name so that no enclosing namespace changes it.
func reference(name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return "." + name
}

func (d *deriver) enum(t reflect.Type, at site) (derived, error) {
	enum, err := d.define(t, avro.Enum, at)
	value, _ := as[enumerated](t)
	enum.Symbols = append([]string{}, value.AvroSymbols()...)
	if fallback, ok := as[defaulted](t); ok {
		enum.Default = fallback.AvroDefaultSymbol()
	}
	return derived{json: enum, kind: avro.Enum}, err
}

func (d *deriver) fixed(t reflect.Type, size int, logical string, at site) (derived, error) {
	if known, ok := d.defined[t]; ok {
		return known, nil
	}
	at.name = "Fixed" + strconv.Itoa(size)
	fixed, err := d.define(t, avro.Fixed, at)
	fixed.Size, fixed.Logical = &size, logical
	return derived{json: fixed, kind: avro.Fixed}, err
}

func (d *deriver) record(t reflect.Type, at site) (derived, error) {
	record, err := d.define(t, avro.Record, at)
	if err != nil {
		return derived{}, err
	}
	fields, err := fieldsOf(t, at.path)
	if err != nil {
		return derived{}, err
	}
	outer := d.open
	d.open = map[reflect.Type]bool{}
	defer func() { d.open = outer }()

	record.Fields = []fieldJSON{}
	for _, f := range fields {
		field, err := d.field(f, siteOf(f, at.path, record.Name))
		if err != nil {
			return derived{}, err
		}
		record.Fields = append(record.Fields, field)
	}
	return derived{json: record, kind: avro.Record}, nil
}

func siteOf(f goField, path, owner string) site {
	return site{path: path + "." + f.Name, name: owner + notInNames.ReplaceAllString(f.Name, "_"), logical: f.Tag.Get("logical")}
}

func (d *deriver) union(t reflect.Type, at site) (derived, error) {
	fields, err := fieldsOf(t, at.path)
	if err != nil {
		return derived{}, err
	}
	branches := []any{"null"}
	for _, f := range fields {
		branch, err := d.derive(f.Type, siteOf(f, at.path, goName(t)))
		if err != nil {
			return derived{}, err
		}
		if branch.optional == nil {
			return derived{}, fmt.Errorf("%s.%s: every field of a union must be a pointer", at.path, f.Name)
		}
		branches = append(branches, branch.optional.json)
	}
	return derived{json: branches, kind: avro.Union}, nil
}
