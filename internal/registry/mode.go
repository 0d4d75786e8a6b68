package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
)

var modes = []api.Mode{api.ReadWrite, api.ReadOnly, api.ReadOnlyOverride, api.Import}

// effectiveMode returns the nearest mode, unless a wider scope has READONLY_OVERRIDE.
func (v *View) effectiveMode(scope string) api.Mode {
	var nearest api.Mode
	for _, s := range inheritance(scope) {
		if mode := v.catalog.Setting(s).Mode; mode == api.ReadOnlyOverride || nearest == "" {
			nearest = mode
		}
	}
	if nearest == "" {
		return api.ReadWrite
	}
	return nearest
}

func (v *View) requireWritable(scope string) error {
	if mode := v.effectiveMode(scope); mode == api.ReadOnly || mode == api.ReadOnlyOverride {
		return fail(api.NotPermitted, "Subject '%s' is in read-only mode (%s)", scope, mode)
	}
	return nil
}

// requireMode checks that a registration gives an ID exactly when its subject is in IMPORT mode.
func (v *View) requireMode(name string, hasID bool) error {
	switch importing := v.effectiveMode(name) == api.Import; {
	case importing && !hasID:
		return fail(api.NotPermitted, "Subject '%s' is not in read-write mode: in IMPORT mode a registration needs an id", name)
	case importing:
		return nil
	case hasID:
		return fail(api.NotPermitted, "Subject '%s' is not in import mode, so a registration cannot choose its id", name)
	}
	return v.requireWritable(name)
}

// Mode returns a scope's mode, on the terms of Config.
func (v *View) Mode(requested string, inherited bool) (api.Mode, error) {
	scope, err := v.readScope(requested)
	if err != nil {
		return "", err
	}
	if inherited || scope == "" {
		return v.effectiveMode(scope), nil
	}
	if mode := v.catalog.Setting(scope).Mode; mode != "" {
		return mode, nil
	}
	return "", v.miss(api.ModeNotSet, "Subject '%s' does not have subject-level mode configured", scope)
}

// SetMode sets a scope's mode, or clears it if mode is empty. Without force,
// IMPORT needs a scope with no live version, and removes the soft-deleted ones.
func (r *Registry) SetMode(ctx context.Context, caller *access.Caller, requested string, mode api.Mode, force bool) error {
	mode = api.Mode(strings.ToUpper(string(mode)))
	return r.write(ctx, caller, func(t tx) error {
		row, err := t.editSetting(requested)
		if err != nil {
			return err
		}
		if mode != "" && !slices.Contains(modes, mode) {
			return fail(api.InvalidMode, "Invalid mode. Valid values are %v.", modes)
		}
		if mode == api.Import && !force && t.effectiveMode(row.Subject) != api.Import {
			if err := t.clearForImport(row.Subject); err != nil {
				return err
			}
		}
		t.setMode(row, mode)
		return nil
	})
}

func (t tx) setMode(row api.Setting, mode api.Mode) {
	action := api.ModeSet
	if mode == "" {
		action = api.ModeDeleted
	}
	if mode != row.Mode || t.catalog.Setting(row.Subject).Mode != mode {
		row.Mode = mode
		t.recordSetting(action, row)
	}
}

// governed returns the subjects that a scope covers. The default context's scope covers all, as in Confluent.
func (v *View) governed(scope string) []*catalog.Subject {
	switch _, name := subject.Split(scope); {
	case scope == "", scope == globalScope:
		return slices.Collect(v.catalog.Subjects(""))
	case name == "":
		return slices.Collect(v.catalog.Subjects(scope))
	case v.catalog.Subject(scope) != nil:
		return []*catalog.Subject{v.catalog.Subject(scope)}
	}
	return nil
}

func (t tx) clearForImport(scope string) error {
	subjects, going := t.governed(scope), map[string]bool{}
	for _, s := range subjects {
		if s.Latest() != nil {
			return fail(api.NotPermitted, "Cannot import since found existing subjects. Use force=true to import beside them.")
		}
		going[s.Name] = true
	}
	for _, s := range subjects {
		if err := t.delete(s, versionNumbers(s, true), true, func(p place) bool { return going[p.name] }); err != nil {
			return err
		}
	}
	return nil
}

// DeleteMode removes a scope's mode and returns what it was. With recursive, a context's subjects lose theirs too.
func (r *Registry) DeleteMode(ctx context.Context, caller *access.Caller, requested string, recursive bool) (previous api.Mode, err error) {
	err = r.write(ctx, caller, func(t tx) error {
		row, err := t.editSetting(requested)
		if err != nil {
			return err
		}
		context, name := subject.Split(row.Subject)
		recursive := recursive && name == ""
		if row.Mode == "" && row.Subject != "" && !recursive {
			return t.noSubject(row.Subject)
		}
		if previous = row.Mode; previous == "" {
			previous = t.effectiveMode(row.Subject)
		}
		rows := []api.Setting{row}
		if recursive {
			rows = slices.Collect(t.catalog.Settings(row.Subject))
		}
		for _, row := range rows {
			if subject.Context(row.Subject) == context {
				t.setMode(row, "")
			}
		}
		return nil
	})
	return previous, err
}
