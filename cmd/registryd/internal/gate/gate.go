// Package gate judges schema files before a deploy, against a registry or against older files.
package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
	"github.com/registryd/registryd/compat/report"
)

// Result is the judgement of one file under one subject.
type Result struct {
	File string `json:"file"`
	api.Result
	// Blocking is set where the file fails the gate.
	Blocking bool `json:"blocking,omitempty"`
}

// Problem returns the result's error with its place.
func (r Result) Problem() *schemafiles.Problem {
	return &schemafiles.Problem{Path: r.File, Line: r.Line, Column: r.Column, Message: r.Error}
}

// Outcome is the judgement of all files together.
type Outcome struct {
	Accepted bool `json:"accepted"`
	// Stored is set when the files are now in the registry.
	Stored bool `json:"stored"`
	// Verdict is the worst of the results'.
	Verdict report.Verdict `json:"verdict"`
	Results []Result       `json:"results"`
}

// Failed reports whether some file could not be judged.
func (o Outcome) Failed() bool {
	return slices.ContainsFunc(o.Results, func(r Result) bool { return r.Outcome == api.Failed })
}

// Request says which files to judge and how strictly.
type Request struct {
	Paths   []string
	Root    string
	Subject string
	// Strict also blocks changes that need stored records to be migrated.
	Strict bool
}

func (r Request) load(ctx context.Context, registry schemafiles.Registry) (*schemafiles.Set, error) {
	set, err := schemafiles.Load(ctx, r.Paths, schemafiles.Options{Root: r.Root, Subject: r.Subject, Registry: registry})
	if err == nil && set.Empty() {
		// A wrong path in a CI job must not pass for ever.
		return nil, fmt.Errorf("no .avsc, .proto or .json file in %s", strings.Join(r.Paths, ", "))
	}
	return set, err
}

// judge is a registry's check or push.
type judge func(context.Context, api.Batch) (api.BatchResult, error)

func (r Request) submit(ctx context.Context, items []schemafiles.Item, judge judge) (Outcome, error) {
	batch := api.Batch{Schemas: make([]api.BatchItem, len(items))}
	for i, item := range items {
		batch.Schemas[i] = item.BatchItem
	}
	answer, err := judge(ctx, batch)
	if err != nil {
		return Outcome{}, err
	}
	if len(answer.Results) != len(items) {
		return Outcome{}, errors.New("the registry's answer does not match the files sent")
	}
	outcome := Outcome{Accepted: answer.Accepted}
	for i, result := range answer.Results {
		if items[i].CopyOf > 0 && result.Outcome != api.Failed && result.Outcome != api.Refused {
			continue
		}
		result.Warnings = append(result.Warnings, items[i].Warnings...)
		blocking := result.Outcome == api.Refused || result.Outcome == api.Failed || r.Strict && needsMigration(result)
		outcome.Results = append(outcome.Results, Result{File: items[i].Path, Result: result, Blocking: blocking})
		outcome.Accepted = outcome.Accepted && !blocking
		outcome.Verdict = max(outcome.Verdict, result.Verdict)
	}
	return outcome, nil
}

// needsMigration also looks at the latest version's records where the level does not.
func needsMigration(result api.Result) bool {
	if result.Verdict != report.Compatible {
		return true
	}
	latest := slices.IndexFunc(result.Comparisons, func(c api.Comparison) bool { return c.Direction == report.NewReadsOld })
	return latest >= 0 && result.Comparisons[latest].Verdict != report.Compatible
}
