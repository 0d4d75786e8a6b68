// Package protobuf parses, prints and fingerprints Protobuf schemas, given as .proto text or as
// a FileDescriptorProto in base64.
//
// A text is read into a small syntax tree, which is what gets printed, and compiled by
// protocompile into a descriptor, which is what gets compared and decoded with.
package protobuf

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/internal/lazy"
)

// fileName is the path of every parsed file. A schema does not know under which paths it is imported.
const fileName = "default"

// Schema is one parsed .proto file. It never changes and is safe for concurrent use.
type Schema struct {
	// source is the text that tree was read from.
	source         string
	fromDescriptor bool
	hyphenated     bool
	name           string
	// tree and compiled are nil after shrink.
	tree *node

	references []dependency
	// overrides says that some reference, at any depth, has the path of a built-in file.
	overrides bool
	// imported are the files that import statements name, and exported those of them that are public.
	imported, exported []dependency

	// compiled and file are nil if unusable is set. If repaired, they hold only what decides the wire format.
	compiled *descriptorpb.FileDescriptorProto
	file     protoreflect.FileDescriptor
	repaired bool
	unusable error

	text, normalized lazy.Value[string]
	serialized       lazy.Value[string]
	fingerprint      lazy.Value[schema.Fingerprint]
	symbols          lazy.Value[symbols]
	places           lazy.Value[map[protoreflect.FullName]place]
	types            lazy.Value[*Types]
}

// File returns the descriptor, or nil if Unusable says why there is none. Fields lead to the
// descriptors of imported types, but the file's own Path and Imports mean nothing.
func (s *Schema) File() protoreflect.FileDescriptor { return s.file }

// Unusable returns why a leniently parsed text has no descriptor, or nil if it has one.
func (s *Schema) Unusable() error { return s.unusable }

// Type returns schema.Protobuf.
func (s *Schema) Type() schema.Type { return schema.Protobuf }

// Name returns the full name of the first message, or "".
func (s *Schema) Name() string { return s.name }

func (s *Schema) firstMessage() string {
	for _, n := range s.tree.children {
		if n.kind == messageNode {
			return s.unmask(string(s.tree.pkg().Append(protoreflect.Name(n.name))))
		}
	}
	return ""
}

// Text returns the canonical print, which has no comments.
func (s *Schema) Text() string { return s.text.Get(s.printed) }

func (s *Schema) printed() string { return s.unmask(printFile(s.tree)) }

// Normalized returns the print with full type names, maps as map<>, and all but the types sorted.
func (s *Schema) Normalized() string {
	return s.normalized.Get(func() string { return s.unmask(printFile(s.whole().normalTree())) })
}

// Render returns the file as a descriptor in base64 ("serialized"), or as text without
// extensions and other than Confluent's custom options ("ignore_extensions").
func (s *Schema) Render(format string) string {
	switch {
	case format == "ignore_extensions":
		return s.unmask(printFile(withoutExtensions(s.whole().tree)))
	case format == "serialized" && s.file != nil:
		return s.serialized.Get(func() string {
			// What was compiled can be marshaled.
			encoded, _ := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(s.whole().compiled)
			return base64.StdEncoding.EncodeToString(encoded)
		})
	}
	return ""
}

// Fingerprint is equal for two schemas with the same normalized form and the same message indexes.
func (s *Schema) Fingerprint() schema.Fingerprint {
	return s.fingerprint.Get(func() schema.Fingerprint {
		hash := sha256.New()
		_, _ = io.WriteString(hash, s.Normalized())
		if s.file != nil {
			for m := range Messages(s.file) {
				if m.Index() > 0 && m.Parent().(messageHolder).Messages().Get(m.Index()-1).IsMapEntry() {
					fmt.Fprintf(hash, "\x00%s=%d", m.FullName(), m.Index())
				}
			}
		}
		return schema.Fingerprint(hash.Sum(nil))
	})
}

func (s *Schema) unmask(text string) string {
	if s.hyphenated {
		return strings.ReplaceAll(text, hyphenMask, "-")
	}
	return text
}
