package avro

import "github.com/registryd/registryd/schema"

// Outline returns the top type with its fields, symbols or branches below it.
func (s *Schema) Outline() []schema.Element {
	top := outliner{}.element(s.Root)
	if !s.Root.Kind.Named() {
		top.Type = s.Root.String()
	}
	return []schema.Element{top}
}

// outliner holds the names of the types that have been expanded.
type outliner map[string]bool

func (o outliner) element(n *Node) schema.Element {
	e := schema.Element{Name: n.BranchName(), Type: n.Kind.String()}
	if !o[n.Name] {
		e.Doc, e.Default = n.Doc, n.DefaultSymbol
	}
	e.Children = o.children(n)
	return e
}

func (o outliner) children(n *Node) []schema.Element {
	if inner := n.Optional(); inner != nil {
		n = inner
	}
	if n.Elem != nil {
		return o.children(n.Elem)
	}
	if n.Kind.Named() {
		if o[n.Name] {
			return nil
		}
		o[n.Name] = true
	}
	var children []schema.Element
	for i := range n.Fields {
		f := &n.Fields[i]
		children = append(children, schema.Element{
			Name: f.Name, Type: f.Type.String(), Doc: f.Doc, Default: f.Default, Children: o.children(f.Type),
		})
	}
	for _, symbol := range n.Symbols {
		children = append(children, schema.Element{Name: symbol})
	}
	for _, branch := range n.Branches {
		if !branch.Kind.Primitive() {
			children = append(children, o.element(branch))
		}
	}
	return children
}
