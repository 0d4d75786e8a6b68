package ui

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/registryd/registryd/schema"
)

func TestReadableKeepsShortValuesWhole(t *testing.T) {
	got := readable(schema.Avro, `{"fields":[{"name":"a\"{,","type":["null","long"],"default":9007199254740993}],"none":[]}`)
	want := `{
  "fields": [
    {"name": "a\"{,", "type": ["null", "long"], "default": 9007199254740993}
  ],
  "none": []
}`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	deep := strings.Repeat("[", 1000) + strings.Repeat("]", 1000)
	if size := len(readable(schema.JSON, deep)); size > 60*len(deep) {
		t.Errorf("%d bytes grew to %d", len(deep), size)
	}
}

// Indenting and highlighting must lose nothing of any text.
func FuzzDisplay(f *testing.F) {
	for _, seed := range []string{
		`{"a":[{"b":{}},[],"\\"],"c":"` + strings.Repeat("é", 100) + `","d":[[1.50e3]]}`, `"\u00e9"`, "{\"open",
		"\ufeffmessage M { /* a\n * b */ string s = 0x1 [default = 'x']; } // \x00\xff", "`'\\",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		shown := readable(schema.JSON, text)
		var before, after bytes.Buffer
		if shown != text && (json.Compact(&before, []byte(text)) != nil || json.Compact(&after, []byte(shown)) != nil || before.String() != after.String()) {
			t.Fatalf("%q is shown as %q", text, shown)
		}
		for _, line := range splitLines(shown) {
			var joined strings.Builder
			for _, token := range tokenize(line) {
				joined.WriteString(token.text)
			}
			if joined.String() != clip(line) {
				t.Fatalf("%q is highlighted as %q", line, &joined)
			}
		}
	})
}

func TestADiffAccountsForEveryLine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var a, b []string
		for range random.IntN(400) {
			text := strconv.Itoa(random.IntN(30))
			if random.IntN(20) > 0 {
				a = append(a, text)
			}
			if random.IntN(20) > 0 {
				b = append(b, text)
			}
		}
		left, right := 0, 0
		for _, row := range fold(align(a, b)) {
			left, right = left+row.Folded+min(row.Left.Number, 1), right+row.Folded+min(row.Right.Number, 1)
			if row.Left.Number != 0 && row.Left.Number != left || row.Right.Number != 0 && row.Right.Number != right {
				t.Fatalf("row %+v is at lines %d and %d", row, left, right)
			}
			if !row.Changed && a[left-1] != b[right-1] {
				t.Fatalf("lines %d and %d differ, yet are shown as equal", left, right)
			}
		}
		if left != len(a) || right != len(b) {
			t.Fatalf("%d and %d lines are shown, of %d and %d", left, right, len(a), len(b))
		}
	}
}
