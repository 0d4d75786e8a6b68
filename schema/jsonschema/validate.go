package jsonschema

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema"
)

// ValidationError says where and why a document breaks its schema.
type ValidationError struct {
	// Path leads to the value, such as "$.lines[2].sku".
	Path    string
	Message string
}

func (e *ValidationError) Error() string { return e.Path + ": " + e.Message }

// Validate checks a document. One that is JSON but breaks the schema gets a *ValidationError.
func (s *Schema) Validate(doc []byte) error {
	parser := jsontree.NewParser()
	defer parser.Release()
	v, err := ReadDocument(parser, doc)
	if err != nil {
		return err
	}
	return s.ValidateValue(v, len(doc))
}

// maxDocumentValues bounds the memory that one document takes.
const maxDocumentValues = 4_000_000

// ReadDocument parses a record, which unlike a schema file may have no comment or byte order mark.
func ReadDocument(parser *jsontree.Parser, doc []byte) (*jsontree.Value, error) {
	text := string(doc)
	parser.MaxValues = maxDocumentValues
	v, err := parser.Parse(text, schema.DefaultMaxDepth)
	if err != nil {
		return nil, fmt.Errorf("reading the document: %w", err)
	}
	mayHaveExtras := strings.HasPrefix(text, "\ufeff") || strings.Contains(text, "//") || strings.Contains(text, "/*")
	if mayHaveExtras && !jsontext.Value(doc).IsValid(jsontext.AllowDuplicateNames(true)) {
		return nil, errors.New("reading the document: JSON has no comments and no byte order mark")
	}
	return v, nil
}

// ValidateValue checks a parsed document. Its size in bytes sets how much work that may take.
func (s *Schema) ValidateValue(v *jsontree.Value, size int) error {
	c := s.Checker(size)
	valid, err := c.Accepts(s.Root, v)
	if err != nil {
		return fmt.Errorf("the document cannot be validated: %w", err)
	}
	if valid {
		return nil
	}
	path, _ := pathTo(v, c.failure.value)
	return &ValidationError{Path: "$" + path, Message: c.failure.message()}
}

// Checker returns a checker with ample steps for one document of that many bytes.
func (s *Schema) Checker(size int) Checker {
	return Checker{Steps: 1<<20 + 4*size*min(len(s.Nodes), 1<<10)}
}

func pathTo(from, target *jsontree.Value) (string, bool) {
	for i := range from.Items {
		item := &from.Items[i]
		if rest, found := pathTo(item, target); found && from.Kind == jsontree.Object {
			return "." + item.Key + rest, true
		} else if found {
			return "[" + strconv.Itoa(i) + "]" + rest, true
		}
	}
	return "", from == target
}

// failure is a keyword that a value breaks. It is put into words only if it decides the outcome.
type failure struct {
	node    *Node
	value   *jsontree.Value
	keyword string
	// name is the property concerned, and depth how far inside the document the value is.
	name  string
	depth int
}

func (f failure) message() string {
	switch f.keyword {
	case "false":
		return "no value is allowed here"
	case "type":
		return fmt.Sprintf("got %s, want %s", TypeOf(f.value), f.node.Types)
	case "required":
		return fmt.Sprintf("the required property %q is missing", f.name)
	case "dependencies":
		return fmt.Sprintf("the property %q is missing, and another one depends on it", f.name)
	case "additionalProperties":
		return fmt.Sprintf("the property %q is not allowed", f.name)
	case "propertyNames":
		return fmt.Sprintf("the name %q does not match propertyNames", f.name)
	case "uniqueItems":
		return "the items are not unique"
	case "contains":
		return "too few or too many items match contains"
	case "not":
		return Excerpt(f.value) + " matches the schema under not"
	case "anyOf":
		return Excerpt(f.value) + " matches no branch"
	case "oneOf":
		return Excerpt(f.value) + " matches more than one branch of oneOf"
	default:
		return fmt.Sprintf("%s breaks %q: %s", Excerpt(f.value), f.keyword, Excerpt(f.node.Source.Member(f.keyword)))
	}
}
