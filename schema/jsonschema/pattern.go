package jsonschema

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// matchTimeout bounds one match of a pattern that needs backtracking.
const matchTimeout = 250 * time.Millisecond

// Pattern is an ECMA-262 regular expression. Most run on Go's engine, in linear time; those with
// lookaround or backreferences run on a backtracking one, under a time limit.
type Pattern struct {
	// Source is the pattern as written.
	Source string
	// Regular is the same pattern in Go's syntax, or "" if it needs backtracking.
	Regular string

	linear       func() *regexp.Regexp
	backtracking *regexp2.Regexp
}

// NewPattern compiles a pattern.
func NewPattern(source string) (*Pattern, error) {
	regular := cmp.Or(toGoSyntax(source), "(?:)")
	if _, err := syntax.Parse(regular, syntax.Perl); err == nil {
		linear := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(regular) })
		return &Pattern{Source: source, Regular: regular, linear: linear}, nil
	}
	backtracking, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		if backtracking, _ = regexp2.Compile(source, regexp2.ECMAScript); backtracking == nil {
			return nil, err
		}
	}
	backtracking.MatchTimeout = matchTimeout
	return &Pattern{Source: source, backtracking: backtracking}, nil
}

// Match reports whether the pattern is found in s. It fails if that takes too long to tell.
func (p *Pattern) Match(s string) (bool, error) {
	if p.linear != nil {
		return p.linear().MatchString(s), nil
	}
	matched, err := p.backtracking.MatchString(s)
	if err != nil {
		return false, fmt.Errorf("matching the pattern %q takes more than %v", p.Source, matchTimeout)
	}
	return matched, nil
}

const (
	spaces    = `\t-\r \x{A0}\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}`
	nonSpaces = `\x00-\x08\x0E-\x1F!-\x{9F}\x{A1}-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}` +
		`\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}`
)

var (
	// escape matches the escape that a text starts with.
	escape = regexp.MustCompile(`(?s)^(?:\\u[dD][89abAB]..\\u....|\\u\{\w+\}|\\u....|\\[pP]\{[^}]*\}|\\c[A-Za-z]|\\.|.)`)
	// javaClass matches the POSIX classes of Java, whose patterns Confluent accepts.
	javaClass = regexp.MustCompile(`^\\p\{(Alnum|Alpha|Blank|Cntrl|Digit|Graph|Lower|Print|Punct|Space|Upper|XDigit)\}$`)
)

// toGoSyntax respells what ECMA-262 and Go write differently. What Go lacks stays, and fails to parse.
func toGoSyntax(source string) string {
	var out strings.Builder
	inClass := false
	for rest := source; rest != ""; {
		token := rest[:1]
		if token == `\` {
			token = escape.FindString(rest)
		} else if !inClass && (strings.HasPrefix(rest, "[]") || strings.HasPrefix(rest, "[^]")) {
			token = rest[:strings.IndexByte(rest, ']')+1]
		}
		rest = rest[len(token):]
		switch class := classOf(token); {
		case class != "" && inClass:
			out.WriteString(class)
		case class != "":
			out.WriteString("[" + class + "]")
		case token == "." && !inClass:
			out.WriteString(`[^\n\r\x{2028}\x{2029}]`)
		case token == "[" && inClass:
			out.WriteString(`\[`)
		case token == `\b` && inClass:
			out.WriteString(`\x08`)
		default:
			inClass = token == "[" || inClass && token != "]"
			out.WriteString(respell(token))
		}
	}
	return out.String()
}

// classOf returns the inside of the character class that a token stands for, or "".
func classOf(token string) string {
	switch {
	case token == `\s`:
		return spaces
	case token == `\S`:
		return nonSpaces
	case token == "[]":
		return `^\x00-\x{10FFFF}`
	case token == "[^]":
		return `\x00-\x{10FFFF}`
	case strings.HasPrefix(token, `\p`) && javaClass.MatchString(token):
		return "[:" + strings.ToLower(token[3:len(token)-1]) + ":]"
	default:
		return ""
	}
}

func respell(token string) string {
	if len(token) < 3 {
		return token
	}
	switch token[1] {
	case 'c':
		return fmt.Sprintf(`\x%02X`, token[2]%32)
	case 'u':
		var high, low rune
		if n, _ := fmt.Sscanf(token, `\u%4x\u%4x`, &high, &low); n == 2 {
			return fmt.Sprintf(`\x{%X}`, 0x10000+(high-0xD800)<<10+low-0xDC00)
		}
		return `\x{` + strings.Trim(token[2:], "{}") + `}`
	case 'p', 'P':
		if _, value, named := strings.Cut(token, "="); named {
			return token[:3] + value
		}
	}
	return token
}
