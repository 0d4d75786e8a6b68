package avro

import "github.com/registryd/registryd/compat/report"

// rule is one sort of change and what is said about it.
type rule struct {
	kind    report.Kind
	verdict report.Verdict
	lossy   bool
	// confluent is the error type under which Confluent refuses the change, if it does.
	confluent string
	// silent marks a break that reads without an error, and harmless one that no record shows.
	silent, harmless bool
	// backward speaks to someone who edited the reader, forward to someone who edited the writer.
	backward, forward words
}

// words are templates. $old is from the writer and $new from the reader, whichever was edited.
type words struct{ message, fix string }

const (
	compatible   = report.Compatible
	migration    = report.MigrationRequired
	incompatible = report.Incompatible

	oldReaders = "consumers on the old schema"
	newField   = "add a new field instead, with a default"
)

// Changes to fields.
var (
	fieldAdded = rule{kind: report.FieldAdded, verdict: migration,
		backward: words{message: `the field "$field" is new, and old records get its default`},
		forward:  words{message: `the field "$field" was removed, and ` + oldReaders + ` get its default`},
	}
	fieldAddedOrRenamed = rule{kind: report.FieldAdded, verdict: migration,
		backward: words{fieldAdded.backward.message,
			`if this is "$other" renamed, add "aliases": ["$other"] to it, or the old values are lost`},
		forward: words{fieldAdded.forward.message,
			`if it was renamed to "$other", keep writing "$field" too until all consumers are upgraded`},
	}
	fieldLacksDefault = rule{kind: report.FieldAdded, verdict: incompatible, confluent: missingDefault,
		backward: words{`the field "$field" is new and has no default, so old records have no value for it`,
			`give the field $example`},
		forward: words{`the field "$field" was removed, but ` + oldReaders + ` need it and have no default for it`,
			`keep the field; to remove it later, first release a version that gives it a default`},
	}
	fieldLacksDefaultOrAlias = rule{kind: report.FieldAdded, verdict: incompatible, confluent: missingDefault,
		backward: words{fieldLacksDefault.backward.message,
			`if this is "$other" renamed, add "aliases": ["$other"] to it; otherwise give the field $example`},
		forward: words{fieldLacksDefault.forward.message,
			`keep the name "$field", or add "$other" beside it: an alias does not help ` + oldReaders},
	}
	defaultUnusable = rule{kind: report.FieldAdded, verdict: incompatible,
		backward: words{`the field "$field" is new, and old records cannot get its default $new: $other`,
			`give the field $example`},
		forward: words{`the field "$field" was removed, and ` + oldReaders + ` cannot use its default $new: $other`,
			`keep the field; to remove it later, first release a version that corrects its default`},
	}
	fieldRemoved = rule{kind: report.FieldRemoved, verdict: migration, lossy: true,
		backward: words{message: `the field "$field" was removed, and its values in old records are dropped`},
		forward:  words{message: `the field "$field" is new, and ` + oldReaders + ` skip it`},
	}
	fieldRenamed = rule{kind: report.FieldRenamed, verdict: migration,
		backward: words{message: `the field "$old" is now "$new", and its alias carries the old values over`},
		forward:  words{message: `the field "$new" is now "$old", which ` + oldReaders + ` know by an alias`},
	}
	fieldMoved = rule{kind: report.FieldMoved, verdict: migration,
		backward: words{message: `the field "$field" moved from $old to $new`},
		forward:  words{message: `the field "$field" moved from $new to $old`},
	}
	defaultChanged = rule{kind: report.DefaultChanged, verdict: compatible,
		backward: words{message: `the default changed, which does not affect records that hold a value`},
		forward:  words{message: `the default changed, which does not affect records that hold a value`},
	}
	annotationChanged = rule{kind: report.DocChanged, verdict: compatible,
		backward: words{message: `the $other changed`},
		forward:  words{message: `the $other changed`},
	}
)

