package avro

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/registryd/registryd/internal/jsontree"
)

// reread parses JSON that this package printed, and so cannot fail.
func reread(parser *jsontree.Parser, text string) *jsontree.Value {
	v, _ := parser.Parse(text, math.MaxInt)
	return v
}

// sortedProps returns a copy in the order of the names, with the keys inside the values sorted too.
func sortedProps(props []Prop) []Prop {
	props = slices.Clone(props)
	slices.SortFunc(props, func(a, b Prop) int { return strings.Compare(a.Name, b.Name) })
	for i, prop := range props {
		if strings.Contains(prop.Value, "{") {
			parser := jsontree.NewParser()
			v := reread(parser, prop.Value)
			v.SortKeys()
			props[i].Value = v.String()
			parser.Release()
		}
	}
	return props
}

// normalizedProps sorts attributes, with those that make up the logical type of n first.
func normalizedProps(props []Prop, n *Node) []Prop {
	props = sortedProps(props)
	if n == nil || n.Logical == NoLogical {
		return props
	}
	rank := func(p Prop) int {
		if p.Name == "logicalType" || p.Name == "precision" && n.Precision != 0 || p.Name == "scale" && n.Scale != 0 {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(props, func(a, b Prop) int { return rank(a) - rank(b) })
	return props
}

// NormalizedDefault returns Default with keys sorted and numbers spelled as their type holds them.
func (f *Field) NormalizedDefault() string {
	if f.Default == "" || f.Default == "null" || f.Default[0] == '"' {
		return f.Default
	}
	parser := jsontree.NewParser()
	defer parser.Release()
	v := reread(parser, f.Default)
	respellNumbers(f.Type, v)
	v.SortKeys()
	return v.String()
}

func respellNumbers(n *Node, v *jsontree.Value) {
	switch n.Kind {
	case Union:
		if len(n.Branches) > 0 {
			respellNumbers(n.Branches[0], v)
		}
	case Float, Double:
		number, err := strconv.ParseFloat(v.Text, 64)
		if rounded := float64(float32(number)); n.Kind == Float && !math.IsInf(rounded, 0) {
			number = rounded
		}
		if v.IsNumber() && err == nil {
			v.Kind, v.Text = jsontree.Real, strconv.FormatFloat(number, 'g', -1, 64)
		}
	case Array, Map:
		for i := range v.Items {
			respellNumbers(n.Elem, &v.Items[i])
		}
	case Record:
		for i := range v.Items {
			if at := n.Index(v.Items[i].Key); at >= 0 {
				respellNumbers(n.Fields[at].Type, &v.Items[i])
			}
		}
	}
}
