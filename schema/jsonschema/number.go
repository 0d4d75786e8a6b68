package jsonschema

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

// Number is a JSON number, exact at any size: digits × 10^exponent.
type Number struct {
	text string
	sign int
	// digits has no leading or trailing zero.
	digits   string
	exponent int64
}

// ParseNumber reads a valid JSON number.
func ParseNumber(text string) Number {
	n := Number{text: text, sign: 1}
	if text[0] == '-' {
		n.sign, text = -1, text[1:]
	}
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		n.exponent, _ = strconv.ParseInt(text[e+1:], 10, 60) // saturates, leaving room for the sums below
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	n.digits = strings.TrimRight(digits, "0")
	n.exponent += int64(len(digits) - len(n.digits) - len(fraction))
	if n.digits == "" {
		n.sign, n.exponent = 0, 0
	}
	return n
}

// String returns the number as it was written.
func (n Number) String() string { return n.text }

// IsInteger reports whether n has no fraction.
func (n Number) IsInteger() bool { return n.exponent >= 0 }

func (n Number) magnitude() int64 { return n.exponent + int64(len(n.digits)) }

// Compare returns -1, 0 or 1 as n is less than, equal to or greater than other.
func (n Number) Compare(other Number) int {
	if n.sign != other.sign {
		return cmp.Compare(n.sign, other.sign)
	}
	return n.sign * cmp.Or(cmp.Compare(n.magnitude(), other.magnitude()), strings.Compare(n.digits, other.digits))
}

// IsMultipleOf reports whether n is a whole multiple of a positive number.
func (n Number) IsMultipleOf(unit Number) bool {
	if n.sign == 0 {
		return true
	}
	if n.exponent < unit.exponent {
		return false
	}
	modulus, _ := new(big.Int).SetString(unit.digits, 10)
	rest := new(big.Int).Exp(big.NewInt(10), big.NewInt(n.exponent-unit.exponent), modulus)
	return rest.Mul(rest, remainder(n.digits, modulus)).Mod(rest, modulus).Sign() == 0
}

// remainder divides piece by piece, because converting a very long number at once takes quadratic time.
func remainder(digits string, modulus *big.Int) *big.Int {
	var rest, word big.Int
	for digits != "" {
		var piece, scale int64 = 0, 1
		for ; digits != "" && scale < 1e18; digits = digits[1:] {
			piece, scale = piece*10+int64(digits[0]-'0'), scale*10
		}
		rest.Mul(&rest, word.SetInt64(scale))
		rest.Add(&rest, word.SetInt64(piece)).Mod(&rest, modulus)
	}
	return &rest
}

// maxDigits bounds the numbers that arithmetic is done on. It covers every double.
const maxDigits = 400

// Rat returns n as a fraction, or nil if it has too many digits to compute with.
func (n Number) Rat() *big.Rat {
	if n.sign == 0 {
		return new(big.Rat)
	}
	if n.magnitude() > maxDigits || n.exponent < -maxDigits {
		return nil
	}
	r, _ := new(big.Rat).SetString(n.canonical())
	return r
}

// canonical returns a spelling that equal numbers share.
func (n Number) canonical() string {
	sign := ""
	if n.sign < 0 {
		sign = "-"
	}
	return sign + n.digits + "e" + strconv.FormatInt(n.exponent, 10)
}
