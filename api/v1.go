package api

import (
	"time"

	"github.com/registryd/registryd/compat/report"
)

// DiffRequest is the body of POST /api/v1/diff, which answers with a report.Report.
type DiffRequest struct {
	Old Schema `json:"old"`
	New Schema `json:"new"`
	// Policy is STRICT (the default) or LENIENT.
	Policy string `json:"compatibilityPolicy,omitzero"`
}

// Batch is the body of POST /api/v1/check and POST /api/v1/push. Schemas are taken
// in order, so a reference to version Latest of an earlier item's subject means that item.
type Batch struct {
	Schemas []BatchItem `json:"schemas"`
}

// BatchItem is one schema and the subject that it is meant for.
type BatchItem struct {
	Subject string `json:"subject"`
	Schema
}

// BatchResult answers a Batch, with status 200 whether or not it is accepted.
// A push that is not accepted has stored nothing.
type BatchResult struct {
	Accepted bool `json:"accepted"`
	// Results has one entry for each schema, in the same order.
	Results []Result `json:"results"`
}

// Outcome says what registering a schema does.
type Outcome string

// The outcomes.
const (
	NewSubject Outcome = "new-subject"
	NewVersion Outcome = "new-version"
	Unchanged  Outcome = "unchanged"
	// Refused: the subject's level forbids the change.
	Refused Outcome = "refused"
	// Failed: the schema is invalid, or the subject's mode forbids the write.
	Failed Outcome = "failed"
)

// Result is the judgement of one BatchItem.
type Result struct {
	Subject string       `json:"subject"`
	Outcome Outcome      `json:"outcome"`
	Level   report.Level `json:"level,omitzero"`
	// Verdict is the worst among the comparisons that the level enforces.
	Verdict report.Verdict `json:"verdict"`
	// Version is the number that the schema has or would get.
	Version int `json:"version,omitzero"`
	// ID is set for an unchanged schema, and for every schema of an accepted push.
	ID int `json:"id,omitzero"`
	// Error, with Line and Column where they are known, explains Failed.
	Error  string `json:"error,omitzero"`
	Line   int    `json:"line,omitzero"`
	Column int    `json:"column,omitzero"`
	// Comparisons run from the newest version to the oldest.
	Comparisons []Comparison `json:"comparisons,omitempty"`
	// SimilarSubject is an existing name close to that of a new subject.
	SimilarSubject string `json:"similarSubject,omitzero"`
	// Dependents are the subjects whose latest version references this changed subject.
	Dependents []string `json:"dependents,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`
}

// Comparison is a new schema judged against one version in one direction. Changes
// are listed for the latest version and for the newest few that break; others give the verdict alone.
type Comparison struct {
	Version   int              `json:"version"`
	Direction report.Direction `json:"direction"`
	// Enforced is false where the level lets a break pass.
	Enforced bool `json:"enforced"`
	report.Report
}

// HistoryEntry is one version in GET /api/v1/subjects/{subject}/history, oldest first.
type HistoryEntry struct {
	Version int       `json:"version"`
	ID      int       `json:"id"`
	Time    time.Time `json:"time"`
	Actor   string    `json:"actor,omitzero"`
	Deleted bool      `json:"deleted,omitzero"`
	// Verdict judges the previous version's records under this one. It is absent for
	// the first version, and where either no longer parses.
	Verdict *report.Verdict `json:"verdict,omitzero"`
}

// StoredVersion is a version with all that is kept of it. It answers
// GET /api/v1/subjects/{subject}/versions/{version}, and is a line of an export.
type StoredVersion struct {
	Version
	Actor string `json:"actor,omitzero"`
	// Source is a .proto file's text as submitted, with its comments.
	Source string `json:"source,omitzero"`
}

// Event is one write in the change feed.
type Event struct {
	Revision int64     `json:"revision"`
	Time     time.Time `json:"time"`
	Actor    string    `json:"actor"`
	Action   Action    `json:"action"`
	// Subject is a subject, or the scope of a setting: ":.name:" for a context, "" for the default one.
	Subject string `json:"subject"`
	Version int    `json:"version,omitzero"`
	ID      int    `json:"id,omitzero"`
	// Detail is the new config or mode.
	Detail string `json:"detail,omitzero"`
}

// Action is the sort of write that an Event records.
type Action string

// The actions.
const (
	Registered     Action = "register"
	Forced         Action = "force-register"
	Imported       Action = "import"
	SoftDeleted    Action = "delete"
	Purged         Action = "purge"
	ConfigSet      Action = "set-config"
	ConfigDeleted  Action = "delete-config"
	ModeSet        Action = "set-mode"
	ModeDeleted    Action = "delete-mode"
	ContextDeleted Action = "delete-context"
	IDsReserved    Action = "reserve-ids"
)

// Feed answers GET /api/v1/changes?after=REVISION&limit=N.
type Feed struct {
	Changes []Event `json:"changes"`
	// Next is the value of after that continues the feed.
	Next int64 `json:"next"`
}
