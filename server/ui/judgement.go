package ui

import (
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
)

const (
	maxChanges      = 100
	maxWitnesses    = 20
	maxWitnessLines = 100
)

// judgement is a report as a page shows it.
type judgement struct {
	Verdict report.Verdict
	Changes []change
	More    int
	// Witnesses counts the changes that show a record.
	Witnesses int
	// Writer and Reader name the two schemas.
	Writer, Reader string
	// Forward says that the messages speak of an edit from the reader to the writer.
	Forward bool
	// Lines says that the changes' lines are those of the text in the page's editor.
	Lines bool
	// Note says whether the subject's level cares.
	Note string
}

type change struct {
	report.Change
	// Written and Read are the witness's value under each schema.
	Written, Read block
}

func newJudgement(r report.Report, writer, reader string) *judgement {
	changes, more := capped(r.Changes, maxChanges)
	j := &judgement{Verdict: r.Verdict, More: more, Writer: writer, Reader: reader}
	for _, c := range changes {
		shown := change{Change: c}
		if c.Witness != nil && j.Witnesses < maxWitnesses {
			j.Witnesses++
			shown.Written, shown.Read = contrast(c.Witness)
		}
		j.Changes = append(j.Changes, shown)
	}
	return j
}

// contrast marks where the value that was read differs from the one that was written.
func contrast(w *report.Witness) (written, read block) {
	value := readable(schema.JSON, string(w.Value))
	if w.Error != "" {
		return newBlock(value, maxWitnessLines), block{}
	}
	a, b := splitLines(value), splitLines(readable(schema.JSON, string(w.ReadsAs)))
	rows := align(a, b)
	if len(rows) > maxWitnessLines/5 {
		rows = fold(rows)
	}
	rows, written.More = capped(rows, maxWitnessLines)
	read.More = written.More
	highlightRows(rows, a, b)
	for _, row := range rows {
		if row.Folded > 0 {
			row.Left.HTML, row.Right.HTML = "  …", "  …"
		}
		written.Lines, read.Lines = append(written.Lines, row.Left), append(read.Lines, row.Right)
	}
	return written, read
}
