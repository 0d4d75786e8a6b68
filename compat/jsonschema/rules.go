package jsonschema

import "github.com/registryd/registryd/compat/report"

// rule is one sort of difference and what is said about it.
//
// Its texts are templates that read right whichever schema was edited: $added and $removed, $into and $outof swap under
// report.Options.Forward, $edit says what the user did to the keyword, $from is its value before
// the edit and $to after, $records are those of the writer, and $reader names the other schema.
type rule struct {
	kind report.Kind
	// what describes the difference. harm follows it if a record breaks, and safe if none does.
	what, harm, safe string
	// fix speaks to someone who edited the reader, and forwardFix to someone who edited the writer.
	fix, forwardFix string
}

const (
	someFail     = "$reader rejects some $records"
	newProperty  = "or add a new property instead"
	consumersGo  = "or upgrade all consumers first and use BACKWARD"
	restore      = `$undo; to validate new records more strictly, add a new property instead`
	restoreAhead = "$undo, " + consumersGo
	setLenient   = `set "compatibilityPolicy": "LENIENT"`
)

// Differences in properties.
var (
	propertyAdded = rule{kind: report.FieldAdded,
		what: `the optional property "$name" was $added`, harm: someFail,
		fix: `give the property another name, or a schema that accepts the old values`, forwardFix: `keep the property`}
	propertyAddedToOpen = rule{kind: report.FieldAdded,
		what: `the property "$name" was $added`,
		harm: `$records may hold any value under that name, because their object is open, and $reader rejects some of those`,
		fix: `close the object with "additionalProperties": false from its first version on, after which optional properties can be added; or ` +
			setLenient + ` if producers send only declared properties; or use the FORWARD level`,
		forwardFix: `keep the property; or close the object with "additionalProperties": false; or ` + setLenient +
			` if producers send only declared properties`}
	propertyAddedUnderCover = rule{kind: report.FieldAdded,
		what:       `the property "$name" was $added`,
		harm:       `$records may hold it with a value that patternProperties or additionalProperties allows, and $reader rejects some of those`,
		fix:        `let "$name" accept all that was allowed under that name before, or give it another name`,
		forwardFix: `keep the property`}
	requiredPropertyAdded = rule{kind: report.FieldAdded,
		what: `the required property "$name" was $added`, harm: `$reader has no default for it and rejects $records that lack it`,
		fix:        `give "$name" a "default", or leave it out of "required"`,
		forwardFix: `keep the property; to remove it later, first release a version in which it is optional or has a default`}
	requiredPropertyAddedToOpen = rule{kind: report.FieldAdded,
		what: requiredPropertyAdded.what, harm: requiredPropertyAdded.harm,
		fix:        requiredPropertyAdded.fix + `; because the object is open, also ` + setLenient,
		forwardFix: requiredPropertyAdded.forwardFix}
	defaultedPropertyAdded = rule{kind: report.FieldAdded,
		what: `the required property "$name" was $added`, safe: `$records that lack it get its default when they are converted`,
		harm: defaultUnusable, fix: fixDefault, forwardFix: `keep the property`}
	propertyRemoved = rule{kind: report.FieldRemoved,
		what: `the property "$name" was $removed`, safe: `$reader does not check its values`,
		harm: propertyRemovedFromClosed.harm, fix: propertyRemovedFromClosed.fix, forwardFix: propertyRemovedFromClosed.forwardFix}
	propertyRemovedFromClosed = rule{kind: report.FieldRemoved,
		what: `the property "$name" was $removed`, harm: `$reader allows no other properties and rejects $records that have it`,
		fix:        `keep "$name" as an optional property, and mark it "deprecated": true`,
		forwardFix: `leave the property out until all consumers are upgraded, or use BACKWARD, under which a closed object can gain optional properties`}
	propertyRemovedUnderCover = rule{kind: report.FieldRemoved,
		what: `the property "$name" was $removed`, harm: `$reader checks it against patternProperties or additionalProperties, which some of its values fail`,
		fix:        `keep "$name" as an optional property, and mark it "deprecated": true`,
		forwardFix: `give "$name" a schema within what the old one allows under that name`}
	requiredAdded = rule{kind: report.RequiredAdded,
		what: `the property "$name" went from $from to $to`, harm: `$reader rejects $records that lack it`,
		fix: `declare "$name" with a "default", or leave it out of "required"`, forwardFix: `keep "$name" in "required", ` + consumersGo}
	requiredWithDefault = rule{kind: report.RequiredAdded,
		what: requiredAdded.what, safe: defaultedPropertyAdded.safe,
		harm: defaultUnusable, fix: fixDefault, forwardFix: requiredAdded.forwardFix}
	requiredRemoved = rule{kind: report.RequiredRemoved, what: requiredAdded.what}

	dependencyTightened = rule{kind: report.ConstraintTightened,
		what: `the dependency of the property "$name" $edit`, harm: someFail, fix: restore, forwardFix: restoreAhead}
	dependencyRelaxed     = rule{kind: report.ConstraintRelaxed, what: dependencyTightened.what}
	patternPropertyEdited = rule{kind: report.ConstraintChanged,
		what: `the schema for properties that match $name $edit`, harm: someFail, fix: restore, forwardFix: restoreAhead}
)

