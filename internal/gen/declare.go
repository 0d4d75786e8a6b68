package gen

import (
	"strconv"
	"strings"

	"github.com/registryd/registryd/schema/avro"
)

func (g *generator) declare(n *avro.Node) {
	name := g.goNames[n.Name]
	g.line("\n// %s is the Avro %v %s.", name, n.Kind, strings.Trim(strconv.Quote(n.Name), `"`))
	if strings.TrimSpace(n.Doc) != "" {
		g.line("//")
		g.comment(n.Doc)
	}
	switch n.Kind {
	case avro.Record:
		g.declareRecord(n, name)
	case avro.Enum:
		g.declareEnum(n, name)
	default:
		g.line("type %s [%d]byte", name, n.Size)
		g.identify(n, name)
	}
}

func (g *generator) identify(n *avro.Node, name string) {
	g.line("\n// AvroName returns the type's full name.")
	g.line("func (*%s) AvroName() string { return %q }", name, n.Name)
	if text := g.schemas[n.Name]; text != "" {
		g.line("\n// AvroSchema returns the schema that the type was generated from.")
		g.line("func (*%s) AvroSchema() string {\nreturn %s\n}", name, literal(text))
	}
}

// member is a struct's field.
type member struct {
	// value is the expression for it, such as v.Name.
	value string
	node  *avro.Node
	// pointer says that it points to a node's value.
	pointer bool
}

func (g *generator) declareRecord(n *avro.Node, name string) {
	names, members := fieldScope(), make([]member, len(n.Fields))
	g.line("type %s struct {", name)
	for i := range n.Fields {
		f := &n.Fields[i]
		field := names.claim(exported(camel(f.Name)))
		// Go lets a struct hold itself only through a pointer.
		members[i] = member{"v." + field, f.Type, reaches(f.Type, n.Name, true, map[string]bool{})}
		goType := g.goType(f.Type, name+field)
		if members[i].pointer {
			goType = "*" + goType
		}
		g.comment(f.Doc)
		g.line("%s %s %s", field, goType, literal(fieldTag(f)))
	}
	g.line("}")
	g.identify(n, name)
	if g.schemas[n.Name] != "" {
		g.entryPoints(n, name, members)
	}

	// Only a record that can hold itself has to watch the depth. It counts the levels below it too.
	recursive, levels := g.isRecursive(n), g.levels(n)
	g.line("\nfunc (v *%s) appendAvro(dst []byte, w *%s) []byte {", name, g.from("avroio", "Writer"))
	if recursive {
		g.line("if !w.Enter(%d) {\nreturn dst\n}", levels)
	}
	for _, m := range members {
		g.encodeMember(m)
	}
	if recursive {
		g.line("w.Leave(%d)", levels)
	}
	g.line("return dst\n}")

	g.startDecode(name)
	if recursive {
		g.line("if p = r.Enter(p, %d); r.Failed(p) {\nreturn p\n}", levels)
	}
	for _, m := range members {
		g.decodeMember(m)
	}
	if recursive {
		g.line("r.Leave(%d)", levels)
	}
	g.line("return p\n}")
}

func (g *generator) startDecode(name string) {
	g.locals = scope{}
	g.line("\nfunc (v *%s) decodeAvro(r *avroio.Reader, p int) int {", name)
}

// entryPoints writes the methods that a serde calls.
func (g *generator) entryPoints(n *avro.Node, name string, members []member) {
	g.line(`
// AppendAvro adds v to dst, without a frame.
func (v *%[1]s) AppendAvro(dst []byte, o *avroio.Options) ([]byte, error) {
	w := avroio.NewWriter(o)
	w.Enter(%[2]d)
	dst = v.appendAvro(dst, &w)
	return dst, w.Err()
}

// DecodeAvro reads data, which has no frame, into v. It reuses v's slices, maps and pointers.
func (v *%[1]s) DecodeAvro(data []byte, o *avroio.Options) error {
	var r avroio.Reader
	r.Start(data, o)
	return r.Finish(v.decodeAvro(&r, r.Enter(0, %[2]d)))
}

// DecodeAvroFields is DecodeAvro for data that another version of the schema wrote.
func (v *%[1]s) DecodeAvroFields(data []byte, plan *avroio.Plan) error {
	var planned avroio.PlanReader
	r := &planned.Reader
	r.Start(data, plan.Options)
	p := r.Enter(0, %[2]d)
	for _, step := range plan.Steps {
		switch p = planned.Take(p, step); step.Field {`, name, g.levels(n))
	for i, m := range members {
		g.locals = scope{}
		g.line("case %d:", i)
		g.decodeMember(m)
	}
	g.line("}\n}\nreturn r.Finish(p)\n}")
}

