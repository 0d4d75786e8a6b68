package protobuf

import (
	"fmt"
	"iter"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/schema"
)

// dependency is a file under the path that it is imported by.
type dependency struct {
	path string
	*Schema
}

func (s *Schema) refer(imports []schema.Import) error {
	for _, reference := range imports {
		target, ok := reference.Schema.(*Schema)
		if !ok || target == nil {
			return &schema.Error{Message: fmt.Sprintf("the reference %q is not a Protobuf schema", reference.Name)}
		}
		s.references = append(s.references, dependency{reference.Name, target})
		s.overrides = s.overrides || target.overrides || BuiltIn(reference.Name)
	}
	return nil
}

// closure yields the given files and all that they lead to, nearest first and each path and file once.
func closure(from []dependency, next func(*Schema) []dependency) iter.Seq[dependency] {
	return func(yield func(dependency) bool) {
		seen := map[dependency]bool{}
		for queue := [][]dependency{from}; len(queue) > 0; queue = queue[1:] {
			for _, d := range queue[0] {
				if seen[d] {
					continue
				}
				if seen[d] = true; !yield(d) {
					return
				}
				if more := next(d.Schema); len(more) > 0 {
					queue = append(queue, more)
				}
			}
		}
	}
}

func referencesOf(s *Schema) []dependency { return s.references }
func importsOf(s *Schema) []dependency    { return s.imported }
func exportsOf(s *Schema) []dependency    { return s.exported }

// finder returns a function that finds the file at a path, or nil. It looks past the direct
// references only when it has to, so that a long chain of files costs no more than its length.
func (s *Schema) finder() func(path string) *Schema {
	known := make(map[string]*Schema, len(s.references))
	learn := func(d dependency) {
		if known[d.path] == nil {
			known[d.path] = d.Schema
		}
	}
	for _, d := range s.references {
		learn(d)
	}
	searched := false
	return func(path string) *Schema {
		if known[path] == nil && !searched && (s.overrides || !BuiltIn(path)) {
			searched = true
			for d := range closure(s.references, referencesOf) {
				learn(d)
			}
		}
		if known[path] == nil && BuiltIn(path) {
			return builtins[path]()
		}
		return known[path]
	}
}

// resolveImports finds the files that import statements name, and reports the first that is missing.
func (s *Schema) resolveImports(file *ast.FileNode) (missing error) {
	find := s.finder()
	for _, decl := range file.Decls {
		statement, ok := decl.(*ast.ImportNode)
		if !ok {
			continue
		}
		path := statement.Name.AsString()
		if d := (dependency{path, find(path)}); d.Schema != nil {
			if s.imported = append(s.imported, d); statement.Public != nil {
				s.exported = append(s.exported, d)
			}
		} else if missing == nil {
			missing = reporter.Errorf(file.NodeInfo(statement.Name),
				"the import %q is not built in and no reference has that name: register that file and add a reference to it", path)
		}
	}
	return missing
}

// symbols are messages, enums and extensions by their full names.
type symbols map[protoreflect.FullName]protoreflect.Descriptor

type messageHolder interface {
	Messages() protoreflect.MessageDescriptors
	Enums() protoreflect.EnumDescriptors
	Extensions() protoreflect.ExtensionDescriptors
}

func (table symbols) declare(holder messageHolder) symbols {
	for i := range holder.Enums().Len() {
		table[holder.Enums().Get(i).FullName()] = holder.Enums().Get(i)
	}
	for i := range holder.Extensions().Len() {
		table[holder.Extensions().Get(i).FullName()] = holder.Extensions().Get(i)
	}
	for i := range holder.Messages().Len() {
		m := holder.Messages().Get(i)
		table[m.FullName()] = m
		table.declare(m)
	}
	return table
}

func (s *Schema) declared() symbols {
	return s.symbols.Get(func() symbols {
		if s.file == nil {
			return nil
		}
		return symbols{}.declare(s.file)
	})
}
