package codec

import "github.com/registryd/registryd/api"

// Options is all that the options of a serde can set.
type Options struct {
	Settings
	Origin            Origin
	RequireRegistered bool
	// Context is ":.name:", or "".
	Context  string
	Strategy func(topic, typeName string) string
	// Format is a Format of the serde's Go type, or nil for Avro. Options are not generic, so it is
	// asserted when the serde is built.
	Format any
	// Upgrades holds an Upgrade to the serde's Go type for each earlier type.
	Upgrades []any
	// Languages are the formats besides Avro that a generic decoder reads.
	Languages []Language
}

// Origin says where a serde's schema comes from.
type Origin struct {
	Kind       OriginKind
	Text       string
	References []api.Reference
	ID         int
}

// OriginKind tells the origins apart.
type OriginKind int

// The origins.
const (
	FromGoType OriginKind = iota
	FromText
	FromLatest
	FromID
)

// NeedsRegistry reports whether the schema cannot be had without a request.
func (o Origin) NeedsRegistry() bool {
	return o.Kind == FromLatest || o.Kind == FromID || len(o.References) > 0
}
