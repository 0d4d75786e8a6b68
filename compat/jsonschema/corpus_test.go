package jsonschema_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/registryd/registryd/compat/report"
)

type corpusPair struct {
	Name, Old, New string
	Confluent      bool
	Verdict        report.Verdict
}

func corpus(t testing.TB) (pairs []corpusPair) {
	data, err := os.ReadFile("testdata/pairs.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var pair corpusPair
		if err := json.Unmarshal(line, &pair); err != nil {
			t.Fatal(err)
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

func TestCorpus(t *testing.T) {
	for _, pair := range corpus(t) {
		t.Run(pair.Name, func(t *testing.T) {
			r := compare(t, parse(t, pair.Old), parse(t, pair.New), report.Options{})
			if r.Verdict != pair.Verdict || (confluentError(r) == "") != pair.Confluent {
				t.Fatalf("want %v, accepted by Confluent %v; got %+v", pair.Verdict, pair.Confluent, r)
			}
			if checkWitnesses(t, r, pair.Old, pair.New) == 0 && r.Verdict == report.Incompatible {
				t.Errorf("no witness: %+v", r)
			}
		})
	}
}
