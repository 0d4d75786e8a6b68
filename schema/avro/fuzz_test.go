package avro_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/registryd/registryd/internal/avrotest"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

// FuzzParse holds every accepted text to this: its prints are JSON, and parse to the same schema.
func FuzzParse(f *testing.F) {
	for seed := range uint64(100) {
		g := avrotest.New(seed)
		g.Quirks = true
		f.Add(g.Edit(g.Schema()).Text(), seed%2 == 0)
	}
	f.Add(quotes(`/**/{'type':'record','name':'a.R','aliases':['.Q'],'p':{'b':1e3,'a':'\u0001'},'fields':[
		{'name':'x','type':['F','R'],'order':'ignore'},{'name':'y','type':{'type':'fixed','name':'F','size':1},'default':'a'},
		{'name':'z','type':{'type':'enum','name':'E','namespace':'','symbols':[]}},{'name':'n','type':'float','default':'NaN'}]} //`), false)
	f.Fuzz(func(t *testing.T, text string, lenient bool) {
		opts := schema.Options{Lenient: lenient}
		s, err := avro.Parse(text, opts)
		if err != nil {
			if located := new(schema.Error); !errors.As(err, &located) {
				t.Fatalf("got %T: %v", err, err)
			}
			return
		}
		if links, err := avro.Scan(text); err != nil || len(links.Needs) > 0 {
			t.Fatalf("Scan says %v, %v", links, err)
		}
		s.Outline()
		for _, printed := range []string{s.Text(), s.Normalized()} {
			again, err := avro.Parse(printed, opts)
			if err != nil || !json.Valid([]byte(printed)) {
				t.Fatalf("%s is refused: %v", printed, err)
			}
			if again.Text() != printed || again.Fingerprint() != s.Fingerprint() {
				t.Fatalf("%s became %s, normalized %s", printed, again.Text(), again.Normalized())
			}
		}
	})
}
