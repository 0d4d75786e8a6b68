package client_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/gen/sample"
)

func parcel() sample.Parcel {
	return sample.Parcel{ID: 1, Label: "fragile", State: sample.StateInTransit, Stops: []sample.Stop{{City: "Oslo", Hours: 2}}}
}

// oldParcel differs in each way that has its own kind of step: a narrower, a missing, a dropped and a converted field.
const oldParcel = `{"type":"record","name":"post.Parcel","fields":[
	{"name":"stops","type":{"type":"array","items":{"type":"record","name":"Stop","fields":[{"name":"city","type":"string"}]}}},
	{"name":"weight","type":"float"},{"name":"id","type":"int"},{"name":"state","type":{"type":"enum","name":"State","symbols":["SENT"]}}]}`

func oldPayload(city string) []byte { return []byte("\x02\x08" + city + "\x00" + "kilo" + "\x02\x00") }

func TestGeneratedTypeReadsAnOlderVersion(t *testing.T) {
	c := newRegistry(t)
	want := sample.Parcel{ID: 1, Label: "none", State: sample.StateSent, Stops: []sample.Stop{{City: "Oslo", Hours: 1}}}
	d := newDecoder[sample.Parcel](t, c, client.BorrowStrings())
	alone := register(t, c, "alone", oldParcel).Append(nil)
	inUnion := append(register(t, c, "union", `["null",`+oldParcel+`]`).Append(nil), 2)
	for _, frame := range [][]byte{alone, inUnion} {
		var first sample.Parcel
		record := slices.Concat(frame, oldPayload("Oslo"))
		err := errors.Join(d.Decode(t.Context(), record, &first), decodeError(t, d, slices.Concat(frame, oldPayload("Bern"))))
		if err != nil || !reflect.DeepEqual(first, want) {
			t.Errorf("got %+v, %v", first, err)
		}
		for n := range record {
			wantError(t, decodeError(t, d, record[:n]), client.ErrTruncated)
		}
		record[len(record)-1] = 2 // A symbol that only the reader has.
		wantError(t, decodeError(t, d, record), client.ErrMalformed)
	}
}

func TestGeneratedTypeSharesMemoryOnlyWhenAsked(t *testing.T) {
	c := newRegistry(t)
	s := newSerde[sample.Parcel](t, c, "parcel")
	for _, test := range []struct {
		options          []client.SerdeOption
		borrows, reuses  bool
		decodeAllocation float64
	}{
		{nil, false, false, 1},
		{[]client.SerdeOption{client.ReuseTarget()}, false, true, 0},
		{[]client.SerdeOption{client.ReuseTarget(), client.BorrowStrings()}, true, true, 0},
	} {
		d, record := newDecoder[sample.Parcel](t, c, test.options...), encode(t, s, parcel())
		var target sample.Parcel
		decode := func() {
			if err := d.Decode(t.Context(), record, &target); err != nil {
				t.Fatal(err)
			}
		}
		if n := testing.AllocsPerRun(10, decode); n != test.decodeAllocation {
			t.Errorf("%+v: got %v allocations", test, n)
		}
		copied := target
		copy(record[bytes.Index(record, []byte("fragile")):], "F")
		if decode(); (copied.Label != "fragile") != test.borrows || (&copied.Stops[0] == &target.Stops[0]) != test.reuses {
			t.Errorf("%+v: the copy is now %+v", test, copied)
		}
	}
	v, buf := parcel(), make([]byte, 0, 64)
	if n := testing.AllocsPerRun(10, func() { buf, _ = s.Append(buf[:0], &v) }); n != 0 {
		t.Errorf("encoding allocates %v times", n)
	}
}

func TestGeneratedAndPlainTypesHaveTheSameLimits(t *testing.T) {
	c := newRegistry(t)
	type Parcel sample.Parcel
	writer, text := newSerde[sample.Parcel](t, c, "parcel"), client.WithSchema(new(sample.Parcel).AvroSchema())
	for _, limits := range []client.Limits{{Depth: 6}, {Items: 4}, {Size: 100}} {
		generated := newSerde[sample.Parcel](t, c, "parcel", client.WithLimits(limits))
		plain := newSerde[Parcel](t, c, "parcel", client.WithLimits(limits), text)
		v, refused := parcel(), 0
		for range 10 {
			record := encode(t, writer, v)
			_, generatedErr := generated.Append(nil, &v)
			_, plainErr := plain.Append(nil, (*Parcel)(&v))
			for _, pair := range [][2]error{
				{generatedErr, plainErr}, {decodeError(t, generated.Decoder, record), decodeError(t, plain.Decoder, record)},
			} {
				if (pair[0] == nil) != (pair[1] == nil) || errors.Is(pair[0], client.ErrLimit) != errors.Is(pair[1], client.ErrLimit) {
					t.Errorf("%+v: generated %v, plain %v", limits, pair[0], pair[1])
				}
				if pair[0] != nil {
					refused++
				}
			}
			inner := v
			v.Inside = &inner
		}
		if refused == 0 || refused == 20 {
			t.Errorf("%+v: %d of 20 were refused", limits, refused)
		}
	}
	v := parcel()
	v.Inside = &v
	_, err := writer.Append(nil, &v)
	wantError(t, err, client.ErrLimit)
	_, err = writer.Append(nil, &sample.Parcel{})
	wantError(t, err, client.ErrMalformed, "Parcel.State")
}

func TestPlainStructHoldsGeneratedTypes(t *testing.T) {
	type Insured struct {
		sample.Parcel // Its methods must not speak for the whole.
		Value         int64
	}
	type Shipment struct {
		Last         sample.Stop
		Outer, Spare sample.Parcel
	}
	c := newRegistry(t)
	insured := newSerde[Insured](t, c, "insured")
	wantDecoded(t, insured.Decoder, encode(t, insured, Insured{parcel(), 5}), Insured{parcel(), 5})
	shipments := newSerde[Shipment](t, c, "shipment")
	v := Shipment{sample.Stop{City: "Bern"}, parcel(), parcel()}
	wantDecoded(t, shipments.Decoder, encode(t, shipments, v), v)
}
