package schemafiles

import "github.com/registryd/registryd/api"

// These types are those of package api, under the same keys in YAML. The conversions
// stop compiling if the two drift apart.

type metadata struct {
	Tags       map[string][]string `yaml:"tags,omitempty"`
	Properties map[string]string   `yaml:"properties,omitempty"`
	Sensitive  []string            `yaml:"sensitive,omitempty"`
}

type ruleSet struct {
	MigrationRules []rule `yaml:"migrationRules,omitempty"`
	DomainRules    []rule `yaml:"domainRules,omitempty"`
	EncodingRules  []rule `yaml:"encodingRules,omitempty"`
	EnableAt       string `yaml:"enableAt,omitempty"`
}

type rule struct {
	Name      string            `yaml:"name,omitempty"`
	Doc       string            `yaml:"doc,omitempty"`
	Kind      string            `yaml:"kind,omitempty"`
	Mode      string            `yaml:"mode,omitempty"`
	Type      string            `yaml:"type,omitempty"`
	Tags      []string          `yaml:"tags,omitempty"`
	Params    map[string]string `yaml:"params,omitempty"`
	Expr      string            `yaml:"expr,omitempty"`
	OnSuccess string            `yaml:"onSuccess,omitempty"`
	OnFailure string            `yaml:"onFailure,omitempty"`
	Disabled  bool              `yaml:"disabled,omitempty"`
}

func ruleSetOf(s *api.RuleSet) *ruleSet {
	if s == nil {
		return nil
	}
	convert := func(from []api.Rule) (to []rule) {
		for _, r := range from {
			to = append(to, rule(r))
		}
		return to
	}
	return &ruleSet{convert(s.MigrationRules), convert(s.DomainRules), convert(s.EncodingRules), s.EnableAt}
}

func (s *ruleSet) toAPI() *api.RuleSet {
	if s == nil {
		return nil
	}
	convert := func(from []rule) (to []api.Rule) {
		for _, r := range from {
			to = append(to, api.Rule(r))
		}
		return to
	}
	return &api.RuleSet{MigrationRules: convert(s.MigrationRules), DomainRules: convert(s.DomainRules), EncodingRules: convert(s.EncodingRules), EnableAt: s.EnableAt}
}
