package storage

import (
	"crypto/sha256"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/schema"
)

// Head names one state of the database.
type Head struct {
	Revision int64
	// Token is random for each commit, so two histories differ at the same revision.
	Token int64
}

// Hash is the identity of a schema's content.
type Hash [sha256.Size]byte

// GUID is Confluent's hash of a schema's content.
type GUID [16]byte

// Schema is the row of one ID.
type Schema struct {
	Context string `json:"context"`
	ID      int    `json:"id"`
	Hash    Hash   `json:"hash"`
	// Basis is a digest of what the references pointed at, and 0 where that is not known.
	Basis      int64           `json:"basis,omitzero"`
	Purged     bool            `json:"purged,omitzero"`
	GUID       GUID            `json:"guid,omitzero"`
	Type       schema.Type     `json:"type,omitzero"`
	References []api.Reference `json:"references,omitempty"`
	// Content is set only on a row that is being written. Contents reads it back.
	Content *api.Schema `json:"-"`
}

// Step says what a change did to a version.
type Step string

// The steps in a version's life.
const (
	Added       Step = ""
	SoftDeleted Step = "deleted"
	Removed     Step = "removed"
)

// Version is the row of one version of a subject. Unless Step is Added, only Subject and Number count.
type Version struct {
	Step    Step   `json:"step,omitzero"`
	Subject string `json:"subject"`
	Number  int    `json:"version"`
	Context string `json:"context,omitzero"`
	ID      int    `json:"id,omitzero"`
	Deleted bool   `json:"deleted,omitzero"`
	Time    int64  `json:"time,omitzero"`
	Actor   string `json:"actor,omitzero"`
	// Source is set only on a row that is being written. Sources reads it back.
	Source string `json:"-"`
}

// Rows are rows as a change leaves them. They take effect in the order of these fields.
// A setting with neither config nor mode is removed.
type Rows struct {
	Contexts []api.ContextMark `json:"contexts,omitempty"`
	Schemas  []Schema          `json:"schemas,omitempty"`
	Versions []Version         `json:"versions,omitempty"`
	Settings []api.Setting     `json:"settings,omitempty"`
}

// Change is one write: what the feed shows of it, and its effect on the tables.
type Change struct {
	api.Event
	Token int64
	Rows  Rows
}

// Head returns the state that the change leads to.
func (c *Change) Head() Head { return Head{c.Revision, c.Token} }
