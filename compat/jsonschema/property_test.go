package jsonschema_test

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/registryd/registryd/compat/internal/compattest"
	compat "github.com/registryd/registryd/compat/jsonschema"
	"github.com/registryd/registryd/compat/report"
)

var rounds = flag.Uint64("rounds", 2000, "how many random pairs of schemas to try")

// TestVerdictsKeepTheirPromises holds each verdict to its definition, with another library as the judge.
func TestVerdictsKeepTheirPromises(t *testing.T) {
	var docs [][]byte
	for g := (generator{rand.New(rand.NewPCG(0, 0))}); len(docs) < 300; {
		docs = append(docs, marshal(g.document(2)))
	}
	seen := map[string]uint64{}
	for seed := range *rounds {
		before, after := generator{rand.New(rand.NewPCG(seed, 1))}.pair()
		writer, reader := parse(t, before), parse(t, after)
		r := compare(t, writer, reader, report.Options{})
		if !reflect.DeepEqual(r, compat.Compare(parse(t, before), parse(t, after), report.Options{})) {
			t.Fatalf("seed %d: the report is not deterministic", seed)
		}
		witnesses := checkWitnesses(t, r, before, after)
		seen[r.Verdict.String()]++
		if r.Verdict == report.Incompatible && witnesses == 0 && compattest.ConfluentAccepts(r) {
			seen["unproved"]++
			t.Logf("unproved\n%s\n%s", before, after)
		}
		converter, err := compat.NewConverter(writer, reader, report.Options{})
		if (err != nil) != (r.Verdict == report.Incompatible) {
			t.Fatalf("seed %d: %v, but NewConverter says %v", seed, r.Verdict, err)
		}
		validBefore, validAfter := judge(t, before), judge(t, after)
		for _, doc := range docs {
			valid := validBefore(doc)
			if err := writer.Validate(doc); valid != (err == nil) {
				t.Fatalf("seed %d: the validators disagree on %s: %v\n%s", seed, doc, err, before)
			}
			if !valid || witnesses > 0 {
				continue
			}
			if converter == nil {
				if !validAfter(doc) {
					seen["witness missed"]++
					t.Logf("missed %s\n%s\n%s", doc, before, after)
					break
				}
				continue
			}
			out, err := converter.Convert(nil, doc)
			if err != nil || !validAfter(out) || r.Verdict == report.Compatible && !bytes.Equal(out, doc) {
				t.Fatalf("seed %d: %v, but %s becomes %s: %v\nold %s\nnew %s", seed, r.Verdict, doc, out, err, before, after)
			}
		}
	}
	t.Log(seen)
	if min(seen["compatible"], seen["migration-required"], seen["incompatible"]) < *rounds/50 || seen["unproved"]+seen["witness missed"] > *rounds/200 {
		t.Errorf("some verdict is too rare, or too many pairs are undecided: %v", seen)
	}
}
