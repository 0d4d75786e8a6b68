// Package access says who a caller is and what it may do.
package access

import (
	"slices"
	"strings"
)

// Right is a degree of access. Each includes those below it.
type Right uint8

// The rights.
const (
	// Read shows schemas and settings, and runs checks.
	Read Right = iota + 1
	// Write registers and soft-deletes.
	Write
	// Admin also deletes permanently, changes settings, forces, imports and exports.
	Admin
)

func (r Right) String() string { return [...]string{"none", "read", "write", "admin"}[r] }

// Grant gives a right on every subject whose qualified name starts with Prefix.
type Grant struct {
	Right  Right
	Prefix string
}

// Caller is whoever sends a request.
type Caller struct {
	// Name is recorded as the author of writes.
	Name   string
	Grants []Grant
}

// Anonymous is the caller of a registry that runs without tokens. It may do everything.
var Anonymous = &Caller{Name: "anonymous", Grants: []Grant{{Right: Admin}}}

// Can reports whether the caller has the right on a subject.
func (c *Caller) Can(right Right, subject string) bool {
	for _, g := range c.Grants {
		if g.Right >= right && strings.HasPrefix(subject, g.Prefix) {
			return true
		}
	}
	return false
}

// CanEverywhere reports whether the caller has the right on every subject.
func (c *Caller) CanEverywhere(right Right) bool { return c.Can(right, "") }

// HasGrantUnder reports whether one of the caller's prefixes starts with prefix.
func (c *Caller) HasGrantUnder(prefix string) bool {
	return slices.ContainsFunc(c.Grants, func(g Grant) bool { return strings.HasPrefix(g.Prefix, prefix) })
}
