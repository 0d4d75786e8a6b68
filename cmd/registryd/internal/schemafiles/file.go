// Package schemafiles maps schema files to subjects and back. It finds the files,
// names their subjects, works out what refers to what, and writes a registry to a folder.
package schemafiles

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

// maxFileSize keeps a stray data file from being read into memory.
const maxFileSize = 64 << 20

var extensions = map[schema.Type]string{schema.Avro: ".avsc", schema.Protobuf: ".proto", schema.JSON: ".json"}

// TypeOf returns the format that a path's extension stands for, or "".
func TypeOf(path string) schema.Type {
	for format, extension := range extensions {
		if strings.EqualFold(filepath.Ext(path), extension) {
			return format
		}
	}
	return ""
}

// file is a schema file that has been read.
type file struct {
	// path is absolute; shown is how messages name it.
	path, shown string
	// root is the folder that the file was found under, or "" for one named by itself.
	root     string
	format   schema.Type
	text     string
	links    schema.Links
	entry    entry
	subjects []string
	// importedAs is the path by which another .proto file imports this one.
	importedAs string
	references []reference
}

// reference is one of a file's references. Without a target it means a version in the registry.
type reference struct {
	api.Reference
	target *file
}

// isCopy reports whether the file only mirrors a registered version that another one pins.
func (f *file) isCopy() bool { return f.entry.Version > 0 }

// context returns the context of the file's subject. Only an explicit subject can name one.
func (f *file) context() string {
	if len(f.subjects) == 0 {
		return subject.DefaultContext
	}
	return subject.Context(f.subjects[0])
}

func stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// Problem is a fault in one file.
type Problem struct {
	Path string
	// Line and Column count from 1, and are 0 where the place is not known.
	Line, Column int
	Message      string
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return p.Path + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", p.Path, p.Line, p.Column, p.Message)
}

// Problems are all the faults that were found in a set of files.
type Problems []*Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Error()
	}
	return strings.Join(lines, "\n")
}

func (p Problems) orNil() error {
	if len(p) == 0 {
		return nil
	}
	return p
}

// problemIn places an error in the file that messages call shown, unless it already has a place.
func problemIn(shown string, err error) *Problem {
	if placed, ok := errors.AsType[*Problem](err); ok {
		return placed
	}
	if invalid, ok := errors.AsType[*schema.Error](err); ok {
		return &Problem{Path: shown, Line: invalid.Line, Column: invalid.Column, Message: invalid.Message}
	}
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		err = unreadable.Err
	}
	return &Problem{Path: shown, Message: err.Error()}
}

// lineBreaks makes all line endings one. To Protobuf, a // comment would run on past a lone CR.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readText returns a file's text, which is UTF-8 unless a byte-order mark says otherwise.
func readText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileSize {
		return "", fmt.Errorf("the file is larger than %d MiB", maxFileSize>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return "", err
	}
	text := lineBreaks.Replace(string(data))
	for i, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return "", schema.ErrorAt(text, i, "the file is not UTF-8 text: save it as UTF-8")
		}
	}
	return text, nil
}
