package protobuf

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/internal/lazy"
)

// Parse reads .proto text, or a FileDescriptorProto in base64. Errors are *schema.Error.
//
// Without opts.Lenient it refuses what protoc refuses, except for the map entries and option
// names that Confluent's Java client prints. With it, any text in .proto syntax passes whose field types resolve.
func Parse(text string, opts schema.Options) (_ *Schema, err error) {
	defer recoverInto(&err)
	s := &Schema{source: strings.TrimPrefix(text, byteOrderMark)}
	if err := s.refer(opts.Imports); err != nil {
		return nil, err
	}
	if file := decodeDescriptor(s.source); file != nil {
		s.fromDescriptor = true
		if s.source, err = s.descriptorText(file); err != nil {
			return nil, s.explain(err)
		}
	}
	if err := s.parse(opts); err != nil {
		return nil, s.explain(err)
	}
	s.name = s.firstMessage()
	if opts.Lenient {
		s.shrink()
	}
	return s, nil
}

// shrink drops what only printing needs. Stored schemas are kept by the thousand, and mostly compared.
func (s *Schema) shrink() {
	s.text.Get(func() string {
		if text := s.printed(); text != s.source {
			return text
		}
		return s.source
	})
	s.Fingerprint()
	s.tree, s.compiled, s.normalized = nil, nil, lazy.Value[string]{}
}

// whole returns the schema with what shrink dropped, by parsing it again.
func (s *Schema) whole() *Schema {
	if s.tree != nil {
		return s
	}
	again := &Schema{source: s.source, fromDescriptor: s.fromDescriptor, hyphenated: s.hyphenated, references: s.references, overrides: s.overrides}
	return must(again, again.parse(schema.Options{Lenient: true, MaxDepth: math.MaxInt}))
}

func (s *Schema) parse(opts schema.Options) error {
	file, err := readSyntax(s.source, opts.Depth())
	if err != nil && opts.Lenient && !strings.Contains(s.source, hyphenMask) {
		masked := maskHyphens(s.source)
		if file, _ = readSyntax(masked, opts.Depth()); file != nil {
			s.source, s.hyphenated, err = masked, true, nil
		}
	}
	if err != nil {
		return err
	}
	s.tree = treeOf(file)
	if err := checkNameSizes(s.tree, len(s.source)); err != nil {
		return err
	}
	folded := foldMapEntries(s.tree, everyEntry)
	hasEntries := folded != s.tree
	s.tree = foldMapEntries(s.tree, trailingEntries)

	if err = s.resolveImports(file); err == nil {
		if hasEntries {
			err = s.compileReprint(folded)
		} else {
			err = s.compile(file)
		}
	}
	if err != nil && opts.Lenient && numbered(file) {
		return s.repair(folded)
	}
	return err
}

// numbered reports whether every field has a number.
func numbered(file *ast.FileNode) bool {
	return ast.Walk(file, &ast.SimpleVisitor{DoVisitFieldDeclNode: func(f ast.FieldDeclNode) error {
		if tag, _ := f.FieldTag().(*ast.UintLiteralNode); tag == nil {
			return errors.New("no number")
		}
		return nil
	}}) == nil
}

// compileReprint compiles a tree in place of the source, so its errors have no place.
func (s *Schema) compileReprint(tree *node) error {
	file, err := parseText(printFile(tree))
	if err == nil {
		err = s.compile(file)
	}
	return unplaced(err)
}

func unplaced(err error) error {
	if placed, ok := errors.AsType[reporter.ErrorWithPos](err); ok {
		return placed.Unwrap()
	}
	return err
}

// Scan returns the paths that a text imports, other than the built-in ones.
func Scan(text string) (links schema.Links, err error) {
	defer recoverInto(&err)
	s := &Schema{source: strings.TrimPrefix(text, byteOrderMark)}
	if file := decodeDescriptor(s.source); file != nil {
		links.Needs = file.GetDependency()
	} else {
		file, err := readSyntax(s.source, schema.DefaultMaxDepth)
		if err != nil {
			return links, s.explain(err)
		}
		for _, decl := range file.Decls {
			if statement, ok := decl.(*ast.ImportNode); ok {
				links.Needs = append(links.Needs, statement.Name.AsString())
			}
		}
	}
	links.Needs = slices.DeleteFunc(links.Needs, BuiltIn)
	return links, nil
}

const byteOrderMark = "\xef\xbb\xbf"

func readSyntax(text string, maxDepth int) (*ast.FileNode, error) {
	if err := cmp.Or(checkEncoding(text), checkNesting(text, maxDepth)); err != nil {
		return nil, err
	}
	return parseText(text)
}

func parseText(text string) (*ast.FileNode, error) {
	file, err := parser.Parse(fileName, strings.NewReader(text), reporter.NewHandler(nil))
	if err != nil {
		return nil, err
	}
	return file, nil
}

// explain turns any error into a *schema.Error, placed in the text that the user sent.
func (s *Schema) explain(err error) error {
	e, ok := errors.AsType[*schema.Error](err)
	if !ok {
		// The runtime varies the space after its prefix on purpose.
		e = &schema.Error{Message: strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:"))}
	}
	if placed, ok := errors.AsType[reporter.ErrorWithPos](err); ok {
		e.Message = placed.Unwrap().Error()
		if at := placed.GetPosition(); at.Line > 0 {
			e = schema.ErrorAt(s.source, at.Offset, e.Message)
		}
	}
	e.Message = s.unmask(strings.ReplaceAll(e.Message, " at "+fileName+":", " at "))
	if s.fromDescriptor {
		return &schema.Error{Message: "in the descriptor: " + e.Message}
	}
	return e
}

// recoverInto stands in for the recovery of protocompile's Compiler, whose stages are called directly here.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = &schema.Error{Message: fmt.Sprintf("the Protobuf compiler cannot read this text: %v", cause)}
	}
}