const (
	defaultUnusable = `$reader rejects $records that lack it, and adding its default does not make them all valid`
	fixDefault      = `give "$name" a default that its schema and the rest of the object accept, or leave it out of "required"`
)

// Differences in tuples and content models.
var (
	itemAdded = rule{kind: report.FieldAdded,
		what: `the tuple's item $name was $added`, harm: `$records may hold other values at that position, and $reader rejects some of those`,
		fix:        `leave the item out or give it the schema {}; only a tuple that has "items" or "additionalItems" false can gain typed items`,
		forwardFix: `keep the item, or close the tuple`}
	itemRemoved = rule{kind: report.FieldRemoved,
		what: `the tuple's item $name was $removed`, harm: `$reader rejects $records that have it`,
		fix: `keep the item`, forwardFix: `leave the item out, ` + consumersGo}
	modelOpened = rule{kind: report.ContentModelChanged, what: keywordEdited}
	modelClosed = rule{kind: report.ContentModelChanged,
		what: keywordEdited, harm: `$records may hold entries that their schema does not list, and $reader rejects some of those`,
		fix:        `$undo; for an object whose producers send only declared properties, ` + setLenient + ` instead`,
		forwardFix: restoreAhead}
)

const keywordEdited = `"$keyword" $edit`

// Differences in types, constraints and annotations.
var (
	typeChanged = rule{kind: report.TypeChanged,
		what: `the type changed from $from to $to`, harm: someFail,
		fix: `keep the type $from, on its own or as a branch of "anyOf", ` + newProperty, forwardFix: `keep the type $from, ` + newProperty}
	constraintTightened = rule{kind: report.ConstraintTightened, what: keywordEdited, harm: someFail, fix: restore, forwardFix: restoreAhead}
	constraintChanged   = rule{kind: report.ConstraintChanged, what: keywordEdited, harm: someFail, fix: restore, forwardFix: restoreAhead}
	constraintRelaxed   = rule{kind: report.ConstraintRelaxed, what: keywordEdited}
	enumValueAdded      = rule{kind: report.EnumValueAdded, what: `$name was $added $into the enum`}
	enumValueRemoved    = rule{kind: report.EnumValueRemoved,
		what: `$name was $removed $outof the enum`, harm: `$reader rejects $records that hold such a value`,
		fix: `keep $name in the enum`, forwardFix: `leave $name out of the enum, ` + consumersGo}
	docChanged     = rule{kind: report.DocChanged, what: keywordEdited}
	defaultChanged = rule{kind: report.DefaultChanged, what: keywordEdited, safe: `records that hold a value are not affected`}
)

// Differences in combinators, and those that have no name.
var (
	branchAdded = rule{kind: report.BranchAdded,
		what: `the alternative $name was $added`, harm: `some $records match two branches of "oneOf" in $reader, which allows only one`,
		fix: fixOverlap, forwardFix: `keep the alternative`}
	branchRemoved = rule{kind: report.BranchRemoved,
		what: `the alternative $name was $removed`, harm: `$reader rejects $records that use it`,
		fix: `keep the alternative $name`, forwardFix: `leave the alternative $name out, ` + consumersGo}
	branchNested = rule{kind: report.CombinatorChanged,
		what: `the alternative $name stands in a nested union in $reader only`, harm: branchRemoved.harm,
		fix: `list all alternatives side by side under one "anyOf"`, forwardFix: `keep the unions nested as they were`}
	branchesOverlap = rule{kind: report.CombinatorChanged,
		what: `the branches of "oneOf" changed`, harm: branchAdded.harm, fix: fixOverlap, forwardFix: `keep the branches as they were`}
	partAdded = rule{kind: report.BranchAdded,
		what: `the part $name, which must hold with the others, was $added`, harm: someFail,
		fix: `remove that part, ` + newProperty, forwardFix: `keep that part, ` + consumersGo}
	partRemoved       = rule{kind: report.BranchRemoved, what: `the part $name, which must hold with the others, was $removed`}
	combinatorSwapped = rule{kind: report.CombinatorChanged,
		what: `the way that schemas are combined changed from $from to $to`, harm: someFail,
		fix: `keep $from as it was written, or list the old and new alternatives under "anyOf"`, forwardFix: `keep $from as it was written`}
	combinatorEdited = rule{kind: report.CombinatorChanged, what: keywordEdited, harm: someFail, fix: restore, forwardFix: restoreAhead}
	unreadable       = rule{kind: report.ConstraintChanged,
		what: `a subschema changed that has a keyword which cannot be used in $reader`, harm: someFail,
		fix: `correct that keyword, or leave the subschema as it was`, forwardFix: `leave the subschema as it was, or register this one version with force`}
	rulesChanged = rule{kind: report.ConstraintChanged,
		what: `the validation keywords changed`, harm: someFail,
		fix: `make the change in smaller steps, ` + newProperty, forwardFix: `make the change in smaller steps, ` + newProperty}
)

// withinCase replaces the advice of a rule inside then or else, where defaults and the policy do not help.
var withinCase = rule{harm: someFail, fix: `undo this change, ` + newProperty, forwardFix: `undo this change, ` + consumersGo}

const fixOverlap = `make the branches exclude each other, for example with a required "const" property, or use "anyOf"`
