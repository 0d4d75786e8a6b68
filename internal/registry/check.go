package registry

import (
	"errors"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/schema"
)

// AsRegistration stands in place of a version, and checks against the versions that the level picks.
const AsRegistration = 0

// Compatible answers Confluent's compatibility calls. Messages are filled only if verbose.
func (v *View) Compatible(requested string, version int, s api.Schema, normalize, verbose bool) (api.Compatibility, error) {
	j, refusal, err := v.test(requested, version, s, normalize)
	answer := api.Compatibility{IsCompatible: err == nil && refusal == nil}
	switch {
	case !verbose:
	case hasCode(err, api.InvalidSchema):
		answer.Messages, err = []string{err.Error()}, nil
	case err == nil && refusal != nil:
		answer.Messages = j.messages(refusal)
	default:
		answer.Messages = []string{}
	}
	return answer, err
}

func (v *View) test(requested string, number int, s api.Schema, normalize bool) (*judge, *refusal, error) {
	name, err := v.enter(access.Read, requested)
	if err != nil {
		return nil, nil, err
	}
	if v.Stale {
		return nil, nil, errAway
	}
	against := v.catalog.Subject(name)
	if number != AsRegistration {
		version := pick(against, number, false)
		if against = nil; version != nil {
			against = &catalog.Subject{Versions: []catalog.Version{*version}}
		} else if number != api.Latest {
			return nil, nil, v.noVersion(number)
		}
	}
	config := v.effectiveConfig(name)
	c, err := v.candidate(name, s, normalize)
	if err == nil {
		err = v.validate(c, &config)
	}
	if err != nil {
		return nil, nil, err
	}
	j, err := v.judge(against, c, &config)
	if err != nil {
		return nil, nil, err
	}
	refusal, err := j.enforce()
	return j, refusal, err
}

// Diff compares two schemas that need not be registered. The old one is held to no more than a stored one.
func (v *View) Diff(request api.DiffRequest) (report.Report, error) {
	if v.Stale && len(request.Old.References)+len(request.New.References) > 0 {
		return report.Report{}, errAway
	}
	policy, err := parsePolicy(request.Policy)
	if err != nil {
		return report.Report{}, err
	}
	old, err := v.diffSide("old", request.Old, false)
	if err != nil {
		return report.Report{}, err
	}
	edited, err := v.diffSide("new", request.New, true)
	if err != nil {
		return report.Report{}, err
	}
	return v.Compare(old, edited, report.Options{Lenient: policy == lenientPolicy}), nil
}

func (v *View) diffSide(side string, s api.Schema, strict bool) (schema.Schema, error) {
	c, err := v.candidate("", s, false)
	if err == nil {
		if err = v.read(c); err == nil && strict {
			err = c.flaw
		}
	}
	if invalid, ok := errors.AsType[*schemaError](err); ok {
		return nil, &schemaError{side + " schema", invalid.cause}
	}
	if err != nil {
		return nil, err
	}
	return c.schema, nil
}
