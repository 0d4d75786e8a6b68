package protobuf

import (
	"bytes"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/schema/protobuf"
)

// scope is a file or a message.
type scope interface {
	Messages() protoreflect.MessageDescriptors
	Enums() protoreflect.EnumDescriptors
	Extensions() protoreflect.ExtensionDescriptors
}

// declarations pairs the types that two scopes of the files themselves declare.
func (c *comparison) declarations(w, r scope, confluent bool) {
	var groups map[message]bool
	if w.Messages().Len() > 0 {
		groups = groupsOf(w)
	}
	for i := range w.Messages().Len() {
		written := w.Messages().Get(i)
		wanted := messageNamed(r, written.Name())
		switch {
		case written.IsMapEntry():
		case wanted != nil:
			if written.Index() != wanted.Index() {
				c.note(&messageMoved, finding{written: written, wanted: wanted, old: indexText(written), new: indexText(wanted)})
			}
			compared := confluent && !groups[written]
			c.roots = append(c.roots, pair{written: written, wanted: wanted, confluent: compared})
			c.declared[[2]message{written, wanted}] = compared
			c.declarations(written, wanted, compared)
		case confluent && !groups[written]: // a group goes with its field
			c.removedMessage(w, r, written)
		}
	}
	for i := range w.Enums().Len() {
		written := w.Enums().Get(i)
		if wanted := r.Enums().ByName(written.Name()); wanted == nil {
			c.note(&enumRemoved, finding{written: written})
		} else if !c.opts.Brief {
			c.declaredEnums = append(c.declaredEnums, [2]enum{written, wanted})
		}
	}
	if !c.opts.Brief {
		c.addedTypes(w, r)
	}
}

func (c *comparison) removedMessage(w, r scope, written message) {
	f := finding{written: written, old: localName(written), confluent: "MESSAGE_REMOVED"}
	if i := written.Index(); i < r.Messages().Len() {
		if successor := r.Messages().Get(i); !successor.IsMapEntry() && messageNamed(w, successor.Name()) == nil {
			f.wanted, f.new = successor, localName(successor)
			c.note(&messageRenamed, f)
			c.roots = append(c.roots, pair{written: written, wanted: successor})
			return
		}
	}
	c.note(&messageRemoved, f)
}

func (c *comparison) addedTypes(w, r scope) {
	for i := range r.Messages().Len() {
		if wanted := r.Messages().Get(i); !wanted.IsMapEntry() && messageNamed(w, wanted.Name()) == nil {
			c.note(&typeAdded, finding{wanted: wanted, other: "message"})
		}
	}
	for i := range r.Enums().Len() {
		if wanted := r.Enums().Get(i); w.Enums().ByName(wanted.Name()) == nil {
			c.note(&typeAdded, finding{wanted: wanted, other: "enum"})
		}
	}
}

// importedDeclarations covers the messages nested in an imported one. Confluent compares them even if no field uses them.
func (c *comparison) importedDeclarations(p *pair) {
	if p.written.Messages().Len() == 0 {
		return
	}
	groups := groupsOf(p.written)
	for i := range p.written.Messages().Len() {
		written := p.written.Messages().Get(i)
		if written.IsMapEntry() || groups[written] {
			continue
		}
		if wanted := messageNamed(p.wanted, written.Name()); wanted != nil {
			c.roots = append(c.roots, pair{written: written, wanted: wanted, confluent: true, unused: true})
		} else {
			c.note(&importedMessageRemoved, finding{in: p, written: written, old: localName(written), confluent: "MESSAGE_REMOVED"})
		}
	}
}

func messageNamed(in scope, name protoreflect.Name) message {
	if m := in.Messages().ByName(name); m != nil && !m.IsMapEntry() {
		return m
	}
	return nil
}

// groupsOf returns the messages that the groups of a scope declare.
func groupsOf(in scope) (groups map[message]bool) {
	add := func(f field) {
		if isGroup(f) {
			if groups == nil {
				groups = map[message]bool{}
			}
			groups[f.Message()] = true
		}
	}
	for i := range in.Extensions().Len() {
		add(in.Extensions().Get(i))
	}
	if m, ok := in.(message); ok {
		for i := range m.Fields().Len() {
			add(m.Fields().Get(i))
		}
	}
	return groups
}

func isGroup(f field) bool {
	return f.Kind() == protoreflect.GroupKind && f.ParentFile().Syntax() == protoreflect.Proto2
}

// hidden reports whether Confluent's comparison passes over a field.
func hidden(f field) bool { return f.IsExtension() || isGroup(f) }

func indexText(m message) string { return fmt.Sprint("index ", protobuf.Indexes(m)) }

// annotations notes a change of options.
func (c *comparison) annotations(in *pair, written, wanted protoreflect.Descriptor) {
	if c.opts.Brief {
		return
	}
	encode := func(d protoreflect.Descriptor) []byte {
		encoded, _ := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(d.Options())
		if f, ok := d.(field); ok && f.HasJSONName() {
			encoded = append(encoded, f.JSONName()...)
		}
		return encoded
	}
	if !bytes.Equal(encode(written), encode(wanted)) {
		c.note(&optionsChanged, finding{in: in, written: written, wanted: wanted})
	}
}
