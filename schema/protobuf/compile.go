package protobuf

import (
	"slices"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/linker"
	"github.com/bufbuild/protocompile/options"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

// compile applies protoc's rules, and those of the Go runtime.
func (s *Schema) compile(file *ast.FileNode) error {
	types := visible(s.imported)
	if err := checkRedefinitions(file, s.tree.pkg(), types); err != nil {
		return err
	}
	anchorOptionNames(file, s.tree.pkg(), types)
	handler := reporter.NewHandler(nil)
	parsed, err := parser.ResultFromAST(file, true, handler)
	if err != nil {
		return err
	}
	if err := link(parsed, types, handler); err != nil {
		return err
	}
	return s.adopt(parsed.FileDescriptorProto(), types)
}

// link shows protocompile all imports as one file. Its own handling of imports needs each under
// one path and as one object, and reads every file that they lead to again for each importer.
func link(parsed parser.Result, types *Types, handler *reporter.Handler) error {
	file := parsed.FileDescriptorProto()
	paths, public := file.Dependency, file.PublicDependency
	defer func() { file.Dependency, file.PublicDependency = paths, public }()
	file.Dependency, file.PublicDependency, file.WeakDependency = nil, nil, nil

	defer hideSyntheticOneofs(file)()
	if err := checkOneofs(file); err != nil {
		return err
	}

	var imports linker.Files
	table := &linker.Symbols{}
	if len(types.symbols) > 0 {
		file.Dependency, imports = []string{emptyFile.Path()}, linker.Files{&importedFile{emptyFile, types, ""}}
		for name := range types.packages {
			if err := table.Import(&importedFile{emptyFile, types, name}, handler); err != nil {
				return err
			}
		}
	}
	linked, err := linker.Link(parsed, imports, table, handler)
	if err != nil {
		return err
	}
	if _, err := options.InterpretOptions(linked, handler); err != nil {
		return err
	}
	return linked.ValidateOptions(handler, table)
}

// hideSyntheticOneofs takes out the oneof behind each optional field of proto3 until restore is
// called, because the linker goes through all of a message's fields for each oneof.
func hideSyntheticOneofs(file *descriptorpb.FileDescriptorProto) (restore func()) {
	var undo []func()
	eachMessage("", file.GetMessageType(), func(_ protoreflect.FullName, m *descriptorpb.DescriptorProto) {
		for _, f := range m.GetField() {
			if f.GetProto3Optional() && f.OneofIndex != nil {
				index, oneofs := f.OneofIndex, m.OneofDecl
				f.OneofIndex, m.OneofDecl = nil, oneofs[:len(oneofs)-1] // they come last
				undo = append(undo, func() { f.OneofIndex, m.OneofDecl = index, oneofs })
			}
		}
	})
	return func() {
		for _, step := range slices.Backward(undo) {
			step()
		}
	}
}

var emptyFile = must(protodesc.NewFile(&descriptorpb.FileDescriptorProto{Name: new("imports")}, nil))

// importedFile is a linker.File that declares nothing and finds every visible type.
type importedFile struct {
	protoreflect.FileDescriptor
	types *Types
	pkg   protoreflect.FullName
}

func (f *importedFile) Package() protoreflect.FullName      { return f.pkg }
func (f *importedFile) FindImportByPath(string) linker.File { return nil }

func (f *importedFile) FindDescriptorByName(name protoreflect.FullName) protoreflect.Descriptor {
	if f.types.packages[name] {
		return packageScope{name: name}
	}
	return f.types.symbols[name]
}

func (f *importedFile) FindExtensionByNumber(message protoreflect.FullName, number protoreflect.FieldNumber) protoreflect.ExtensionTypeDescriptor {
	if x := f.types.extensions[extensionKey{message, number}]; x != nil {
		return x.TypeDescriptor()
	}
	return nil
}

// packageScope is a package as the linker needs to see one: like a service, it holds names and is no type.
type packageScope struct {
	protoreflect.ServiceDescriptor
	name protoreflect.FullName
}

func (p packageScope) FullName() protoreflect.FullName { return p.name }

func checkRedefinitions(file *ast.FileNode, pkg protoreflect.FullName, types *Types) error {
	if len(types.symbols) == 0 {
		return nil
	}
	for _, decl := range file.Decls {
		var name *ast.IdentNode
		switch d := decl.(type) {
		case *ast.MessageNode:
			name = d.Name
		case *ast.EnumNode:
			name = d.Name
		default:
			continue
		}
		if full := pkg.Append(protoreflect.Name(name.Val)); types.symbols[full] != nil {
			return reporter.Errorf(file.NodeInfo(name), "%s is already defined in an imported file", full)
		}
	}
	return nil
}

// anchorOptionNames reads an option's name as a full one where the package would hide it. Confluent's
// Java client prints (confluent.field_meta) in package io.confluent.shop too, where protoc looks for it in vain.
func anchorOptionNames(file *ast.FileNode, pkg protoreflect.FullName, types *Types) {
	if len(types.extensions) == 0 {
		return
	}
	_ = ast.Walk(file, &ast.SimpleVisitor{DoVisitFieldReferenceNode: func(reference *ast.FieldReferenceNode) error {
		name, ok := reference.Name.(*ast.CompoundIdentNode)
		if !ok || reference.Open == nil || reference.Open.Rune != '(' || types.symbols[protoreflect.FullName(name.Val)] == nil {
			return nil
		}
		for scope := pkg; scope != ""; scope = scope.Parent() {
			if types.symbols[scope+"."+protoreflect.FullName(name.Val)] != nil {
				return nil
			}
			if string(scope.Name()) == name.Components[0].Val {
				name.Val = "." + name.Val
				break
			}
		}
		return nil
	}})
}

// adopt makes a file whose names are resolved the schema's own.
func (s *Schema) adopt(file *descriptorpb.FileDescriptorProto, types *Types) error {
	arrange(file.GetMessageType(), s.tree)
	eachField(file, func(_ protoreflect.FullName, f *descriptorpb.FieldDescriptorProto) {
		if f.GetJsonName() == jsonName(f.GetName()) {
			f.JsonName = nil
		}
	})
	runtime, err := runtimeFile(file, types)
	if err == nil {
		s.compiled, s.file = file, runtime
	}
	return err
}

// runtimeFile builds the Go runtime's descriptor, which unlike protocompile's finds a field in constant time.
// The runtime lets a file use the types of files with its own path, as all parsed files have.
func runtimeFile(file *descriptorpb.FileDescriptorProto, types *Types) (protoreflect.FileDescriptor, error) {
	own := &descriptorpb.FileDescriptorProto{
		Name: new(fileName), Package: file.Package, Syntax: file.Syntax, Edition: file.Edition, Options: file.Options,
		MessageType: file.MessageType, EnumType: file.EnumType, Extension: file.Extension, Service: file.Service,
	}
	for _, builtin := range types.builtin {
		own.Dependency = append(own.Dependency, builtin.Path())
	}
	return protodesc.NewFile(own, runtimeResolver{types.symbols})
}

type runtimeResolver struct{ symbols symbols }

func (r runtimeResolver) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	return builtins[path]().file, nil
}

