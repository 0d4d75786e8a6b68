package jsonserde

import (
	"fmt"

	"github.com/registryd/registryd/schema/jsonschema"
)

// fit checks a Go type, by its derived schema, against a given schema. It looks for the mistakes
// that validating each record would miss or find late, and leaves combinators to that.
type fit struct {
	readOnly bool
	seen     map[[2]*jsonschema.Node]bool
}

func (f fit) check(own, given *jsonschema.Node, path string) error {
	if own == nil || given == nil {
		return nil
	}
	own, given = notNull(own), notNull(given)
	if f.seen[[2]*jsonschema.Node{own, given}] {
		return nil
	}
	f.seen[[2]*jsonschema.Node{own, given}] = true

	if own.Types != 0 && given.Types != 0 && own.Types&given.Types == 0 {
		return fmt.Errorf("%s: the Go type is %v and the schema's is %v", path, own.Types, given.Types)
	}
	// The schema lists all that the object may hold, unless a pattern or another subschema adds to it.
	listed := len(given.Properties) > 0 && len(given.PatternProperties) == 0 &&
		(given.AdditionalProperties == nil || given.AdditionalProperties.Never || given.AdditionalProperties.Unconstrained())
	for range given.InPlace() {
		listed = false
	}
	for _, property := range own.Properties {
		declared := given.Property(property.Name)
		if declared == nil && listed {
			return fmt.Errorf("%s.%s: the schema has no such property", path, property.Name)
		}
		if err := f.check(property.Schema, declared, path+"."+property.Name); err != nil {
			return err
		}
	}
	if isStruct := own.AdditionalProperties != nil && own.AdditionalProperties.Never; isStruct && !f.readOnly {
		for _, name := range given.Required {
			if own.Property(name) == nil {
				return fmt.Errorf("%s has no field for the required property %q", path, name)
			}
		}
	}
	return f.check(own.Rest, given.Rest, path+"[]")
}

// notNull looks through a reference, and through a choice between null and one other schema.
func notNull(n *jsonschema.Node) *jsonschema.Node {
	n = n.Target()
	for _, choice := range [][]*jsonschema.Node{n.AnyOf, n.OneOf} {
		for i := range choice {
			if len(choice) == 2 && choice[i].Types == jsonschema.Null {
				return choice[1-i].Target()
			}
		}
	}
	return n
}
