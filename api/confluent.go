// Package api holds the JSON bodies and error codes of the registry's HTTP
// interfaces, shared by the server and the client. openapi.yaml describes the routes.
package api

import (
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
)

// StaleHeader is "true" on a reply that a node gave from memory while its database was away.
const StaleHeader = "Registry-Stale"

// Latest stands for a subject's highest live version wherever a version number is taken.
const Latest = -1

// Schema is everything that an ID names.
type Schema struct {
	Type       schema.Type `json:"schemaType,omitzero"`
	References []Reference `json:"references,omitempty"`
	Metadata   *Metadata   `json:"metadata,omitzero"`
	RuleSet    *RuleSet    `json:"ruleSet,omitzero"`
	Text       string      `json:"schema,omitzero"`
}

// Reference points from a name used in a schema to the version that defines it.
type Reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// Metadata is free-form information that is part of a schema's identity.
type Metadata struct {
	Tags       map[string][]string `json:"tags,omitempty"`
	Properties map[string]string   `json:"properties,omitempty"`
	Sensitive  []string            `json:"sensitive,omitempty"`
}

// RuleSet holds rules that clients run. The registry only stores them.
type RuleSet struct {
	MigrationRules []Rule `json:"migrationRules,omitempty"`
	DomainRules    []Rule `json:"domainRules,omitempty"`
	EncodingRules  []Rule `json:"encodingRules,omitempty"`
	EnableAt       string `json:"enableAt,omitzero"`
}

// Rule is one entry of a RuleSet.
type Rule struct {
	Name      string            `json:"name,omitzero"`
	Doc       string            `json:"doc,omitzero"`
	Kind      string            `json:"kind,omitzero"`
	Mode      string            `json:"mode,omitzero"`
	Type      string            `json:"type,omitzero"`
	Tags      []string          `json:"tags,omitempty"`
	Params    map[string]string `json:"params,omitempty"`
	Expr      string            `json:"expr,omitzero"`
	OnSuccess string            `json:"onSuccess,omitzero"`
	OnFailure string            `json:"onFailure,omitzero"`
	Disabled  bool              `json:"disabled"`
}

// Registration is the body of a register, lookup or compatibility call.
type Registration struct {
	Schema
	// ID is given only in IMPORT mode.
	ID *int `json:"id,omitzero"`
	// Version, if positive, must be the subject's next version outside IMPORT mode.
	Version int `json:"version,omitzero"`
}

// Version is a schema as a subject holds it. Each endpoint leaves out the fields
// that its request already names.
type Version struct {
	Subject string `json:"subject,omitzero"`
	Version int    `json:"version,omitzero"`
	ID      int    `json:"id,omitzero"`
	GUID    string `json:"guid,omitzero"`
	Schema
	// Timestamp is the time of the write, in milliseconds since the epoch.
	Timestamp int64    `json:"ts,omitzero"`
	Deleted   *bool    `json:"deleted,omitzero"`
	MaxID     int      `json:"maxId,omitzero"`
	Aliases   []string `json:"aliases,omitempty"`
}

// SubjectVersion names one version.
type SubjectVersion struct {
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// ContextID names one ID.
type ContextID struct {
	Context string `json:"context"`
	ID      int    `json:"id"`
}

// Compatibility is the answer of a compatibility call.
type Compatibility struct {
	IsCompatible bool     `json:"is_compatible"`
	Messages     []string `json:"messages,omitzero"`
}

// Config is the settings of a subject, a context or the registry.
type Config struct {
	// Level is the level in GET and DELETE replies; PUT calls it Compatibility.
	Level              report.Level `json:"compatibilityLevel,omitzero"`
	Compatibility      report.Level `json:"compatibility,omitzero"`
	Alias              string       `json:"alias,omitzero"`
	AliasForDeks       string       `json:"aliasForDeks,omitzero"`
	Normalize          *bool        `json:"normalize,omitzero"`
	ValidateFields     *bool        `json:"validateFields,omitzero"`
	ValidateNewSchemas *bool        `json:"validateNewSchemas,omitzero"`
	ValidateRules      *bool        `json:"validateRules,omitzero"`
	Policy             string       `json:"compatibilityPolicy,omitzero"`
	Group              string       `json:"compatibilityGroup,omitzero"`
	DefaultMetadata    *Metadata    `json:"defaultMetadata,omitzero"`
	OverrideMetadata   *Metadata    `json:"overrideMetadata,omitzero"`
	DefaultRuleSet     *RuleSet     `json:"defaultRuleSet,omitzero"`
	OverrideRuleSet    *RuleSet     `json:"overrideRuleSet,omitzero"`
}

// Mode says which writes a subject, a context or the registry takes.
type Mode string

// The modes.
const (
	ReadWrite        Mode = "READWRITE"
	ReadOnly         Mode = "READONLY"
	ReadOnlyOverride Mode = "READONLY_OVERRIDE"
	Import           Mode = "IMPORT"
)

// ModeBody is the body of the mode calls.
type ModeBody struct {
	Mode Mode `json:"mode,omitzero"`
}
