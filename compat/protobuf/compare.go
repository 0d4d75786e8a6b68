// Package protobuf judges changes between Protobuf schemas, and converts and prints their records.
//
// Messages pair by name and fields by number. A change is incompatible if some record shows
// harm, or if Confluent's rules refuse it.
package protobuf

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema/protobuf"
)

type (
	message = protoreflect.MessageDescriptor
	field   = protoreflect.FieldDescriptor
	enum    = protoreflect.EnumDescriptor
)

// Compare reports what becomes of records written under one schema and read under another.
// Kind, Old and New lead from the writer to the reader, also under opts.Forward.
func Compare(writer, reader *protobuf.Schema, opts report.Options) report.Report {
	if writer == reader {
		return report.New(nil)
	}
	for _, s := range []*protobuf.Schema{writer, reader} {
		if s.File() == nil {
			return unreadable(s)
		}
	}
	c := newComparison(writer, reader, opts)
	w, r := writer.File(), reader.File()
	if w.Package() != r.Package() {
		c.note(&packageChanged, finding{written: w, wanted: r, old: packageText(w), new: packageText(r), confluent: "PACKAGE_CHANGED"})
	}
	c.annotations(nil, w, r)
	c.declarations(w, r, true)
	return c.finish()
}

// CompareMessages judges records of one of the writer's messages read as one of the reader's,
// whatever their names and indexes. Both come from Schema.Message or Schema.ReadIndexes.
func CompareMessages(writer, reader *protobuf.Schema, written, wanted protoreflect.MessageDescriptor, opts report.Options) report.Report {
	c := newComparison(writer, reader, opts)
	c.roots = append(c.roots, pair{written: written, wanted: wanted})
	return c.finish()
}

func unreadable(s *protobuf.Schema) report.Report {
	return report.New([]report.Change{{
		Kind: report.VersionUnreadable, Path: s.Name(), Verdict: report.Incompatible, Reason: report.Unproved,
		Message: fmt.Sprintf("one version is not valid Protobuf (%v), so the change cannot be proved safe", s.Unusable()),
		Fix:     "check the change yourself and have an admin register it with force=true",
	}})
}

func packageText(file protoreflect.FileDescriptor) string {
	if file.Package() == "" {
		return "(none)"
	}
	return string(file.Package())
}

// comparison visits each pair of messages and of enums once, by the shortest way from the earliest message.
type comparison struct {
	writer, reader *protobuf.Schema
	opts           report.Options

	// roots are the pairs that a record can start at, and queue those that fields have led to.
	roots []pair
	queue []*pair
	// declared are the roots that Confluent compares.
	declared map[[2]message]bool
	// declaredEnums wait until it is known that no field leads to them.
	declaredEnums [][2]enum
	seen          map[[2]protoreflect.Descriptor]bool
	enumNumbers   map[enum]enumNumbers

	verdict report.Verdict
	changes []report.Change
	// spent counts the bytes that went into witnesses.
	spent int
}

// pair is a message of the writer and the message that reads it.
type pair struct {
	written, wanted message
	// from is the pair whose fields lead here, or nil for a root.
	from                  *pair
	viaWritten, viaWanted field
	depth                 int
	// confluent says that Confluent compares these two as well.
	confluent bool
	// unused marks imported messages that no record holds, so that only Confluent's rules count.
	unused bool
	// free is a number for a new field, once a fix has needed one.
	free protoreflect.FieldNumber
}

func newComparison(writer, reader *protobuf.Schema, opts report.Options) *comparison {
	return &comparison{
		writer: writer, reader: reader, opts: opts,
		declared: map[[2]message]bool{}, seen: map[[2]protoreflect.Descriptor]bool{}, enumNumbers: map[enum]enumNumbers{},
	}
}

func (c *comparison) finish() report.Report {
	for i := 0; i < len(c.roots); i++ { // importedDeclarations adds roots
		root := c.roots[i]
		c.enqueue(&root)
		for next := 0; next < len(c.queue); next++ {
			c.fields(c.queue[next])
		}
		c.queue = c.queue[:0]
	}
	for _, enums := range c.declaredEnums {
		c.enums(finding{}, enums[0], enums[1])
	}
	result := report.New(c.changes)
	result.Verdict = c.verdict
	return result
}

func (c *comparison) firstVisit(written, wanted protoreflect.Descriptor) bool {
	key := [2]protoreflect.Descriptor{written, wanted}
	if c.seen[key] {
		return false
	}
	c.seen[key] = true
	return true
}

func (c *comparison) enqueue(p *pair) {
	if !c.firstVisit(p.written, p.wanted) {
		return
	}
	c.queue = append(c.queue, p)
	if p.confluent && !c.declared[[2]message{p.written, p.wanted}] {
		c.importedDeclarations(p)
	}
}

// descend goes on to the messages that two fields hold.
func (c *comparison) descend(p *pair, w, r field) {
	const deepEnough = 8
	written, wanted := w.Message(), r.Message()
	if written == wanted && written.ParentFile().Syntax() == protoreflect.Proto3 { // nothing can extend it
		return
	}
	next := &pair{written: written, wanted: wanted, from: p, viaWritten: w, viaWanted: r, depth: p.depth + 1, unused: p.unused}
	next.confluent = p.confluent && !hidden(w) && !hidden(r) && (localName(written) == localName(wanted) || w.IsMap() && r.IsMap())
	// A declared pair gets its turn as a root, where its paths are short and Confluent's rules apply.
	if c.declared[[2]message{written, wanted}] && (next.depth > deepEnough || !next.confluent) {
		return
	}
	c.enqueue(next)
}

// localName is a type's name without its package.
func localName(d protoreflect.Descriptor) string {
	return strings.TrimPrefix(string(d.FullName())[len(d.ParentFile().Package()):], ".")
}
