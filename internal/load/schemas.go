package load

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
)

// Record returns a type with that many fields of mixed types, and then the added ones, which are
// optional.
func Record(format schema.Type, name string, fields int, added ...string) api.Schema {
	s := samples[format]
	lines := make([]string, 0, fields+len(added))
	for i := range fields {
		lines = append(lines, fmt.Sprintf(s.field, fmt.Sprint("f", i), s.types[i%len(s.types)], number(i)))
	}
	for i, field := range added {
		lines = append(lines, fmt.Sprintf(s.added, field, number(fields+i)))
	}
	return api.Schema{Type: format, Text: fmt.Sprintf(s.record, name, strings.Join(lines, s.separator))}
}

// number returns the Protobuf number of a field. It leaves 1 to Referring, and skips those that Protobuf reserves.
func number(field int) int {
	if field += 2; field >= 19000 {
		return field + 1000
	}
	return field
}

// Revised returns a record that differs only in a doc or a reserved name, so that it is another version.
func Revised(s api.Schema, revision int) api.Schema {
	sample := samples[s.Type]
	s.Text = strings.Replace(s.Text, sample.opening, fmt.Sprintf(sample.revised, revision), 1)
	return s
}

// Referring returns a record with one more field, whose type is the record of that name in version 1 of a subject.
func Referring(s api.Schema, name, subject string) api.Schema {
	sample := samples[s.Type]
	s.References = []api.Reference{{Name: fmt.Sprintf(sample.importName, name), Subject: subject, Version: 1}}
	s.Text = strings.Replace(s.Text, sample.opening, fmt.Sprintf(sample.referring, name), 1)
	if s.Type == schema.Protobuf {
		s.Text = strings.Replace(s.Text, "\nmessage", fmt.Sprintf("import %q;\nmessage", s.References[0].Name), 1)
	}
	return s
}

// Strictest returns the strictest level that lets a record gain fields.
func Strictest(format schema.Type) report.Level {
	if format == schema.JSON {
		return report.BackwardTransitive // a closed object cannot read a property that was added later
	}
	return report.FullTransitive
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
	// opening comes before the first field, and revised and referring take its place.
	opening, revised, referring, importName string
}{
	schema.Avro: {
		opening:    `"fields": [`,
		revised:    `"doc": "revision %d", "fields": [`,
		referring:  `"fields": [{"name": "part", "type": %q}, `,
		importName: "load.%s",
		record:     `{"type": "record", "name": %q, "namespace": "load", "fields": [%s]}`,
		field:      `{"name": %q, "type": %s, "doc": "field %d"}`,
		added:      `{"name": %[1]q, "type": ["null", "string"], "default": null}`,
		separator:  ", ",
		types:      []string{`"long"`, `"string"`, `"double"`, `"boolean"`, `"int"`, `["null", "string"]`, `{"type": "array", "items": "long"}`},
	},
	schema.Protobuf: {
		opening:    "{\n",
		revised:    "{\n  reserved \"revision%d\";\n",
		referring:  "{\n  %s part = 1;\n",
		importName: "%s.proto",
		record:     "syntax = \"proto3\";\npackage load;\n\nmessage %s {\n%s}\n",
		field:      "  // field %[3]d\n  %[2]s %[1]s = %[3]d;\n",
		added:      "  string %s = %d;\n",
		types:      []string{"int64", "string", "double", "bool", "int32", "optional string", "repeated int64"},
	},
	schema.JSON: {
		opening:    `"properties": {`,
		revised:    `"description": "revision %d", "properties": {`,
		referring:  `"properties": {"part": {"$ref": "%s.json"}, `,
		importName: "%s.json",
		record:     `{"title": %q, "type": "object", "additionalProperties": false, "properties": {%s}}`,
		field:      `%q: {%s, "description": "field %d"}`,
		added:      `%[1]q: {"type": "string"}`,
		separator:  ", ",
		types: []string{`"type": "integer"`, `"type": "string"`, `"type": "number"`, `"type": "boolean"`, `"type": "integer", "minimum": 0`,
			`"type": ["null", "string"]`, `"type": "array", "items": {"type": "integer"}`},
	},
}
