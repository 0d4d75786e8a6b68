package client_test

import (
	"errors"
	"math/big"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/client/avroio"
)

type Suit string

func (Suit) AvroSymbols() []string     { return []string{"HEARTS", "SPADES"} }
func (Suit) AvroDefaultSymbol() string { return "HEARTS" }

type Rank uint8

func (Rank) AvroSymbols() []string { return []string{"LOW", "HIGH"} }

type Audit struct{ By string }

type Payment struct {
	Card *Audit
	Cash *int64
}

func (Payment) AvroUnion() {}

type Tree struct {
	Value    int32
	Children []Tree
	Next     *Tree
}

type Everything struct {
	Audit
	Flag     bool
	Count    int
	Ratio    float32
	Blob     []byte
	Hash     [2]byte
	Note     *string
	Lines    []Audit
	Counts   map[string]int64
	Dates    map[string][]time.Time `logical:"date"`
	Suit     Suit
	Rank     Rank
	At       time.Time
	Wait     time.Duration
	Opens    time.Duration `logical:"time-millis"`
	Span     avroio.Duration
	Price    *big.Rat `logical:"decimal(10,2)"`
	Key      uuid.UUID
	Address  netip.Addr
	Payment  Payment
	Tree     Tree
	Inline   struct{ X int32 }
	Skipped  chan int `avro:"-"`
	internal int      `avro:"-"`
}

func everything() Everything {
	return Everything{
		Audit: Audit{"ann"}, Flag: true, Count: -1 << 30, Ratio: 0.5, Blob: []byte{1}, Hash: [2]byte{2, 3}, Note: new("né"),
		Lines: []Audit{{"a"}, {"b"}}, Counts: map[string]int64{"k": 1},
		Dates: map[string][]time.Time{"d": {time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)}},
		Suit:  "SPADES", Rank: 1, At: time.UnixMicro(-1).UTC(), Wait: 3, Opens: time.Hour, Span: avroio.Duration{Months: 1, Milliseconds: 2},
		Price: big.NewRat(-1234, 100), Key: uuid.Max, Address: netip.MustParseAddr("192.0.2.1"), Payment: Payment{Cash: new(int64(5))},
		Tree: Tree{Value: 1, Children: []Tree{{Children: []Tree{}}}, Next: &Tree{Children: []Tree{}}},
	}
}

func sparse() Everything {
	return Everything{
		Suit: "HEARTS", Blob: []byte{}, Lines: []Audit{}, Counts: map[string]int64{}, Dates: map[string][]time.Time{},
		Tree: Tree{Children: []Tree{}}, Payment: Payment{Card: &Audit{}},
	}
}

func schemaText[T any](options ...client.SerdeOption) (string, error) {
	s, err := client.SchemaOf[T](options...)
	if err != nil {
		return "", err
	}
	return s.Text(), nil
}

type Page[T any] struct{ First T }

func TestDerivedSchemas(t *testing.T) {
	type Defaults struct {
		Plain int32
		Text  string   `avro:"text" default:"a \"b\"" aliases:"x,y" doc:"Says."`
		Count *int64   `default:"9007199254740993"`
		Price big.Rat  `logical:"decimal(4,2)" default:"1.28"`
		List  []string `avro:",omitempty"`
	}
	check := func(want string) func(string, error) {
		return func(got string, err error) {
			t.Helper()
			if err != nil || got != want {
				t.Errorf("got  %s, %v\nwant %s", got, err, want)
			}
		}
	}
	check(`{"type":"record","name":"Defaults","fields":[{"name":"Plain","type":"int"},` +
		`{"name":"text","type":"string","doc":"Says.","default":"a \"b\"","aliases":["x","y"]},` +
		`{"name":"Count","type":["long","null"],"default":9007199254740993},` +
		`{"name":"Price","type":{"type":"bytes","logicalType":"decimal","precision":4,"scale":2},"default":"\u0000` + "\u0080" + `"},` +
		`{"name":"List","type":{"type":"array","items":"string"},"default":[]}]}`)(schemaText[Defaults]())
	check(`{"type":"record","name":"Node","namespace":"a.b","fields":[{"name":"Value","type":"int"},` +
		`{"name":"Children","type":{"type":"array","items":"Node"},"default":[]},` +
		`{"name":"Next","type":["null","Node"],"default":null}]}`)(schemaText[Tree](client.WithName("a.b.Node")))
	check(`{"type":"record","name":"Page_Suit","fields":[{"name":"First","type":` +
		`{"type":"enum","name":"Suit","symbols":["HEARTS","SPADES"],"default":"HEARTS"}}]}`)(schemaText[Page[Suit]]())
	check(`{"type":"string","logicalType":"uuid"}`)(schemaText[uuid.UUID]())
	check(`{"type":"long","logicalType":"timestamp-micros"}`)(schemaText[time.Time]())
}

