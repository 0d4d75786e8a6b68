package avro

import (
	"slices"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
)

const nameRule = "a name starts with a letter or _ and has only ASCII letters, digits and _"

// node reads a type that is written inside a namespace.
func (p *parser) node(v *jsontree.Value, namespace string) (*Node, error) {
	switch v.Kind {
	case jsontree.String:
		return p.use(v, namespace), nil
	case jsontree.Array:
		return p.union(v, namespace)
	case jsontree.Object:
		return p.object(v, namespace)
	case jsontree.Null:
		return nil, p.errorAt(v, `the null type is written in quotes: "null"`)
	default:
		return nil, p.errorAt(v, "a type is a name, an object or a list of types, not %.40s", v.Text)
	}
}

// lookup returns the type with a full name, or nil.
func (p *parser) lookup(name string) *Node {
	if imported := p.schema.imports.find(name); imported != nil {
		return imported.node
	}
	return p.named[name]
}

// use returns the type that a name stands for. A name that is not known yet gets an empty
// node, which its definition fills in.
func (p *parser) use(name *jsontree.Value, namespace string) *Node {
	if n := primitiveNamed(name.Text); n != nil {
		return n
	}
	full := qualify(name.Text, namespace)
	if n := p.lookup(full); n != nil {
		return n
	}
	if n := p.lookup(name.Text); n != nil && n.Kind != 0 {
		return n
	}
	n := &Node{Name: full}
	p.named[full] = n
	p.earlyUses = append(p.earlyUses, placedNode{n, name})
	return n
}

func (p *parser) union(v *jsontree.Value, namespace string) (*Node, error) {
	if len(v.Items) == 2 && v.Items[0].Kind == jsontree.String && v.Items[0].Text == "null" {
		if other := primitiveNamed(v.Items[1].Text); other != nil && other.Kind != Null {
			return nullables[other.Kind], nil
		}
	}
	n := &Node{Kind: Union, Branches: make([]*Node, len(v.Items))}
	for i := range v.Items {
		branch, err := p.node(&v.Items[i], namespace)
		if err != nil {
			return nil, err
		}
		if branch.Kind == Union {
			return nil, p.errorAt(&v.Items[i], "a union cannot hold another union: list all branches in one")
		}
		n.Branches[i] = branch
	}
	if i := n.indexMembers(); i >= 0 {
		return nil, p.errorAt(&v.Items[i], "the union has two branches of type %q", n.memberName(i))
	}
	return n, nil
}

func (p *parser) object(v *jsontree.Value, namespace string) (*Node, error) {
	kind := v.Member("type")
	if kind == nil {
		return nil, p.errorAt(v, `the object has no "type"`)
	}
	if kind.Kind != jsontree.String {
		return nil, p.errorAt(kind, `"type" must be a name here: write the inner type without the object around it`)
	}
	switch kind.Text {
	case "record", "error":
		return p.define(Record, v, namespace)
	case "enum":
		return p.define(Enum, v, namespace)
	case "fixed":
		return p.define(Fixed, v, namespace)
	case "array":
		return p.collection(Array, "items", v, namespace)
	case "map":
		return p.collection(Map, "values", v, namespace)
	}
	n := p.use(kind, namespace)
	if props := readProps(v, typeKeys); props != nil && n.Kind.Primitive() {
		n = &Node{Kind: n.Kind, Props: props}
		n.setLogical(v)
	}
	return n, nil
}

func (p *parser) collection(kind Kind, key string, v *jsontree.Value, namespace string) (*Node, error) {
	member := v.Member(key)
	if member == nil {
		return nil, p.errorAt(v, "the %s has no %q", kind, key)
	}
	elem, err := p.node(member, namespace)
	if err != nil {
		return nil, err
	}
	return &Node{Kind: kind, Elem: elem, Props: readProps(v, typeKeys)}, nil
}

// define reads a named type. If the name is taken it returns the earlier definition.
func (p *parser) define(kind Kind, v *jsontree.Value, enclosing string) (*Node, error) {
	name, err := p.fullName(kind, v, enclosing)
	if err != nil {
		return nil, err
	}
	first := p.lookup(name)
	if first == nil {
		first = &Node{Name: name}
		p.named[name] = first
	}
	n := first
	if first.Kind == 0 {
		p.schema.defined = append(p.schema.defined, n)
	} else {
		n = &Node{Name: name}
		p.redefinitions = append(p.redefinitions, placedNode{n, v})
	}
	n.Kind, n.Line, n.owner = kind, v.Line, p.schema
	n.Doc, n.hasDoc = v.StringMember("doc")
	if n.Aliases, err = p.aliases(v, func(alias string) string { return qualify(alias, n.Namespace()) }); err != nil {
		return nil, err
	}
	switch kind {
	case Record:
		return first, p.record(n, v)
	case Enum:
		return first, p.enum(n, v)
	default:
		return first, p.fixed(n, v)
	}
}

func (p *parser) fullName(kind Kind, v *jsontree.Value, enclosing string) (string, error) {
	name, ok := v.StringMember("name")
	if !ok {
		return "", p.errorAt(v, `the %s has no "name"`, kind)
	}
	if namespace, ok := v.StringMember("namespace"); ok {
		enclosing = namespace
	}
	full := qualify(name, enclosing)
	for part := range strings.SplitSeq(full, ".") {
		if !p.validName(part) {
			return "", p.errorAt(v.Member("name"), "invalid %s name %q: between the dots, %s", kind, full, nameRule)
		}
	}
	if primitiveNamed(full) != nil {
		return "", p.errorAt(v.Member("name"), "a %s cannot be named %q, like a primitive type", kind, full)
	}
	return full, nil
}

