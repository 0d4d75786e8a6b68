package protobuf

import "github.com/registryd/registryd/compat/report"

// rule is one sort of change and what is said about it.
type rule struct {
	kind    report.Kind
	verdict report.Verdict
	lossy   bool
	// harmless marks a refusal that is Confluent's alone: no record shows it.
	harmless bool
	// backward speaks to someone who edited the reader, and forward, if it differs, to someone who edited the writer.
	backward, forward words
}

// words are templates. $old is from the writer and $new from the reader, whichever was edited.
type words struct{ message, fix string }

const (
	incompatible = report.Incompatible

	oldReaders       = "consumers on the old schema"
	confluentRefuses = "which Confluent's rules refuse"
	keepDefault      = `which takes proto2 or an edition, and set the new value in your code`
	deprecate        = `keep the field and mark it [deprecated = true]`
)

// Changes to files and to the types that they declare.
var (
	packageChanged = rule{kind: report.PackageChanged, verdict: incompatible, harmless: true,
		backward: words{`the package changed from $old to $new, which renames every type, and ` + confluentRefuses,
			`keep the package $old, or register the file under a new subject`},
		forward: words{`the package changed from $new to $old, which renames every type, and ` + confluentRefuses,
			`keep the package $new, or register the file under a new subject`},
	}
	typeAdded = rule{kind: report.TypeAdded,
		backward: words{message: `the $other $name is new`},
		forward:  words{message: `the $other $name was removed, so no new record holds it`},
	}
	enumRemoved = rule{kind: report.TypeRemoved,
		backward: words{message: `the enum $name was removed`},
		forward:  words{message: `the enum $name is new`},
	}
	messageRemoved = rule{kind: report.TypeRemoved, verdict: incompatible,
		backward: words{`the message $old was removed, so old records of it cannot be read`,
			`keep the message $old, and mark it with "option deprecated = true;"`},
		forward: words{`the message $old is new, so ` + oldReaders + ` cannot read records of it`,
			`declare $old in a file of its own and import it, or use the level BACKWARD and upgrade consumers first`},
	}
	messageRenamed = rule{kind: report.TypeRenamed, verdict: incompatible, harmless: true,
		backward: words{`the message $old is gone and $new has its place, ` + confluentRefuses + `: consumers look messages up by name`,
			`keep the name $old; if $new is another message, add it after the others`},
		forward: words{`the message $new is gone and $old has its place, ` + confluentRefuses + `: consumers look messages up by name`,
			`keep the name $new`},
	}
	importedMessageRemoved = rule{kind: report.TypeRemoved, verdict: incompatible, harmless: true,
		backward: words{`the imported message $old was removed, ` + confluentRefuses,
			`refer to a version of the import that still has $old`},
		forward: words{`the imported message $old is new, ` + confluentRefuses + ` for the sake of ` + oldReaders,
			`declare $old at the top level of the imported file`},
	}
	messageMoved = rule{kind: report.MessageMoved, verdict: report.MigrationRequired,
		backward: words{`the message $name moved from $old to $new, and a record names its message by that index`,
			`add new messages after the existing ones, and stored records need no rewriting`},
		forward: words{`the message $name moved from $new to $old, and a record names its message by that index`,
			`add new messages after the existing ones, and stored records need no rewriting`},
	}
	optionsChanged = rule{kind: report.DocChanged, backward: words{message: `the options changed`}}
)

// Fields that come, go or move.
var (
	fieldAdded = rule{kind: report.FieldAdded,
		backward: words{message: `the field "$name" is new, and old records leave it unset`},
		forward: words{`the field "$name" was removed, and ` + oldReaders + ` see it unset`,
			`add "reserved $other;" so that no later field takes its number`},
	}
	reservedNumberUsed = rule{kind: report.FieldAdded,
		backward: words{`the field "$name" is new and takes the reserved number $other, under which earlier versions may have written something else`,
			`keep $other reserved and $advice`},
		forward: words{message: `the field "$name" was removed, and ` + oldReaders + ` see it unset`},
	}
	fieldRemoved = rule{kind: report.FieldRemoved, lossy: true,
		backward: words{`the field "$name" was removed, and its values in old records are skipped`,
			`add "reserved $other;" so that no later field takes its number`},
		forward: words{message: `the field "$name" is new, and ` + oldReaders + ` skip it`},
	}
	fieldReserved = rule{kind: report.FieldRemoved, lossy: true,
		backward: words{message: fieldRemoved.backward.message},
		forward:  reservedNumberUsed.backward,
	}
	fieldRenamed = rule{kind: report.FieldRenamed,
		backward: words{message: `the field "$old" is now "$new", and keeps its values because it keeps its number`},
		forward:  words{message: `the field "$new" is now "$old", and keeps its values because it keeps its number`},
	}
	fieldRenumbered = rule{kind: report.FieldRenumbered, verdict: incompatible,
		backward: words{`the field "$name" moved from number $old to $new, but records hold numbers and not names, so it loses its old values`,
			`keep "$name" at number $old; to replace it, reserve $old and give the new field another name`},
		forward: words{`the field "$name" moved from number $new to $old, but records hold numbers and not names, so ` + oldReaders + ` lose its values`,
			`keep "$name" at number $new; to replace it, reserve $new and give the new field another name`},
	}
	requiredAdded = rule{kind: report.FieldAdded, verdict: incompatible,
		backward: words{`the field "$name" is new and required, so old records, which lack it, fail to parse`,
			`make the field optional`},
		forward: words{`the required field "$name" was removed, so ` + oldReaders + ` fail to parse new records`, deprecate},
	}
	requiredRemoved = rule{kind: report.FieldRemoved, verdict: incompatible, harmless: true,
		backward: words{`the required field "$name" was removed, ` + confluentRefuses, deprecate},
		forward:  words{`the field "$name" is new and required, ` + confluentRefuses, `make the field optional`},
	}
)

