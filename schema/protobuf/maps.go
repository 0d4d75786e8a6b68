package protobuf

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// A descriptor spells a map as a list of a nested entry message, and so does the text that
// Confluent's Java client prints from one. An entry that is written out takes up a message
// index, and the entry behind a map<> does not.

type foldMode bool

const (
	everyEntry foldMode = true
	// trailingEntries are those that no message follows, so that no index depends on them.
	trailingEntries foldMode = false
)

// foldMapEntries rewrites entries as map<>. It returns the tree itself if there is none.
func foldMapEntries(tree *node, mode foldMode) *node { return fold(tree, tree.pkg(), mode) }

func fold(scope *node, name protoreflect.FullName, mode foldMode) *node {
	children, copied := scope.children, false
	replace := func(i int, n *node) {
		if !copied {
			children, copied = slices.Clone(children), true
		}
		children[i] = n
	}
	var users map[string]int // the position of the repeated field that each entry name would belong to
	followed := false
	for i, child := range slices.Backward(scope.children) {
		if key, value := entryFields(child); key != nil && (mode == everyEntry || !followed) {
			if users == nil {
				users = entryUsers(scope, name)
			}
			if user, ok := users[child.name]; ok {
				field := *children[user]
				field.label, field.key, field.typ = "", key.typ, value.typ
				replace(user, &field)
				replace(i, nil)
				delete(users, child.name)
				continue
			}
		}
		if child.declaresMessage() {
			followed = true
			inner := name
			if !child.isBlock() {
				inner = name.Append(protoreflect.Name(child.name))
			}
			if folded := fold(child, inner, mode); folded != child {
				replace(i, folded)
			}
		}
	}
	if !copied {
		return scope
	}
	return scope.with(slices.DeleteFunc(children, func(n *node) bool { return n == nil }))
}

var mapKeyTypes = strings.Fields("string int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool")

// entryFields returns the key and value of a well-formed entry, or nil.
func entryFields(n *node) (key, value *node) {
	if n.kind != messageNode || len(n.children) != 3 || optionValue(n.children, "map_entry") != "true" {
		return nil, nil
	}
	for _, f := range n.children {
		switch {
		case f.kind != fieldNode || f.key != "" || f.label != "" && f.label != "optional":
		case f.name == "key" && f.number == 1 && slices.Contains(mapKeyTypes, f.typ):
			key = f
		case f.name == "value" && f.number == 2:
			value = f
		}
	}
	if value == nil {
		return nil, nil
	}
	return key, value
}

func entryUsers(message *node, name protoreflect.FullName) map[string]int {
	users := map[string]int{}
	for i, f := range message.children {
		if f.kind == fieldNode && f.label == "repeated" {
			entry := entryName(f.name)
			if full := "." + string(name) + "." + entry; full == f.typ || strings.HasSuffix(full, "."+f.typ) {
				users[entry] = i
			}
		}
	}
	return users
}

func entryName(field string) string { return jsonName("_"+field) + "Entry" }

// jsonName returns the name that a field has in JSON unless it sets another.
func jsonName(field string) string {
	if !strings.Contains(field, "_") {
		return field
	}
	name := make([]byte, 0, len(field))
	for i, c := range []byte(field) {
		if i > 0 && field[i-1] == '_' && 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
		}
		if c != '_' {
			name = append(name, c)
		}
	}
	return string(name)
}

// arrange puts compiled messages at the indexes that they have in the tree, with the entries behind map<> last.
func arrange(messages []*descriptorpb.DescriptorProto, scope *node) {
	if len(messages) == 0 {
		return
	}
	unplaced := make(map[string]*descriptorpb.DescriptorProto, len(messages))
	for _, m := range messages {
		unplaced[m.GetName()] = m
	}
	ordered := make([]*descriptorpb.DescriptorProto, 0, len(messages))
	for _, n := range scope.members() {
		if m := unplaced[n.name]; m != nil && n.declaresMessage() {
			delete(unplaced, n.name)
			arrange(m.GetNestedType(), n)
			ordered = append(ordered, m)
		}
	}
	placed := make(map[*descriptorpb.DescriptorProto]bool, len(ordered))
	for _, m := range ordered {
		placed[m] = true
	}
	for _, m := range messages {
		if !placed[m] {
			ordered = append(ordered, m)
		}
	}
	copy(messages, ordered)
}
