package client_test

import (
	"context"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/client/internal/demo"
	"github.com/registryd/registryd/internal/gen/sample"
)

// FuzzDecode checks that no payload panics, and that the generated code takes just what the converter takes.
func FuzzDecode(f *testing.F) {
	ctx := context.Background()
	c, stop := demo.Registry()
	f.Cleanup(stop)
	all := demo.Must(client.NewSerde[Everything](ctx, c, "all", client.ReuseTarget()))
	parcels := demo.Must(client.NewSerde[sample.Parcel](ctx, c, "parcel", client.ReuseTarget(), client.BorrowStrings()))
	old := demo.Must(c.Register(ctx, "old", api.Registration{Schema: api.Schema{Text: oldParcel}}))
	f.Add(demo.Must(all.AppendPayload(nil, new(everything()))))
	f.Add(demo.Must(parcels.AppendPayload(nil, new(parcel()))))
	f.Add(oldPayload("Oslo"))

	f.Fuzz(func(t *testing.T, payload []byte) {
		framed := func(id int) []byte { return append(client.Frame{ID: id}.Append(nil), payload...) }
		_ = all.Decode(ctx, framed(all.ID()), new(everything()))
		for _, id := range []int{parcels.ID(), old.ID} {
			err := parcels.Decode(ctx, framed(id), new(parcel()))
			if _, want := parcels.Migrate(ctx, nil, framed(id)); (err == nil) != (want == nil) {
				t.Fatalf("ID %d: Decode gives %v and Migrate %v", id, err, want)
			}
		}
	})
}
