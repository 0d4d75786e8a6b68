package avro

import (
	"slices"

	"github.com/registryd/registryd/schema/avro"
)

// Confluent's error types. Its checker throws on an ambiguous alias, and so has no name for that.
const (
	nameMismatch       = "NAME_MISMATCH"
	fixedSizeMismatch  = "FIXED_SIZE_MISMATCH"
	missingEnumSymbols = "MISSING_ENUM_SYMBOLS"
	missingDefault     = "READER_FIELD_MISSING_DEFAULT_VALUE"
	typeMismatch       = "TYPE_MISMATCH"
	missingUnionBranch = "MISSING_UNION_BRANCH"
	checkerThrows      = "UNEXPECTED_EXCEPTION"
)

// confluentChecker gives the answer of Avro's SchemaCompatibility, which Confluent calls.
// It cannot be read off the plan, because it pairs types differently from Java's own reader:
// it is content with any branch of a union, and applies aliases in other places.
type confluentChecker struct {
	records map[typePair]bool
	// aliasedBranches holds, for a union, the records in it that have field aliases.
	aliasedBranches map[*avro.Node][]int
	threw           bool
}

// refusal returns "" if the checker accepts the two types, and otherwise an error type for the whole.
func (c *confluentChecker) refusal(writer, reader *avro.Node) string {
	switch accepted := c.accepts(writer, reader); {
	case c.threw:
		return checkerThrows
	case accepted:
		return ""
	default:
		return typeMismatch
	}
}

func (c *confluentChecker) accepts(writer, reader *avro.Node) bool {
	switch {
	case writer.Kind == avro.Union:
		return !slices.ContainsFunc(writer.Branches, func(b *avro.Node) bool { return !c.accepts(b, reader) })
	case reader.Kind == avro.Union:
		return c.anyBranchAccepts(writer, reader)
	case writer.Kind != reader.Kind:
		return promotion(writer.Kind, reader.Kind) != mismatch
	case writer.Elem != nil:
		return c.accepts(writer.Elem, reader.Elem)
	case !writer.Kind.Named():
		return true
	case !confluentNamesMatch(writer, reader) || writer.Size != reader.Size:
		return false
	case writer.Kind == avro.Record:
		return c.acceptsFields(writer, reader)
	default:
		return reader.DefaultSymbol != "" || !slices.ContainsFunc(writer.Symbols, func(s string) bool { return reader.Index(s) < 0 })
	}
}

func (c *confluentChecker) anyBranchAccepts(writer, union *avro.Node) bool {
	taken := union.Index(writer.BranchName())
	if taken < 0 || !c.accepts(writer, union.Branches[taken]) {
		taken = slices.IndexFunc(union.Branches, func(b *avro.Node) bool { return c.accepts(writer, b) })
	}
	// On its way there the checker looks up the fields of each record, whatever its name.
	if writer.Kind == avro.Record && taken > 0 {
		for _, i := range c.branchesWithAliases(union) {
			if i < taken && slices.ContainsFunc(union.Branches[i].Fields, func(f avro.Field) bool {
				_, matches := confluentSource(writer, &f)
				return matches > 1
			}) {
				c.threw = true
			}
		}
	}
	return taken >= 0
}

func (c *confluentChecker) branchesWithAliases(union *avro.Node) []int {
	found, known := c.aliasedBranches[union]
	if !known {
		for i, branch := range union.Branches {
			if slices.ContainsFunc(branch.Fields, func(f avro.Field) bool { return len(f.Aliases) > 0 }) {
				found = append(found, i)
			}
		}
		if c.aliasedBranches == nil {
			c.aliasedBranches = map[*avro.Node][]int{}
		}
		c.aliasedBranches[union] = found
	}
	return found
}

func (c *confluentChecker) acceptsFields(writer, reader *avro.Node) bool {
	pair := typePair{writer, reader}
	if accepted, known := c.records[pair]; known {
		return accepted
	}
	if c.records == nil {
		c.records = map[typePair]bool{}
	}
	c.records[pair] = true
	for i := range reader.Fields {
		f := &reader.Fields[i]
		source, matches := confluentSource(writer, f)
		c.threw = c.threw || matches > 1
		if matches == 0 && f.Default == "" || matches > 0 && !c.accepts(writer.Fields[source].Type, f.Type) {
			c.records[pair] = false
			return false
		}
	}
	return true
}

// confluentNamesMatch compares short names, and then aliases. The checker misses an alias
// without a namespace on a type that has one.
func confluentNamesMatch(writer, reader *avro.Node) bool {
	return writer.Name == reader.Name || hasShortName(reader, writer.ShortName()) ||
		slices.Contains(reader.Aliases, writer.Name) && (writer.Namespace() != "" || reader.Namespace() == "")
}

// confluentSource counts the writer's fields that f names, by its name and by each alias, and returns the last.
func confluentSource(writer *avro.Node, f *avro.Field) (source, matches int) {
	if source = writer.Index(f.Name); source >= 0 {
		matches++
	}
	for _, alias := range f.Aliases {
		if i := writer.Index(alias); i >= 0 {
			source = i
			matches++
		}
	}
	return source, matches
}
