package protobuf

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/registryd/registryd/schema/internal/lazy"
)

// Types is what a set of files declares. It is the resolver that the Protobuf runtime needs
// for extensions and for google.protobuf.Any. Where two files declare a name, the nearer wins.
type Types struct {
	symbols    symbols
	extensions map[extensionKey]protoreflect.ExtensionType
	byMessage  lazy.Value[map[protoreflect.FullName][]protoreflect.FieldDescriptor]
	packages   map[protoreflect.FullName]bool
	// builtin are the linked-in descriptors among the files.
	builtin []protoreflect.FileDescriptor
	// incomplete says that some file has no descriptor.
	incomplete bool
}

type extensionKey struct {
	message protoreflect.FullName
	number  protoreflect.FieldNumber
}

// Types returns the types of the file and of all that it imports, at any depth.
func (s *Schema) Types() *Types {
	return s.types.Get(func() *Types { return typesOf(closure([]dependency{{Schema: s}}, importsOf)) })
}

// visible returns the types that a file with the given imports may use.
func visible(imports []dependency) *Types {
	if len(imports) == 0 {
		return &Types{}
	}
	return typesOf(closure(imports, exportsOf))
}

func typesOf(files iter.Seq[dependency]) *Types {
	t := &Types{symbols: symbols{}, extensions: map[extensionKey]protoreflect.ExtensionType{}, packages: map[protoreflect.FullName]bool{}}
	for d := range files {
		if d.file == nil {
			t.incomplete = true
			continue
		}
		if d.file.Path() != fileName && !slices.Contains(t.builtin, d.file) {
			t.builtin = append(t.builtin, d.file)
		}
		for name := d.file.Package(); name != ""; name = name.Parent() {
			t.packages[name] = true
		}
		for name, declared := range d.declared() {
			if t.symbols[name] != nil {
				continue
			}
			t.symbols[name] = declared
			if x, ok := declared.(protoreflect.ExtensionDescriptor); ok {
				t.addExtension(x)
			}
		}
	}
	return t
}

// addExtension settles a clash of numbers by name, so that the winner is the same in every run.
func (t *Types) addExtension(x protoreflect.ExtensionDescriptor) {
	key := extensionKey{x.ContainingMessage().FullName(), x.Number()}
	if rival := t.extensions[key]; rival == nil || x.FullName() < rival.TypeDescriptor().FullName() {
		t.extensions[key] = dynamicpb.NewExtensionType(x)
	}
}

// Extensions returns the extensions of a message, in order of number.
func (t *Types) Extensions(m protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	return t.byMessage.Get(func() map[protoreflect.FullName][]protoreflect.FieldDescriptor {
		byMessage := map[protoreflect.FullName][]protoreflect.FieldDescriptor{}
		for _, key := range slices.SortedFunc(maps.Keys(t.extensions), func(a, b extensionKey) int { return cmp.Compare(a.number, b.number) }) {
			byMessage[key.message] = append(byMessage[key.message], t.extensions[key].TypeDescriptor())
		}
		return byMessage
	})[m.FullName()]
}

// FindMessageByName returns the message with a full name.
func (t *Types) FindMessageByName(name protoreflect.FullName) (protoreflect.MessageType, error) {
	if m, ok := t.symbols[name].(protoreflect.MessageDescriptor); ok {
		return dynamicpb.NewMessageType(m), nil
	}
	return nil, protoregistry.NotFound
}

// FindMessageByURL returns the message that the type URL of an Any names.
func (t *Types) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	return t.FindMessageByName(protoreflect.FullName(url[strings.LastIndexByte(url, '/')+1:]))
}

// FindExtensionByName returns the extension with a full name.
func (t *Types) FindExtensionByName(name protoreflect.FullName) (protoreflect.ExtensionType, error) {
	if x, ok := t.symbols[name].(protoreflect.ExtensionDescriptor); ok {
		return t.FindExtensionByNumber(x.ContainingMessage().FullName(), x.Number())
	}
	return nil, protoregistry.NotFound
}

// FindExtensionByNumber returns the extension of a message that has a number.
func (t *Types) FindExtensionByNumber(message protoreflect.FullName, number protoreflect.FieldNumber) (protoreflect.ExtensionType, error) {
	if x := t.extensions[extensionKey{message, number}]; x != nil {
		return x, nil
	}
	return nil, protoregistry.NotFound
}
