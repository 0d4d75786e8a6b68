package registry

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/storage"
)

const (
	defaultLevel  = report.Backward
	strictPolicy  = "STRICT"
	lenientPolicy = "LENIENT"
	globalScope   = ":" + subject.GlobalContext + ":"
)

func isTrue(b *bool) bool { return b != nil && *b }

// inheritance lists the scopes whose settings apply to a subject or context, nearest first.
func inheritance(scope string) [3]string {
	return [...]string{scope, subject.Join(subject.Context(scope), ""), globalScope}
}

// effectiveConfig returns the nearest config row. Rows are not merged, except for
// the policy and validateNewSchemas, which a subject's level must not switch back.
func (v *View) effectiveConfig(scope string) (config api.Config) {
	found := false
	for _, s := range inheritance(scope) {
		switch row := v.catalog.Setting(s).Config; {
		case row == nil:
		case !found:
			config, found = *row, true
		default:
			config.Policy = cmp.Or(config.Policy, row.Policy)
			config.ValidateNewSchemas = cmp.Or(config.ValidateNewSchemas, row.ValidateNewSchemas)
		}
	}
	config.Level = cmp.Or(config.Level, defaultLevel)
	return config
}

// readScope checks that the caller may read a scope's settings. Those that its own subjects inherit are open to it.
func (v *View) readScope(requested string) (string, error) {
	scope := subject.Canonical(requested)
	if scope == "" || scope == globalScope || v.caller.HasGrantUnder(scope) && strings.HasSuffix(scope, ":") {
		return scope, nil
	}
	return scope, v.require(access.Read, scope)
}

// Config returns the config of a subject, a context or, for "", the default context.
// Without inherited, a scope other than that must have a row of its own.
func (v *View) Config(requested string, inherited bool) (api.Config, error) {
	scope, err := v.readScope(requested)
	if err != nil {
		return api.Config{}, err
	}
	config := v.effectiveConfig(scope)
	if !inherited && scope != "" {
		row := v.catalog.Setting(scope).Config
		if row == nil {
			return api.Config{}, v.miss(api.ConfigNotSet, "Subject '%s' does not have subject-level compatibility configured", scope)
		}
		config = *row
		config.Level = cmp.Or(config.Level, defaultLevel)
	}
	if config.Alias != "" && !v.visible(subject.In(subject.Context(scope), config.Alias)) {
		config.Alias = ""
	}
	return config, nil
}

// ConfigPatch is the body of a config PUT: a field that is absent is kept, and one that is null is cleared.
type ConfigPatch map[string]jsontext.Value

// SetConfig patches a scope's config and returns the whole row, with its level as Compatibility.
func (r *Registry) SetConfig(ctx context.Context, caller *access.Caller, requested string, patch ConfigPatch) (config api.Config, err error) {
	err = r.write(ctx, caller, func(t tx) error {
		row, err := t.editSetting(requested)
		if err != nil {
			return err
		}
		if err := t.requireWritable(row.Subject); err != nil {
			return err
		}
		if config, err = patched(row.Config, patch); err != nil {
			return err
		}
		if config.Alias != "" {
			target := subject.In(subject.Context(row.Subject), config.Alias)
			if err := cmp.Or(t.requireAliased(access.Read, row.Subject, target), t.validateScope(target)); err != nil {
				return err
			}
		}
		row.Config = new(config)
		t.recordSetting(api.ConfigSet, row)
		return nil
	})
	config.Compatibility, config.Level = config.Level, ""
	return config, err
}

func patched(old *api.Config, patch ConfigPatch) (config api.Config, err error) {
	fields := ConfigPatch{}
	if old != nil {
		sent := *old
		sent.Compatibility, sent.Level = sent.Level, ""
		if err := recode(&sent, &fields); err != nil {
			return config, err
		}
	}
	maps.Copy(fields, patch)
	if err := recode(fields, &config); err != nil {
		return config, fail(api.BadRequest, "The config is not valid: %v", err)
	}
	config.Level, config.Compatibility = config.Compatibility, ""
	if string(patch["compatibility"]) == `""` {
		config.Level = `""`
	}
	return config, tidyConfig(&config)
}

func recode[From, To any](from From, to *To) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}

// tidyConfig validates a config and puts it in stored form.
func tidyConfig(c *api.Config) (err error) {
	if c.Level != "" {
		if c.Level, err = report.ParseLevel(string(c.Level)); err != nil {
			return fail(api.InvalidLevel, "Invalid compatibility level. Valid values are none, backward, forward, full, backward_transitive, forward_transitive, and full_transitive")
		}
	}
	if c.Policy, err = parsePolicy(c.Policy); err != nil {
		return err
	}
	c.DefaultMetadata, c.OverrideMetadata = mergeMetadata(c.DefaultMetadata), mergeMetadata(c.OverrideMetadata)
	c.DefaultRuleSet, c.OverrideRuleSet = mergeRules(c.DefaultRuleSet), mergeRules(c.OverrideRuleSet)
	return cmp.Or(validateRules(c.DefaultRuleSet), validateRules(c.OverrideRuleSet))
}

func parsePolicy(name string) (string, error) {
	policy := strings.ToUpper(name)
	if policy != "" && policy != strictPolicy && policy != lenientPolicy {
		return "", fail(api.InvalidLevel, "Invalid compatibilityPolicy %q: use %s or %s.", name, strictPolicy, lenientPolicy)
	}
	return policy, nil
}

// DeleteConfig removes a scope's config and returns what it was.
func (r *Registry) DeleteConfig(ctx context.Context, caller *access.Caller, requested string) (previous api.Config, err error) {
	err = r.write(ctx, caller, func(t tx) error {
		row, err := t.editSetting(requested)
		if err != nil {
			return err
		}
		if row.Config == nil && row.Subject != "" {
			return t.noSubject(row.Subject)
		}
		if err := t.requireWritable(row.Subject); err != nil {
			return err
		}
		if previous, err = t.Config(row.Subject, false); err == nil && row.Config != nil {
			row.Config = nil
			t.recordSetting(api.ConfigDeleted, row)
		}
		return err
	})
	return previous, err
}

// editSetting returns a scope's row for an admin to change.
func (t tx) editSetting(requested string) (api.Setting, error) {
	scope := subject.Canonical(requested)
	governed := scope
	if scope == globalScope {
		governed = ""
	}
	return t.catalog.Setting(scope), cmp.Or(t.require(access.Admin, governed), t.validateScope(scope))
}

func (t tx) recordSetting(action api.Action, row api.Setting) {
	event := api.Event{Action: action, Subject: row.Subject}
	switch action {
	case api.ModeSet:
		event.Detail = string(row.Mode)
	case api.ConfigSet:
		shown := *row.Config
		if shown.Alias != "" {
			shown.Alias = "(set)" // a reader of this subject may not be allowed to know the other's name
		}
		event.Detail = configText(&shown)
	}
	t.record(event, storage.Rows{Settings: []api.Setting{row}})
}

func configText(config *api.Config) string {
	text, _ := json.Marshal(config, json.Deterministic(true)) // it was decoded from JSON, so it encodes
	return string(text)
}
