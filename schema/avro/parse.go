package avro

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema"
)

// Parse reads an Avro schema. Every error is a *schema.Error.
//
// With opts.Lenient, names may hold any characters, a default need not fit its type, and
// where a type has two different definitions the first counts.
func Parse(text string, opts schema.Options) (*Schema, error) {
	p := newParser(text, opts)
	defer p.json.Release()
	if err := p.readImports(); err != nil {
		return nil, err
	}
	if err := p.readTypes(); err != nil {
		return nil, err
	}
	if err := p.checkNames(); err != nil {
		return nil, err
	}
	if err := p.checkDefaults(); err != nil {
		return nil, err
	}
	return p.finish()
}

// Scan returns the full names that a schema's text defines and those that it uses without defining.
func Scan(text string) (schema.Links, error) {
	p := newParser(text, schema.Options{Lenient: true})
	defer p.json.Release()
	var links schema.Links
	if err := p.readTypes(); err != nil {
		return links, err
	}
	for _, n := range p.schema.defined {
		links.Defines = append(links.Defines, n.Name)
	}
	for _, use := range p.earlyUses {
		if use.node.Kind == 0 {
			links.Needs = append(links.Needs, use.node.Name)
		}
	}
	return links, nil
}

// parser builds one Schema.
type parser struct {
	text   string
	opts   schema.Options
	json   *jsontree.Parser
	schema *Schema
	// named holds the text's own types. One that is used before its definition has no Kind yet.
	named map[string]*Node
	// These are checked when every type is complete.
	earlyUses, redefinitions []placedNode
	defaults                 []placedDefault
	importsConflict          bool
}

type placedNode struct {
	node *Node
	at   *jsontree.Value
}

type placedDefault struct {
	field *Field
	value *jsontree.Value
}

func newParser(text string, opts schema.Options) *parser {
	json := jsontree.NewParser()
	json.MaxValues = jsontree.MaxSchemaValues
	return &parser{text: text, opts: opts, json: json, schema: new(Schema), named: map[string]*Node{}}
}

func (p *parser) errorAt(v *jsontree.Value, format string, args ...any) error {
	return schema.ErrorAt(p.text, v.Offset, fmt.Sprintf(format, args...))
}

func (p *parser) readImports() (err error) {
	for _, imported := range p.opts.Imports {
		other, ok := imported.Schema.(*Schema)
		if !ok {
			return &schema.Error{Message: fmt.Sprintf("the reference %q is not an Avro schema", imported.Name)}
		}
		p.schema.imports = merge(p.schema.imports, other.exports(), 0, func(name string) {
			if p.importsConflict = true; !p.opts.Lenient {
				err = &schema.Error{Message: fmt.Sprintf(
					"the reference %q and an earlier one define %q differently: make them use the same version of it", imported.Name, name)}
			}
		})
	}
	return err
}

var (
	protoStart = regexp.MustCompile(`(?m)^\s*((syntax|edition)\s*=\s*["']|message\s+\w+\s*\{)`)
	idlStart   = regexp.MustCompile(`(?m)^\s*(protocol|record)\s+\w+\s*\{`)
)

func (p *parser) readTypes() error {
	top, err := p.json.Parse(p.text, p.opts.Depth())
	switch {
	case err == nil:
	case strings.TrimSpace(p.text) == "":
		return &schema.Error{Message: "the schema is empty"}
	case protoStart.MatchString(p.text):
		return &schema.Error{Message: "this looks like a .proto file, not an Avro schema: set the schema type to PROTOBUF"}
	case idlStart.MatchString(p.text):
		return &schema.Error{Message: "this looks like Avro IDL: convert it to a JSON schema file (.avsc) first"}
	default:
		return err
	}
	p.schema.Root, err = p.node(top, "")
	if (err != nil || p.schema.Root.Kind == 0) && looksLikeJSONSchema(top) {
		return p.errorAt(top, "this looks like a JSON Schema, not an Avro schema: set the schema type to JSON")
	}
	return err
}

func looksLikeJSONSchema(top *jsontree.Value) bool {
	kind, _ := top.StringMember("type")
	if kind == "object" || kind == "integer" || kind == "number" {
		return true
	}
	for _, keyword := range []string{"$schema", "$ref", "properties", "oneOf", "anyOf", "allOf"} {
		if top.Member(keyword) != nil && top.Member("name") == nil {
			return true
		}
	}
	return false
}

func (p *parser) checkNames() error {
	for _, use := range p.earlyUses {
		if use.node.Kind == 0 {
			return p.errorAt(use.at, "unknown type %q: %s", use.at.Text, unknownTypeHint(use.at.Text, use.node.Name))
		}
	}
	for _, again := range p.redefinitions {
		if !p.opts.Lenient && !sameDefinition(p.lookup(again.node.Name), again.node) {
			return p.errorAt(again.at, "the type %q is already defined differently: rename one, or use the first by its name", again.node.Name)
		}
	}
	return nil
}

func unknownTypeHint(written, fullName string) string {
	switch lower := strings.ToLower(written); {
	case lower == "array" || lower == "map" || lower == "record" || lower == "enum" || lower == "fixed":
		return fmt.Sprintf(`write it as an object of its own, like "type": {"type": %q, ...}`, lower)
	case primitiveNamed(lower) != nil:
		return fmt.Sprintf("write %q", lower)
	default:
		return fmt.Sprintf("use a primitive (%s), define %q, or add a reference to the schema that does",
			strings.Join(kindNames[Null:String+1], ", "), fullName)
	}
}

func (p *parser) checkDefaults() error {
	e := defaultEncoder{json: p.json, budget: 1<<20 + 16*len(p.text)}
	for _, d := range p.defaults {
		e.buf = e.buf[:0]
		d.field.defaultFault = e.field(d.field, d.value)
		if d.field.defaultFault >= wrongType && !p.opts.Lenient {
			return p.errorAt(d.value, "invalid default %.80s for the field %q of type %s: %v",
				d.field.Default, d.field.Name, d.field.Type, d.field.DefaultError())
		}
	}
	return nil
}

func (p *parser) finish() (*Schema, error) {
	s := p.schema
	s.text = printer{imports: s.imports}.print(s.Root, p.text)
	// The print defines each type where it is first used, and must be readable in its turn.
	if len(p.earlyUses) > 0 || s.imports != nil {
		if _, err := p.json.Parse(s.text, p.opts.Depth()); err != nil {
			return nil, &schema.Error{Message: fmt.Sprintf(
				"with each type defined at its first use, the schema nests deeper than the limit of %d levels", p.opts.Depth())}
		}
	}
	// Each import brought its own version of a type. Going through the print leaves one.
	if p.importsConflict {
		whole, err := Parse(s.Render("resolved"), schema.Options{Lenient: true, MaxDepth: math.MaxInt})
		if err != nil {
			return nil, err
		}
		s.Root = whole.Root
	}
	return s, nil
}
