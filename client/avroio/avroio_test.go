package avroio_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/registryd/registryd/client/avroio"
	"github.com/registryd/registryd/schema/avro/wire"
)

// The fast paths depend on a value's length and on its distance from either end of the input.
func eachPlacement(value []byte, test func(data []byte, at int)) {
	for _, before := range []int{0, 3, 9} {
		for _, after := range []int{0, 1, 7, 30} {
			test(slices.Concat(bytes.Repeat([]byte{0xff}, before), value, bytes.Repeat([]byte{0xff}, after)), before)
		}
	}
}

func readsAsWire[V comparable](t *testing.T, value []byte, fast func(*avroio.Reader, int) (V, int), exact func(*wire.Reader) V) {
	eachPlacement(value, func(data []byte, at int) {
		oracle := wire.Reader{Buf: data, Pos: at}
		want := exact(&oracle)
		for _, borrow := range []bool{false, true} {
			var r avroio.Reader
			r.Start(data, avroio.NewOptions(wire.Limits{}, borrow))
			got, next := fast(&r, at)
			if r.Failed(next) != (oracle.Err() != nil) || oracle.Err() == nil && (got != want || next != oracle.Pos) {
				t.Fatalf("%x at %d: got %v up to %d, want %v up to %d, %v", data, at, got, next, want, oracle.Pos, oracle.Err())
			}
		}
	})
}

func TestNumbersReadAsWireReadsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		value := make([]byte, random.IntN(12))
		for i := range value {
			value[i] = byte(random.Uint32()) | 0x80
		}
		if len(value) > 0 {
			value[len(value)-1] >>= random.IntN(9)
		}
		readsAsWire(t, value, (*avroio.Reader).Long, (*wire.Reader).Long)
		readsAsWire(t, value, (*avroio.Reader).Int, (*wire.Reader).Int)
	}
}

func TestStringsOfEveryLengthWithAFaultAnywhere(t *testing.T) {
	text := func(r *wire.Reader) string { return string(r.Text()) }
	for n := range 70 {
		ascii := strings.Repeat("abcdefg", 10)[:n]
		values := map[string]bool{ascii: true}
		for i := range n {
			values[ascii[:i]+"\x80"+ascii[i+1:]] = false
			values[ascii[:i]+"é"+ascii[i+1:]] = true
		}
		for value, valid := range values {
			encoded := wire.AppendString(nil, value)
			readsAsWire(t, encoded, (*avroio.Reader).String, text)
			readsAsWire(t, encoded[:len(encoded)-1], (*avroio.Reader).String, text)
			for _, room := range []int{0, len(encoded) - 1, len(encoded), 100} {
				w, buf := avroio.NewWriter(nil), make([]byte, 1, 1+room)
				got := w.String(buf, value)
				if (w.Err() == nil) != valid || !bytes.Equal(got[1:], encoded) || room == 100 && buf[:100][len(got)] != 0 {
					t.Fatalf("%q with room for %d: got %q, %v", value, room, got, w.Err())
				}
			}
		}
	}
}

func TestStringsOutliveTheirInputAndLaterRecords(t *testing.T) {
	var goroutines sync.WaitGroup
	for seed := range uint64(4) {
		goroutines.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			var want, got []string
			for range 2000 {
				var data []byte
				count := 1 + random.IntN(8)
				for range count {
					text := strings.Repeat(string(rune('a'+random.IntN(32))), random.IntN([]int{25, 25, 70, 1200}[random.IntN(4)]))
					want, data = append(want, text), wire.AppendString(data, text)
				}
				var r avroio.Reader
				r.Start(data, nil)
				p := 0
				for range count {
					var s string
					s, p = r.String(p)
					got = append(got, s)
				}
				if clear(data); r.Finish(p) != nil {
					t.Error(r.Finish(p))
				}
			}
			if !slices.Equal(got, want) {
				t.Error("the strings differ")
			}
		})
	}
	goroutines.Wait()
}

func TestIndexesReadAsWireReadsThem(t *testing.T) {
	for _, size := range []int{0, 2, 64, 200} {
		symbols := make([]string, size)
		for i := range symbols {
			symbols[i] = strconv.Itoa(i)
		}
		for i := range int64(420) {
			value, index := wire.AppendLong(nil, i-210), func(r *wire.Reader) string { return strconv.Itoa(r.Index(size)) }
			readsAsWire(t, value, func(r *avroio.Reader, p int) (string, int) { return avroio.Symbol(r, p, symbols) }, index)
			readsAsWire(t, value, func(r *avroio.Reader, p int) (string, int) {
				p = r.Union(p, size)
				return strconv.Itoa(r.Branch), p
			}, index)
		}
	}
}

func TestNestedArraysCannotEachClaimTheWholeInput(t *testing.T) {
	data := bytes.Repeat(wire.AppendLong(nil, 5000), 5000)
	var r avroio.Reader
	r.Start(data, nil)
	claimed, p := 0, 0
	for !r.Failed(p) {
		var b avroio.Block
		b, p = avroio.StartArray(&r, p, new([]int), 1)
		claimed += b.Len
	}
	if claimed > len(data) || !errors.Is(r.Finish(p), wire.ErrLimit) {
		t.Errorf("%d bytes claimed %d items; %v", len(data), claimed, r.Finish(p))
	}
}

func TestDecimalBytes(t *testing.T) {
	for _, test := range []struct {
		value, want string
		size        int
	}{
		{"0", "00", 0}, {"1.27", "7f", 0}, {"1.28", "0080", 0}, {"-1.28", "80", 0}, {"-1.29", "ff7f", 0},
		{"-0.01", "ffffff", 3}, {"99.99", "00270f", 3}, {"100", "", 0}, {"-100", "", 3}, {"0.001", "", 0},
	} {
		d := avroio.Decimal{Precision: 4, Scale: 2, Size: test.size}
		value, _ := new(big.Rat).SetString(test.value)
		got, err := d.Bytes(value)
		if hex.EncodeToString(got) != test.want || (err != nil) != (test.want == "") || err == nil && d.FromBytes(got).Cmp(value) != 0 {
			t.Errorf("%s: got %x, %v; want %s", test.value, got, err, test.want)
		}
	}
}

func TestTimes(t *testing.T) {
	for _, unit := range []time.Duration{time.Millisecond, time.Microsecond, time.Nanosecond} {
		for _, ticks := range []int64{math.MinInt64, -1, 0, math.MaxInt64} {
			if got, err := avroio.Ticks(avroio.FromTicks(ticks, unit), unit, false); got != ticks || err != nil {
				t.Errorf("%d times %v came back as %d, %v", ticks, unit, got, err)
			}
		}
		if got, err := avroio.Ticks(avroio.FromTicks(math.MaxInt64, unit).Add(unit), unit, false); err == nil {
			t.Errorf("one %v past the end wrapped to %d", unit, got)
		}
	}
	justAfterMidnight := time.Date(1970, 1, 2, 0, 0, 1, 0, time.FixedZone("east", 9*3600))
	days, _ := avroio.Days(justAfterMidnight)
	local, _ := avroio.Ticks(justAfterMidnight, time.Millisecond, true)
	if days != 1 || local != 86_401_000 {
		t.Errorf("got day %d and local time %d", days, local)
	}
}