func TestDefaultsOfTimes(t *testing.T) {
	type Times struct {
		At     time.Time      `default:"2020-01-01T02:00:00.5+02:00"`
		Wall   time.Time      `default:"2020-01-01T02:00:00+02:00" logical:"local-timestamp-millis"`
		Day    *time.Time     `default:"2020-01-01" logical:"date"`
		Epoch  time.Time      `default:"0"`
		Wait   time.Duration  `default:"1m30s"`
		Opens  time.Duration  `default:"9h" logical:"time-millis"`
		Closes *time.Duration `default:"17h" logical:"time-micros"`
	}
	c, day := newRegistry(t), time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	record := register(t, c, "times", `{"type":"record","name":"Times","fields":[]}`).Append(nil)
	wantDecoded(t, newDecoder[Times](t, c), record, Times{
		day.Add(time.Second / 2), day.Add(2 * time.Hour), &day, time.Unix(0, 0).UTC(), 90 * time.Second, 9 * time.Hour, new(17 * time.Hour),
	})
}

type loop []loop

func TestNothingIsSilentlyLost(t *testing.T) {
	refused := func(parts ...string) func(string, error) {
		return func(_ string, err error) {
			t.Helper()
			wantError(t, err, nil, parts...)
		}
	}
	name := client.WithName("T")
	refused(".secret", "unexported")(schemaText[struct{ secret string }](name))
	refused(".First", "int8")(schemaText[Page[int8]]())
	refused(".First", "uint32")(schemaText[Page[uint32]]())
	refused(".First", "uint64")(schemaText[Page[[]uint64]]())
	refused(".First", "interface")(schemaText[Page[any]]())
	refused(".First", "chan")(schemaText[Page[chan int]]())
	refused(".First", "map[int]")(schemaText[Page[map[int]string]]())
	refused(".First", "nil")(schemaText[Page[**string]]())
	refused(".First", "itself")(schemaText[Page[loop]]())
	refused(".First", "precision")(schemaText[Page[*big.Rat]]())
	refused("WithName")(schemaText[struct{ A int }]())
	refused(".A", ".B")(schemaText[struct {
		A int
		B int `avro:"A"`
	}](name))
	refused(".A", "a-b")(schemaText[struct {
		A int `avro:"a-b"`
	}](name))
	refused(".A", "timestamp-seconds")(schemaText[struct {
		A time.Time `logical:"timestamp-seconds"`
	}](name))
	refused(".A", "ten")(schemaText[struct {
		A int `default:"ten"`
	}](name))
	refused("A")(schemaText[struct {
		A int32 `default:"3000000000"`
	}](name))
	refused(".A", "noon")(schemaText[struct {
		A time.Time `default:"noon"`
	}](name))
	refused("A")(schemaText[struct {
		A time.Duration `default:"1000h" logical:"time-millis"`
	}](name))
	refused("T.A", "symbol")(schemaText[struct {
		A Suit `default:"CLUBS"`
	}](name))

	first := func(avroType string) client.SerdeOption {
		return client.WithSchema(`{"type":"record","name":"Page","fields":[{"name":"First","type":` + avroType + `}]}`)
	}
	refused(".First", "long")(schemaText[Page[int32]](first(`"long"`)))
	refused(".First", "int")(schemaText[Page[int16]](first(`"int"`)))
	refused(".First", "float")(schemaText[Page[float64]](first(`"float"`)))
	refused(".First", "null")(schemaText[Page[string]](first(`["null","string"]`)))
	refused(".First", "long")(schemaText[Page[time.Time]](first(`"long"`)))
	refused("First", "no default")(schemaText[struct{}](first(`"long"`)))
}

func TestEveryKindOfFieldRoundTrips(t *testing.T) {
	s := newSerde[Everything](t, newRegistry(t), "all")
	for _, v := range []Everything{everything(), sparse()} {
		record := encode(t, s, v)
		wantDecoded(t, s.Decoder, record, v)
		for n := range record {
			wantError(t, decodeError(t, s.Decoder, record[:n]), client.ErrTruncated)
		}
	}
}

