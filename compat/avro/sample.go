package avro

import (
	"math"
	"math/big"
	"strings"

	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// noValue is the cost of a type that has no values, or only ones too large to show.
const noValue = 1 << 18

// sampler writes small, fixed values of any type.
type sampler struct {
	// costs holds the work of writing each record's smallest value.
	costs map[*avro.Node]int
	buf   []byte
	// work counts the steps taken for the value at hand.
	work   int
	failed bool
}

// newSampler finds the costs of root's records. On a cycle a pass may overrate a cost, so passes repeat.
func newSampler(root *avro.Node) sampler {
	const maxPasses = 32
	s := sampler{costs: map[*avro.Node]int{}}
	for range maxPasses {
		if !s.improve(root, map[*avro.Node]bool{}) {
			break
		}
	}
	return s
}

func (s *sampler) improve(n *avro.Node, seen map[*avro.Node]bool) (improved bool) {
	if n.Elem != nil {
		return s.improve(n.Elem, seen)
	}
	for _, branch := range n.Branches {
		improved = s.improve(branch, seen) || improved
	}
	if n.Kind != avro.Record || seen[n] {
		return improved
	}
	seen[n] = true
	total := 1
	for i := range n.Fields {
		improved = s.improve(n.Fields[i].Type, seen) || improved
		total = min(total+s.cost(n.Fields[i].Type), noValue)
	}
	if total < s.cost(n) {
		s.costs[n], improved = total, true
	}
	return improved
}

func (s *sampler) cost(n *avro.Node) int {
	switch {
	case n.Kind == avro.Record:
		if cost, known := s.costs[n]; known {
			return cost
		}
		return noValue
	case n.Kind == avro.Union && len(n.Branches) > 0:
		return s.cost(n.Branches[s.cheapestBranch(n)])
	case n.Kind == avro.Union, n.Kind == avro.Enum && len(n.Symbols) == 0:
		return noValue
	case n.Kind == avro.Null:
		return 1
	default:
		return 2 + min(n.Size, noValue)
	}
}

func (s *sampler) cheapestBranch(union *avro.Node) int {
	best, least := 0, math.MaxInt
	for i, branch := range union.Branches {
		if cost := s.cost(branch); cost < least {
			best, least = i, cost
		}
	}
	return best
}

// along returns a value that follows the trail, with culprit writing the part at its end.
func (s *sampler) along(trail []hop, culprit func()) ([]byte, bool) {
	s.buf, s.work, s.failed = []byte{}, len(trail), false
	s.follow(trail, culprit)
	return s.buf, !s.failed
}

func (s *sampler) follow(trail []hop, culprit func()) {
	if len(trail) == 0 {
		culprit()
		return
	}
	rest := func() { s.follow(trail[1:], culprit) }
	switch from, index := trail[0].from, trail[0].index; from.action {
	case mapFields:
		s.record(from.writer, index, rest)
	case eachItem:
		s.oneItem(from.writer, rest)
	case fromUnion:
		s.buf = wire.AppendLong(s.buf, int64(index))
		rest()
	default:
		rest()
	}
}

// record writes the smallest value of each field but one.
func (s *sampler) record(n *avro.Node, special int, write func()) {
	for i := range n.Fields {
		if i == special {
			write()
		} else {
			s.value(n.Fields[i].Type, 0)
		}
	}
}

func (s *sampler) oneItem(n *avro.Node, write func()) {
	if s.buf = wire.AppendLong(s.buf, 1); n.Kind == avro.Map {
		s.buf = wire.AppendString(s.buf, "key")
	}
	write()
	s.buf = append(s.buf, 0)
}

// affords charges for a value of n, and reports whether the sample can go on.
func (s *sampler) affords(n *avro.Node) bool {
	if s.work++; !s.failed {
		s.work += min(n.Size, noValue) + len(n.Branches)
		s.failed = s.work >= noValue || s.cost(n) >= noValue
	}
	return !s.failed
}

// value writes the smallest value of n, or one that differs from it on so many levels.
func (s *sampler) value(n *avro.Node, vary int) {
	if !s.affords(n) {
		return
	}
	deeper, variant := max(vary-1, 0), min(vary, 1)
	switch n.Kind {
	case avro.Record:
		for i := range n.Fields {
			s.value(n.Fields[i].Type, deeper)
		}
	case avro.Union:
		branch := s.cheapestBranch(n)
		if next := (branch + variant) % len(n.Branches); s.cost(n.Branches[next]) < noValue {
			branch = next
		}
		s.buf = wire.AppendLong(s.buf, int64(branch))
		s.value(n.Branches[branch], deeper)
	case avro.Array, avro.Map:
		if vary > 0 && s.cost(n.Elem) < noValue {
			s.oneItem(n, func() { s.value(n.Elem, deeper) })
		} else {
			s.buf = append(s.buf, 0)
		}
	default:
		s.scalar(n, variant)
	}
}

// Samples of time are whole seconds of 2024-01-15T10:30:00Z.
const (
	sampleTimeOfDay = (10*60 + 30) * 60
	sampleDay       = 19737
)

func (s *sampler) scalar(n *avro.Node, variant int) {
	switch {
	case n.Logical == avro.Decimal:
		s.decimal(n, max(min(n.Precision, 4)-variant, 0))
	case n.Logical == avro.BigDecimal:
		s.buf = wire.AppendBytes(s.buf, bigDecimalBytes(big.NewInt(int64(1234+variant)), 2))
	case n.Logical == avro.UUID && n.Kind == avro.String:
		s.buf = wire.AppendString(s.buf, "123e4567-e89b-42d3-a456-42661417400"+"01"[variant:variant+1])
	case n.Logical == avro.Date:
		s.buf = wire.AppendLong(s.buf, int64(sampleDay+variant))
	case timeFormats[n.Logical].perSecond > 0:
		format, seconds := timeFormats[n.Logical], int64(sampleTimeOfDay+variant)
		if !format.timeOfDay {
			seconds += sampleDay * secondsPerDay
		}
		s.buf = wire.AppendLong(s.buf, seconds*format.perSecond)
	case n.Kind == avro.Boolean:
		s.buf = wire.AppendBool(s.buf, variant == 0)
	case n.Kind == avro.Int || n.Kind == avro.Long:
		s.buf = wire.AppendLong(s.buf, int64(1+variant))
	case n.Kind == avro.Float:
		s.buf = wire.AppendFloat(s.buf, 1.5+float32(variant))
	case n.Kind == avro.Double:
		s.buf = wire.AppendDouble(s.buf, 0.1+float64(variant))
	case n.Kind == avro.String || n.Kind == avro.Bytes:
		s.buf = wire.AppendString(s.buf, "ab"[variant:variant+1])
	case n.Kind == avro.Fixed:
		s.buf = append(s.buf, strings.Repeat("ab"[variant:variant+1], n.Size)...)
	case n.Kind == avro.Enum:
		s.buf = wire.AppendLong(s.buf, int64(variant%len(n.Symbols)))
	}
}

// decimal writes the number 1234… with so many digits.
func (s *sampler) decimal(n *avro.Node, digits int) {
	if s.failed = s.failed || digits > maxDecimalDigits; !s.affords(n) {
		return
	}
	unscaled, _ := new(big.Int).SetString("0"+strings.Repeat("1234567890", digits/10+1)[:digits], 10)
	s.buf = appendDecimal(s.buf, n, unscaled)
}
