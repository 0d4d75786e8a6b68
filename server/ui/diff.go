package ui

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	diffContext = 4
	// minFold is the shortest run of unchanged lines that is worth hiding.
	minFold = 6
)

// textDiff is a page of two texts side by side.
type textDiff struct {
	Left, Right    string
	Rows           []diffRow
	Added, Removed int
	Pager          pager
}

// diffRow is a line of each text, of which a changed row may lack one, or else a run of hidden lines.
type diffRow struct {
	Left, Right line
	Changed     bool
	Folded      int
}

func (r *request) diff(left, right string) *textDiff {
	a, b := splitLines(left), splitLines(right)
	rows := align(a, b)
	d := &textDiff{}
	for _, row := range rows {
		if row.Changed {
			d.Removed += min(row.Left.Number, 1)
			d.Added += min(row.Right.Number, 1)
		}
	}
	rows = fold(rows)
	d.Pager = r.pager(len(rows), linesPerPage)
	d.Rows = onPage(rows, d.Pager)
	highlightRows(d.Rows, a, b)
	return d
}

func highlightRows(rows []diffRow, a, b []string) {
	for i := range rows {
		row := &rows[i]
		x, y := tokensAt(a, row.Left.Number), tokensAt(b, row.Right.Number)
		if row.Changed {
			markEdit(x, y)
		}
		row.Left.HTML, row.Right.HTML = markUp(x), markUp(y)
	}
}

func tokensAt(lines []string, number int) []token {
	if number == 0 {
		return nil
	}
	return tokenize(lines[number-1])
}

// markEdit marks what lies between two lines' common start and common end.
func markEdit(x, y []token) {
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	for _, side := range [][]token{x, y} {
		for i := range side {
			if i > 0 || strings.TrimSpace(side[i].text) != "" {
				side[i].class += " edit"
			}
		}
	}
}

// align numbers the rows of two texts side by side.
func align(a, b []string) (rows []diffRow) {
	i, j := 0, 0
	changedUpTo := func(endA, endB int) {
		for i < endA || j < endB {
			row := diffRow{Changed: true}
			if i < endA {
				i++
				row.Left.Number = i
			}
			if j < endB {
				j++
				row.Right.Number = j
			}
			rows = append(rows, row)
		}
	}
	x, y := shared(a, b), shared(b, a)
	p, q := 0, 0
	for _, d := range append(lcs.DiffLines(x.lines, y.lines), lcs.Diff{Start: len(x.lines)}) {
		for ; p < d.Start; p, q = p+1, q+1 {
			changedUpTo(x.places[p], y.places[q])
			i, j = i+1, j+1
			rows = append(rows, diffRow{Left: line{Number: i}, Right: line{Number: j}})
		}
		p, q = d.End, d.ReplEnd
	}
	changedUpTo(len(a), len(b))
	return rows
}

// candidates are lines that may have a match, and their places in the text.
type candidates struct {
	lines  []string
	places []int
}

// shared leaves out the lines that the other text lacks, which spares the search, whose effort is
// bounded, most differences. It ignores a last comma, since the next line is the cause of that.
func shared(lines, other []string) (c candidates) {
	known := make(map[string]bool, len(other))
	for _, text := range other {
		known[strings.TrimSuffix(text, ",")] = true
	}
	for i, text := range lines {
		if text = strings.TrimSuffix(text, ","); known[text] {
			c.lines, c.places = append(c.lines, text), append(c.places, i)
		}
	}
	return c
}

// fold hides the unchanged rows that are far from any change.
func fold(rows []diffRow) (kept []diffRow) {
	for start, end := 0, 0; start < len(rows); start = end + 1 {
		for end = start; end < len(rows) && !rows[end].Changed; {
			end++
		}
		from, to := start+diffContext, end-diffContext
		if end == len(rows) && start > 0 {
			to = end
		}
		if to-from >= minFold {
			kept = append(append(kept, rows[start:from]...), diffRow{Folded: to - from})
			start = to
		}
		kept = append(kept, rows[start:min(end+1, len(rows))]...)
	}
	return kept
}
