package main

import (
	"testing"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/interop/codecs/records"
)

func TestGeneratedEncodingAndBorrowingDoNotAllocate(t *testing.T) {
	s := newSuite() // It also checks the result of every case.
	defer s.close()
	for _, c := range s.cases {
		if c.path == (path{encode, "generated"}) || c.library == "borrowing" {
			if n := testing.AllocsPerRun(10, func() { must(0, c.run()) }); n > 0 {
				t.Errorf("%v on the %s record allocates %v times", c.path, c.record, n)
			}
		}
	}
}

func BenchmarkCodecs(b *testing.B) {
	s := newSuite()
	defer s.close()
	for _, c := range s.cases {
		b.Run(c.job+"/"+c.record+"/"+c.library, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(0, c.run())
			}
		})
	}
}

// BenchmarkSharedSerde shows how one serde scales: run it with -cpu 1,2,4.
func BenchmarkSharedSerde(b *testing.B) {
	s := newSuite()
	defer s.close()
	serde := must(client.NewSerde[records.Order](ctx, s.registry, "medium-value", client.ReuseTarget(), client.BorrowStrings()))
	order := records.OrderOf(5)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		var buf []byte
		var target records.Order
		for pb.Next() {
			buf = must(serde.Append(buf[:0], order))
			must(0, serde.Decode(ctx, buf, &target))
		}
	})
}
