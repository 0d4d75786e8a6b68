package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/schema"
)

const (
	// detailedBreaks is how many older versions that break get their changes listed.
	detailedBreaks = 3
	// listedChanges is how many changes one comparison lists.
	listedChanges = 500
	// maxItems limits the schemas of a batch and the lines of an import.
	maxItems = 50_000
	// maxRepeats limits a batch's schemas for one subject, since each is compared with all before it.
	maxRepeats = 100
)

// item is one schema of a batch, and what came of it.
type item struct {
	request
	plan    *plan
	version *catalog.Version
	err     error
}

func (i *item) accepted() bool {
	return i.err == nil && (i.plan.existing != nil || i.plan.writes(&i.request))
}

func limitItems(count int) error {
	if count > maxItems {
		return fail(api.TooLarge, "The request has %d items, over the limit of %d in one call. Send it in parts.", count, maxItems)
	}
	return nil
}

// itemsOf returns one item for each schema, with the options of like.
func itemsOf(batch api.Batch, like request) []item {
	items := make([]item, len(batch.Schemas))
	for i, s := range batch.Schemas {
		like.subject, like.Schema, like.needsText = s.Subject, s.Schema, true
		items[i].request = like
	}
	return items
}

// Check returns what Push would, by running it on a draft that is then dropped. It needs only the read right.
func (r *Registry) Check(ctx context.Context, caller *access.Caller, batch api.Batch) (api.BatchResult, error) {
	if err := limitItems(len(batch.Schemas)); err != nil {
		return api.BatchResult{}, err
	}
	v := r.Read(ctx, caller)
	items := itemsOf(batch, request{dryRun: true})
	if _, err := v.rehearse(items); err != nil {
		return api.BatchResult{}, err
	}
	return v.results(items, false)
}

// Push registers all the schemas in one transaction, or none of them.
func (r *Registry) Push(ctx context.Context, caller *access.Caller, batch api.Batch, force bool) (api.BatchResult, error) {
	if err := limitItems(len(batch.Schemas)); err != nil {
		return api.BatchResult{}, err
	}
	v := r.Read(ctx, caller)
	items := itemsOf(batch, request{RegisterOptions: RegisterOptions{Force: force}})
	stored, err := v.rehearse(items)
	if err == nil && stored && slices.ContainsFunc(items, func(i item) bool { return i.plan.existing == nil }) {
		err = r.write(ctx, caller, func(t tx) (err error) {
			if stored, err = t.run(items); err == nil && !stored {
				return errNotAccepted
			}
			return err
		})
	}
	if err != nil && !errors.Is(err, errNotAccepted) {
		return api.BatchResult{}, err
	}
	return v.results(items, stored)
}

var errNotAccepted = errors.New("the batch is not accepted")

func (v *View) rehearse(items []item) (accepted bool, err error) {
	if v.Stale {
		return false, errAway
	}
	repeats := map[string]int{}
	for n := range items {
		name, _ := v.enter(access.Read, items[n].subject) // run reports a missing right
		if repeats[name]++; name != "" && repeats[name] > maxRepeats {
			return false, fail(api.TooLarge, "The batch is over the limit of %d schemas for one subject, at '%s'. Send it in parts.", maxRepeats, items[n].subject)
		}
	}
	return v.on(v.catalog.Draft()).run(items)
}

// run registers the items in order. A refused one is added all the same, so that those which
// refer to it are judged as they would be; the draft must then be dropped.
func (t tx) run(items []item) (accepted bool, err error) {
	accepted = true
	for n := range items {
		if err := t.ctx.Err(); err != nil {
			return false, err
		}
		i := &items[n]
		if i.err != nil {
			i.plan = nil
		}
		if i.plan, i.err = t.replan(i.plan, &i.request); i.err == nil {
			anyway := i.request
			anyway.Force = true
			i.version, i.err = t.carryOut(i.plan, &anyway)
		}
		if hasCode(i.err, api.Unavailable) || hasCode(i.err, api.Forbidden) {
			return false, i.err
		}
		accepted = accepted && i.accepted()
		t.draft.KeepSubjects() // a later item may have the same subject
	}
	return accepted, nil
}

