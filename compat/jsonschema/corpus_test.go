package jsonschema_test

import (
	"testing"

	"github.com/registryd/registryd/compat/internal/compattest"
	"github.com/registryd/registryd/compat/report"
)

func TestCorpus(t *testing.T) {
	for _, pair := range compattest.Corpus(t, "pairs.jsonl") {
		t.Run(pair.Name, func(t *testing.T) {
			r := compare(t, parse(t, pair.Old), parse(t, pair.New), report.Options{})
			pair.Check(t, r)
			checkWitnesses(t, r, pair.Old, pair.New)
		})
	}
}
