package avroio

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/registryd/registryd/schema/avro/wire"
)

// The functions in this file say what each logical type means in Go, for generated and plain types alike.

const secondsPerDay = 24 * 60 * 60

// Days returns the Avro date of t's calendar day in its own location.
func Days(t time.Time) (int32, error) {
	_, offset := t.Zone()
	seconds := t.Unix() + int64(offset)
	days := seconds / secondsPerDay
	if seconds%secondsPerDay < 0 {
		days--
	}
	if days != int64(int32(days)) {
		return 0, fmt.Errorf("%w: %v is outside the range of a date", wire.ErrMalformed, t)
	}
	return int32(days), nil
}

// FromDays returns midnight in UTC of an Avro date.
func FromDays(days int32) time.Time { return time.Unix(int64(days)*secondsPerDay, 0).UTC() }

// Ticks returns the whole units from the epoch to t. With local, t's wall clock is taken as UTC.
func Ticks(t time.Time, unit time.Duration, local bool) (int64, error) {
	seconds, perSecond := t.Unix(), int64(time.Second/unit)
	if local {
		_, offset := t.Zone()
		seconds += int64(offset)
	}
	fraction := int64(t.Nanosecond()) / int64(unit)
	ticks := seconds*perSecond + fraction
	// The product may wrap around; it is right exactly if it leads back to the same second.
	if floorDiv(ticks, perSecond) != seconds {
		return 0, fmt.Errorf("%w: %v is outside the range of a timestamp in units of %v", wire.ErrMalformed, t, unit)
	}
	return ticks, nil
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// FromTicks returns the time in UTC that is so many units after the epoch.
func FromTicks(ticks int64, unit time.Duration) time.Time {
	switch unit {
	case time.Millisecond:
		return time.UnixMilli(ticks).UTC()
	case time.Microsecond:
		return time.UnixMicro(ticks).UTC()
	default:
		return time.Unix(0, ticks).UTC()
	}
}

// TimeOfDay returns d in whole units: those of time-millis, which is an int, or of time-micros.
func TimeOfDay(d, unit time.Duration) (int64, error) {
	ticks := int64(d / unit)
	if unit == time.Millisecond && ticks != int64(int32(ticks)) {
		return 0, fmt.Errorf("%w: %v is outside the range of time-millis", wire.ErrMalformed, d)
	}
	return ticks, nil
}

// FromTimeOfDay is the inverse of TimeOfDay.
func FromTimeOfDay(ticks int64, unit time.Duration) (time.Duration, error) {
	if ticks > math.MaxInt64/int64(unit) || ticks < math.MinInt64/int64(unit) {
		return 0, fmt.Errorf("%w: %d times %v does not fit a time.Duration", wire.ErrMalformed, ticks, unit)
	}
	return time.Duration(ticks) * unit, nil
}

// Decimal is a decimal type. Size is that of its fixed, or 0 if it is stored in bytes.
type Decimal struct{ Precision, Scale, Size int }

func pow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// Bytes returns the unscaled value in two's complement. It refuses a value that would need rounding.
func (d Decimal) Bytes(v *big.Rat) ([]byte, error) {
	if v == nil {
		return nil, fmt.Errorf("%w: a decimal is nil", wire.ErrMalformed)
	}
	unscaled, rest := new(big.Int).Mul(v.Num(), pow10(d.Scale)), new(big.Int)
	unscaled.QuoRem(unscaled, v.Denom(), rest)
	// 2^(3p) is below 10^p, so most values need no second power.
	if rest.Sign() != 0 || unscaled.BitLen() > 3*d.Precision && unscaled.CmpAbs(pow10(d.Precision)) >= 0 {
		return nil, fmt.Errorf("%w: %s does not fit decimal(%d,%d)", wire.ErrMalformed, v.RatString(), d.Precision, d.Scale)
	}
	negative := unscaled.Sign() < 0
	if negative {
		unscaled.Not(unscaled)
	}
	out := unscaled.FillBytes(make([]byte, max(d.Size, unscaled.BitLen()/8+1)))
	if negative {
		for i := range out {
			out[i] = ^out[i]
		}
	}
	return out, nil
}

// FromBytes is the inverse of Bytes.
func (d Decimal) FromBytes(b []byte) *big.Rat {
	unscaled := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return new(big.Rat).SetFrac(unscaled, pow10(d.Scale))
}

// Duration is Avro's duration. Its parts do not convert into each other.
type Duration struct{ Months, Days, Milliseconds uint32 }

// DurationSize is the size of the fixed that holds a Duration.
const DurationSize = 12

// Append adds the duration's bytes to dst.
func (d Duration) Append(dst []byte) []byte {
	le := binary.LittleEndian
	return le.AppendUint32(le.AppendUint32(le.AppendUint32(dst, d.Months), d.Days), d.Milliseconds)
}

// DurationFrom is the inverse of Append.
func DurationFrom(b [DurationSize]byte) Duration {
	le := binary.LittleEndian
	return Duration{le.Uint32(b[:]), le.Uint32(b[4:]), le.Uint32(b[8:])}
}
