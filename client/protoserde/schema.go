package protoserde

import (
	"encoding/base64"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/client/internal/codec"
	compat "github.com/registryd/registryd/compat/protobuf"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro/wire"
	"github.com/registryd/registryd/schema/protobuf"
)

type language struct{}

func (language) Type() schema.Type { return schema.Protobuf }

func (language) Parse(text string, options schema.Options) (schema.Schema, error) {
	return protobuf.Parse(text, options)
}

func (language) JSON(writer schema.Schema, _ wire.Limits) (codec.AppendJSON, error) {
	printer, err := compat.NewCodec(writer.(*protobuf.Schema), "")
	return func(dst, index, payload []byte) ([]byte, error) {
		return printer.ToJSON(dst, slices.Concat(index, payload))
	}, err
}

// sourceOf parses a compiled-in file and, once each, the imports that the registry does not have built in.
func sourceOf(file protoreflect.FileDescriptor, done map[string]*codec.Source) (*codec.Source, error) {
	if source, ok := done[file.Path()]; ok {
		return source, nil
	}
	source, options := &codec.Source{}, schema.Options{Lenient: true}
	for i := range file.Imports().Len() {
		imported := file.Imports().Get(i)
		// A placeholder is a file that the program does not link, such as one that only declares options.
		if protobuf.BuiltIn(imported.Path()) || imported.IsPlaceholder() {
			continue
		}
		inner, err := sourceOf(imported.FileDescriptor, done)
		if err != nil {
			return nil, err
		}
		source.Imports = append(source.Imports, codec.Import{Name: imported.Path(), Source: inner})
		options.Imports = append(options.Imports, schema.Import{Name: imported.Path(), Schema: inner.Schema})
	}
	descriptor, err := proto.Marshal(protodesc.ToFileDescriptorProto(file))
	if err != nil {
		return nil, err
	}
	if source.Schema, err = protobuf.Parse(base64.StdEncoding.EncodeToString(descriptor), options); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path(), err)
	}
	if hasMap(file) {
		// A descriptor declares a message for each map, which shifts the indexes. The .proto
		// file does not, and confluent-kafka-go cannot parse a text that does.
		source.Alternatives = []string{source.Schema.Normalized(), source.Schema.Text()}
		if source.Schema, err = protobuf.Parse(source.Schema.Normalized(), options); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path(), err)
		}
	}
	done[file.Path()] = source
	return source, nil
}

func hasMap(file protoreflect.FileDescriptor) bool {
	for m := range protobuf.Messages(file) {
		for i := range m.Fields().Len() {
			if m.Fields().Get(i).IsMap() {
				return true
			}
		}
	}
	return false
}

// message is a message as one schema declares it.
type message struct {
	schema     *protobuf.Schema
	descriptor protoreflect.MessageDescriptor
}

// find fails with ErrWrongType if the schema has no message of that name.
func find(s schema.Schema, name protoreflect.FullName) (message, error) {
	file := s.(*protobuf.Schema)
	if err := file.Unusable(); err != nil {
		return message{}, err
	}
	descriptor, err := file.Message("." + string(name))
	if err != nil || descriptor.FullName() != name {
		return message{}, fmt.Errorf("%w: its schema has %s, and no %s", codec.ErrWrongType, file.Name(), name)
	}
	return message{file, descriptor}, nil
}

func (m message) index() []byte { return protobuf.AppendIndexes(nil, m.descriptor) }

// readableAs judges this message alone, so changes elsewhere in its file do not count.
func (m message) readableAs(reader message) error {
	result := compat.CompareMessages(m.schema, reader.schema, m.descriptor, reader.descriptor, report.Options{})
	if result.Verdict == report.Incompatible {
		return codec.Incompatible(&report.IncompatibleError{Report: result})
	}
	return nil
}

// checkDeclared fails for a field of own that a given schema lacks, as that schema's readers would never see it.
func checkDeclared(own, given protoreflect.MessageDescriptor, seen map[protoreflect.FullName]bool) error {
	if own == nil || given == nil || seen[own.FullName()] {
		return nil
	}
	seen[own.FullName()] = true
	for i := range own.Fields().Len() {
		field := own.Fields().Get(i)
		declared := given.Fields().ByNumber(field.Number())
		if declared == nil {
			return fmt.Errorf("%s would be lost: the schema has no field number %d", field.FullName(), field.Number())
		}
		if err := checkDeclared(field.Message(), declared.Message(), seen); err != nil {
			return err
		}
	}
	return nil
}
