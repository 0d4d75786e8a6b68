package avro

import (
	"slices"
	"sort"

	"github.com/registryd/registryd/schema/avro"
)

func (a *auditor) auditFields(s *step) {
	// dropped holds the names of the writer's fields that nothing reads, by type, to suggest renames.
	var dropped map[string][]string
	inOrder, last := true, int32(-1)
	for i, target := range s.targets {
		if target >= 0 {
			inOrder, last = inOrder && target > last, target
			a.auditKeptField(s, i)
		} else if written := &s.writer.Fields[i]; a.wants(&fieldRemoved) && s.reader.Index(written.Name) < 0 {
			if dropped == nil {
				dropped = map[string][]string{}
			}
			old := written.Type.String()
			dropped[old] = append(dropped[old], written.Name)
			a.note(&fieldRemoved, finding{step: s, written: written, old: old})
		}
	}
	if !inOrder && a.wants(&fieldMoved) {
		a.noteMoves(s)
	}
	for i, source := range s.sources {
		if wanted := &s.reader.Fields[i]; source < 0 {
			a.auditAddedField(s, wanted, dropped)
		} else if len(wanted.Aliases) > 0 && !a.identical {
			a.auditAliases(s, i)
		}
	}
}

func (a *auditor) auditKeptField(s *step, index int) {
	written, wanted := &s.writer.Fields[index], &s.reader.Fields[s.targets[index]]
	if len(wanted.Aliases) > 0 && written.Name != wanted.Name {
		renamed := &fieldRenamed
		if s.spoilsDefault && written.Default == "" {
			renamed = &aliasSpoilsDefault
		}
		a.note(renamed, finding{step: s, written: written, wanted: wanted, old: written.Name, new: wanted.Name})
	}
	if !a.opts.Brief {
		f := finding{step: s, written: written, wanted: wanted}
		a.noteAnnotations(f, written.Doc, wanted.Doc, written.Name == wanted.Name && !slices.Equal(written.Aliases, wanted.Aliases),
			written.Order != wanted.Order || !avro.SameProps(written.Props, wanted.Props))
		if written.Default != wanted.Default && written.NormalizedDefault() != wanted.NormalizedDefault() {
			f.old, f.new = written.Default, wanted.Default
			a.note(&defaultChanged, f)
		}
	}
	a.enter(s, index, s.fields[index])
}

// auditAliases judges a field of the reader that has a source and aliases.
func (a *auditor) auditAliases(s *step, index int) {
	wanted, source := &s.reader.Fields[index], int(s.sources[index])
	if _, matches := confluentSource(s.writer, wanted); matches < 2 {
		return
	}
	for _, name := range append([]string{wanted.Name}, wanted.Aliases...) {
		if rival := s.writer.Index(name); rival >= 0 && rival != source {
			a.note(&aliasAmbiguous, finding{step: s, wanted: wanted, old: s.writer.Fields[source].Name, other: name})
			return
		}
	}
	if !a.derived {
		a.note(&aliasRepeatsName, finding{step: s, wanted: wanted})
	}
}

func (a *auditor) auditAddedField(s *step, wanted *avro.Field, dropped map[string][]string) {
	f := finding{step: s, wanted: wanted}
	if source, matches := confluentSource(s.writer, wanted); matches > 0 {
		f.written, f.member, f.old = &s.writer.Fields[source], source, s.writer.Fields[source].Name
		if taker := s.targets[source]; taker >= 0 {
			f.other = s.reader.Fields[taker].Name
			a.note(&aliasTakesField, f)
		} else if a.derived || a.name(s.writer) == s.reader.Name {
			f.other = f.old
			a.note(&aliasAmbiguous, f)
		} else {
			a.note(&aliasIgnored, f)
		}
		return
	}
	added, orRenamed := &fieldAdded, &fieldAddedOrRenamed
	if err := wanted.DefaultError(); err != nil {
		a.note(&defaultUnusable, finding{step: s, wanted: wanted, new: wanted.Default, other: err.Error()})
		return
	} else if wanted.Default == "" {
		added, orRenamed = &fieldLacksDefault, &fieldLacksDefaultOrAlias
	}
	if a.wants(added) {
		f.new = wanted.Type.String()
		if candidates := dropped[f.new]; len(candidates) > 0 {
			added, f.other, dropped[f.new] = orRenamed, candidates[0], candidates[1:]
		}
		a.note(added, f)
	}
}

// noteMoves blames the fewest fields: those outside a longest run that is still in order.
func (a *auditor) noteMoves(s *step) {
	var ends []int // ends[n] is the field that ends the best run of n+1 fields
	previous := make([]int, len(s.targets))
	for i, target := range s.targets {
		if target < 0 {
			continue
		}
		n := sort.Search(len(ends), func(n int) bool { return s.targets[ends[n]] > target })
		if previous[i] = -1; n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	stays := make([]bool, len(s.targets))
	for i := ends[len(ends)-1]; i >= 0; i = previous[i] {
		stays[i] = true
	}
	for i, target := range s.targets {
		if target >= 0 && !stays[i] {
			a.note(&fieldMoved, finding{
				step: s, written: &s.writer.Fields[i], wanted: &s.reader.Fields[target], old: position(i), new: position(int(target)),
			})
		}
	}
}

// exampleDefault says which default a field of the type could get.
func exampleDefault(n *avro.Node) string {
	if n.Kind == avro.Union && len(n.Branches) > 0 {
		if n.Index("null") >= 0 && n.Branches[0].Kind != avro.Null {
			return `"default": null, with "null" moved to the front of the union`
		}
		n = n.Branches[0]
	}
	const orOptional = `, or make it optional: "type": ["null", ...], "default": null`
	switch {
	case n.Kind == avro.Null:
		return `"default": null`
	case n.Kind == avro.Array:
		return `"default": []`
	case n.Kind == avro.Map:
		return `"default": {}`
	case n.Kind == avro.Boolean:
		return `"default": false` + orOptional
	case n.Logical != avro.NoLogical: // a zero would pass for a real date or amount
	case n.Kind <= avro.Double:
		return `"default": 0` + orOptional
	case n.Kind <= avro.String:
		return `"default": ""` + orOptional
	case len(n.Symbols) > 0:
		return `"default": "` + n.Symbols[0] + `"` + orOptional
	}
	return `"default": null after making it optional with "type": ["null", ...]`
}
