package schema

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Error says why a text is not a valid schema.
type Error struct {
	// Line and Column count from 1, and are 0 where the place is not known.
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// ErrorAt returns an Error placed at a byte offset of text.
func ErrorAt(text string, offset int, message string) *Error {
	before := text[:min(max(offset, 0), len(text))]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return &Error{
		Line:    strings.Count(before, "\n") + 1,
		Column:  utf8.RuneCountInString(before[lineStart:]) + 1,
		Message: message,
	}
}
