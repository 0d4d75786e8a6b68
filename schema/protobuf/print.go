package protobuf

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// indentation is as deep as lines are indented, so that a print stays in proportion to its source.
const indentation = "                                                                "

type printer struct {
	strings.Builder
	depth int
}

func printFile(file *node) string {
	var p printer
	p.Grow(512)
	if file.label != "" {
		p.write(file.label, ";\n")
	}
	if file.name != "" {
		p.write("package ", file.name, ";\n")
	}
	if len(file.children) > 0 && p.Len() > 0 {
		p.write("\n")
	}
	p.declarations(file.children)
	return cmp.Or(p.String(), "\n")
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

func (p *printer) indent() { p.WriteString(indentation[:min(2*p.depth, len(indentation))]) }

// section is the place of a declaration among its siblings. Whatever declares a message stays
// in order with the messages, since records name their message by its position.
func (n *node) section() nodeKind {
	if n.declaresMessage() {
		return messageNode
	}
	return n.kind
}

func bySection(a, b *node) int { return cmp.Compare(a.section(), b.section()) }

func (p *printer) declarations(nodes []*node) {
	if !slices.IsSortedFunc(nodes, bySection) {
		nodes = bucketed(nodes)
	}
	for i, n := range nodes {
		if i > 0 && n.kind != publicImportNode && bySection(nodes[i-1], n) != 0 {
			p.write("\n")
		}
		p.indent()
		p.declaration(n)
		p.write("\n")
	}
}

func bucketed(nodes []*node) []*node {
	var buckets [fileNode][]*node
	for _, n := range nodes {
		buckets[n.section()] = append(buckets[n.section()], n)
	}
	return slices.Concat(buckets[:]...)
}

var keywords = [fileNode]string{
	messageNode: "message ", enumNode: "enum ", oneofNode: "oneof ", serviceNode: "service ",
	extendNode: "extend ", nestedExtendNode: "extend ", reservedNode: "reserved ", extensionsNode: "extensions ",
	importNode: "import ", publicImportNode: "import public ", optionNode: "option ", rpcNode: "rpc ",
}

func (p *printer) declaration(n *node) {
	p.write(keywords[n.kind])
	switch n.kind {
	case importNode, publicImportNode:
		p.write(quote(n.name))
	case optionNode:
		p.option(n)
	case reservedNode, extensionsNode:
		p.write(n.typ)
	case fieldNode, groupNode:
		if n.label != "" {
			p.write(n.label, " ")
		}
		p.write(n.typeText(), " ")
		fallthrough
	case enumValueNode:
		p.write(n.name, " = ", strconv.FormatInt(n.number, 10))
	case rpcNode:
		p.write(n.name, " ", n.typ)
	default:
		p.write(n.name)
	}
	p.compactOptions(n.options)
	switch {
	case len(n.children) > 0 && n.kind != optionNode:
		p.write(" {\n")
		p.depth++
		p.declarations(n.children)
		p.depth--
		p.indent()
		p.write("}")
	case n.kind >= groupNode || n.isBlock():
		p.write(" {}")
	default:
		p.write(";")
	}
}

func (n *node) typeText() string {
	if n.key != "" {
		return "map<" + n.key + ", " + n.typ + ">"
	}
	return n.typ
}

func (p *printer) compactOptions(options []*node) {
	if len(options) == 1 {
		p.write(" [")
		p.option(options[0])
		p.write("]")
	} else if len(options) > 1 {
		p.lines(" [", options, p.option, "]")
	}
}

func (p *printer) option(n *node) {
	p.write(n.name, " = ")
	p.value(n.children[0])
}

func (p *printer) value(n *node) {
	switch n.kind {
	case listNode:
		p.lines("[", n.children, p.value, "]")
	case objectNode:
		p.lines("{", n.children, func(field *node) {
			p.write(field.name, ": ")
			p.value(field.children[0])
		}, "}")
	default:
		p.write(n.name)
	}
}

// lines prints items between brackets, one on a line.
func (p *printer) lines(open string, items []*node, printItem func(*node), end string) {
	p.write(open)
	p.depth++
	for i, item := range items {
		if i > 0 {
			p.write(",")
		}
		p.write("\n")
		p.indent()
		printItem(item)
	}
	if p.depth--; len(items) > 0 {
		p.write("\n")
		p.indent()
	}
	p.write(end)
}

// quote writes a string literal. Go's own escapes would do, but for \u, which Confluent's parser lacks.
func quote(text string) string {
	var b strings.Builder
	b.Grow(len(text) + 2)
	b.WriteByte('"')
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch named := strings.IndexRune("\"\\\n\r\t", r); {
		case named >= 0:
			b.WriteByte('\\')
			b.WriteByte(`"\nrt`[named])
		case r == utf8.RuneError || unicode.IsControl(r):
			for i := range size {
				fmt.Fprintf(&b, `\%03o`, text[i])
			}
		default:
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	b.WriteByte('"')
	return b.String()
}
