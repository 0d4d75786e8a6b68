package avro

import (
	"slices"
	"strconv"
	"sync"

	"github.com/registryd/registryd/internal/jsontree"
)

// printer writes a type as Java's Schema.toString does.
type printer struct {
	// imports holds the types that stay bare names.
	imports   *scope
	normalize bool

	buf     []byte
	printed map[string]bool
}

var printBuffers = sync.Pool{New: func() any { return new([]byte) }}

// print returns the text of root. If that equals likely, it shares likely's memory.
func (p printer) print(root *Node, likely string) string {
	pooled := printBuffers.Get().(*[]byte)
	defer printBuffers.Put(pooled)
	p.buf, p.printed = (*pooled)[:0], map[string]bool{}
	p.node(root, "")
	*pooled = p.buf
	if string(p.buf) == likely {
		return likely
	}
	return string(p.buf)
}

func (p *printer) raw(s string) { p.buf = append(p.buf, s...) }

// text writes a prefix as it is, and then a JSON string.
func (p *printer) text(prefix, s string) {
	p.buf = jsontree.AppendString(append(p.buf, prefix...), s)
}

func (p *printer) comma(i int) {
	if i > 0 {
		p.buf = append(p.buf, ',')
	}
}

func (p *printer) node(n *Node, namespace string) {
	switch {
	case n.Kind.Named():
		p.named(n, namespace)
	case n.Kind == Union:
		p.raw("[")
		for i, branch := range n.Branches {
			p.comma(i)
			p.node(branch, namespace)
		}
		p.raw("]")
	case n.Elem == nil && len(n.Props) == 0:
		p.text("", n.Kind.String())
	default:
		p.text(`{"type":`, n.Kind.String())
		switch n.Kind {
		case Array:
			p.raw(`,"items":`)
			p.node(n.Elem, namespace)
		case Map:
			p.raw(`,"values":`)
			p.node(n.Elem, namespace)
		}
		p.props(n.Props, n)
		p.raw("}")
	}
}

func (p *printer) named(n *Node, enclosing string) {
	if imported := p.imports.find(n.Name); p.printed[n.Name] || imported != nil && imported.top {
		p.text("", p.reference(n.Name, enclosing))
		return
	}
	p.printed[n.Name] = true
	namespace, short := splitName(n.Name)
	if n.isError && !p.normalize {
		p.raw(`{"type":"error"`)
	} else {
		p.text(`{"type":`, n.Kind.String())
	}
	p.text(`,"name":`, short)
	if namespace != enclosing {
		p.text(`,"namespace":`, namespace)
	}
	if n.Doc != "" || n.hasDoc && !p.normalize {
		p.text(`,"doc":`, n.Doc)
	}
	switch n.Kind {
	case Record:
		p.raw(`,"fields":[`)
		for i := range n.Fields {
			p.comma(i)
			p.field(&n.Fields[i], namespace)
		}
		p.raw("]")
	case Enum:
		p.list(`,"symbols":[`, n.Symbols)
		if n.DefaultSymbol != "" {
			p.text(`,"default":`, n.DefaultSymbol)
		}
	default:
		p.raw(`,"size":` + strconv.Itoa(n.Size))
	}
	p.props(n.Props, n)
	p.typeAliases(n.Aliases, namespace)
	p.raw("}")
}

// reference spells a use of a name. Java gives a name without a namespace no leading dot
// even where it then reads back as another type; this does, to keep the meaning.
func (p *printer) reference(name, enclosing string) string {
	if namespace, _ := splitName(name); namespace == "" && enclosing != "" {
		if shadow := qualify(name, enclosing); !p.printed[shadow] && p.imports.find(shadow) == nil {
			return name
		}
	}
	return relativeName(name, enclosing)
}

// relativeName is the inverse of qualify.
func relativeName(name, enclosing string) string {
	switch namespace, short := splitName(name); {
	case namespace == enclosing && !slices.Contains(kindNames[:], short):
		return short
	case namespace == "" && enclosing != "":
		return "." + name
	default:
		return name
	}
}

func (p *printer) typeAliases(aliases []string, namespace string) {
	if len(aliases) == 0 {
		return
	}
	aliases = slices.Clone(aliases)
	if p.normalize {
		slices.Sort(aliases)
	}
	for i, alias := range aliases {
		aliases[i] = relativeName(alias, namespace)
	}
	p.list(`,"aliases":[`, aliases)
}

func (p *printer) field(f *Field, namespace string) {
	p.text(`{"name":`, f.Name)
	p.raw(`,"type":`)
	p.node(f.Type, namespace)
	if f.hasDoc {
		p.text(`,"doc":`, f.Doc)
	}
	if f.Default != "" {
		p.raw(`,"default":`)
		if p.normalize {
			p.raw(f.NormalizedDefault())
		} else {
			p.raw(f.Default)
		}
	}
	if f.Order != Ascending {
		p.text(`,"order":`, f.Order.String())
	}
	if aliases := f.Aliases; len(aliases) > 0 {
		if p.normalize {
			aliases = slices.Sorted(slices.Values(aliases))
		}
		p.list(`,"aliases":[`, aliases)
	}
	p.props(f.Props, nil)
	p.raw("}")
}

func (p *printer) list(opening string, items []string) {
	p.raw(opening)
	for i, item := range items {
		p.comma(i)
		p.text("", item)
	}
	p.raw("]")
}

// props writes the attributes of the type of, or of a field if that is nil.
func (p *printer) props(props []Prop, of *Node) {
	if p.normalize && len(props) > 0 {
		props = normalizedProps(props, of)
	}
	for _, prop := range props {
		p.text(",", prop.Name)
		p.raw(":")
		p.raw(prop.Value)
	}
}
