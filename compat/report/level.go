package report

import (
	"fmt"
	"slices"
	"strings"
)

// Level picks the versions that a new schema is compared with, and the directions.
// Every level refuses Incompatible only.
type Level string

// The levels, as Confluent names them.
const (
	None               Level = "NONE"
	Backward           Level = "BACKWARD"
	BackwardTransitive Level = "BACKWARD_TRANSITIVE"
	Forward            Level = "FORWARD"
	ForwardTransitive  Level = "FORWARD_TRANSITIVE"
	Full               Level = "FULL"
	FullTransitive     Level = "FULL_TRANSITIVE"
)

var levels = []Level{None, Backward, BackwardTransitive, Forward, ForwardTransitive, Full, FullTransitive}

// ParseLevel reads a level's name in any case.
func ParseLevel(name string) (Level, error) {
	if level := Level(strings.ToUpper(name)); slices.Contains(levels, level) {
		return level, nil
	}
	return "", fmt.Errorf("invalid compatibility level %q: use one of %v", name, levels)
}

// Direction says which of two versions reads the other's records.
type Direction string

// The directions of a comparison.
const (
	// NewReadsOld judges old records under the new schema.
	NewReadsOld Direction = "backward"
	// OldReadsNew judges new records under the old schema.
	OldReadsNew Direction = "forward"
)

// Enforces reports whether the level refuses a break in that direction.
func (l Level) Enforces(d Direction) bool {
	switch l {
	case Full, FullTransitive:
		return true
	case Backward, BackwardTransitive:
		return d == NewReadsOld
	case Forward, ForwardTransitive:
		return d == OldReadsNew
	default:
		return false
	}
}

// Transitive reports whether the level looks at every version, and not only the latest.
func (l Level) Transitive() bool { return strings.HasSuffix(string(l), "_TRANSITIVE") }