func (g *generator) declareEnum(n *avro.Node, name string) {
	g.line("type %s string", name)
	constants, quoted := make([]string, len(n.Symbols)), make([]string, len(n.Symbols))
	if len(n.Symbols) > 0 {
		g.line("\n// The symbols of %s.\nconst (", name)
		for i, symbol := range n.Symbols {
			constants[i], quoted[i] = g.topLevel.claim(name+camel(symbol)), strconv.Quote(symbol)
			g.line("%s %s = %s", constants[i], name, quoted[i])
		}
		g.line(")")
	}
	g.line("\nvar symbolsOf%[1]s = []%[1]s{%s}", name, list(constants))
	g.identify(n, name)
	g.line("\n// AvroSymbols returns the symbols in order.")
	g.line("func (*%s) AvroSymbols() []string {\nreturn []string{%s}\n}", name, list(quoted))

	g.line("\nfunc (v *%s) appendAvro(dst []byte, w *%s) []byte {\nswitch *v {", name, g.from("avroio", "Writer"))
	for i, constant := range constants {
		g.line("case %s:\nreturn %s", constant, g.appendIndex(i))
	}
	g.line("}\nw.Fail(avroio.NotASymbol(string(*v), %q))\nreturn dst\n}", n.Name)
}

// list joins items on one line if they are short, and otherwise one to a line.
func list(items []string) string {
	if line := strings.Join(items, ", "); len(line) <= 80 {
		return line
	}
	return "\n" + strings.Join(items, ",\n") + ",\n"
}

func (g *generator) appendIndex(i int) string {
	return g.from("wire", "AppendLong(dst, "+strconv.Itoa(i)+")")
}

func (g *generator) declareUnion(n *avro.Node) {
	name, null := g.unions[n], n.Index("null")
	rule := "Set exactly one field."
	if null >= 0 {
		rule = "Set one field, or none for null."
	}
	g.line("\n// %s is an Avro union. %s\ntype %[1]s struct {", name, rule)
	names, members := fieldScope(), map[int]member{}
	for i, branch := range n.Branches {
		if i == null {
			continue
		}
		field := g.goNames[branch.Name]
		if field == "" {
			field = typeName(branch.BranchName()[strings.LastIndexByte(branch.BranchName(), '.')+1:])
		}
		field = names.claim(field)
		members[i] = member{"v." + field, branch, true}
		g.line("%s %s %s", field, g.pointerTo(branch, name+field), literal(tag(branch.BranchName(), branch)))
	}
	g.line("}\n\n// AvroUnion marks the type as a union.\nfunc (*%s) AvroUnion() {}", name)

	g.line("\nfunc (v *%s) appendAvro(dst []byte, w *%s) []byte {\nset := 0", name, g.from("avroio", "Writer"))
	for i := range n.Branches {
		if m, ok := members[i]; ok {
			g.line("if %s != nil {\nset++\ndst = %s", m.value, g.appendIndex(i))
			g.encode(m.node, target(m.node, m.value), 0)
			g.line("}")
		}
	}
	if null >= 0 {
		g.line("if set == 0 {\nreturn %s\n}", g.appendIndex(null))
	}
	g.line("if set != 1 {\nw.Fail(avroio.NotOneBranch(%q, set))\n}\nreturn dst\n}", name)

	g.startDecode(name)
	g.line("var next %s\nswitch p = r.Union(p, %d); r.Branch {", name, len(n.Branches))
	for i := range n.Branches {
		if m, ok := members[i]; ok {
			g.line("case %d:", i)
			g.decodePointer(m.node, "next"+strings.TrimPrefix(m.value, "v"), m.value, 0)
		}
	}
	g.line("}\n*v = next\nreturn p\n}")
}