func (v *View) results(items []item, stored bool) (api.BatchResult, error) {
	batch := api.BatchResult{Accepted: true, Results: make([]api.Result, len(items))}
	advisor := v.advisor(items)
	for n := range items {
		i, result := &items[n], &batch.Results[n]
		batch.Accepted, result.Subject = batch.Accepted && i.accepted(), i.subject
		if i.err != nil {
			result.Outcome, result.Error = api.Failed, i.err.Error()
			if place, ok := errors.AsType[*schema.Error](i.err); ok {
				result.Error, result.Line, result.Column = place.Message, place.Line, place.Column
			}
			continue
		}
		result.Level, result.Version, result.Outcome = i.plan.config.Level, int(i.version.Number), i.outcome()
		// An item may repeat an earlier one, whose ID is only the draft's.
		if e := i.version.Entry; stored || result.Outcome == api.Unchanged && v.catalog.Entry(e.Context, e.ID()) == e {
			result.ID = e.ID()
		}
		if i.plan.existing == nil {
			if err := i.plan.judge.survey(i.plan, result); err != nil {
				return api.BatchResult{}, err
			}
		}
		advisor.advise(i.plan, result)
	}
	return batch, nil
}

func (i *item) outcome() api.Outcome {
	switch {
	case i.plan.existing != nil:
		return api.Unchanged
	case !i.accepted():
		return api.Refused
	case i.plan.subject.Latest() == nil:
		return api.NewSubject
	default:
		return api.NewVersion
	}
}

// survey compares the candidate with every live version, since stored data may be older than the level looks.
func (j *judge) survey(p *plan, result *api.Result) error {
	live := slices.Collect(p.subject.Newest(false))
	olds, err := j.view.parseStored(entriesOf(live))
	if err != nil {
		return err
	}
	if p.refusal != nil && p.refusal.version == nil {
		result.Verdict = report.Incompatible
		result.Comparisons = []api.Comparison{{Version: p.number - 1, Direction: report.NewReadsOld, Enforced: true, Report: report.New(p.refusal.reserved)}}
	}
	peers, detailed := j.peers, 0
	for n, version := range live {
		isPeer := len(peers) > 0 && peers[0].Number == version.Number
		if isPeer {
			version, peers = peers[0], peers[1:]
		}
		if isPeer && version == j.peers[0] {
			j.latest = olds[n]
		}
		for _, d := range [...]report.Direction{report.NewReadsOld, report.OldReadsNew} {
			if d == report.OldReadsNew && !j.config.Level.Enforces(d) {
				continue
			}
			r := j.compare(olds[n], j.candidate.schema, d, n > 0)
			c := api.Comparison{Version: int(version.Number), Direction: d, Enforced: isPeer && j.config.Level.Enforces(d), Report: r}
			broken := r.Verdict == report.Incompatible
			if c.Enforced && broken {
				c.Enforced = len(j.blocking(version, olds[n], d, r)) > 0
			}
			switch cause := p.refusal != nil && p.refusal.version == version; {
			case n == 0:
			case broken && (cause || detailed < detailedBreaks):
				c.Report, detailed = j.compare(olds[n], j.candidate.schema, d, false), detailed+1
			default:
				c.Changes = []report.Change{}
			}
			if more := len(c.Changes) - listedChanges; more > 0 {
				c.Changes = slices.Clone(c.Changes[:listedChanges]) // the worst come first
				result.Warnings = append(result.Warnings, fmt.Sprintf("The comparison with version %d leaves out %d more changes.", c.Version, more))
			}
			if c.Enforced {
				result.Verdict = max(result.Verdict, c.Verdict)
			}
			result.Comparisons = append(result.Comparisons, c)
		}
	}
	return nil
}
