package registry

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
)

// View is the registry at one revision, as far as one caller may see it. It serves one request.
type View struct {
	// Stale says that the database could not confirm the revision.
	Stale bool

	ctx      context.Context
	registry *Registry
	catalog  *catalog.Catalog
	caller   *access.Caller
}

// Page is a part of a listing. A Limit of zero or less means no limit.
type Page struct {
	Offset, Limit int
}

func paged[T any](items iter.Seq[T], page Page) []T {
	taken, skip := []T{}, page.Offset
	for item := range items {
		if skip > 0 {
			skip--
			continue
		}
		if taken = append(taken, item); len(taken) == page.Limit {
			break
		}
	}
	return taken
}

func fail(code api.Code, format string, args ...any) error {
	return &api.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func hasCode(err error, code api.Code) bool {
	failure, ok := errors.AsType[*api.Error](err)
	return ok && failure.Code == code
}

var errAway = fail(api.Unavailable, "The database is unavailable, and memory alone cannot answer this. Try again shortly.")

// miss is a "not found", which only a confirmed view may claim.
func (v *View) miss(code api.Code, format string, args ...any) error {
	if v.Stale {
		return errAway
	}
	return fail(code, format, args...)
}

func (v *View) noSubject(name string) error {
	return v.miss(api.SubjectNotFound, "Subject '%s' not found.", name)
}

func (v *View) noVersion(number int) error {
	return v.miss(api.VersionNotFound, "Version %d not found.", number)
}

func (v *View) visible(name string) bool { return v.caller.Can(access.Read, name) }

func (v *View) require(right access.Right, name string) error {
	switch {
	case v.caller.Can(right, name):
		return nil
	case name == "":
		return fail(api.Forbidden, "This token lacks the %s right on the whole registry.", right)
	default:
		return fail(api.Forbidden, "This token lacks the %s right on '%s'.", right, name)
	}
}

// enter returns the subject that a request means, following its alias for one hop,
// if the caller has the right on both names.
func (v *View) enter(right access.Right, requested string) (string, error) {
	name := subject.Canonical(requested)
	if err := v.require(right, name); err != nil {
		return "", err
	}
	target := v.unalias(name)
	return target, v.requireAliased(right, name, target)
}

// requireAliased is require for an alias's target, whose name the caller may not be allowed to learn.
func (v *View) requireAliased(right access.Right, alias, target string) error {
	if v.caller.Can(right, target) {
		return nil
	}
	return fail(api.Forbidden, "This token lacks the %s right on the subject that '%s' is an alias of.", right, alias)
}

func (v *View) unalias(name string) string {
	if config := v.catalog.Setting(name).Config; config != nil && config.Alias != "" {
		if context, short := subject.Split(name); short != "" { // a context has no alias: it would redirect all its IDs
			return subject.In(context, config.Alias)
		}
	}
	return name
}

// namesakes yields the same name in the other contexts, where an unqualified subject falls back to.
func (v *View) namesakes(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if subject.IsQualified(name) {
			return
		}
		for mark := range v.catalog.Contexts() {
			other := subject.Join(mark.Name, name)
			if other != name && v.visible(other) && v.catalog.Subject(other) != nil && !yield(other) {
				return
			}
		}
	}
}

// validateScope checks a name that a setting is stored under: a subject or a context.
func (v *View) validateScope(scope string) error {
	_, name := subject.Split(scope)
	switch limit := v.registry.options.MaxNameLength; {
	case len(scope) > limit:
		return fail(api.InvalidSubject, "The subject's name has %d bytes, over the name length limit of %d.", len(scope), limit)
	case !utf8.ValidString(scope), strings.ContainsFunc(scope, unicode.IsControl):
		return fail(api.InvalidSubject, "The subject %q is not valid: a name is UTF-8 without control characters.", scope)
	case name == "__GLOBAL", name == "__EMPTY", strings.HasPrefix(scope, subject.AnyContext):
		return fail(api.InvalidSubject, "The subject %q is not valid: that name is reserved.", scope)
	}
	return nil
}

// validateSubject checks a name that a schema is stored under.
func (v *View) validateSubject(qualified string) error {
	if context, name := subject.Split(qualified); name == "" || context == subject.GlobalContext {
		return fail(api.InvalidSubject, "The subject %q is not valid: it needs a name, in a context other than %s.", qualified, subject.GlobalContext)
	}
	return v.validateScope(qualified)
}
