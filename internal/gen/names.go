package gen

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/registryd/registryd/schema/avro"
)

// scope holds the names taken in a package or a struct.
type scope map[string]bool

// claim takes the first free candidate, or else the first with a number after it.
func (s scope) claim(candidates ...string) string {
	name := candidates[0]
	if free := slices.IndexFunc(candidates, func(c string) bool { return !s[c] }); free >= 0 {
		name = candidates[free]
	}
	for n := 2; s[name]; n++ {
		name = candidates[0] + strconv.Itoa(n)
	}
	s[name] = true
	return name
}

// fieldScope starts with the methods that a struct may get.
func fieldScope() scope {
	return scope{"AvroName": true, "AvroSchema": true, "AvroUnion": true, "AppendAvro": true, "DecodeAvro": true, "DecodeAvroFields": true}
}

// nameTypes lets the top types choose first. A type whose name is taken gets its namespace in front.
func (g *generator) nameTypes() {
	for _, top := range []bool{true, false} {
		var clashing []*avro.Node
		for _, n := range g.types {
			switch name := typeName(n.ShortName()); {
			case (g.schemas[n.Name] != "") != top:
			case g.topLevel[name]:
				clashing = append(clashing, n)
			default:
				g.goNames[n.Name] = g.topLevel.claim(name)
			}
		}
		for _, n := range clashing {
			parts := strings.Split(n.Name, ".")
			var candidates []string
			for i := range parts {
				candidates = append(candidates, typeName(strings.Join(parts[len(parts)-1-i:], "_")))
			}
			g.goNames[n.Name] = g.topLevel.claim(candidates...)
		}
	}
}

// typeName keeps a name as it is, apart from capitals and underscores.
func typeName(name string) string {
	var out string
	for _, part := range parts(name) {
		out += capitalize(part)
	}
	return exported(out)
}

var initialisms = []string{"API", "CPU", "DNS", "HTML", "HTTP", "ID", "IP", "JSON", "SKU", "SQL", "TLS", "TTL", "URI", "URL", "UUID", "XML"}

// camel spells user_id, userId and USER_ID as UserID.
func camel(name string) string {
	shouted := name == strings.ToUpper(name)
	var out string
	for _, part := range parts(name) {
		if shouted {
			part = strings.ToLower(part)
		}
		for _, word := range words(part) {
			if upper := strings.ToUpper(word); slices.Contains(initialisms, upper) {
				word = upper
			}
			out += capitalize(word)
		}
	}
	return out
}

func parts(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// words splits before each capital that follows a small letter.
func words(part string) []string {
	var all []string
	start, afterLower := 0, false
	for i, r := range part {
		if afterLower && unicode.IsUpper(r) {
			all, start = append(all, part[start:i]), i
		}
		afterLower = unicode.IsLower(r)
	}
	return append(all, part[start:])
}

func capitalize(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + word[size:]
}

// exported puts an X before a name that has no capital to start with.
func exported(name string) string {
	if first, _ := utf8.DecodeRuneInString(name); !unicode.IsUpper(first) {
		return "X" + name
	}
	return name
}
