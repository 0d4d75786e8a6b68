package registry

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
)

const (
	// maxMessages keeps the refusal of a rewritten 25,000-field record readable.
	maxMessages     = 50
	maxQuotedSchema = 10 << 10
)

var directionNotes = map[report.Direction]string{
	report.NewReadsOld: "backward: the new schema cannot read records of version %d",
	report.OldReadsNew: "forward: version %d cannot read records of the new schema",
}

// refuse returns the error for a refused registration.
func (j *judge) refuse(name string, r *refusal) error {
	return fail(api.IncompatibleSchema, "Schema being registered is incompatible with an earlier schema for subject \"%s\", details: [%s]",
		name, strings.Join(j.messages(r), ", "))
}

// messages explains a refusal in the shape of Confluent's list. Only now are witnesses and fixes worked out.
func (j *judge) messages(r *refusal) (messages []string) {
	for _, change := range r.reserved[:min(len(r.reserved), maxMessages)] {
		messages = append(messages, message(change, "validateFields"))
	}
	if r.version != nil {
		for _, d := range directions {
			if !j.config.Level.Enforces(d) {
				continue
			}
			breaks := j.blocking(r.version, r.old, d, j.compare(r.old, j.candidate.schema, d, false))
			for _, change := range breaks[:min(len(breaks), maxMessages)] {
				messages = append(messages, message(change, fmt.Sprintf(directionNotes[d], r.version.Number)))
			}
		}
		messages = append(messages, fmt.Sprintf("{oldSchemaVersion: %d}", r.version.Number))
		if r.old.err == nil {
			text := r.old.schema.Text()
			messages = append(messages, fmt.Sprintf("{oldSchema: '%s'}", strings.ToValidUTF8(text[:min(len(text), maxQuotedSchema)], "")))
		}
	}
	return append(messages, fmt.Sprintf("{validateFields: '%t', compatibility: '%s'}", isTrue(j.config.ValidateFields), j.config.Level))
}

func message(c report.Change, note string) string {
	errorType := cmp.Or(c.ConfluentError, strings.ToUpper(strings.ReplaceAll(string(c.Kind), "-", "_")))
	description := c.Message
	if c.Path != "" {
		description = c.Path + ": " + description
	}
	return fmt.Sprintf("{errorType:'%s', description:'%s', fix:'%s', additionalInfo:'%s'}", errorType, description, c.Fix, note)
}