// Aliases that do not do what they seem to.
var (
	aliasAmbiguous = rule{kind: report.AliasConflict, verdict: incompatible, confluent: checkerThrows,
		backward: words{`by its name and aliases, the field "$field" matches more than one old field, "$other" among them`,
			`remove aliases until the field matches one old field only`},
		forward: words{`the old schema's field "$field" matches more than one field by its name and aliases, "$other" among them`,
			`give the field that you added another name`},
	}
	aliasRepeatsName = rule{kind: report.AliasConflict, verdict: incompatible, confluent: checkerThrows, harmless: true,
		backward: words{`the field "$field" has its own name as an alias, which Confluent's checker refuses`,
			`remove "$field" from the field's aliases`},
		forward: words{`in the old schema the field "$field" has its own name as an alias, which Confluent's checker refuses`,
			`remove that alias, and register this one version with force`},
	}
	aliasMatchesOtherBranch = rule{kind: report.AliasConflict, verdict: incompatible, confluent: checkerThrows, harmless: true,
		backward: words{`in a union, the name and aliases of one record's field match two fields of another record, which Confluent's checker refuses`,
			`remove that alias, or move its record to the end of the union`},
		forward: words{`in a union, two fields of one record match the name and aliases of another record's field, which Confluent's checker refuses`,
			`give the field that you added another name`},
	}
	aliasTakesField = rule{kind: report.AliasConflict, verdict: incompatible, silent: true,
		backward: words{`the fields "$field" and "$other" both claim the old field "$old", and only "$other" gets its values`,
			`let one field claim "$old": remove the alias or rename the other field`},
		forward: words{`the old schema's fields "$field" and "$other" both claim the field "$old", and only "$other" gets its values`,
			`keep the names that the old schema's fields have`},
	}
	aliasIgnored = rule{kind: report.FieldRenamed, verdict: incompatible, silent: true,
		backward: words{`the values of "$old" do not reach "$field": Avro Java ignores the field aliases of a record whose full name changed without an alias`,
			`add "aliases": ["$oldname"] to the record $newname`},
		forward: words{`the values of "$old" do not reach "$field" for ` + oldReaders + `: Avro Java ignores the field aliases of a record whose full name changed`,
			`keep the record's full name $newname`},
	}
	aliasSpoilsDefault = rule{kind: report.FieldRenamed, verdict: incompatible,
		backward: words{`the field "$old" is now "$new", but a default in the old schema spells out this record, and Avro Java refuses that default once the alias is applied`,
			`keep the name "$old", or add "$new" beside it with a default`},
		forward: words{`a default spells out this record with the field "$old", and Avro Java refuses that default once the old schema's alias renames it to "$new"`,
			`keep the name "$new"`},
	}
	aliasRedirects = rule{kind: report.AliasConflict, verdict: incompatible, silent: true,
		backward: words{`an alias on $other renames every use of $old, so old values no longer match $new here`,
			`remove the alias "$old" from $other`},
		forward: words{`in the old schema an alias on $other renames every use of $old, so its values do not match $new here`,
			`keep the name $new`},
	}
	branchesMerged = rule{kind: report.AliasConflict, verdict: incompatible,
		backward: words{`an alias gives two branches of the old union the name $new, and Avro Java then refuses the union`,
			`keep both types as branches, without the alias that joins them`},
		forward: words{`an alias in the old schema gives two branches of the union the name $new, and Avro Java then refuses the union`,
			`remove the branch that you added`},
	}
)

