package ui

import (
	"html/template"
	"strings"
	"text/scanner"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/registryd/registryd/schema"
)

const (
	lineWidth = 88
	// maxJSONIndent keeps the indented text of a deep schema in proportion to the compact one.
	maxJSONIndent = 24
)

// readable indents an Avro or JSON Schema text. Any other stays as it is.
func readable(t schema.Type, text string) string {
	value := jsontext.Value(text)
	if t == schema.Protobuf || value.Compact(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true)) != nil {
		return text
	}
	return breakLines(string(value))
}

// breakLines lays out JSON that is on one line. A short value stays whole, so that most fields take one line.
func breakLines(text string) string {
	var out strings.Builder
	depth, lineStart := 0, 0
	newLine := func() {
		out.WriteByte('\n')
		lineStart = out.Len()
		out.WriteString(strings.Repeat("  ", min(depth, maxJSONIndent)))
	}
	for i := 0; i < len(text); {
		n := 1
		switch c := text[i]; c {
		case '"':
			n = stringLength(text[i:])
			out.WriteString(text[i : i+n])
		case '{', '[':
			if whole := shortValue(text[i:], max(2, lineWidth-(out.Len()-lineStart))); whole != "" && (depth > 0 || len(whole) == 2) {
				n, _ = out.WriteString(whole)
				break
			}
			out.WriteByte(c)
			depth++
			newLine()
		case '}', ']':
			depth--
			newLine()
			out.WriteByte(c)
		case ',':
			out.WriteByte(c)
			n = len(", ")
			newLine()
		default:
			out.WriteByte(c)
		}
		i += n
	}
	return out.String()
}

// stringLength measures the JSON string that starts a text, or the text if it is cut off.
func stringLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

// shortValue returns the object or array that starts a text, if it fits the width and is no list of fields.
func shortValue(text string, width int) string {
	text = text[:min(len(text), width)]
	depth, objects := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += stringLength(text[i:]) - 1
		case '{':
			if objects++; objects > 2 || i > 0 && text[i-1] == '[' {
				return ""
			}
			depth++
		case '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return text[:i+1]
			}
		}
	}
	return ""
}

func splitLines(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

// line is a numbered line of highlighted text.
type line struct {
	Number int
	HTML   template.HTML
}

func highlightLines(lines []string, first int) []line {
	highlighted := make([]line, len(lines))
	for i, text := range lines {
		highlighted[i] = line{first + i, markUp(tokenize(text))}
	}
	return highlighted
}

// block is the start of a text, highlighted.
type block struct {
	Lines []line
	More  int
}

func newBlock(text string, limit int) block {
	lines, more := capped(splitLines(text), limit)
	return block{highlightLines(lines, 1), more}
}

func jsonBlock(value []byte) block {
	return newBlock(readable(schema.JSON, string(value)), linesPerPage)
}

func marshalBlock(value any) (block, error) {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return jsonBlock(text), err
}

// token is a piece of a line, and the class that colours it.
type token struct{ class, text string }

var keywords = func() map[string]string {
	classes := map[string]string{}
	for class, words := range map[string]string{
		"keyword": "syntax edition package import public option message enum oneof repeated optional required reserved " +
			"extensions extend group map service rpc returns stream true false null",
		"type": "double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string bytes",
	} {
		for word := range strings.FieldsSeq(words) {
			classes[word] = class
		}
	}
	return classes
}()

// tokenize splits a line of JSON or Protobuf, whose tokens are near enough to Go's. The pieces add up to the clipped line.
func tokenize(text string) (tokens []token) {
	text = clip(text)
	if strings.HasPrefix(strings.TrimSpace(text), "*") { // inside a block comment
		return []token{{"comment", text}}
	}
	var s scanner.Scanner
	s.Init(strings.NewReader(text))
	s.Mode, s.Error = scanner.GoTokens&^scanner.SkipComments, func(*scanner.Scanner, string) {}
	end := 0
	for kind := s.Scan(); kind != scanner.EOF; kind = s.Scan() {
		start := end
		end = s.Pos().Offset
		t := token{text: text[s.Offset:end]}
		switch kind {
		case scanner.String, scanner.Char:
			if t.class = "string"; strings.HasPrefix(text[end:], ":") {
				t.class = "key"
			}
		case scanner.Int, scanner.Float:
			t.class = "number"
		case scanner.Comment:
			t.class = "comment"
		case scanner.Ident:
			t.class = keywords[t.text]
		}
		if s.Offset > start {
			tokens = append(tokens, token{text: text[start:s.Offset]})
		}
		tokens = append(tokens, t)
	}
	if end < len(text) {
		tokens = append(tokens, token{text: text[end:]})
	}
	return tokens
}

// markUp is the one place where the pages make HTML outside a template.
func markUp(tokens []token) template.HTML {
	var out strings.Builder
	for _, t := range tokens {
		if escaped := template.HTMLEscapeString(t.text); t.class == "" {
			out.WriteString(escaped)
		} else {
			out.WriteString(`<span class="` + t.class + `">` + escaped + `</span>`)
		}
	}
	return template.HTML(out.String())
}
