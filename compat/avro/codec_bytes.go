package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/registryd/registryd/internal/jsontree"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// maxDecimalDigits bounds the decimals that are written as numbers, since that takes quadratic time.
const maxDecimalDigits = 2000

var errTooManyToPrint = fmt.Errorf("the decimal has more than %d digits", maxDecimalDigits)

var durationParts = []string{"months", "days", "milliseconds"}

// appendLogicalBytes writes the value of a logical type on bytes or fixed as JSON.
func appendLogicalBytes(dst []byte, n *avro.Node, raw []byte) ([]byte, error) {
	switch n.Logical {
	case avro.UUID:
		return jsontree.AppendString(dst, uuid.UUID(raw).String()), nil
	case avro.Duration:
		for i, part := range durationParts {
			dst = append(jsontree.AppendString(append(dst, "{,,"[i]), part), ':')
			dst = strconv.AppendUint(dst, uint64(binary.LittleEndian.Uint32(raw[4*i:])), 10)
		}
		return append(dst, '}'), nil
	case avro.BigDecimal:
		r := wire.Reader{Buf: raw}
		unscaled, scale := r.Bytes(), int(r.Int())
		if r.Finish() != nil {
			return dst, errors.New("the bytes are not a big-decimal")
		}
		return appendDecimalText(dst, unscaled, math.MaxInt, scale)
	default:
		return appendDecimalText(dst, raw, n.Precision, n.Scale)
	}
}

func appendDecimalText(dst, raw []byte, precision, scale int) ([]byte, error) {
	switch {
	case len(raw) == 0:
		return dst, errors.New("the decimal has no bytes")
	case len(raw) > maxDecimalDigits/3 || scale > maxDecimalDigits/2 || scale < -maxDecimalDigits/2:
		return dst, errTooManyToPrint
	}
	unscaled, sign := new(big.Int).SetBytes(raw), ""
	if raw[0] >= 0x80 {
		sign = "-"
		unscaled.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))), unscaled)
	}
	digits := unscaled.String()
	text := digits
	if scale < 0 {
		text += "e" + strconv.Itoa(-scale)
	} else if scale > 0 {
		text = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
		text = text[:len(text)-scale] + "." + text[len(text)-scale:]
	}
	if len(digits) > precision {
		return dst, fmt.Errorf("%.60s has more digits than the precision of %d", sign+text, precision)
	}
	return jsontree.AppendString(dst, sign+text), nil
}

// appendLogicalValue is the inverse of appendLogicalBytes, and writes the whole Avro value.
func appendLogicalValue(dst []byte, n *avro.Node, v *jsontree.Value) ([]byte, error) {
	switch n.Logical {
	case avro.UUID:
		id, err := uuid.Parse(v.Text)
		if err != nil {
			return dst, fmt.Errorf("expected a UUID, found %.60s", v)
		}
		return append(dst, id[:]...), nil
	case avro.Duration:
		for _, part := range durationParts {
			count, ok := v.Member(part).Int(64)
			if !ok || count != int64(uint32(count)) || len(v.Items) != len(durationParts) {
				return dst, errors.New(`expected a duration, like {"months":0,"days":1,"milliseconds":0}`)
			}
			dst = binary.LittleEndian.AppendUint32(dst, uint32(count))
		}
		return dst, nil
	}
	unscaled, scale, ok := parseDecimal(v.Text)
	if !ok {
		return dst, fmt.Errorf(`expected %s, like "12.34" or {"raw": bytes}, found %.60s`, n, v)
	}
	if n.Logical == avro.BigDecimal {
		return wire.AppendBytes(dst, bigDecimalBytes(unscaled, scale)), nil
	}
	if n.Scale > maxDecimalDigits {
		return dst, errTooManyToPrint
	}
	if !rescale(unscaled, scale, n.Scale) {
		return dst, fmt.Errorf("%.60s has more decimal places than %s", v.Text, n)
	}
	if len(strings.TrimPrefix(unscaled.String(), "-")) > n.Precision {
		return dst, fmt.Errorf("%.60s has more digits than %s", v.Text, n)
	}
	if n.Size > wire.DefaultSize {
		return dst, errRecordTooLarge
	}
	return appendDecimal(dst, n, unscaled), nil
}

// rescale changes an unscaled value from one scale to another, and reports whether no digit was lost.
func rescale(unscaled *big.Int, from, to int) bool {
	if from <= to {
		unscaled.Mul(unscaled, powerOfTen(to-from))
		return true
	}
	_, lost := unscaled.QuoRem(unscaled, powerOfTen(from-to), new(big.Int))
	return lost.Sign() == 0
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

var decimalText = regexp.MustCompile(`^(-?\d+)(?:\.(\d+))?(?:[eE]([+-]?\d{1,4}))?$`)

func parseDecimal(text string) (unscaled *big.Int, scale int, ok bool) {
	parts := decimalText.FindStringSubmatch(text)
	if parts == nil || len(text) > maxDecimalDigits {
		return nil, 0, false
	}
	exponent, _ := strconv.Atoi(parts[3])
	unscaled, ok = new(big.Int).SetString(parts[1]+parts[2], 10)
	return unscaled, len(parts[2]) - exponent, ok
}

// appendDecimal writes an unscaled value that fits the decimal type n.
func appendDecimal(dst []byte, n *avro.Node, unscaled *big.Int) []byte {
	if n.Kind == avro.Fixed {
		return append(dst, twosComplement(unscaled, n.Size)...)
	}
	return wire.AppendBytes(dst, twosComplement(unscaled, 0))
}

func bigDecimalBytes(unscaled *big.Int, scale int) []byte {
	return wire.AppendLong(wire.AppendBytes(nil, twosComplement(unscaled, 0)), int64(scale))
}

// twosComplement returns v big-endian, in as few bytes as possible but at least size.
func twosComplement(v *big.Int, size int) []byte {
	negative := v.Sign() < 0
	if negative {
		v = new(big.Int).Not(v)
	}
	raw := v.FillBytes(make([]byte, max(v.BitLen()/8+1, size)))
	if negative {
		for i := range raw {
			raw[i] = ^raw[i]
		}
	}
	return raw
}