func (p *parser) validName(name string) bool { return ValidName(name) || p.opts.Lenient && name != "" }

// aliases returns the distinct aliases of a type or field, each passed through spell.
func (p *parser) aliases(v *jsontree.Value, spell func(string) string) ([]string, error) {
	list := v.Member("aliases")
	if list == nil {
		return nil, nil
	}
	if list.Kind != jsontree.Array {
		return nil, p.errorAt(list, `"aliases" must be a list of names`)
	}
	var aliases []string
	seen := map[string]bool{}
	for i := range list.Items {
		if list.Items[i].Kind != jsontree.String {
			return nil, p.errorAt(&list.Items[i], "an alias must be a string")
		}
		if alias := spell(list.Items[i].Text); !seen[alias] {
			seen[alias] = true
			aliases = append(aliases, alias)
		}
	}
	return aliases, nil
}

func (p *parser) record(n *Node, v *jsontree.Value) error {
	list := v.Member("fields")
	if list == nil || list.Kind != jsontree.Array {
		return p.errorAt(v, `the record %q has no list of "fields"`, n.Name)
	}
	n.isError = v.Member("type").Text == "error"
	n.Props = readProps(v, typeKeys)
	n.Fields = make([]Field, len(list.Items))
	namespace := n.Namespace()
	for i := range list.Items {
		if err := p.field(&n.Fields[i], &list.Items[i], namespace); err != nil {
			return err
		}
	}
	if i := n.indexMembers(); i >= 0 {
		return p.errorAt(&list.Items[i], "the record %q has two fields named %q", n.Name, n.Fields[i].Name)
	}
	return nil
}

func (p *parser) field(f *Field, v *jsontree.Value, namespace string) (err error) {
	var named bool
	if f.Name, named = v.StringMember("name"); !named {
		return p.errorAt(v, `a field is an object with a "name" and a "type"`)
	}
	if !p.validName(f.Name) {
		return p.errorAt(v.Member("name"), "invalid field name %q: %s", f.Name, nameRule)
	}
	fieldType := v.Member("type")
	if fieldType == nil {
		return p.errorAt(v, `the field %q has no "type"`, f.Name)
	}
	f.Line = v.Line
	if f.Type, err = p.node(fieldType, namespace); err != nil || len(v.Items) == 2 {
		return err
	}
	f.Doc, f.hasDoc = v.StringMember("doc")
	f.Props = readProps(v, fieldKeys)
	if value := v.Member("default"); value != nil {
		f.Default = spellDefault(f.Type, value)
		p.defaults = append(p.defaults, placedDefault{f, value})
	}
	if order := v.Member("order"); order != nil {
		i := slices.Index(orderNames, strings.ToLower(order.Text))
		if i < 0 {
			return p.errorAt(order, `"order" must be "ascending", "descending" or "ignore"`)
		}
		f.Order = Order(i)
	}
	f.Aliases, err = p.aliases(v, func(alias string) string { return alias })
	return err
}

func (p *parser) enum(n *Node, v *jsontree.Value) error {
	list := v.Member("symbols")
	if list == nil || list.Kind != jsontree.Array {
		return p.errorAt(v, `the enum %q has no list of "symbols"`, n.Name)
	}
	n.Props = readProps(v, enumKeys)
	n.Symbols = make([]string, len(list.Items))
	for i := range list.Items {
		symbol := &list.Items[i]
		if symbol.Kind != jsontree.String || !p.validName(symbol.Text) {
			return p.errorAt(symbol, "invalid symbol %.80s: %s", symbol, nameRule)
		}
		n.Symbols[i] = symbol.Text
	}
	if i := n.indexMembers(); i >= 0 {
		return p.errorAt(&list.Items[i], "the enum %q lists %q twice", n.Name, n.Symbols[i])
	}
	switch symbol, given := v.StringMember("default"); {
	case given && n.Index(symbol) >= 0:
		n.DefaultSymbol = symbol
	case given && !p.opts.Lenient:
		return p.errorAt(v.Member("default"), "the default %q is not a symbol of the enum %q", symbol, n.Name)
	}
	return nil
}

func (p *parser) fixed(n *Node, v *jsontree.Value) error {
	size, ok := v.Member("size").Int(32)
	if !ok || size < 0 {
		return p.errorAt(v, `the fixed %q needs a "size": a whole number of bytes below 2 GiB, without quotes`, n.Name)
	}
	n.Size = int(size)
	n.Props = readProps(v, typeKeys)
	n.setLogical(v)
	return nil
}

// The keys that are no custom attributes.
var (
	typeKeys  = []string{"type", "name", "namespace", "doc", "fields", "items", "values", "symbols", "size", "aliases"}
	enumKeys  = append([]string{"default"}, typeKeys...)
	fieldKeys = []string{"name", "type", "default", "doc", "aliases", "order"}
)

func readProps(v *jsontree.Value, reserved []string) []Prop {
	var props []Prop
	for i := range v.Items {
		if member := &v.Items[i]; !slices.Contains(reserved, member.Key) {
			props = append(props, Prop{member.Key, member.String()})
		}
	}
	return props
}
