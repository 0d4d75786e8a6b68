// Package jsontree reads JSON the way Avro's Java implementation does, which no general
// library offers together: comments are allowed, numbers keep their digits, members keep
// their order, a repeated key replaces the earlier value, and each value knows its place.
package jsontree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/registryd/registryd/schema"
)

// Parser reads documents into memory that it reuses.
type Parser struct {
	// MaxValues, unless it is 0, limits the values in one document, and with them its memory.
	MaxValues int

	values    int
	text      string
	pos       int
	line      int32
	maxDepth  int
	open      []Value // members of the brackets that are not closed yet
	openPeak  int
	completed []Value // backs the Items of closed brackets
}

// MaxSchemaValues is the MaxValues for the text of a schema.
const MaxSchemaValues = 1_000_000

// maxPooledValues keeps one huge document from pinning its memory.
const maxPooledValues = 1 << 12

var parsers = sync.Pool{New: func() any { return new(Parser) }}

// NewParser returns a parser, which the caller should Release.
func NewParser() *Parser { return parsers.Get().(*Parser) }

// Release ends the life of every Value that p returned. Their strings stay valid.
func (p *Parser) Release() {
	if cap(p.open) > maxPooledValues || cap(p.completed) > maxPooledValues {
		return
	}
	clear(p.open[:p.openPeak])
	clear(p.completed)
	*p = Parser{open: p.open[:0], completed: p.completed[:0]}
	parsers.Put(p)
}

// Parse reads one document whose brackets nest at most maxDepth deep. Errors are *schema.Error.
func (p *Parser) Parse(text string, maxDepth int) (*Value, error) {
	p.text, p.pos, p.line, p.maxDepth, p.open = text, 0, 1, maxDepth, p.open[:0]
	p.values = 0
	if !utf8.ValidString(text) {
		p.pos = len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return r != utf8.RuneError }))
		return nil, p.errorf("the text is not valid UTF-8: save it as UTF-8")
	}
	p.pos = len(text) - len(strings.TrimPrefix(text, "\ufeff"))
	if err := p.value("", 0); err != nil {
		return nil, err
	}
	if p.peek(); p.pos < len(text) {
		return nil, p.unexpected("the end of the text")
	}
	return &p.keep(0)[0], nil
}

func (p *Parser) errorf(format string, args ...any) error {
	return schema.ErrorAt(p.text, p.pos, fmt.Sprintf(format, args...))
}

func (p *Parser) unexpected(want string) error {
	if p.pos >= len(p.text) {
		return p.errorf("invalid JSON: the text ends where %s should be", want)
	}
	found, _ := utf8.DecodeRuneInString(p.text[p.pos:])
	return p.errorf("invalid JSON: found %q where %s should be", found, want)
}

// peek skips space and comments, and returns the next byte or 0 at the end.
func (p *Parser) peek() byte {
	for p.pos < len(p.text) {
		switch c := p.text[p.pos]; c {
		case '\n':
			p.line++
			p.pos++
		case ' ', '\t', '\r':
			p.pos++
		case '/':
			if !p.skipComment() {
				return c
			}
		default:
			return c
		}
	}
	return 0
}

func (p *Parser) skipComment() bool {
	rest := p.text[p.pos:]
	if strings.HasPrefix(rest, "//") {
		end := strings.IndexAny(rest, "\r\n")
		if end < 0 {
			end = len(rest)
		}
		p.pos += end
		return true
	}
	if !strings.HasPrefix(rest, "/*") {
		return false
	}
	comment, _, closed := strings.Cut(rest[2:], "*/")
	if closed {
		p.line += int32(strings.Count(comment, "\n"))
		p.pos += len(comment) + len("/**/")
	}
	return closed
}

// value reads one value and pushes it on p.open.
func (p *Parser) value(key string, depth int) (err error) {
	c := p.peek()
	if p.values++; p.MaxValues > 0 && p.values > p.MaxValues {
		return p.errorf("the text holds more than the limit of %d JSON values", p.MaxValues)
	}
	at := len(p.open)
	if at == cap(p.open) {
		p.open = slices.Grow(p.open, max(at, 16)) // append alone grows a long slice by only a quarter
	}
	if at == cap(p.open) { // doubling, where append would grow a long list by quarters
		p.open = slices.Grow(p.open, at)
	}
	p.open = append(p.open, Value{Key: key, Offset: p.pos, Line: p.line})
	p.openPeak = max(p.openPeak, at+1)
	v := &p.open[at]
	switch c {
	case '"':
		v.Kind = String
		v.Text, err = p.string()
	case '{':
		v.Kind = Object
		err = p.brackets('}', depth+1)
	case '[':
		v.Kind = Array
		err = p.brackets(']', depth+1)
	case 'n':
		err = p.word(v, Null, "null")
	case 't':
		err = p.word(v, Bool, "true")
	case 'f':
		err = p.word(v, Bool, "false")
	default:
		err = p.number(v)
	}
	return err
}

