package registry

import (
	"iter"
	"slices"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
)

// SchemaQuery selects versions across subjects.
type SchemaQuery struct {
	Prefix              string
	Deleted, LatestOnly bool
	// Aliases adds each subject's aliases, and the subjects that an alias under Prefix leads to.
	Aliases bool
	// RuleType, if set, keeps only schemas that have a rule of that type.
	RuleType string
	Page     Page
}

// Schemas lists versions by subject and then number.
func (v *View) Schemas(q SchemaQuery) ([]Record, error) {
	subjects := v.subjects(q.Prefix, LiveAndDeleted)
	var aliases map[string][]string
	if q.Aliases {
		subjects, aliases = v.withAliases(q.Prefix, subjects)
	}
	places := func(yield func(place) bool) {
		for s := range subjects {
			newest := paged(s.Newest(q.Deleted), Page{Limit: 1})
			for i := range s.Versions {
				version := &s.Versions[i]
				if (q.Deleted || !version.Deleted) && (!q.LatestOnly || version == newest[0]) && !yield(place{s.Name, version}) {
					return
				}
			}
		}
	}
	records, err := v.pageOfRecords(places, q)
	for i := range records {
		records[i].Aliases = aliases[records[i].Subject]
	}
	return records, err
}

func (v *View) pageOfRecords(places iter.Seq[place], q SchemaQuery) ([]Record, error) {
	if q.RuleType == "" {
		return v.records(paged(places, q.Page))
	}
	var kept []Record
	for chunk := range chunks(places, fetchChunk) {
		records, err := v.records(chunk)
		if err != nil {
			return nil, err
		}
		kept = append(kept, slices.DeleteFunc(records, func(r Record) bool { return !hasRule(r.RuleSet, q.RuleType) })...)
		if q.Page.Limit > 0 && len(kept)-q.Page.Offset >= q.Page.Limit {
			break
		}
	}
	return paged(slices.Values(kept), q.Page), nil
}

// chunks groups a sequence. Each group is valid until the next.
func chunks[T any](items iter.Seq[T], size int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		var chunk []T
		for item := range items {
			if chunk = append(chunk, item); len(chunk) == size {
				if !yield(chunk) {
					return
				}
				chunk = chunk[:0]
			}
		}
		if len(chunk) > 0 {
			yield(chunk)
		}
	}
}

func hasRule(set *api.RuleSet, ruleType string) bool {
	if set == nil {
		return false
	}
	for _, rules := range phases(set) {
		if slices.ContainsFunc(*rules, func(rule api.Rule) bool { return rule.Type == ruleType }) {
			return true
		}
	}
	return false
}

func (v *View) withAliases(prefix string, subjects iter.Seq[*catalog.Subject]) (iter.Seq[*catalog.Subject], map[string][]string) {
	aliases, byName := map[string][]string{}, map[string]*catalog.Subject{}
	for s := range subjects {
		byName[s.Name] = s
	}
	for row := range v.catalog.Settings("") {
		target := v.unalias(row.Subject)
		if s := v.catalog.Subject(target); s != nil && target != row.Subject && v.visible(row.Subject) && v.visible(target) {
			if aliases[target] = append(aliases[target], row.Subject); subject.Matches(prefix, row.Subject) {
				byName[target] = s
			}
		}
	}
	return func(yield func(*catalog.Subject) bool) {
		for s := range v.catalog.Subjects("") {
			if byName[s.Name] != nil && !yield(s) {
				return
			}
		}
	}, aliases
}
