package jsonserde_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/client/internal/demo"
	"github.com/registryd/registryd/client/jsonserde"
	"github.com/registryd/registryd/registrytest"
	"github.com/registryd/registryd/schema"
)

type Order struct {
	ID int64 `json:"id"`
}

type OrderV2 struct {
	ID      int64    `json:"id"`
	Channel string   `json:"channel" default:"web"`
	Tags    []string `json:"tags,omitempty"`
}

func Example() {
	ctx := context.Background()
	reg, stop := demo.Registry()
	defer stop()

	v1 := demo.Must(jsonserde.NewSerde[Order](ctx, reg, "orders-value"))
	record := demo.Must(v1.Append(nil, &Order{ID: 7}))

	v2 := demo.Must(jsonserde.NewSerde[OrderV2](ctx, reg, "orders-value", client.WithName("Order")))
	var order OrderV2
	err := v2.Decode(ctx, record, &order)
	fmt.Printf("%s\n%+v %v\n%s\n", record[5:], order, err, demo.Must(v2.Migrate(ctx, nil, record))[5:])
	// Output:
	// {"id":7}
	// {ID:7 Channel:web Tags:[]} <nil>
	// {"id":7,"channel":"web"}
}

func newRegistry(t *testing.T) *client.Client { return demo.Must(client.New(registrytest.New(t).URL)) }

func wantError(t *testing.T, err, sentinel error, part string) {
	t.Helper()
	if err == nil || sentinel != nil && !errors.Is(err, sentinel) || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %v with %q", err, sentinel, part)
	}
}

func framed(t *testing.T, c *client.Client, subject, text, doc string) []byte {
	v := demo.Must(c.Register(t.Context(), subject, api.Registration{Schema: api.Schema{Type: schema.JSON, Text: text}}))
	return append(client.Frame{ID: v.ID}.Append(nil), doc...)
}

type Comment struct {
	Text    string
	Replies []Comment
}

type Everything struct {
	Order
	Big     uint64 `json:"big,string"`
	Ratio   float32
	At      time.Time
	Wait    time.Duration
	Blob    []byte
	Hash    [2]byte
	Counts  map[string]*int
	Any     any
	Thread  Comment
	Parent  *Everything
	Skipped func() `json:"-"`
}

func TestEveryKindOfFieldRoundTrips(t *testing.T) {
	s := demo.Must(jsonserde.NewSerde[Everything](t.Context(), newRegistry(t), "all"))
	want := Everything{
		Order: Order{1<<53 + 1}, Big: 1 << 63, Ratio: 0.1, At: time.Unix(1, 2).UTC(), Wait: 3, Blob: []byte{1}, Hash: [2]byte{2, 3},
		Counts: map[string]*int{"a": new(1), "b": nil}, Any: "x", Thread: Comment{"a", []Comment{{"b", []Comment{}}}},
	}
	parent := want
	want.Parent = &parent
	record := demo.Must(s.Append(nil, &want))
	got := Everything{Counts: map[string]*int{"stale": nil}}
	if err := s.Decode(t.Context(), record, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for n := range record {
		wantError(t, s.Decode(t.Context(), record[:n], &got), client.ErrTruncated, "")
	}
	parent.Parent = &parent
	_, err := s.Append(nil, &want)
	wantError(t, err, nil, "cycle")
}

func TestOlderConsumerSkipsNewProperties(t *testing.T) {
	c := newRegistry(t)
	v1 := demo.Must(jsonserde.NewSerde[Order](t.Context(), c, "orders"))
	record := demo.Must(demo.Must(jsonserde.NewSerde[OrderV2](t.Context(), c, "orders", client.WithName("Order"))).Append(nil, &OrderV2{ID: 1}))
	var got Order
	if err := v1.Decode(t.Context(), record, &got); err != nil || got.ID != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err := v1.Migrate(t.Context(), nil, record)
	wantError(t, err, client.ErrMalformed, "channel")
}

const positiveID = `{"title":"Order","type":"object","properties":{"id":{"type":"integer","minimum":1}},"required":["id"]}`

func TestDocumentsAreValidatedBothWays(t *testing.T) {
	s := demo.Must(jsonserde.NewSerde[Order](t.Context(), newRegistry(t), "orders", client.WithSchema(positiveID), client.WithLimits(client.Limits{Depth: 3})))
	_, err := s.Append(nil, &Order{})
	wantError(t, err, client.ErrMalformed, "$.id")
	for doc, want := range map[string]error{
		`{"id":0}`: client.ErrMalformed, `{}`: client.ErrMalformed, `{"id":0,"id":1}`: client.ErrMalformed,
		`{"id":99999999999999999999}`: client.ErrMalformed, `{"id":1}{}`: client.ErrTrailingBytes, `{"id":1,"x":[[[]]]}`: client.ErrLimit,
	} {
		wantError(t, s.Decode(t.Context(), slices.Concat(client.Frame{ID: s.ID()}.Append(nil), []byte(doc)), &Order{}), want, "")
	}
}

func TestOtherTypesAndVersions(t *testing.T) {
	c, ctx := newRegistry(t), t.Context()
	d := demo.Must(jsonserde.NewDecoder[Order](c))
	refund := framed(t, c, "refund", strings.Replace(positiveID, "Order", "Refund", 1), `{"id":1}`)
	untitled := framed(t, c, "untitled", strings.Replace(positiveID, `"title":"Order",`, "", 1), `{"id":1}`)
	retyped := framed(t, c, "retyped", `{"title":"Order","type":"object","properties":{"id":{"type":"string"}},"required":["id"]}`, `{"id":"1"}`)
	wantError(t, d.Decode(ctx, refund, &Order{}), client.ErrWrongType, "Refund")
	wantError(t, d.Decode(ctx, retyped, &Order{}), client.ErrIncompatible, "id")
	if err := d.Decode(ctx, untitled, &Order{}); err != nil {
		t.Error(err)
	}

	type Refund Order
	events := demo.Must(client.NewDispatcher(d, demo.Must(jsonserde.NewDecoder[Refund](c))))
	if got, err := events.Decode(ctx, refund); err != nil || !reflect.DeepEqual(got, &Refund{1}) {
		t.Errorf("got %#v, %v", got, err)
	}
	_, err := events.Decode(ctx, untitled)
	wantError(t, err, client.ErrWrongType, "")

	if got, err := client.NewGenericDecoder(c, jsonserde.Generic()).AppendJSON(ctx, nil, retyped); err != nil || string(got) != `{"id":"1"}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func refusal[T any](options ...client.SerdeOption) error {
	_, err := client.SchemaOf[T](append(options, jsonserde.For[T]())...)
	return err
}

func TestTypesAreCheckedOnce(t *testing.T) {
	given := client.WithSchema(positiveID)
	wantError(t, refusal[struct{ secret int }](), nil, "secret")
	wantError(t, refusal[struct{ Done chan int }](), nil, "Done")
	wantError(t, refusal[struct {
		N int `default:"ten"`
	}](), nil, "ten")
	wantError(t, refusal[struct {
		N int `json:",omitempty" default:"1"`
	}](), nil, "omitted")
	wantError(t, refusal[OrderV2](given), nil, "OrderV2.channel")
	wantError(t, refusal[struct{}](given), nil, `"id"`)
	wantError(t, refusal[struct {
		ID string `json:"id"`
	}](given), nil, "integer")
}
