package ui

import (
	"slices"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/registry"
)

const matrixSize = 8

// matrix says which version can read which: a row for each reader, a column for each writer.
type matrix struct {
	Subject          string
	Current          int
	Readers, Writers axis
	Rows             []matrixRow
	// Legend has true for each verdict that some cell has.
	Legend map[report.Verdict]bool
	// Gaps says that some cell has no verdict.
	Gaps bool
}

// axis is a run of versions, and the addresses that move it.
type axis struct {
	Versions     []registry.Stub
	Older, Newer string
}

type matrixRow struct {
	Reader int
	Cells  []matrixCell
}

type matrixCell struct {
	Writer  int
	Verdict *report.Verdict
}

// matrix returns nil for a subject with one version.
func (r *request) matrix(t timeline, current int) *matrix {
	if len(t) < 2 {
		return nil
	}
	m := &matrix{Subject: t[0].Subject, Current: t[current].Version, Readers: r.axis("readers", t, current), Writers: r.axis("writers", t, current)}
	m.Rows, m.Legend = make([]matrixRow, len(m.Readers.Versions)), map[report.Verdict]bool{}
	for i, reader := range slices.Backward(m.Readers.Versions) { // the newest first, in case time runs out
		m.Rows[i].Reader = reader.Version
		for _, writer := range m.Writers.Versions {
			cell := matrixCell{Writer: writer.Version}
			if writer.Version != reader.Version {
				if cell.Verdict = r.verdict(writer, reader); cell.Verdict == nil {
					m.Gaps = true
				} else {
					m.Legend[*cell.Verdict] = true
				}
			}
			m.Rows[i].Cells = append(m.Rows[i].Cells, cell)
		}
	}
	return m
}

// axis returns the run that holds the version in a parameter, or else the current one.
func (r *request) axis(parameter string, t timeline, current int) axis {
	if version := r.number(parameter); version > 0 {
		if i, err := t.find(version); err == nil {
			current = i
		}
	}
	from, to := t.window(current, matrixSize)
	a := axis{Versions: t[from:min(len(t), max(to, matrixSize))]}
	if from > 0 {
		a.Older = r.here(parameter, t[from-1].Version) + "#matrix"
	}
	if to < len(t) {
		a.Newer = r.here(parameter, t[to].Version) + "#matrix"
	}
	return a
}
