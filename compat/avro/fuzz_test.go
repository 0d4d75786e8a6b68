package avro_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/compat/internal/compattest"
	"github.com/registryd/registryd/internal/avrotest"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// smallLimits keep each run of a fuzz target short.
var smallLimits = wire.Limits{Depth: 200, EmptyItems: 1000, Size: 1 << 20}

func overLimit(err error) bool { return errors.Is(err, wire.ErrLimit) }

type fuzzPair struct {
	writer, reader *avro.Schema
	payload        []byte
}

func fuzzPairs() []fuzzPair {
	pairs := make([]fuzzPair, 256)
	for i := range pairs {
		g := avrotest.New(uint64(i))
		g.Quirks, g.SplitBlocks = true, true
		writer := g.Schema()
		pairs[i] = fuzzPair{writer, g.Edit(writer), g.Payload(writer)}
	}
	return pairs
}

func FuzzConverter(f *testing.F) {
	pairs := fuzzPairs()
	for i, pair := range pairs {
		f.Add(byte(i), pair.payload)
	}
	f.Fuzz(func(t *testing.T, i byte, payload []byte) {
		checkConverter(t, pairs[i].writer, pairs[i].writer, payload)
		checkConverter(t, pairs[i].writer, pairs[i].reader, payload)
	})
}

// checkCodec holds the JSON of any record to a round trip. The first trip may drop a map's repeated key.
func checkCodec(t *testing.T, s *avro.Schema, payload []byte) {
	codec := compat.NewCodec(s)
	trip := func(payload []byte) []byte {
		doc, err := codec.ToJSON(nil, payload)
		if err != nil || !json.Valid(doc) {
			t.Fatalf("%x became %s, %v", payload, doc, err)
		}
		back, err := codec.FromJSON(nil, doc)
		if err != nil {
			t.Fatalf("%s is refused: %v", doc, err)
		}
		return back
	}
	if first := trip(payload); !bytes.Equal(trip(first), first) {
		t.Fatalf("%x came back as %x", first, trip(first))
	}
}

func FuzzCodec(f *testing.F) {
	pairs := fuzzPairs()
	for i, pair := range pairs {
		doc, _ := compat.NewCodec(pair.writer).ToJSON(nil, pair.payload)
		f.Add(byte(i), pair.payload)
		f.Add(byte(i), doc)
	}
	f.Fuzz(func(t *testing.T, i byte, data []byte) {
		s := pairs[i].writer
		if checkConverter(t, s, s, data) {
			checkCodec(t, s, data)
		}
		if payload, err := compat.NewCodec(s).FromJSON(nil, data); err == nil {
			checkCodec(t, s, payload)
		}
	})
}

func FuzzCompare(f *testing.F) {
	for _, c := range compattest.Corpus(f, "changes.jsonl") {
		f.Add(c.Old, c.New)
	}
	f.Fuzz(func(t *testing.T, oldText, newText string) {
		writer, oldErr := avro.Parse(oldText, schema.Options{Lenient: true})
		reader, newErr := avro.Parse(newText, schema.Options{Lenient: true})
		if oldErr != nil || newErr != nil {
			return
		}
		r := compare(t, writer, reader)
		if _, err := json.Marshal(r); err != nil {
			t.Fatal(err)
		}
		checkConverter(t, writer, reader, []byte{2, 2, 0})
	})
}
