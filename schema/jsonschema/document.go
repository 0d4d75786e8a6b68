package jsonschema

import (
	"net/url"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema"
)

// The drafts, in order.
const (
	draft4    = 4
	draft6    = 6
	draft7    = 7
	draft2019 = 2019
	draft2020 = 2020
)

var metaschemas = map[string]int{
	"json-schema.org/draft-04/schema": draft4, "json-schema.org/draft-06/schema": draft6,
	"json-schema.org/draft-07/schema": draft7, "json-schema.org/draft/2019-09/schema": draft2019,
	"json-schema.org/draft/2020-12/schema": draft2020,
}

// draftOf returns the draft whose metaschema has that address, or 0.
func draftOf(address string) int {
	_, rest, _ := strings.Cut(address, "://")
	return metaschemas[strings.TrimSuffix(rest, "#")]
}

// document is one schema text, with the places in it that a $ref can name.
type document struct {
	root *jsontree.Value
	// draft is 0 if $schema names none.
	draft   int
	imports []namedDocument

	top      *resource
	embedded map[*jsontree.Value]*resource
	byID     map[string]*resource
	refs     []reference
}

type namedDocument struct {
	name     string
	document *document
}

// resource is a document's top schema or a subschema with its own $id: the base of the $refs in it.
type resource struct {
	document *document
	root     *jsontree.Value
	id       string
	anchors  map[string]*jsontree.Value
	// dynamic holds the $dynamicAnchors, and $recursiveAnchor under the empty name.
	dynamic map[string]*jsontree.Value
}

type reference struct {
	text string
	base *resource
}

func readDocument(text string, maxDepth int) (*document, error) {
	root, err := (&jsontree.Parser{MaxValues: jsontree.MaxSchemaValues}).Parse(text, maxDepth)
	if err != nil {
		return nil, err
	}
	if root.Kind != jsontree.Object && root.Kind != jsontree.Bool {
		return nil, schema.ErrorAt(text, root.Offset, "a JSON Schema must be an object, true or false")
	}
	address, _ := root.StringMember("$schema")
	d := &document{root: root, draft: draftOf(address), embedded: map[*jsontree.Value]*resource{}, byID: map[string]*resource{}}
	d.top = &resource{document: d, root: root}
	d.index(root, d.top)
	return d, nil
}

// index looks into unknown keywords too, because a $ref may point there.
func (d *document) index(v *jsontree.Value, base *resource) {
	if v.Kind == jsontree.Object {
		base = d.identify(v, base)
	}
	for i := range v.Items {
		switch member := &v.Items[i]; member.Key {
		case "enum", "const", "default", "examples":
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			for j := range member.Items {
				d.index(&member.Items[j], base)
			}
		case "$ref", "$dynamicRef":
			if member.Kind == jsontree.String {
				d.refs = append(d.refs, reference{member.Text, base})
			}
		case "$anchor":
			addAnchor(&base.anchors, member.Text, v)
		case "$dynamicAnchor":
			addAnchor(&base.anchors, member.Text, v)
			addAnchor(&base.dynamic, member.Text, v)
		case "$recursiveAnchor":
			if member.Text == "true" && v == base.root {
				addAnchor(&base.dynamic, "", v)
			}
		default:
			d.index(member, base)
		}
	}
}

// identify records a subschema's $id, and returns the resource that the subschema belongs to.
func (d *document) identify(v *jsontree.Value, base *resource) *resource {
	id, ok := v.StringMember("$id")
	if !ok && d.draft == draft4 {
		id, ok = v.StringMember("id")
	}
	if !ok || d.draft < draft2019 && v != d.root && v.Member("$ref") != nil {
		return base
	}
	address, anchor, _ := strings.Cut(id, "#")
	if address = join(base.id, address); address != base.id {
		if v != d.root {
			base = &resource{document: d, root: v}
			d.embedded[v] = base
		}
		base.id = address
		if d.byID[address] == nil {
			d.byID[address] = base
		}
	}
	if anchor != "" {
		addAnchor(&base.anchors, anchor, v)
	}
	return base
}

func addAnchor(anchors *map[string]*jsontree.Value, name string, v *jsontree.Value) {
	if *anchors == nil {
		*anchors = map[string]*jsontree.Value{}
	}
	(*anchors)[name] = v
}

// join resolves an address against a base. Either may be relative, as the names of references often are.
func join(base, address string) string {
	if address == "" {
		return base
	}
	baseURL, baseErr := url.Parse(base)
	target, err := url.Parse(address)
	if baseErr != nil || err != nil || baseURL.Opaque != "" {
		return address
	}
	joined := baseURL.ResolveReference(target).String()
	if !strings.HasPrefix(base, "/") && !strings.HasPrefix(address, "/") {
		return strings.TrimPrefix(joined, "/")
	}
	return joined
}

// Scan returns a text's $id and the addresses of its $refs to other documents, as they are written.
func Scan(text string) (schema.Links, error) {
	d, err := readDocument(text, schema.DefaultMaxDepth)
	if err != nil {
		return schema.Links{}, err
	}
	var links schema.Links
	if d.top.id != "" {
		links.Defines = []string{d.top.id}
	}
	needed := map[string]bool{}
	for _, ref := range d.refs {
		address, _, _ := strings.Cut(ref.text, "#")
		if address != "" && d.byID[join(ref.base.id, address)] == nil && draftOf(address) == 0 && !needed[address] {
			needed[address] = true
			links.Needs = append(links.Needs, address)
		}
	}
	return links, nil
}