func (p *Parser) word(v *Value, kind Kind, word string) error {
	if !strings.HasPrefix(p.text[p.pos:], word) {
		return p.unexpected("a value")
	}
	p.pos += len(word)
	v.Kind, v.Text = kind, word
	return nil
}

// brackets reads the items of the array or object that is on top of p.open.
func (p *Parser) brackets(closer byte, depth int) error {
	if depth > p.maxDepth {
		return p.errorf("brackets nest deeper than the limit of %d levels", p.maxDepth)
	}
	first := len(p.open)
	p.pos++
	for p.peek() != closer {
		if len(p.open) > first && !p.accept(",") {
			return p.unexpected(fmt.Sprintf("',' or %q", closer))
		}
		var key string
		var err error
		if closer == '}' {
			if key, err = p.key(); err != nil {
				return err
			}
		}
		if err = p.value(key, depth); err != nil {
			return err
		}
	}
	p.pos++
	items := p.keep(first)
	if closer == '}' {
		items = withoutRepeatedKeys(items)
	}
	p.open[first-1].Items = items
	return nil
}

func (p *Parser) key() (string, error) {
	if p.peek() != '"' {
		return "", p.unexpected("a key in double quotes")
	}
	key, err := p.string()
	if err != nil {
		return "", err
	}
	if p.peek() != ':' {
		return "", p.unexpected("':'")
	}
	p.pos++
	return key, nil
}

// keep moves p.open[first:] to memory that stays put.
func (p *Parser) keep(first int) []Value {
	items := p.open[first:]
	p.open = p.open[:first]
	if len(items) > cap(p.completed)-len(p.completed) {
		p.completed = make([]Value, 0, max(len(items), min(2*cap(p.completed), maxPooledValues), 64))
	}
	start := len(p.completed)
	p.completed = append(p.completed, items...)
	return p.completed[start:len(p.completed):len(p.completed)]
}

// withoutRepeatedKeys gives each key its first position and its last value.
func withoutRepeatedKeys(members []Value) []Value {
	if len(members) <= 8 && !hasRepeatedKey(members) {
		return members
	}
	position := make(map[string]int, len(members))
	kept := members[:0]
	for _, member := range members {
		if i, repeated := position[member.Key]; repeated {
			kept[i] = member
			continue
		}
		position[member.Key] = len(kept)
		kept = append(kept, member)
	}
	return kept
}

func hasRepeatedKey(members []Value) bool {
	for i := range members {
		for j := range i {
			if members[i].Key == members[j].Key {
				return true
			}
		}
	}
	return false
}

// accept steps over the next byte if it is one of the given ones.
func (p *Parser) accept(oneOf string) bool {
	for i := range len(oneOf) {
		if p.pos < len(p.text) && p.text[p.pos] == oneOf[i] {
			p.pos++
			return true
		}
	}
	return false
}

func (p *Parser) digits() bool {
	start := p.pos
	for p.pos < len(p.text) && p.text[p.pos]-'0' <= 9 {
		p.pos++
	}
	return p.pos > start
}

func (p *Parser) number(v *Value) error {
	v.Kind = Integer
	p.accept("-")
	if !p.accept("0") && !p.digits() {
		return p.unexpected("a value")
	}
	if p.accept(".") {
		if v.Kind = Real; !p.digits() {
			return p.unexpected("a digit")
		}
	}
	if p.accept("eE") {
		p.accept("+-")
		if v.Kind = Real; !p.digits() {
			return p.unexpected("a digit")
		}
	}
	v.Text = p.text[v.Offset:p.pos]
	return nil
}

// string reads a quoted string. One without escapes shares the text's memory.
func (p *Parser) string() (string, error) {
	text := p.text
	var decoded []byte
	for p.pos++; ; {
		start, end := p.pos, p.pos
		for end < len(text) && !needsEscape[text[end]] {
			end++
		}
		p.pos = end
		switch {
		case end == len(text) || text[end] < ' ':
			return "", p.unexpected("the string's closing quote")
		case text[end] == '\\':
			r, err := p.escape()
			if err != nil {
				return "", err
			}
			decoded = utf8.AppendRune(append(decoded, text[start:end]...), r)
		case decoded == nil:
			p.pos++
			return text[start:end], nil
		default:
			p.pos++
			return string(append(decoded, text[start:end]...)), nil
		}
	}
}

func (p *Parser) escape() (rune, error) {
	rest := p.text[p.pos:]
	if len(rest) >= 2 {
		if i := strings.IndexByte(escapeLetters, rest[1]); i >= 0 {
			p.pos += 2
			return rune(escapedBytes[i]), nil
		}
	}
	r, ok := unicodeEscape(rest)
	if !ok {
		return 0, p.errorf(`invalid JSON: unknown escape in a string; write a backslash as \\`)
	}
	if utf16.IsSurrogate(r) {
		low, _ := unicodeEscape(rest[6:])
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			return 0, p.errorf("invalid JSON: %s is half of a surrogate pair", rest[:6])
		}
		p.pos += 6
	}
	p.pos += 6
	return r, nil
}

func unicodeEscape(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	code, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(code), err == nil
}
