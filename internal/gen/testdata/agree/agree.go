package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	twmb "github.com/twmb/avro"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/client/avroio"
)

// sample is a framed record of some version, and the payload that it is under the generated one.
type sample struct{ Record, Converted []byte }

type generated[G any] interface {
	*G
	AvroSchema() string
	AppendAvro([]byte, *avroio.Options) ([]byte, error)
}

var (
	ctx      = context.Background()
	registry = must(client.New(os.Args[1]))
	random   = rand.New(rand.NewPCG(1, 2))
	compared int
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// agree checks the generated type G against P, which has the same fields and no methods, and against twmb/avro.
func agree[G, P any, PG generated[G]](name string) {
	var samples []sample
	must(0, json.Unmarshal(must(os.ReadFile(name+"/samples.json")), &samples))
	text := PG(nil).AvroSchema()
	oracle := must(twmb.Parse(text, twmb.WithLaxNames(nil)))
	fresh := must(client.NewSerde[G](ctx, registry, name))
	reusing := must(client.NewDecoder[G](registry, client.ReuseTarget(), client.BorrowStrings()))
	plain := must(client.NewSerde[P](ctx, registry, name, client.WithSchema(text)))
	plainReusing := must(client.NewDecoder[P](registry, client.WithSchema(text), client.ReuseTarget()))

	var g, reused G
	var p, plainReused P
	decodeAll := func(record []byte) error {
		errs := []error{
			fresh.Decode(ctx, record, &g), reusing.Decode(ctx, record, &reused),
			plain.Decode(ctx, record, &p), plainReusing.Decode(ctx, record, &plainReused),
		}
		for i, v := range []*G{&g, &reused, (*G)(unsafe.Pointer(&p)), (*G)(unsafe.Pointer(&plainReused))} {
			// A damaged record may hold a NaN, which differs even from itself.
			if (errs[i] == nil) != (errs[0] == nil) || !reflect.DeepEqual(*v, g) && !hasNaN(reflect.ValueOf(g)) {
				panic(fmt.Sprintf("%s: decoder %d differs on %x: %v\n%+v\n%+v\n%s", name, i, record, errs, g, *v, text))
			}
		}
		return errs[0]
	}

	for _, s := range samples {
		for n := 5; n < len(s.Record); n += 1 + len(s.Record)/100 {
			if err := decodeAll(s.Record[:n]); !errors.Is(err, client.ErrTruncated) && !errors.Is(err, client.ErrMalformed) {
				panic(fmt.Sprintf("%s: the first %d bytes of %x gave %v", name, n, s.Record, err))
			}
		}
		for range min(20, len(s.Record)-5) {
			damaged := slices.Clone(s.Record)
			damaged[5+random.IntN(len(damaged)-5)] ^= 1 << random.IntN(8)
			_ = decodeAll(damaged)
		}

		var want any
		_, oracleErr := oracle.Decode(s.Converted, &want, twmb.TaggedUnions())
		if err := decodeAll(s.Record); err != nil || oracleErr != nil {
			if oracleErr == nil {
				panic(fmt.Sprintf("%s: %x is refused: %v\n%s", name, s.Record, err, text))
			}
			continue // It holds a value that its logical type does not.
		}
		byGenerated, err := PG(&g).AppendAvro(make([]byte, 0, 64), nil)
		byPlain, plainErr := plain.AppendPayload(nil, &p)
		if err != nil && plainErr != nil && strings.Contains(err.Error(), "does not fit decimal") {
			continue // More digits than the precision are read, but not written.
		}
		for _, payload := range [][]byte{must(byGenerated, err), must(byPlain, plainErr)} {
			var got any
			if rest := must(oracle.Decode(payload, &got, twmb.TaggedUnions())); len(rest) > 0 || !reflect.DeepEqual(got, want) {
				panic(fmt.Sprintf("%s: twmb/avro reads\n%v\nwant\n%v\n%s", name, got, want, text))
			}
		}
		compared++
	}
}

func hasNaN(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		return v.Float() != v.Float()
	case reflect.Pointer:
		return hasNaN(v.Elem())
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && hasNaN(value) {
				return true
			}
		}
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			if hasNaN(item) {
				return true
			}
		}
	}
	return false
}
