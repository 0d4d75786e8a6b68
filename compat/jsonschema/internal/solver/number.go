package solver

import (
	"math/big"
	"slices"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/jsonschema"
)

func failNumber(n *node, yield func(way) bool) bool {
	return (n.Minimum == nil || yield(holding(&node{Maximum: n.Minimum, MaximumExcluded: !n.MinimumExcluded}))) &&
		(n.Maximum == nil || yield(holding(&node{Minimum: n.Maximum, MinimumExcluded: !n.MaximumExcluded}))) &&
		(n.ExclusiveMinimum == nil || yield(holding(&node{Maximum: n.ExclusiveMinimum}))) &&
		(n.ExclusiveMaximum == nil || yield(holding(&node{Minimum: n.ExclusiveMaximum}))) &&
		(n.MultipleOf == nil || yield(way{avoid: &node{MultipleOf: n.MultipleOf}}))
}

// end is one end of an interval. Without a number the interval is endless there.
type end struct {
	*jsonschema.Number
	excluded bool
}

// tighten moves the end inwards, which is up for a direction of 1 and down for -1.
func (e *end) tighten(to *jsonschema.Number, excluded bool, direction int) {
	if to == nil {
		return
	}
	if e.Number == nil || to.Compare(*e.Number) == direction || excluded && to.Compare(*e.Number) == 0 {
		*e = end{to, excluded}
	}
}

// lastStep returns the greatest k for which k×step is within an upper end, or nil if there is no limit.
// A direction of -1 mirrors a lower end.
func (e end) lastStep(step *big.Rat, direction int64) *big.Int {
	if e.Number == nil {
		return nil
	}
	q := e.Rat()
	q.Quo(q, step).Mul(q, big.NewRat(direction, 1))
	k := new(big.Int).Div(q.Num(), q.Denom())
	if e.excluded && q.IsInt() {
		k.Sub(k, big.NewInt(1))
	}
	return k
}

func (x *search) buildNumber() Result {
	var low, high end
	var units []*jsonschema.Number
	for _, n := range x.holds {
		low.tighten(n.Minimum, n.MinimumExcluded, 1)
		low.tighten(n.ExclusiveMinimum, true, 1)
		high.tighten(n.Maximum, n.MaximumExcluded, -1)
		high.tighten(n.ExclusiveMaximum, true, -1)
		if n.MultipleOf != nil {
			units = append(units, n.MultipleOf)
		}
	}
	point := false
	if low.Number != nil && high.Number != nil {
		order := low.Compare(*high.Number)
		if point = order == 0; order > 0 || point && (low.excluded || high.excluded) {
			return Result{}
		}
	}
	if slices.ContainsFunc(append(units, low.Number, high.Number), func(n *jsonschema.Number) bool { return n != nil && n.Rat() == nil }) {
		return unknown
	}
	if step := x.commonStep(units); step != nil {
		return x.multipleBetween(low, high, step)
	}
	if point {
		return x.ifNotAvoided(low.Rat())
	}
	// The fractions in an interval are endless, so ever finer steps reach one that is not avoided.
	for step := big.NewRat(1, 2); x.spend(10); step.Quo(step, big.NewRat(10, 1)) {
		if result := x.multipleBetween(low, high, step); result.Outcome == Found {
			return result
		}
	}
	return unknown
}

// commonStep returns the least number whose multiples the value must be among, or nil if there is none.
func (x *search) commonStep(units []*jsonschema.Number) (step *big.Rat) {
	if x.kind == jsonschema.Integer {
		step = big.NewRat(1, 1)
	}
	for _, unit := range units {
		if step == nil {
			step = unit.Rat()
			continue
		}
		ratio := new(big.Rat).Quo(step, unit.Rat())
		step.Mul(step, new(big.Rat).SetInt(ratio.Denom()))
	}
	return step
}

// multipleBetween tries the multiples of step from the one nearest to zero outwards.
func (x *search) multipleBetween(low, high end, step *big.Rat) Result {
	unit := jsonschema.ParseNumber(decimal(step))
	if x.kind == jsonschema.Fraction && step.IsInt() ||
		slices.ContainsFunc(x.avoids, func(n *node) bool { return n.MultipleOf != nil && unit.IsMultipleOf(*n.MultipleOf) }) {
		return Result{}
	}
	limits := map[int64]*big.Int{1: high.lastStep(step, 1), -1: low.lastStep(step, -1)}
	for _, direction := range []int64{1, -1} {
		k := new(big.Int)
		if behind := limits[-direction]; behind != nil && behind.Sign() < 0 {
			k.Neg(behind)
		}
		for last := limits[direction]; last == nil || k.Cmp(last) <= 0; k.Add(k, big.NewInt(1)) {
			if !x.spend(4 + k.BitLen()/16) {
				return unknown
			}
			value := new(big.Rat).SetFrac(k, big.NewInt(direction))
			if result := x.ifNotAvoided(value.Mul(value, step)); result.Outcome != None {
				return result
			}
		}
	}
	return Result{}
}

func (x *search) ifNotAvoided(number *big.Rat) Result {
	if number.IsInt() != (x.kind == jsonschema.Integer) {
		return Result{}
	}
	v := jsontree.Value{Kind: jsontree.Real, Text: decimal(number)}
	if number.IsInt() {
		v.Kind = jsontree.Integer
	}
	return Result{x.judge(&v, nil, x.avoids), v, len(v.Text)}
}

func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return r.FloatString(digits)
}
