package fileio

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestLinesAreTheSameHoweverTheyWereSaved(t *testing.T) {
	long := strings.Repeat("é", 10_000)
	clean := "a\n\n \t\n" + long + "\nz\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":           clean,
		"no last newline": strings.TrimSpace(clean),
		"CRLF and a BOM":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"joined files":    strings.ReplaceAll(clean, "z", "\ufeffz"),
		"UTF-16":          utf16,
	} {
		var got string
		for lines := NewLines(strings.NewReader(text)); ; {
			line, err := lines.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			got += fmt.Sprintf("%d:%s ", lines.Number, line)
		}
		if got != "1:a 4:"+long+" 5:z " {
			t.Errorf("%s: got %.40q", name, got)
		}
	}
}
