package load

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/schema"
)

// Record returns a type with that many fields of mixed types, and then the added ones, which are
// optional. Adding a field is compatible backward in every format, and forward too except in JSON Schema.
func Record(format schema.Type, name string, fields int, added ...string) api.Schema {
	s := samples[format]
	lines := make([]string, 0, fields+len(added))
	for i := range fields {
		lines = append(lines, fmt.Sprintf(s.field, fmt.Sprint("f", i), s.types[i%len(s.types)], i+1))
	}
	for i, field := range added {
		lines = append(lines, fmt.Sprintf(s.added, field, fields+i+1))
	}
	return api.Schema{Type: format, Text: fmt.Sprintf(s.record, name, strings.Join(lines, s.separator))}
}

// Version returns version n, from 1, of a record that gains a field each time, with any extra fields after those.
func Version(format schema.Type, name string, fields, n int, extra ...string) api.Schema {
	var added []string
	for v := 1; v < n; v++ {
		added = append(added, fmt.Sprint("added", v))
	}
	return Record(format, name, fields, append(added, extra...)...)
}

// Body returns the JSON that registers a schema.
func Body(s api.Schema) string {
	body, _ := json.Marshal(s) // it holds only strings and numbers
	return string(body)
}

var samples = map[schema.Type]struct {
	record, field, added, separator string
	types                           []string
}{
	schema.Avro: {
		record:    `{"type": "record", "name": %q, "namespace": "load", "fields": [%s]}`,
		field:     `{"name": %q, "type": %s, "doc": "field %d"}`,
		added:     `{"name": %[1]q, "type": ["null", "string"], "default": null}`,
		separator: ", ",
		types:     []string{`"long"`, `"string"`, `"double"`, `"boolean"`, `"int"`, `["null", "string"]`, `{"type": "array", "items": "long"}`},
	},
	schema.Protobuf: {
		record: "syntax = \"proto3\";\npackage load;\n\nmessage %s {\n%s}\n",
		field:  "  // field %[3]d\n  %[2]s %[1]s = %[3]d;\n",
		added:  "  string %s = %d;\n",
		types:  []string{"int64", "string", "double", "bool", "int32", "optional string", "repeated int64"},
	},
	schema.JSON: {
		record:    `{"title": %q, "type": "object", "additionalProperties": false, "properties": {%s}}`,
		field:     `%q: {%s, "description": "field %d"}`,
		added:     `%[1]q: {"type": "string"}`,
		separator: ", ",
		types: []string{`"type": "integer"`, `"type": "string"`, `"type": "number"`, `"type": "boolean"`, `"type": "integer", "minimum": 0`,
			`"type": ["null", "string"]`, `"type": "array", "items": {"type": "integer"}`},
	},
}
