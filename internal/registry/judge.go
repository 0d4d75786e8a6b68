package registry

import (
	"fmt"
	"slices"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/schema"
)

// directions are in the order of Confluent's messages.
var directions = [...]report.Direction{report.OldReadsNew, report.NewReadsOld}

// judge holds one candidate to a subject's level. Registration and every check go through it.
type judge struct {
	view      *View
	candidate *candidate
	config    *api.Config
	// peers are the versions that the level chooses from, newest first.
	peers []*catalog.Version
	// latest is the parsed form of the first peer, once it is known.
	latest parsed
}

// refusal is why a candidate may not be registered: it breaks a version, or a reserved name.
type refusal struct {
	version  *catalog.Version
	old      parsed
	reserved []report.Change
}

// judge takes the live versions in the candidate's compatibility group as peers.
func (v *View) judge(s *catalog.Subject, c *candidate, config *api.Config) (*judge, error) {
	j := &judge{view: v, candidate: c, config: config}
	if config.Group == "" {
		limit := 1
		if config.Level.Transitive() {
			limit = 0
		}
		j.peers = paged(s.Newest(false), Page{Limit: limit})
		return j, nil
	}
	live := slices.Collect(s.Newest(false))
	contents, err := v.contents(entriesOf(live))
	if err != nil {
		return nil, err
	}
	group, grouped := property(c.sent.Metadata, config.Group)
	for i, version := range live {
		if value, ok := property(contents[i].Metadata, config.Group); value == group && ok == grouped {
			if j.peers = append(j.peers, version); !config.Level.Transitive() {
				break
			}
		}
	}
	return j, nil
}

// enforce returns the first reason to refuse the candidate, or nil.
func (j *judge) enforce() (*refusal, error) {
	if isTrue(j.config.ValidateFields) {
		if conflicts, err := j.reservedConflicts(); err != nil || len(conflicts) > 0 {
			return &refusal{reserved: conflicts}, err
		}
	}
	if j.config.Level == report.None || len(j.peers) == 0 {
		return nil, nil
	}
	olds, err := j.view.parseStored(entriesOf(j.peers))
	if err != nil {
		return nil, err
	}
	j.latest = olds[0]
	for i, old := range olds {
		for _, d := range directions {
			if j.config.Level.Enforces(d) && len(j.blocking(j.peers[i], old, d, j.compare(old, j.candidate.schema, d, true))) > 0 {
				return &refusal{version: j.peers[i], old: old}, nil
			}
		}
	}
	return nil, nil
}

func (j *judge) compare(old parsed, edited schema.Schema, d report.Direction, brief bool) report.Report {
	if old.err != nil {
		return report.New([]report.Change{{
			Kind: report.VersionUnreadable, Verdict: report.Incompatible, Reason: report.Unproved,
			Message: fmt.Sprintf("The stored version does not parse (%v), so the change cannot be proved safe.", old.err),
			Fix:     "Check the change yourself and have an admin register it with force=true.",
		}})
	}
	options := report.Options{Brief: brief, Forward: d == report.OldReadsNew, Lenient: j.config.Policy == lenientPolicy}
	if options.Forward {
		return j.view.Compare(edited, old.schema, options)
	}
	return j.view.Compare(old.schema, edited, options)
}

// blocking returns the breaks that count. One that only we raise does not, if the latest version
// already has it against that older one: a history that came from elsewhere must not lock its subject.
func (j *judge) blocking(version *catalog.Version, old parsed, d report.Direction, r report.Report) []report.Change {
	breaks := r.Breaks()
	if len(breaks) == 0 || version == j.peers[0] || j.latest.err != nil {
		return breaks
	}
	type finding struct {
		kind           report.Kind
		path, old, new string
	}
	inherited := map[finding]bool{}
	for _, c := range j.compare(old, j.latest.schema, d, true).Breaks() {
		inherited[finding{c.Kind, c.Path, c.Old, c.New}] = true
	}
	return slices.DeleteFunc(slices.Clone(breaks), func(c report.Change) bool {
		return c.ConfluentError == "" && inherited[finding{c.Kind, c.Path, c.Old, c.New}]
	})
}

// reservedConflicts applies validateFields: a reserved name is not used, and stays reserved.
func (j *judge) reservedConflicts() (conflicts []report.Change, err error) {
	conflict := func(name, message, fix string) {
		conflicts = append(conflicts, report.Change{
			Kind: report.ReservedNameConflict, Path: name, Verdict: report.Incompatible, Reason: report.ByConfluentRule,
			Message: message, Fix: fix, ConfluentError: "RESERVED_FIELD",
		})
	}
	reserved := map[string]bool{}
	for _, name := range reservedNames(j.candidate.sent.Metadata) {
		reserved[name] = true
	}
	for _, name := range topFields(j.candidate.schema) {
		if reserved[name] {
			conflict(name, fmt.Sprintf("The new schema has a field that conflicts with the reserved field %s.", name), "Give the field another name.")
		}
	}
	if len(j.peers) == 0 {
		return conflicts, nil
	}
	previous, err := j.view.content(j.peers[0].Entry)
	if err != nil {
		return nil, err
	}
	for _, name := range reservedNames(previous.Metadata) {
		if !reserved[name] {
			conflict(name, fmt.Sprintf("The new schema has reserved field %s removed from its metadata.", name), "Keep it in "+reservedProperty+".")
		}
	}
	return conflicts, nil
}

func topFields(s schema.Schema) (names []string) {
	if outline := s.Outline(); len(outline) > 0 {
		for _, field := range outline[0].Children {
			names = append(names, field.Name)
		}
	}
	return names
}
