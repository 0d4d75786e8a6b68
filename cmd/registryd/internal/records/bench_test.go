package records

import (
	"bytes"
	"errors"
	"io"
	"testing"

	hamba "github.com/hamba/avro/v2/ocf"
	twmb "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// BenchmarkMigrate rewrites one container file in memory, beside libraries that decode each record
// to generic values and encode it again. They use one core, so -cpu 1 compares like with like.
func BenchmarkMigrate(b *testing.B) {
	const count = 200_000
	all := orders(count)
	for _, codec := range codecNames {
		file := orderFile(b, codec, all)
		for _, way := range []struct {
			name string
			run  func(b *testing.B, file []byte, codec string) int
		}{{"registryd", migrateHere}, {"hamba", migrateWithHamba}, {"twmb", migrateWithTwmb}} {
			b.Run(codec+"/"+way.name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if n := way.run(b, file, codec); n != count {
						b.Fatalf("%d records were migrated", n)
					}
				}
				b.ReportMetric(float64(count*b.N)/b.Elapsed().Seconds(), "records/s")
			})
		}
	}
}

func migrateHere(b *testing.B, file []byte, _ string) int {
	totals, err := migrate(file, io.Discard, newOrder, "")
	must(b, err)
	return int(totals.Records)
}

func migrateWithHamba(b *testing.B, file []byte, codec string) (n int) {
	r, err := hamba.NewDecoder(bytes.NewReader(file))
	must(b, err)
	w, err := hamba.NewEncoder(newOrder, io.Discard, hamba.WithCodec(hamba.CodecName(codec)), hamba.WithBlockLength(1000))
	must(b, err)
	for record := map[string]any{}; r.HasNext(); n++ {
		if err := r.Decode(&record); err != nil {
			b.Fatal(err)
		}
		if err := w.Encode(record); err != nil {
			b.Fatal(err)
		}
	}
	must(b, errors.Join(r.Error(), w.Close()))
	return n
}

func migrateWithTwmb(b *testing.B, file []byte, codec string) (n int) {
	r, err := ocf.NewReader(bytes.NewReader(file))
	must(b, err)
	w, err := ocf.NewWriter(io.Discard, twmb.MustParse(newOrder), libraryCodec(b, codec)...)
	must(b, err)
	for record := map[string]any{}; ; n++ {
		if err := r.Decode(&record); errors.Is(err, io.EOF) {
			must(b, errors.Join(r.Close(), w.Close()))
			return n
		} else if err != nil {
			b.Fatal(err)
		}
		if err := w.Encode(record); err != nil {
			b.Fatal(err)
		}
	}
}