func TestTargetKeepsNothingAndSharesNothing(t *testing.T) {
	c := newRegistry(t)
	for _, reuse := range []bool{false, true} {
		var options []client.SerdeOption
		if reuse {
			options = append(options, client.ReuseTarget())
		}
		s := newSerde[Everything](t, c, "all", options...)
		var target Everything
		decode := func(want Everything) {
			t.Helper()
			record := encode(t, s, want)
			err := s.Decode(t.Context(), record, &target)
			if clear(record); err != nil || !reflect.DeepEqual(target, want) {
				t.Fatalf("reuse %v: got %+v, %v\nwant %+v", reuse, target, err, want)
			}
		}
		decode(everything())
		copied := target
		_ = append(copied.Blob, "overwrites what follows it in memory"...)
		decode(sparse())
		other := everything()
		other.Lines[0].By, other.Counts, other.internal = "changed", map[string]int64{"other": 2}, 0
		decode(other)
		if reflect.DeepEqual(copied, everything()) == reuse {
			t.Errorf("reuse %v: the copy is now %+v", reuse, copied)
		}
	}
}

func TestValuesThatTheSchemaCannotHoldAreRefused(t *testing.T) {
	s := newSerde[Everything](t, newRegistry(t), "all")
	for field, spoil := range map[string]func(*Everything){
		"Suit":    func(v *Everything) { v.Suit = "" },
		"Rank":    func(v *Everything) { v.Rank = 2 },
		"By":      func(v *Everything) { v.By = "\xff" },
		"At":      func(v *Everything) { v.At = time.Unix(1<<50, 0) },
		"Opens":   func(v *Everything) { v.Opens = 1000 * time.Hour },
		"Price":   func(v *Everything) { v.Price = big.NewRat(1, 3) },
		"(10,2)":  func(v *Everything) { v.Price = big.NewRat(1e8, 1) },
		"Payment": func(v *Everything) { v.Payment.Card = &Audit{} },
	} {
		v := everything()
		spoil(&v)
		got, err := s.Append([]byte("kept"), &v)
		if wantError(t, err, client.ErrMalformed, field); string(got) != "kept" {
			t.Errorf("%s: the buffer is now %q", field, got)
		}
	}
	v := everything()
	v.Tree.Next.Next = v.Tree.Next
	_, err := s.Append(nil, &v)
	wantError(t, err, client.ErrLimit)
}

func TestLongStringsPass(t *testing.T) {
	s := newSerde[Audit](t, newRegistry(t), "audit")
	v := Audit{strings.Repeat("x", 2<<20)}
	wantDecoded(t, s.Decoder, encode(t, s, v), v)
}

func TestHostileRecordsAreRefusedCheaply(t *testing.T) {
	s := newSerde[Tree](t, newRegistry(t), "tree")
	frame := client.Frame{ID: s.ID()}.Append(nil)
	wantError(t, decodeError(t, s.Decoder, slices.Concat(frame, []byte("\x00\xfe\xff\xff\xff\x0f"))), client.ErrLimit)
	wantError(t, decodeError(t, s.Decoder, slices.Concat(frame, slices.Repeat([]byte{0, 0, 2}, 1<<20))), client.ErrLimit)
}

type Cents struct{ amount int64 }

func TestCustomCodec(t *testing.T) {
	errNegative := errors.New("negative")
	asLong := client.WithCodec(
		func(c Cents) (int64, error) { return c.amount, nil },
		func(n int64) (Cents, error) {
			if n < 0 {
				return Cents{}, errNegative
			}
			return Cents{n}, nil
		})
	type Bill struct {
		Parts []Cents
		Tip   *Cents
	}
	s := newSerde[Bill](t, newRegistry(t), "bill", asLong)
	v := Bill{Parts: []Cents{{1}}, Tip: &Cents{2}}
	record := encode(t, s, v)
	if want := "\x02\x02\x00\x02\x04"; string(record[5:]) != want {
		t.Errorf("got %q, want %q", record[5:], want)
	}
	wantDecoded(t, s.Decoder, record, v)
	wantError(t, decodeError(t, s.Decoder, encode(t, s, Bill{Tip: &Cents{-1}})), errNegative, "Bill.Tip")
}