// Labels, defaults and oneofs.
var (
	labelChanged = rule{kind: report.CardinalityChanged,
		backward: words{message: `the field "$name" changed from $old to $new, and old values read the same`},
		forward:  words{message: `the field "$name" changed from $new to $old, and ` + oldReaders + ` read the same values`},
	}
	numericLabelChanged = rule{kind: report.CardinalityChanged, verdict: incompatible, harmless: true,
		backward: words{`the field "$name" changed from $old to $new, ` + confluentRefuses + ` for numbers`, `keep its declaration as $old, and $advice`},
		forward:  words{`the field "$name" changed from $new to $old, ` + confluentRefuses + ` for numbers`, `keep its declaration as $new, and $advice`},
	}
	repeatedToSingle = rule{kind: report.CardinalityChanged, verdict: incompatible,
		backward: words{`the field "$name" changed from $old to $new, so an old record with several values loses some or all of them`,
			`keep its declaration as $old, and $advice`},
		forward: words{`the field "$name" changed from $new to $old, so ` + oldReaders + ` lose some or all of several values`,
			`keep its declaration as $new, and $advice`},
	}
	listToMap = rule{kind: report.CardinalityChanged, verdict: incompatible,
		backward: words{`the field "$name" changed from $old to $new, so of old items with one key only the last is kept`, `keep its declaration as $old, and $advice`},
		forward:  words{`the field "$name" changed from $new to $old, so of items with one key ` + oldReaders + ` keep only the last`, `keep its declaration as $new, and $advice`},
	}
	madeRequired = rule{kind: report.RequiredAdded, verdict: incompatible,
		backward: words{`the field "$name" is now required, so old records that lack it fail to parse`, `do not make it required, and check for it in your code`},
		forward:  words{`the field "$name" is no longer required, so ` + oldReaders + ` fail to parse records that lack it`, `keep it required`},
	}
	madeOptional = rule{kind: report.RequiredRemoved,
		backward: words{message: `the field "$name" is no longer required`},
		forward:  words{message: `the field "$name" is now required, so every new record holds it`},
	}
	defaultChanged = rule{kind: report.DefaultChanged, verdict: incompatible,
		backward: words{`the default of "$name" changed from $old to $new, and so does its value in every old record that leaves it out`,
			`keep $old as its default, ` + keepDefault},
		forward: words{`the default of "$name" changed from $new to $old, but where a record leaves it out ` + oldReaders + ` still read $new`,
			`keep $new as its default, ` + keepDefault},
	}
	oneofChanged = rule{kind: report.OneofChanged,
		backward: words{message: `the field "$name" moved from $old to $new, and keeps its values`},
		forward:  words{message: `the field "$name" moved from $new to $old, and keeps its values`},
	}
	oneofMerged = rule{kind: report.OneofChanged, verdict: incompatible,
		backward: words{`the fields "$name" and "$other" now share $new, so an old record that holds both loses one`,
			`leave "$name" where it was, and add new fields to $new instead`},
		forward: words{`the fields "$name" and "$other" no longer share $new, so if a record holds both, ` + oldReaders + ` lose one`,
			`keep both in $new, and add a new field outside it instead`},
	}
	oneofMemberRemoved = rule{kind: report.FieldRemoved, verdict: incompatible, harmless: true,
		backward: words{`the field "$name" was removed from the oneof $other, ` + confluentRefuses + `: old records that hold it seem to have chosen nothing`, deprecate},
		forward: words{`the field "$name" is new in the oneof $other, ` + confluentRefuses + `: to ` + oldReaders + `, records that hold it seem to have chosen nothing`,
			`add the field outside the oneof, or use the level BACKWARD and upgrade consumers first`},
	}
)

