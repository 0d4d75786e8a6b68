package avro

import (
	"fmt"
	"hash/maphash"
	"math/bits"
	"strings"
)

// Kind is one of Avro's fourteen types.
type Kind uint8

// The kinds. Null to String are the primitives.
const (
	Null Kind = iota + 1
	Boolean
	Int
	Long
	Float
	Double
	Bytes
	String
	Record
	Enum
	Fixed
	Array
	Map
	Union
)

var kindNames = [...]string{"", "null", "boolean", "int", "long", "float", "double", "bytes", "string",
	"record", "enum", "fixed", "array", "map", "union"}

func (k Kind) String() string { return kindNames[k] }

// Primitive reports whether k has neither a name nor parts.
func (k Kind) Primitive() bool { return k >= Null && k <= String }

// Named reports whether k is Record, Enum or Fixed.
func (k Kind) Named() bool { return k >= Record && k <= Fixed }

// Node is a type. Uses of a named type point at its definition, so the graph may have cycles.
// Nodes are shared between schemas and must not be changed. Two imports may each hold an
// equal definition of one type, so tell named types apart by Name and not by address.
type Node struct {
	Kind Kind
	// Logical is the logical type, if it is a known one that is valid on this type.
	Logical Logical

	isError bool
	hasDoc  bool
	// Line is where a named type is defined, in the text of the schema that Defines it.
	Line int32
	// Precision and Scale belong to a decimal.
	Precision, Scale int
	// Size is a fixed's length in bytes.
	Size int
	// Name is a named type's full name.
	Name string
	Doc  string
	// Aliases are full names.
	Aliases []string
	// Fields belong to a record.
	Fields []Field
	// Symbols belong to an enum, and DefaultSymbol is what it reads an unknown symbol as, or "".
	Symbols       []string
	DefaultSymbol string
	// Elem is the type of an array's items or a map's values.
	Elem *Node
	// Branches belong to a union.
	Branches []*Node
	// Props are the attributes that Avro gives no structural meaning, logicalType among them.
	Props []Prop

	owner *Schema
	index []int32 // a hash table of the members' positions plus one, if there are many
}

// Field is a record's field.
type Field struct {
	Name string
	Type *Node
	Doc  string
	// Default is the default as compact JSON, or "" if there is none.
	Default string
	Aliases []string
	Props   []Prop
	// Line is where the field is, in the text of the schema that Defines its record.
	Line  int32
	Order Order

	hasDoc       bool
	defaultFault defaultFault
}

// Order is a field's part in sorting records.
type Order uint8

// The sort orders.
const (
	Ascending Order = iota
	Descending
	Ignore
)

var orderNames = []string{"ascending", "descending", "ignore"}

func (o Order) String() string { return orderNames[o] }

// Prop is a custom attribute. Its Value is compact JSON.
type Prop struct {
	Name, Value string
}

// ShortName returns a named type's name without its namespace.
func (n *Node) ShortName() string {
	_, short := splitName(n.Name)
	return short
}

// Namespace returns a named type's namespace, or "".
func (n *Node) Namespace() string {
	namespace, _ := splitName(n.Name)
	return namespace
}

// BranchName returns what tells n from the other branches of a union: its full name, or else its kind.
func (n *Node) BranchName() string {
	if n.Name != "" {
		return n.Name
	}
	return n.Kind.String()
}

// Optional returns the other branch of a union of null and one more type, or nil.
func (n *Node) Optional() *Node {
	if len(n.Branches) == 2 {
		for i, branch := range n.Branches {
			if branch.Kind == Null {
				return n.Branches[1-i]
			}
		}
	}
	return nil
}

// String describes the type briefly, as in "array<string>", "null | shop.Order" or "decimal(10,2)".
func (n *Node) String() string {
	var b strings.Builder
	n.describe(&b)
	return b.String()
}

func (n *Node) describe(b *strings.Builder) {
	const enough = 200
	switch {
	case b.Len() > enough:
		b.WriteString("…")
	case n.Logical == Decimal:
		fmt.Fprintf(b, "decimal(%d,%d)", n.Precision, n.Scale)
	case n.Logical != NoLogical:
		b.WriteString(n.Logical.String())
	case n.Elem != nil:
		b.WriteString(n.Kind.String() + "<")
		n.Elem.describe(b)
		b.WriteByte('>')
	case len(n.Branches) > 0:
		for i, branch := range n.Branches {
			full := b.Len() > enough
			if i > 0 {
				b.WriteString(" | ")
			}
			if branch.describe(b); full {
				break
			}
		}
	default:
		b.WriteString(n.BranchName())
	}
}

// Index returns the position of the field, symbol or branch (see BranchName) with that name, or -1.
func (n *Node) Index(name string) int {
	if n.index != nil {
		return int(*n.slot(name)) - 1
	}
	for i := range n.members() {
		if n.memberName(i) == name {
			return i
		}
	}
	return -1
}

func (n *Node) members() int { return len(n.Fields) + len(n.Symbols) + len(n.Branches) }

func (n *Node) memberName(i int) string {
	switch n.Kind {
	case Record:
		return n.Fields[i].Name
	case Enum:
		return n.Symbols[i]
	default:
		return n.Branches[i].BranchName()
	}
}

var nameSeed = maphash.MakeSeed()

// slot returns the entry of the index that holds name, or the free one where it belongs.
func (n *Node) slot(name string) *int32 {
	for at := maphash.String(nameSeed, name); ; at++ {
		slot := &n.index[at&uint64(len(n.index)-1)]
		if *slot == 0 || n.memberName(int(*slot)-1) == name {
			return slot
		}
	}
}

// indexMembers prepares Index, and returns the position of a member that repeats a name, or -1.
func (n *Node) indexMembers() int {
	const fewMembers = 6
	count := n.members()
	if count > fewMembers {
		n.index = make([]int32, 2<<bits.Len(uint(count)))
	}
	for i := range count {
		if n.index == nil {
			if n.Index(n.memberName(i)) != i {
				return i
			}
		} else if slot := n.slot(n.memberName(i)); *slot == 0 {
			*slot = int32(i + 1)
		} else {
			return i
		}
	}
	return -1
}

// Plain primitives and their unions with null make up most schemas, so all schemas share them.
var primitives, nullables = func() (plain, nullable [String + 1]*Node) {
	for kind := Null; kind <= String; kind++ {
		plain[kind] = &Node{Kind: kind}
		nullable[kind] = &Node{Kind: Union, Branches: []*Node{plain[Null], plain[kind]}}
	}
	return plain, nullable
}()

// primitiveNamed returns the plain primitive of that name, or nil.
func primitiveNamed(name string) *Node {
	for kind := String; kind >= Null; kind-- {
		if kindNames[kind] == name {
			return primitives[kind]
		}
	}
	return nil
}