func (r runtimeResolver) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	if d := r.symbols[name]; d != nil {
		return d, nil
	}
	return nil, protoregistry.NotFound
}

// eachMessage visits all messages under a scope, with their full names.
func eachMessage(scope protoreflect.FullName, messages []*descriptorpb.DescriptorProto, visit func(protoreflect.FullName, *descriptorpb.DescriptorProto)) {
	for _, m := range messages {
		name := scope.Append(protoreflect.Name(m.GetName()))
		visit(name, m)
		eachMessage(name, m.GetNestedType(), visit)
	}
}

// eachField visits all fields and extensions, with the scope that declares them.
func eachField(file *descriptorpb.FileDescriptorProto, visit func(protoreflect.FullName, *descriptorpb.FieldDescriptorProto)) {
	visitAll := func(scope protoreflect.FullName, fields []*descriptorpb.FieldDescriptorProto) {
		for _, f := range fields {
			visit(scope, f)
		}
	}
	pkg := protoreflect.FullName(file.GetPackage())
	visitAll(pkg, file.GetExtension())
	eachMessage(pkg, file.GetMessageType(), func(name protoreflect.FullName, m *descriptorpb.DescriptorProto) {
		visitAll(name, m.GetField())
		visitAll(name, m.GetExtension())
	})
}
