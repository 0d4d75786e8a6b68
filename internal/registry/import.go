package registry

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema/formats"
	"github.com/registryd/registryd/storage"
)

// lastTimestamp ends the year 9999, after which a time has no JSON form.
const lastTimestamp = 253_402_300_799_999

// Import stores a run of an export's lines, all or none, whatever the modes and levels are.
// It only adds: a line that contradicts an ID or a version is a conflict, and settings are replaced.
func (r *Registry) Import(ctx context.Context, caller *access.Caller, request api.ImportRequest) (result api.ImportResult, err error) {
	v := r.Read(ctx, caller)
	if err := cmp.Or(v.require(access.Admin, ""), limitItems(len(request.Lines))); err != nil {
		return result, err
	}
	if v.Stale {
		return result, errAway
	}
	if request.DryRun {
		return v.on(v.catalog.Draft()).importLines(request.Lines), nil
	}
	err = r.write(ctx, caller, func(t tx) error {
		if result = t.importLines(request.Lines); len(result.Conflicts) > 0 {
			return errNotAccepted
		}
		return nil
	})
	if errors.Is(err, errNotAccepted) {
		err = nil
	}
	return result, err
}

func (t tx) importLines(lines []api.ExportLine) (result api.ImportResult) {
	for _, line := range lines {
		var err error
		before := len(t.draft.Changes)
		switch {
		case line.Header != nil, line.End != nil:
			continue
		case line.Context != nil:
			err = t.importContext(*line.Context)
		case line.Purged != nil:
			err = t.importPurged(line.Purged)
		case line.Version != nil:
			if err = t.importStored(line.Version); err != nil {
				err = fmt.Errorf("subject %q version %d: %w", line.Version.Subject, line.Version.Version.Version, err)
			}
		case line.Setting != nil:
			if err = t.importSetting(*line.Setting); err != nil {
				err = fmt.Errorf("settings of %q: %w", line.Setting.Subject, err)
			}
		default:
			err = errors.New("a line is none of context, purged, version and setting")
		}
		switch {
		case err != nil:
			result.Conflicts = append(result.Conflicts, err.Error())
		case len(t.draft.Changes) > before:
			result.Changed++
		default:
			result.Unchanged++
		}
	}
	return result
}

func (t tx) validateID(context string, id int) error {
	if parsed, ok := subject.ParseContext(context); !ok || parsed != context || id < 0 || id > math.MaxInt32 {
		return fmt.Errorf("ID %d in context %q is not valid: a context is \".\" or \".name\", and IDs run from 0 to %d", id, context, math.MaxInt32)
	}
	return t.validateScope(subject.Join(context, ""))
}

func (t tx) importContext(mark api.ContextMark) error {
	if err := t.validateID(mark.Name, mark.MaxID); err != nil {
		return err
	}
	old := t.catalog.Context(mark.Name)
	if mark.MaxID, mark.Deleted = max(mark.MaxID, old.MaxID), mark.Deleted && old.Deleted; mark != old {
		t.record(api.Event{Action: api.IDsReserved, Subject: subject.Join(mark.Name, ""), ID: mark.MaxID}, storage.Rows{Contexts: []api.ContextMark{mark}})
	}
	return nil
}

func (t tx) importPurged(purged *api.PurgedID) error {
	if err := t.validateID(purged.Context, purged.ID); err != nil {
		return err
	}
	hash, err := hex.DecodeString(purged.Hash)
	if err != nil || len(hash) != len(storage.Hash{}) {
		return fmt.Errorf("the hash of purged ID %d is not 64 hex digits", purged.ID)
	}
	rows, err := t.claim(storage.Schema{Context: purged.Context, ID: purged.ID, Hash: storage.Hash(hash), Basis: purged.Basis, Purged: true})
	if err == nil && len(rows.Schemas) > 0 {
		t.record(api.Event{Action: api.IDsReserved, Subject: subject.Join(purged.Context, ""), ID: purged.ID}, rows)
	}
	return err
}

