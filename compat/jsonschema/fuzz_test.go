package jsonschema_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/registryd/registryd/compat/internal/compattest"
	compat "github.com/registryd/registryd/compat/jsonschema"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/jsonschema"
)

func FuzzCompare(f *testing.F) {
	for _, pair := range compattest.Corpus(f, "pairs.jsonl") {
		f.Add(pair.Old, pair.New, false)
	}
	for seed := range uint64(40) {
		before, after := generator{rand.New(rand.NewPCG(seed, 2))}.pair()
		f.Add(before, after, seed%2 == 0)
	}
	f.Fuzz(func(t *testing.T, before, after string, lenient bool) {
		writer, writerErr := jsonschema.Parse(before, schema.Options{Lenient: true})
		reader, readerErr := jsonschema.Parse(after, schema.Options{Lenient: true})
		if writerErr != nil || readerErr != nil {
			return
		}
		compare(t, writer, reader, report.Options{Lenient: lenient})
		if r := compare(t, reader, reader, report.Options{}); len(r.Changes) > 0 {
			t.Fatalf("a schema differs from itself: %+v", r)
		}
	})
}

func FuzzConvert(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed, marshal(generator{rand.New(rand.NewPCG(seed, 3))}.document(2)))
	}
	f.Fuzz(func(t *testing.T, seed uint64, doc []byte) {
		before, after := generator{rand.New(rand.NewPCG(seed, 4))}.pair()
		writer, reader := parse(t, before), parse(t, after)
		c, err := compat.NewConverter(writer, reader, report.Options{})
		if errors.As(err, new(*report.IncompatibleError)) {
			return
		}
		if out, err := c.Convert(nil, doc); err == nil && (writer.Validate(doc) != nil || reader.Validate(out) != nil) {
			t.Fatalf("%s became %s\nold %s\nnew %s", doc, out, before, after)
		}
	})
}
