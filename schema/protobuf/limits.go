package protobuf

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/registryd/registryd/schema"
)

const (
	// maxNameParts bounds dotted names: an option's name nests values as brackets do.
	maxNameParts = 200
	maxOneofs    = 2000
	// hyphenMask stands for a hyphen in a name, which Confluent allows and no descriptor can hold.
	hyphenMask = "_x2d_"
)

// code yields the offset and value of each byte outside comments and strings.
func code(text string) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '"' || c == '\'':
				for i++; i < len(text) && text[i] != c && text[i] != '\n'; i++ {
					if text[i] == '\\' {
						i++
					}
				}
			case c == '/' && strings.HasPrefix(text[i:], "//"):
				i = lastOf(text, i+2, "\n")
			case c == '/' && strings.HasPrefix(text[i:], "/*"):
				i = lastOf(text, i+2, "*/")
			case !yield(i, c):
				return
			}
		}
	}
}

// lastOf returns the offset of the last byte of the next end mark, or the text's length.
func lastOf(text string, from int, end string) int {
	if i := strings.Index(text[from:], end); i >= 0 {
		return from + i + len(end) - 1
	}
	return len(text)
}

// checkEncoding refuses the bytes that protocompile would silently replace in a string.
func checkEncoding(text string) error {
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(r)) {
			return schema.ErrorAt(text, i, "the text is not UTF-8: save the file in that encoding")
		}
	}
	return nil
}

// checkNesting runs before protocompile, which spends about a kilobyte on each level of nesting.
func checkNesting(text string, maxDepth int) error {
	depth, dots := 0, 0
	for i, c := range code(text) {
		switch c {
		case '{', '[', '<', '(':
			if depth++; depth > maxDepth {
				return schema.ErrorAt(text, i, fmt.Sprintf("brackets nest deeper than the depth limit of %d", maxDepth))
			}
		case '}', ']', '>', ')':
			depth = max(depth-1, 0)
		case '.':
			if dots++; dots >= maxNameParts {
				return schema.ErrorAt(text, i, fmt.Sprintf("a name has more parts than the limit of %d", maxNameParts))
			}
		}
		switch c {
		case ';', '=', ',', ':', '{', '[':
			dots = 0
		}
	}
	return nil
}

// checkNameSizes refuses a file whose full names dwarf it, as many fields under one huge name would.
func checkNameSizes(tree *node, textSize int) error {
	var total func(n *node, prefix int) int
	total = func(n *node, prefix int) int {
		prefix += len(n.name)
		sum := prefix
		for _, child := range n.children {
			sum += total(child, prefix)
		}
		return sum
	}
	if total(tree, 0) > 1<<20+32*textSize {
		return errors.New("the full names of the file's elements exceed the limit of 32 times its size: shorten the package or the names of messages")
	}
	return nil
}

// checkOneofs bounds the linker's work, which is a message's fields times its oneofs.
func checkOneofs(file *descriptorpb.FileDescriptorProto) (err error) {
	eachMessage("", file.GetMessageType(), func(name protoreflect.FullName, m *descriptorpb.DescriptorProto) {
		if len(m.GetOneofDecl()) > maxOneofs {
			err = fmt.Errorf("the message %s has more oneofs than the limit of %d", name, maxOneofs)
		}
	})
	return err
}

func maskHyphens(text string) string {
	var masked strings.Builder
	done, inName, inNumber := 0, false, false
	for i, c := range code(text) {
		switch {
		case c == '-' && inName:
			masked.WriteString(text[done:i] + hyphenMask)
			done = i + 1
		case '0' <= c && c <= '9':
			inNumber = !inName
		case c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z':
			inName = !inNumber
		default:
			inName, inNumber = false, inNumber && c == '.'
		}
	}
	return masked.String() + text[done:]
}
