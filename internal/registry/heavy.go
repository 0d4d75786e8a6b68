package registry

import (
	"github.com/registryd/registryd/compat"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/formats"
)

// heavyBytes is the size of text from which work takes turns. A small request can
// ask for much, when the stored schema that it is compared with is large.
const heavyBytes = 128 << 10

// Compare is compat.Compare, with the memory of concurrent large comparisons bounded.
func (v *View) Compare(writer, reader schema.Schema, options report.Options) report.Report {
	if len(writer.Text())+len(reader.Text()) > heavyBytes {
		defer v.registry.takeTurn()()
	}
	return compat.Compare(writer, reader, options)
}

func (v *View) parseInTurn(t schema.Type, text string, options schema.Options) (schema.Schema, error) {
	if len(text) > heavyBytes {
		defer v.registry.takeTurn()()
	}
	return formats.Parse(t, text, options)
}

// takeTurn waits for a turn and returns its end. Whoever has a turn only computes, so every wait ends.
func (r *Registry) takeTurn() (end func()) {
	r.heavy <- struct{}{}
	return func() { <-r.heavy }
}
