package report

// Kind is the stable name of a sort of change. Formats share a kind where it means the same.
type Kind string

// The kinds. This is their one table: a test holds docs/compatibility.md to it.
const (
	FormatChanged        Kind = "format-changed"         // the two schemas are in different formats
	VersionUnreadable    Kind = "version-unreadable"     // a stored version does not parse, so nothing can be proved about it
	DocChanged           Kind = "doc-changed"            // a doc, title, option or other annotation changed
	DefaultChanged       Kind = "default-changed"        // a default was added, removed or edited
	FieldAdded           Kind = "field-added"            // a field, property or tuple item exists only in the new schema
	FieldRemoved         Kind = "field-removed"          // a field, property or tuple item exists only in the old schema
	FieldRenamed         Kind = "field-renamed"          // a field has another name
	FieldMoved           Kind = "field-moved"            // a field is at another position in its record
	FieldRenumbered      Kind = "field-renumbered"       // a field has another number
	AliasConflict        Kind = "alias-conflict"         // aliases make one field or type match several
	RequiredAdded        Kind = "required-added"         // a field must now be present
	RequiredRemoved      Kind = "required-removed"       // a field may now be absent
	CardinalityChanged   Kind = "cardinality-changed"    // a field went between single, optional, repeated and map
	OneofChanged         Kind = "oneof-changed"          // a field joined or left a oneof
	TypeAdded            Kind = "type-added"             // a message or enum exists only in the new schema
	TypeRemoved          Kind = "type-removed"           // a message or enum exists only in the old schema
	TypeChanged          Kind = "type-changed"           // a value has another type
	TypeRenamed          Kind = "type-renamed"           // a named type has another name or namespace
	MessageMoved         Kind = "message-moved"          // a message has another index in its file
	PackageChanged       Kind = "package-changed"        // the file has another package
	SizeChanged          Kind = "size-changed"           // a fixed type has another size
	LogicalTypeAdded     Kind = "logical-type-added"     // a plain type gained a logical type
	LogicalTypeRemoved   Kind = "logical-type-removed"   // a logical type was dropped
	LogicalTypeChanged   Kind = "logical-type-changed"   // a logical type, or a decimal's precision or scale, changed
	EnumValueAdded       Kind = "enum-value-added"       // an enum has a new value
	EnumValueRemoved     Kind = "enum-value-removed"     // an enum lost a value
	EnumValueRenamed     Kind = "enum-value-renamed"     // an enum number has another name
	EnumValueMoved       Kind = "enum-value-moved"       // an enum value has another position or number
	BranchAdded          Kind = "branch-added"           // a union or combinator has a new branch
	BranchRemoved        Kind = "branch-removed"         // a union or combinator lost a branch
	BranchMoved          Kind = "branch-moved"           // a union branch is at another position
	CombinatorChanged    Kind = "combinator-changed"     // allOf, anyOf, oneOf, not or a conditional changed
	ContentModelChanged  Kind = "content-model-changed"  // an object or array became more open or more closed
	ConstraintTightened  Kind = "constraint-tightened"   // a validation rule accepts less
	ConstraintRelaxed    Kind = "constraint-relaxed"     // a validation rule accepts more
	ConstraintChanged    Kind = "constraint-changed"     // a validation rule accepts other values
	ReservedNameConflict Kind = "reserved-name-conflict" // a name in confluent:reserved was used or released
)