// Changes to a value's type.
var (
	typeChanged = rule{kind: report.TypeChanged, verdict: incompatible, confluent: typeMismatch,
		backward: words{`the type changed from $old to $new, and Avro cannot convert old values to it`, `keep the type $old, and ` + newField},
		forward:  words{`the type changed from $new to $old, which ` + oldReaders + ` cannot read`, `keep the type $new, and ` + newField},
	}
	widened = rule{kind: report.TypeChanged, verdict: compatible,
		backward: words{message: `the type changed from $old to $new, which is stored the same way`},
		forward:  words{message: `the type changed from $new to $old, which is stored the same way`},
	}
	promotedExactly = rule{kind: report.TypeChanged, verdict: migration,
		backward: words{message: `the type changed from $old to $new, and every old value converts exactly`},
		forward:  words{message: `the type changed from $new to $old, which ` + oldReaders + ` convert exactly`},
	}
	rounded = rule{kind: report.TypeChanged, verdict: migration, lossy: true,
		backward: words{message: `the type changed from $old to $new, so large old values are rounded`},
		forward:  words{message: `the type changed from $new to $old, and ` + oldReaders + ` round large values`},
	}
	bytesToString = rule{kind: report.TypeChanged, verdict: migration, lossy: true,
		backward: words{message: `the type changed from bytes to string, so an old value that is not UTF-8 fails to convert`},
		forward:  words{message: `the type changed from string to bytes, and ` + oldReaders + ` cannot read a value that is not UTF-8`},
	}
	sizeChanged = rule{kind: report.SizeChanged, verdict: incompatible, confluent: fixedSizeMismatch,
		backward: words{`the size changed from $old to $new bytes, so old values do not fit`, `keep "size": $old, and ` + newField},
		forward:  words{`the size changed from $new to $old bytes, which ` + oldReaders + ` cannot read`, `keep "size": $new, and ` + newField},
	}
	typeRenamed = rule{kind: report.TypeRenamed, verdict: migration,
		backward: words{message: `the type $old is now $new`},
		forward:  words{message: `the type $new is now $old`},
	}
	renamedWithoutAlias = rule{kind: report.TypeRenamed, verdict: incompatible, confluent: nameMismatch,
		backward: words{`the type $old is now $new, and nothing says that they are the same type`, `add "aliases": ["$oldname"] to $new`},
		forward:  words{`the type $new is now $old, a name that ` + oldReaders + ` do not know`, `keep the name $new`},
	}
	// Java's reader copes with a renamed record, but its checker and other languages' readers do not.
	renameRefused = rule{kind: report.TypeRenamed, verdict: incompatible, confluent: nameMismatch, harmless: true,
		backward: renamedWithoutAlias.backward, forward: renamedWithoutAlias.forward,
	}
	branchRenamed = rule{kind: report.TypeRenamed, verdict: incompatible, confluent: nameMismatch, silent: true,
		backward: branchReplaced.backward, forward: branchReplaced.forward,
	}
	aliasOutsideNamespace = rule{kind: report.TypeRenamed, verdict: incompatible, confluent: nameMismatch, harmless: true,
		backward: words{`the type $old is now $new, and Confluent's checker follows no alias from outside a namespace into one`,
			`take two versions: first move the type into the namespace, then rename it with an alias`},
		forward: renamedWithoutAlias.forward,
	}
)

// Changes to logical types, which Confluent ignores.
var (
	logicalAdded = rule{kind: report.LogicalTypeAdded, verdict: migration, lossy: true,
		backward: words{message: `old $old values are now taken as $new, unchanged and unchecked`},
		forward:  words{message: `the type changed from $new to plain $old, which ` + oldReaders + ` still take as $new`},
	}
	logicalRemoved = rule{kind: report.LogicalTypeRemoved, verdict: migration, lossy: true,
		backward: words{message: `old $old values are now read as plain $new, without their meaning`},
		forward:  words{message: `the type changed from $new to $old, which ` + oldReaders + ` still read as plain $new`},
	}
	logicalChanged = rule{kind: report.LogicalTypeChanged, verdict: incompatible, silent: true,
		backward: words{`the type changed from $old to $new; Avro does not convert between them, so old values silently change meaning`,
			`keep $old, and ` + newField},
		forward: words{`the type changed from $new to $old; Avro does not convert between them, so ` + oldReaders + ` silently misread new values`,
			`keep $new, and ` + newField},
	}
	scaleChanged = rule{kind: report.LogicalTypeChanged, verdict: incompatible, silent: true,
		backward: words{`the scale changed from $old to $new; Avro stores only the digits, so the decimal point of old values silently moves`,
			`keep the scale of $old, and ` + newField},
		forward: words{`the scale changed from $new to $old; Avro stores only the digits, so ` + oldReaders + ` put the decimal point in the wrong place`,
			`keep the scale of $new, and ` + newField},
	}
	precisionNarrowed = rule{kind: report.LogicalTypeChanged, verdict: incompatible, silent: true,
		backward: words{`the precision shrank from $old to $new, so old values may have too many digits`, `keep $old, or use a greater precision`},
		forward:  words{`the precision grew from $new to $old, so new values may have too many digits for ` + oldReaders, `keep $new, and ` + newField},
	}
	precisionWidened = rule{kind: report.LogicalTypeChanged, verdict: compatible,
		backward: words{message: `the precision grew from $old to $new`},
		forward:  words{message: `the precision shrank from $new to $old`},
	}
)

