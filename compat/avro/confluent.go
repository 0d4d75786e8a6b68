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
	named map[typePair]bool
	// aliasedBranches holds, for a union, the records in it that have field aliases.
	aliasedBranches map[*avro.Node][]int
	branchNames     branchNames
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
	}
	pair := typePair{writer, reader}
	accepted, known := c.named[pair]
	if !known {
		if c.named == nil {
			c.named = map[typePair]bool{}
		}
		c.named[pair] = true // until shown otherwise, so that recursion ends
		accepted = c.acceptsFields(writer, reader) &&
			(reader.DefaultSymbol != "" || !slices.ContainsFunc(writer.Symbols, func(s string) bool { return reader.Index(s) < 0 }))
		c.named[pair] = accepted
	}
	return accepted
}

func (c *confluentChecker) anyBranchAccepts(writer, union *avro.Node) bool {
	taken := union.Index(writer.BranchName())
	if taken < 0 || !c.accepts(writer, union.Branches[taken]) {
		taken = c.otherBranch(writer, union)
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

// otherBranch returns the first branch that accepts the writer's type, or -1.
func (c *confluentChecker) otherBranch(writer, union *avro.Node) int {
	if !writer.Kind.Named() {
		return slices.IndexFunc(union.Branches, func(b *avro.Node) bool { return c.accepts(writer, b) })
	}
	candidates := slices.Concat(c.branchNames.find(union, writer.ShortName()), c.branchNames.find(union, writer.Name))
	slices.Sort(candidates)
	for _, i := range candidates {
		if c.accepts(writer, union.Branches[i]) {
			return i
		}
	}
	return -1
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
	for i := range reader.Fields {
		f := &reader.Fields[i]
		source, matches := confluentSource(writer, f)
		c.threw = c.threw || matches > 1
		if matches == 0 && f.Default == "" || matches > 0 && !c.accepts(writer.Fields[source].Type, f.Type) {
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
