package registry

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/registryd/registryd/api"
)

const (
	// versionProperty carries a schema's own version number, which makes registration a compare-and-set.
	versionProperty = "confluent:version"
	// reservedProperty lists field names that must not be used.
	reservedProperty = "confluent:reserved"
)

func sortedSet(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

// mergeMetadata lays each layer over those before it, and returns the result in
// stored form, with its sets sorted. It is nil if every layer is.
func mergeMetadata(layers ...*api.Metadata) (merged *api.Metadata) {
	for _, layer := range layers {
		if layer == nil {
			continue
		}
		if merged == nil {
			merged = &api.Metadata{Tags: map[string][]string{}, Properties: map[string]string{}}
		}
		for path, tags := range layer.Tags {
			merged.Tags[path] = sortedSet(tags)
		}
		maps.Copy(merged.Properties, layer.Properties)
		merged.Sensitive = sortedSet(append(merged.Sensitive, layer.Sensitive...))
	}
	return merged
}

func property(m *api.Metadata, key string) (value string, ok bool) {
	if m != nil {
		value, ok = m.Properties[key]
	}
	return value, ok
}

// withoutVersion drops versionProperty, and the metadata itself if nothing else is in it.
func withoutVersion(m *api.Metadata) *api.Metadata {
	if _, ok := property(m, versionProperty); !ok {
		return m
	}
	m = mergeMetadata(m)
	delete(m.Properties, versionProperty)
	if len(m.Tags)+len(m.Properties)+len(m.Sensitive) == 0 {
		return nil
	}
	return m
}

// sameAnnotations compares metadata and rules, ignoring a versionProperty that one side lacks.
func sameAnnotations(a, b *api.Schema) bool {
	_, inA := property(a.Metadata, versionProperty)
	_, inB := property(b.Metadata, versionProperty)
	x, y := api.Schema{Metadata: a.Metadata, RuleSet: a.RuleSet}, api.Schema{Metadata: b.Metadata, RuleSet: b.RuleSet}
	if inA != inB {
		empty := &api.Metadata{}
		x.Metadata, y.Metadata = cmp.Or(withoutVersion(x.Metadata), empty), cmp.Or(withoutVersion(y.Metadata), empty)
	}
	return identity(&x) == identity(&y)
}

func reservedNames(m *api.Metadata) (names []string) {
	list, _ := property(m, reservedProperty)
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func phases(set *api.RuleSet) [3]*[]api.Rule {
	return [...]*[]api.Rule{&set.MigrationRules, &set.DomainRules, &set.EncodingRules}
}

// mergeRules is mergeMetadata for rule sets: a rule replaces an earlier layer's of the same name.
func mergeRules(layers ...*api.RuleSet) (merged *api.RuleSet) {
	for _, layer := range layers {
		if layer == nil {
			continue
		}
		if merged == nil {
			merged = &api.RuleSet{}
		}
		merged.EnableAt = cmp.Or(layer.EnableAt, merged.EnableAt)
		for phase, rules := range phases(layer) {
			replaced := map[string]bool{}
			for _, rule := range *rules {
				replaced[rule.Name] = true
			}
			into := phases(merged)[phase]
			*into = slices.DeleteFunc(*into, func(rule api.Rule) bool { return replaced[rule.Name] })
			for _, rule := range *rules {
				rule.Kind, rule.Mode, rule.Tags = cmp.Or(rule.Kind, "TRANSFORM"), cmp.Or(rule.Mode, "WRITEREAD"), sortedSet(rule.Tags)
				*into = append(*into, rule)
			}
		}
	}
	return merged
}

// ruleModes are the modes that make sense in each of the phases.
var ruleModes = [...][]string{{"UPGRADE", "DOWNGRADE", "UPDOWN"}, {"WRITE", "READ", "WRITEREAD"}, {"WRITE", "READ", "WRITEREAD"}}

// validateRules checks a rule set in stored form.
func validateRules(set *api.RuleSet) error {
	if set == nil {
		return nil
	}
	for phase, rules := range phases(set) {
		seen := map[string]bool{}
		for _, rule := range *rules {
			switch {
			case rule.Name == "", seen[rule.Name]:
				return fail(api.InvalidRuleSet, "Invalid rule set: the rule name %q is missing or used twice.", rule.Name)
			case rule.Kind != "TRANSFORM" && rule.Kind != "CONDITION":
				return fail(api.InvalidRuleSet, "Invalid rule set: rule %q has kind %q; use TRANSFORM or CONDITION.", rule.Name, rule.Kind)
			case !slices.Contains(ruleModes[phase], rule.Mode):
				return fail(api.InvalidRuleSet, "Invalid rule set: rule %q has mode %q; use one of %v.", rule.Name, rule.Mode, ruleModes[phase])
			}
			seen[rule.Name] = true
		}
	}
	return nil
}
