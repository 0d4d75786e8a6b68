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
	Type       schema.Type `json:"schemaType,omitempty"`
	References []Reference `json:"references,omitempty"`
	Metadata   *Metadata   `json:"metadata,omitempty"`
	RuleSet    *RuleSet    `json:"ruleSet,omitempty"`
	Text       string      `json:"schema,omitempty"`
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
	EnableAt       string `json:"enableAt,omitempty"`
}

// Rule is one entry of a RuleSet.
type Rule struct {
	Name      string            `json:"name,omitempty"`
	Doc       string            `json:"doc,omitempty"`
	Kind      string            `json:"kind,omitempty"`
	Mode      string            `json:"mode,omitempty"`
	Type      string            `json:"type,omitempty"`
	Tags      []string          `json:"tags,omitempty"`
	Params    map[string]string `json:"params,omitempty"`
	Expr      string            `json:"expr,omitempty"`
	OnSuccess string            `json:"onSuccess,omitempty"`
	OnFailure string            `json:"onFailure,omitempty"`
	Disabled  bool              `json:"disabled"`
}

// Registration is the body of a register, lookup or compatibility call.
type Registration struct {
	Schema
	// ID is given only in IMPORT mode.
	ID *int `json:"id,omitempty"`
	// Version, if positive, must be the subject's next version outside IMPORT mode.
	Version int `json:"version,omitempty"`
}

// Version is a schema as a subject holds it. Each endpoint leaves out the fields
// that its request already names.
type Version struct {
	Subject string `json:"subject,omitempty"`
	Version int    `json:"version,omitempty"`
	ID      int    `json:"id,omitempty"`
	GUID    string `json:"guid,omitempty"`
	Schema
	// Timestamp is the time of the write, in milliseconds since the epoch.
	Timestamp int64    `json:"ts,omitempty"`
	Deleted   *bool    `json:"deleted,omitempty"`
	MaxID     int      `json:"maxId,omitempty"`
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
	Level              report.Level `json:"compatibilityLevel,omitempty"`
	Compatibility      report.Level `json:"compatibility,omitempty"`
	Alias              string       `json:"alias,omitempty"`
	AliasForDeks       string       `json:"aliasForDeks,omitempty"`
	Normalize          *bool        `json:"normalize,omitempty"`
	ValidateFields     *bool        `json:"validateFields,omitempty"`
	ValidateNewSchemas *bool        `json:"validateNewSchemas,omitempty"`
	ValidateRules      *bool        `json:"validateRules,omitempty"`
	Policy             string       `json:"compatibilityPolicy,omitempty"`
	Group              string       `json:"compatibilityGroup,omitempty"`
	DefaultMetadata    *Metadata    `json:"defaultMetadata,omitempty"`
	OverrideMetadata   *Metadata    `json:"overrideMetadata,omitempty"`
	DefaultRuleSet     *RuleSet     `json:"defaultRuleSet,omitempty"`
	OverrideRuleSet    *RuleSet     `json:"overrideRuleSet,omitempty"`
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
	Mode Mode `json:"mode,omitempty"`
}