// The types of fields.
var (
	widened = rule{kind: report.TypeChanged,
		backward: words{message: `the type changed from $old to $new, which holds every old value`},
		forward:  words{message: `the type changed from $new to $old, and ` + oldReaders + ` can hold every new value`},
	}
	narrowed = rule{kind: report.TypeChanged, verdict: incompatible,
		backward: words{`the type changed from $old to $new, so old values that do not fit silently become others`, keepOld},
		forward:  words{`the type changed from $new to $old, so ` + oldReaders + ` silently misread values that do not fit $new`, keepNew},
	}
	bytesToString = rule{kind: report.TypeChanged, verdict: incompatible,
		backward: words{`the type changed from bytes to string, so old values that are not UTF-8 fail to parse or are garbled`, keepOld},
		forward:  words{`the type changed from string to bytes, so ` + oldReaders + ` refuse or garble values that are not UTF-8`, keepNew},
	}
	encodingChanged = rule{kind: report.TypeChanged, verdict: incompatible,
		backward: words{`the type changed from $old to $new, which is encoded differently, so old values are lost or misread`, keepOld},
		forward:  words{`the type changed from $new to $old, which is encoded differently, so ` + oldReaders + ` lose or misread its values`, keepNew},
	}
	typeRefused = rule{kind: report.TypeChanged, verdict: incompatible, harmless: true,
		backward: words{`the type changed from $old to $new, ` + confluentRefuses + ` even where the values read the same`, keepOld},
		forward:  words{`the type changed from $new to $old, ` + confluentRefuses + ` even where the values read the same`, keepNew},
	}
	enumReplaced = rule{kind: report.TypeChanged,
		backward: words{message: `the type changed from the enum $old to $new, and values keep their numbers`},
		forward:  words{message: `the type changed from the enum $new to $old, and values keep their numbers`},
	}
)

const (
	keepOld = `keep the type $old, and $advice`
	keepNew = `keep the type $new, and $advice`
)

// Enums. $other is the enum's name.
var (
	valueAdded = rule{kind: report.EnumValueAdded,
		backward: words{message: `the enum $other has the new value $new`},
		forward:  words{message: `the value $new was removed from the enum $other`},
	}
	valueRemoved = rule{kind: report.EnumValueRemoved,
		backward: words{message: `the value $old was removed from the enum $other, and old records keep its number`},
		forward:  words{message: `the enum $other has the new value $old, which ` + oldReaders + ` see as a number`},
	}
	valueRenamed = rule{kind: report.EnumValueRenamed,
		backward: words{message: `in the enum $other, $old is now called $new`},
		forward:  words{message: `in the enum $other, $new is now called $old`},
	}
	valueMoved = rule{kind: report.EnumValueMoved, verdict: incompatible,
		backward: words{`in the enum $other, $name moved from $old to $new, but records hold numbers and not names, so old values change their meaning`,
			`keep $name = $old, and give new values numbers that were never used`},
		forward: words{`in the enum $other, $name moved from $new to $old, but records hold numbers and not names, so ` + oldReaders + ` misread it`,
			`keep $name = $new, and give new values numbers that were never used`},
	}
	unusedValueMoved = rule{kind: report.EnumValueMoved,
		backward: words{`in the enum $other, $name moved from $old to $new; no record of this schema shows it, but those of a file that imports it may`,
			`keep $name = $old`},
		forward: words{`in the enum $other, $name moved from $new to $old; no record of this schema shows it, but those of a file that imports it may`,
			`keep $name = $new`},
	}
	closedValueRemoved = rule{kind: report.EnumValueRemoved, verdict: incompatible,
		backward: words{`the value $old was removed from the closed enum $other, so old records that hold it read as if the field were unset`,
			`keep the value, and mark it [deprecated = true]`},
		forward: words{`the closed enum $other has the new value $old, which ` + oldReaders + ` read as if the field were unset`,
			`add a new field for the new case, or use the level BACKWARD and upgrade consumers first`},
	}
	enumClosed = rule{kind: report.TypeChanged, verdict: incompatible,
		backward: words{`the enum $other is now closed, so old records with a number that it does not declare read as if the field were unset`,
			`keep the enum open: stay with proto3, or with features.enum_type = OPEN`},
		forward: words{`the enum $other is now open, but ` + oldReaders + ` read a number that it does not declare as if the field were unset`,
			`keep the enum closed: stay with proto2, or set features.enum_type = CLOSED`},
	}
)
