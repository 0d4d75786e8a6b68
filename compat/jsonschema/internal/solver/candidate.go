package solver

import (
	"slices"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

// fit says whether a value answers the goal.
func (x *search) fit(v *jsontree.Value) Outcome { return x.judge(v, x.accept, x.reject) }

func (s *Solver) judge(v *jsontree.Value, accept, reject []*node) Outcome {
	outcome := Found
	for i, n := range slices.Concat(accept, reject) {
		if valid, err := s.checker.Accepts(n, v); err != nil {
			outcome = Unknown
		} else if valid != (i < len(accept)) {
			return None
		}
	}
	return outcome
}

var (
	nulls    = []jsontree.Value{{Kind: jsontree.Null, Text: "null"}}
	booleans = []jsontree.Value{{Kind: jsontree.Bool, Text: "true"}, {Kind: jsontree.Bool, Text: "false"}}
)

// listed returns all the values that are possible, if they are listed somewhere.
func (x *search) listed() (values []jsontree.Value, finite bool) {
	switch x.kind {
	case jsonschema.Null:
		return nulls, true
	case jsonschema.Boolean:
		return booleans, true
	}
	for _, n := range x.holds {
		for _, set := range []*jsonschema.ValueSet{n.Const, n.Enum, n.Choices} {
			if set != nil && (!finite || len(set.Values) < len(values)) {
				values, finite = set.Values, true
			}
		}
	}
	return values, finite
}

func (x *search) firstFit(values []jsontree.Value) (result Result) {
	for i := range values {
		if v := &values[i]; jsonschema.TypeOf(v) == x.kind {
			if result.Outcome = max(result.Outcome, x.fit(v)); result.Outcome == Found {
				return Result{Found, *v, len(jsonschema.AppendValue(nil, v))}
			}
		}
	}
	return result
}

// build returns a small value that meets the plain keywords of the nodes that hold.
func (x *search) build() Result {
	switch x.kind {
	case jsonschema.String:
		return x.buildString()
	case jsonschema.Object:
		return x.buildObject()
	case jsonschema.Array:
		return x.buildArray()
	default:
		return x.buildNumber()
	}
}

// bounds returns the tightest of the ranges of the nodes that hold.
func (x *search) bounds(of func(*node) jsonschema.Range) (least, most int) {
	most = int(^uint(0) >> 1)
	for _, n := range x.holds {
		if r := of(n); r.Min != nil {
			least = max(least, *r.Min)
		}
		if r := of(n); r.Max != nil {
			most = min(most, *r.Max)
		}
	}
	return least, most
}
