package api

// ExportFormat is the version of the export format that this release writes.
const ExportFormat = 1

// ExportLine is one line of GET /api/v1/export, which is UTF-8 JSON Lines.
// Exactly one field is set. Header comes first and End last.
type ExportLine struct {
	Header  *ExportHeader  `json:"header,omitzero"`
	Context *ContextMark   `json:"context,omitzero"`
	Version *StoredVersion `json:"version,omitzero"`
	Purged  *PurgedID      `json:"purged,omitzero"`
	Setting *Setting       `json:"setting,omitzero"`
	End     *ExportEnd     `json:"end,omitzero"`
}

// ExportHeader opens an export.
type ExportHeader struct {
	Format   int   `json:"format"`
	Revision int64 `json:"revision"`
}

// ContextMark is a context ("." or ".name") and the highest ID that it has given.
// Importing one never lowers the mark.
type ContextMark struct {
	Name  string `json:"name"`
	MaxID int    `json:"maxId"`
	// Deleted marks a context that is no longer listed. Its IDs stay taken.
	Deleted bool `json:"deleted,omitzero"`
}

// PurgedID is an ID whose schema was permanently deleted. Only content with that hash may have it again.
type PurgedID struct {
	Context string `json:"context"`
	ID      int    `json:"id"`
	// Hash is the content's SHA-256 in hex.
	Hash string `json:"hash"`
	// Basis is a digest of what the content's references pointed at.
	Basis int64 `json:"basis,omitzero,string"`
}

// Setting is the config and mode of a subject, of a context (":.name:") or of the default context ("").
type Setting struct {
	Subject string  `json:"subject"`
	Config  *Config `json:"config,omitzero"`
	Mode    Mode    `json:"mode,omitzero"`
}

// ExportEnd closes an export, so that a cut-off file is noticed.
type ExportEnd struct {
	// Lines counts the lines between the header and this one.
	Lines int `json:"lines"`
}

// ImportRequest is the body of POST /api/v1/import: a run of an export's lines,
// stored all or not at all. Texts are kept as they are, unparsed.
type ImportRequest struct {
	Lines []ExportLine `json:"lines"`
	// DryRun only reports what would happen.
	DryRun bool `json:"dryRun,omitzero"`
}

// ImportResult answers an ImportRequest. Nothing is stored if there are conflicts.
type ImportResult struct {
	// Changed counts the lines that the registry did not already hold; Unchanged the others.
	Changed   int      `json:"changed"`
	Unchanged int      `json:"unchanged"`
	Conflicts []string `json:"conflicts,omitempty"`
}