func (t tx) importStored(stored *api.StoredVersion) error {
	name := subject.Canonical(stored.Subject)
	row, err := t.importedRow(name, stored)
	if err != nil {
		return err
	}
	added := storage.Version{
		Subject: name, Number: stored.Version.Version, Context: row.Context, Deleted: isTrue(stored.Deleted),
		Time: cmp.Or(stored.Timestamp, time.Now().UnixMilli()), Actor: cmp.Or(stored.Actor, t.caller.Name), Source: stored.Source,
	}
	rows, err := t.rowsFor(row, added)
	if err != nil {
		return err
	}
	event := api.Event{Action: api.Imported, Subject: name, Version: added.Number, ID: row.ID}
	switch old := t.catalog.Subject(name).Version(added.Number); {
	case old == nil:
		t.record(event, rows)
	case added.Deleted && !old.Deleted: // the source has deleted it since the last run
		event.Action = api.SoftDeleted
		t.record(event, storage.Rows{Versions: []storage.Version{{Step: storage.SoftDeleted, Subject: name, Number: added.Number}}})
	}
	return nil
}

// importedRow checks only what the tables need. The text is not parsed, and a reference may lead nowhere yet.
func (t tx) importedRow(name string, stored *api.StoredVersion) (row storage.Schema, err error) {
	context, content := subject.Context(name), stored.Schema
	content.Type, content.Metadata, content.RuleSet = content.Type.OrAvro(), mergeMetadata(content.Metadata), mergeRules(content.RuleSet)
	if err := cmp.Or(t.validateSubject(name), t.validateID(context, stored.ID), formats.Validate(content.Type)); err != nil {
		return row, err
	}
	if stored.Version.Version < 1 || content.Text == "" || strings.ContainsFunc(stored.Actor, unicode.IsControl) {
		return row, errors.New("a version needs a positive number, a schema, and an actor without control characters")
	}
	if stored.Timestamp < 0 || stored.Timestamp > lastTimestamp {
		return row, fmt.Errorf("the ts %d is not a time in milliseconds since 1970", stored.Timestamp)
	}
	var targets []*catalog.Entry
	for _, ref := range content.References {
		if err := validateReference(ref); err != nil || ref.Version < 1 || ref.Version > math.MaxInt32 {
			return row, cmp.Or(err, danglingReference(ref))
		}
		if _, target := t.catalog.Target(context, ref); target != nil {
			targets = append(targets, target.Entry)
		}
	}
	row = storage.Schema{Context: context, ID: stored.ID, Hash: identity(&content), Type: content.Type, References: content.References, Content: &content}
	if len(targets) == len(content.References) {
		row.Basis = basisOf(targets)
	}
	var ok bool
	if stored.GUID == "" {
		row.GUID = confluentGUID(&content)
	} else if row.GUID, ok = parseGUID(stored.GUID); !ok {
		return row, fmt.Errorf("%q is not a GUID", stored.GUID)
	}
	return row, nil
}

// importSetting replaces the config and the mode that the line has, and leaves one that it lacks.
func (t tx) importSetting(line api.Setting) error {
	row, err := t.editSetting(line.Subject)
	if err != nil {
		return err
	}
	if line.Mode != "" && !slices.Contains(modes, line.Mode) {
		return fmt.Errorf("the mode %q is not one of %v", line.Mode, modes)
	}
	if line.Config != nil {
		config := *line.Config
		config.Level, config.Compatibility = cmp.Or(config.Level, config.Compatibility), ""
		if err := tidyConfig(&config); err != nil {
			return err
		}
		if row.Config == nil || configText(row.Config) != configText(&config) {
			row.Config = &config
			t.recordSetting(api.ConfigSet, row)
		}
	}
	t.setMode(row, cmp.Or(line.Mode, row.Mode))
	return nil
}
