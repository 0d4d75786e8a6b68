// Package subject reads and writes Confluent's qualified names: ":.context:name".
// A subject in the default context has no qualifier.
package subject

import "strings"

const (
	// DefaultContext is the context of unqualified subjects.
	DefaultContext = "."
	// GlobalContext holds no schemas, only the settings that all contexts fall back to.
	GlobalContext = ".__GLOBAL"
	// AnyContext starts a prefix that applies to every context.
	AnyContext = ":*:"
)

// IsQualified reports whether s names its context, be it the default one.
func IsQualified(s string) bool { return strings.HasPrefix(s, ":.") }

// Split returns the context of s and its name there. The name is empty if s is a context itself.
func Split(s string) (context, name string) {
	context, name = DefaultContext, s
	for context == DefaultContext && IsQualified(name) {
		context, name, _ = strings.Cut(name[1:], ":")
	}
	return context, name
}

// Context returns the context of s.
func Context(s string) string {
	context, _ := Split(s)
	return context
}

// Join is the inverse of Split.
func Join(context, name string) string {
	if context == DefaultContext {
		return name
	}
	return ":" + context + ":" + name
}

// Canonical returns the one spelling under which s is stored.
func Canonical(s string) string { return Join(Split(s)) }

// In returns what s means when it is written inside a context, as references and aliases are.
func In(context, s string) string {
	if IsQualified(s) {
		return Canonical(s)
	}
	return Join(context, s)
}

// ParseContext reads "dev", ".dev" or ":.dev:" as ".dev". It fails on an inner colon.
func ParseContext(s string) (context string, ok bool) {
	s = strings.TrimSuffix(strings.TrimPrefix(s, ":"), ":")
	return "." + strings.TrimPrefix(s, "."), !strings.Contains(s, ":")
}

// Matches reports whether s falls under a subjectPrefix, which names one context or starts with AnyContext.
func Matches(prefix, s string) bool {
	context, name := Split(s)
	if start, everywhere := strings.CutPrefix(prefix, AnyContext); everywhere {
		return strings.HasPrefix(name, start)
	}
	wanted, start := Split(prefix)
	return context == wanted && strings.HasPrefix(name, start)
}
