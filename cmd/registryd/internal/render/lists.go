package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/registryd/registryd/api"
)

// History prints a subject's versions as a table.
func History(w io.Writer, history []api.HistoryEntry) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "VERSION\tID\tTIME\tBY\tVERDICT")
	for _, entry := range history {
		verdict := "-"
		if entry.Verdict != nil {
			verdict = entry.Verdict.String()
		}
		if entry.Deleted {
			verdict += " (deleted)"
		}
		fmt.Fprintf(table, "%d\t%d\t%s\t%s\t%s\n", entry.Version, entry.ID, timestamp(entry.Time), Plain(cmp.Or(entry.Actor, "-")), verdict)
	}
	_ = table.Flush()
}

// Event prints one entry of the change feed.
func Event(w io.Writer, e api.Event) {
	line := fmt.Sprintf("%d  %s  %s  %s  %s", e.Revision, timestamp(e.Time), cmp.Or(e.Actor, "-"), e.Action, cmp.Or(e.Subject, "(default)"))
	if e.Version != 0 {
		line += fmt.Sprintf("  version %d", e.Version)
	}
	if e.ID != 0 {
		line += fmt.Sprintf("  ID %d", e.ID)
	}
	if e.Detail != "" {
		line += "  " + e.Detail
	}
	fmt.Fprintln(w, Plain(line))
}

// Source prints a schema's text with its tabs and line breaks.
func Source(w io.Writer, text string) {
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		for i, cell := range cells {
			cells[i] = Plain(cell)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
