// Package report holds the vocabulary of compatibility, shared by all formats:
// verdicts, the changes behind them, and the levels that decide what is refused.
package report

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Verdict says what a change means for data written under the old schema and
// read under the new one. A greater value is worse.
type Verdict uint8

// The verdicts, from best to worst.
const (
	// Compatible: old records decode with the new schema alone, to the same values.
	Compatible Verdict = iota
	// MigrationRequired: old records must be read with the old schema and converted, and all of them can be.
	MigrationRequired
	// Incompatible: some old record fails, or silently changes meaning.
	Incompatible
)

var verdictNames = []string{"compatible", "migration-required", "incompatible"}

func (v Verdict) String() string { return verdictNames[v] }

// MarshalText writes the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a verdict's name.
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames, string(text))
	if i < 0 {
		return fmt.Errorf("unknown verdict %q: use compatible, migration-required or incompatible", text)
	}
	*v = Verdict(i)
	return nil
}

// Reason says on what grounds a change is incompatible.
type Reason string

// The grounds for a refusal.
const (
	// ByWitness: a record shows the harm.
	ByWitness Reason = "witness"
	// ByConfluentRule: Confluent refuses the change, though no record shows harm.
	ByConfluentRule Reason = "confluent-rule"
	// Unproved: the change could not be proved safe.
	Unproved Reason = "unproved"
)

// Report is the outcome of comparing two schemas. Its verdict is the worst of its changes.
type Report struct {
	Verdict Verdict  `json:"verdict"`
	Changes []Change `json:"changes"`
}

// New returns the report of the given changes, worst first and otherwise in their order.
func New(changes []Change) Report {
	if len(changes) == 0 {
		return Report{Changes: []Change{}}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return int(b.Verdict) - int(a.Verdict) })
	return Report{Verdict: changes[0].Verdict, Changes: changes}
}

// Breaks returns the incompatible changes.
func (r Report) Breaks() []Change {
	end := slices.IndexFunc(r.Changes, func(c Change) bool { return c.Verdict != Incompatible })
	if end < 0 {
		return r.Changes
	}
	return r.Changes[:end]
}

// Change is one difference between two schemas.
type Change struct {
	Kind Kind `json:"kind"`
	// Path leads from the top type to the element that changed, such as "Payment.amount".
	Path    string  `json:"path"`
	Verdict Verdict `json:"verdict"`
	// Reason is set when the verdict is Incompatible.
	Reason Reason `json:"reason,omitzero"`
	// Lossy marks an allowed change that drops something on purpose.
	Lossy bool   `json:"lossy,omitzero"`
	Old   string `json:"old,omitzero"`
	New   string `json:"new,omitzero"`
	// Line is the line in the edited schema's text, or 0 where it is not known.
	Line    int    `json:"line,omitzero"`
	Message string `json:"message"`
	// Fix is the edit that avoids the harm. Every incompatible change has one.
	Fix     string   `json:"fix,omitzero"`
	Witness *Witness `json:"witness,omitzero"`
	// ConfluentError is the errorType under which Confluent refuses this change too.
	// It is empty for a finding that only registryd raises.
	ConfluentError string `json:"confluentError,omitzero"`
}

// SetReason derives the reason of an incompatible change from its Witness and ConfluentError.
func (c *Change) SetReason() {
	switch {
	case c.Verdict != Incompatible:
	case c.Witness != nil:
		c.Reason = ByWitness
	case c.ConfluentError != "":
		c.Reason = ByConfluentRule
	default:
		c.Reason = Unproved
	}
}

// WitnessBudget is the work, in bytes, after which an Avro or Protobuf report gets no more witnesses.
// Each is a whole record, so without it many breaks in a wide record would cost the square of its size.
const WitnessBudget = 1 << 20

// Witness is a small record, valid under the old schema, that fails or reads
// differently under the new one. It has ReadsAs or Error.
type Witness struct {
	// Bytes is the payload without a frame; for JSON Schema, the document's text.
	Bytes   []byte          `json:"bytes"`
	Value   json.RawMessage `json:"value"`
	ReadsAs json.RawMessage `json:"readsAs,omitempty"`
	Error   string          `json:"error,omitzero"`
}

// Options tune a comparison.
type Options struct {
	// Brief asks only for the verdict and for the Kind, Path, Old, New and ConfluentError
	// of each incompatible change, which is much cheaper. The verdict is the same.
	Brief bool
	// Forward says that the user's edit is the writer's schema and the reader's is the
	// one already registered, so that messages, fixes and lines speak of the edit.
	Forward bool
	// Lenient is Confluent's LENIENT compatibilityPolicy. It affects JSON Schema only.
	Lenient bool
}

// IncompatibleError is returned when records cannot be converted between two schemas.
type IncompatibleError struct {
	Report Report
}

func (e *IncompatibleError) Error() string {
	first := e.Report.Changes[0]
	return fmt.Sprintf("incompatible schemas: %s: %s", first.Path, first.Message)
}