// Changes to enums.
var (
	symbolAdded = rule{kind: report.EnumValueAdded, verdict: compatible,
		backward: words{message: `the symbol $new is new`},
		forward:  words{message: `the symbol $new was removed`},
	}
	symbolMoved = rule{kind: report.EnumValueMoved, verdict: migration,
		backward: words{message: `symbols are stored by position, and $other is the first that moved, from $old to $new`},
		forward:  words{message: `symbols are stored by position, and $other is the first that moved, from $new to $old`},
	}
	symbolFallsBack = rule{kind: report.EnumValueRemoved, verdict: migration, lossy: true,
		backward: words{message: `the symbol $old was removed, and old records that hold it read as the enum's default $new`},
		forward:  words{message: `the symbol $old is new, and ` + oldReaders + ` read it as the enum's default $new`},
	}
	symbolRemoved = rule{kind: report.EnumValueRemoved, verdict: incompatible, confluent: missingEnumSymbols,
		backward: words{`the symbol $old was removed, so old records that hold it cannot be read`,
			`keep $old, or give the enum itself (not the field) a "default" symbol to read it as`},
		forward: words{`the symbol $old is new, and ` + oldReaders + ` cannot read it`,
			`first release a version that gives the enum itself (not the field) a "default" symbol, then add $old`},
	}
)

// Changes to unions.
var (
	wrappedInUnion = rule{kind: report.TypeChanged, verdict: migration,
		backward: words{message: `the type $old became the union $new`},
		forward:  words{message: `the union $new became the type $old`},
	}
	unwrappedFromUnion = rule{kind: report.TypeChanged, verdict: migration,
		backward: words{message: `the union $old became the type $new`},
		forward:  words{message: `the type $new became the union $old`},
	}
	branchAdded = rule{kind: report.BranchAdded, verdict: compatible,
		backward: words{message: `the union has the new branch $new`},
		forward:  words{message: `the union lost the branch $new`},
	}
	branchMoved = rule{kind: report.BranchMoved, verdict: migration,
		backward: words{message: `branches are stored by position, and $other moved from $old to $new`},
		forward:  words{message: `branches are stored by position, and $other moved from $new to $old`},
	}
	branchRemoved = rule{kind: report.BranchRemoved, verdict: incompatible, confluent: missingUnionBranch,
		backward: words{`the union lost the branch $old, so old records that use it cannot be read`, `keep $old in the union`},
		forward:  words{`the union has the new branch $old, which ` + oldReaders + ` cannot read`, `leave the union as it was, and ` + newField},
	}
	branchUnwrapped = rule{kind: report.BranchRemoved, verdict: incompatible, confluent: typeMismatch,
		backward: words{`the type is now just $new, so old records that hold $old cannot be read`, `keep the union, with $old in it`},
		forward:  words{`the value may now be $old, but ` + oldReaders + ` can read only $new`, `keep the type $new, and ` + newField},
	}
	noMatchingBranch = rule{kind: report.TypeChanged, verdict: incompatible, confluent: missingUnionBranch,
		backward: words{`the type changed from $old to the union $new, in which no branch can hold old values`, `add $old to the union`},
		forward:  typeChanged.forward,
	}
	optionalTypeChanged = rule{kind: report.TypeChanged, verdict: incompatible, confluent: missingUnionBranch,
		backward: typeChanged.backward, forward: typeChanged.forward,
	}
	branchReplaced = rule{kind: report.BranchRemoved, verdict: incompatible, confluent: missingUnionBranch,
		backward: words{`the union has $new in place of $old, so old values of $old fail or are read as the wrong type`,
			`if this is a rename, add "aliases": ["$old"] to $new; otherwise keep $old in the union`},
		forward: words{`the union has $old in place of $new, a name that ` + oldReaders + ` do not know`, `keep the name $new`},
	}
	movedInUnion = rule{kind: report.TypeRenamed, verdict: incompatible,
		backward: words{`the type $old is now $new, and in a union that changed too Avro Java finds it only by its full name`,
			`add "aliases": ["$oldname"] to $new`},
		forward: words{`the type $new is now $old, and in a union that changed too ` + oldReaders + ` find it only by its full name`,
			`keep the full name $new`},
	}
	branchMisread = rule{kind: report.BranchRemoved, verdict: incompatible, confluent: missingUnionBranch, silent: true,
		backward: words{`old values of $old are silently read as $new, which was another branch`, `keep $old in the union, at its position`},
		forward:  words{oldReaders + ` silently read values of $old as $new`, `leave the union as it was, and ` + newField},
	}
	branchMisreadAsNamesake = rule{kind: report.BranchRemoved, verdict: incompatible, silent: true,
		backward: branchMisread.backward, forward: branchMisread.forward,
	}
)
