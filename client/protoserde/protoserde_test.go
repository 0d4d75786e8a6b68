package protoserde_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/client/internal/demo"
	"github.com/registryd/registryd/client/protoserde"
	"github.com/registryd/registryd/internal/shoppb"
	"github.com/registryd/registryd/registrytest"
	"github.com/registryd/registryd/schema"
)

func Example() {
	ctx := context.Background()
	reg, stop := demo.Registry()
	defer stop()

	orders := demo.Must(protoserde.NewSerde[shoppb.Order](ctx, reg, "orders-value"))
	record := demo.Must(orders.Append(nil, &shoppb.Order{Id: 7}))
	var order shoppb.Order
	err := orders.Decode(ctx, record, &order)
	fmt.Printf("% x\n%d %v\n%q\n", record, order.Id, err, demo.Must(reg.Subjects(ctx)))
	// Output:
	// 00 00 00 00 02 02 02 08 07
	// 7 <nil>
	// ["customer.proto" "orders-value"]
}

// clients returns two clients of one registry, so that the consumer has to fetch.
func clients(t *testing.T) (producer, consumer *client.Client) {
	url := registrytest.New(t).URL
	return demo.Must(client.New(url)), demo.Must(client.New(url))
}

func order() *shoppb.Order {
	return &shoppb.Order{
		Id: 1, CreatedAt: &timestamppb.Timestamp{Seconds: 5}, Customer: &shoppb.Customer{Name: "né"},
		Labels: map[string]string{"k": "v"}, Items: []*shoppb.Order_Item{{Sku: "a"}},
	}
}

func wantError(t *testing.T, err, sentinel error, part string) {
	t.Helper()
	if err == nil || sentinel != nil && !errors.Is(err, sentinel) || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %v with %q", err, sentinel, part)
	}
}

func register(t *testing.T, c *client.Client, subject, body string) []byte {
	text := api.Schema{Type: schema.Protobuf, Text: `syntax = "proto3"; package shop; ` + body}
	return client.Frame{ID: demo.Must(c.Register(t.Context(), subject, api.Registration{Schema: text})).ID}.Append(nil)
}

func TestMessagesOfOneFileAreToldApart(t *testing.T) {
	producer, consumer := clients(t)
	ctx := t.Context()
	orders := demo.Must(protoserde.NewSerde[shoppb.Order](ctx, producer, ":.dev:events"))
	items := demo.Must(protoserde.NewSerde[shoppb.Order_Item](ctx, producer, ":.dev:events", client.RequireRegistered()))
	behaviors := demo.Must(protoserde.NewSerde[shoppb.Behavior](ctx, producer, ":.dev:events", client.WithLatest()))
	dev := client.InContext("dev")
	orderDecoder := demo.Must(protoserde.NewDecoder[shoppb.Order](consumer, dev))
	events := demo.Must(client.NewDispatcher(orderDecoder, demo.Must(protoserde.NewDecoder[shoppb.Order_Item](consumer, dev))))

	item := &shoppb.Order_Item{Sku: "a"}
	itemRecord := demo.Must(items.Append(nil, item))
	for want, record := range map[proto.Message][]byte{order(): demo.Must(orders.Append(nil, order())), item: itemRecord} {
		if got, err := events.Decode(ctx, record); err != nil || !proto.Equal(got.(proto.Message), want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
	if got, err := events.DecodeWithHeader(ctx, items.Header(), demo.Must(items.AppendPayload(nil, item))); err != nil || !proto.Equal(got.(proto.Message), item) {
		t.Errorf("with a header: got %v, %v", got, err)
	}
	_, err := events.Decode(ctx, demo.Must(behaviors.Append(nil, &shoppb.Behavior{})))
	wantError(t, err, client.ErrWrongType, "none of")
	wantError(t, orderDecoder.Decode(ctx, itemRecord, &shoppb.Order{}), client.ErrWrongType, "shop.Order.Item")

	json, err := client.NewGenericDecoder(consumer, protoserde.Generic(), dev).AppendJSON(ctx, nil, itemRecord)
	if err != nil || string(json) != `{"sku":"a"}` {
		t.Errorf("got %s, %v", json, err)
	}
	_, err = client.NewGenericDecoder(consumer, dev).AppendJSON(ctx, nil, itemRecord)
	wantError(t, err, client.ErrWrongType, "Generic")
}

// A descriptor spells a map as a nested message, which takes an index. Text with map<> has none.
func TestIndexesFollowTheRegisteredText(t *testing.T) {
	file := func(name string) api.Registration {
		return api.Registration{Schema: api.Schema{Type: schema.Protobuf, Text: string(demo.Must(os.ReadFile("../../internal/shoppb/" + name)))}}
	}
	for name, test := range map[string]struct {
		prepare func(*client.Client)
		options []client.SerdeOption
		index   string
	}{
		"registered by the serde": {func(*client.Client) {}, nil, "\x04\x02\x00"},
		"normalized by the registry": {func(c *client.Client) {
			demo.Must(c.SetConfig(t.Context(), "", api.Config{Normalize: new(true)}))
		}, nil, "\x04\x02\x00"},
		"registered from the files": {func(c *client.Client) {
			order := file("order.proto")
			order.References = []api.Reference{{Name: "customer.proto", Subject: "customer.proto", Version: 1}}
			demo.Must(c.Register(t.Context(), "customer.proto", file("customer.proto")))
			demo.Must(c.Register(t.Context(), "items", order))
		}, []client.SerdeOption{client.RequireRegistered()}, "\x04\x02\x00"},
	} {
		t.Run(name, func(t *testing.T) {
			producer, consumer := clients(t)
			test.prepare(producer)
			items, err := protoserde.NewSerde[shoppb.Order_Item](t.Context(), producer, "items", test.options...)
			if err != nil {
				t.Fatal(err)
			}
			record := demo.Must(items.Append(nil, &shoppb.Order_Item{}))
			err = demo.Must(protoserde.NewDecoder[shoppb.Order_Item](consumer)).Decode(t.Context(), record, &shoppb.Order_Item{})
			if err != nil || string(record[5:]) != test.index {
				t.Errorf("got the indexes %q and %v, want %q", record[5:], err, test.index)
			}
		})
	}
}

func TestOtherVersions(t *testing.T) {
	producer, consumer := clients(t)
	ctx := t.Context()
	s := demo.Must(protoserde.NewSerde[shoppb.Behavior](ctx, consumer, "own"))

	moved := register(t, producer, "moved", `message Unrelated {} message Behavior { int32 user_id = 1; string later = 9; }`)
	record := slices.Concat(moved, []byte("\x02\x02"+"\x08\x07"))
	got := &shoppb.Behavior{Category: "stale"}
	if err := s.Decode(ctx, record, got); err != nil || !proto.Equal(got, &shoppb.Behavior{UserId: 7}) {
		t.Errorf("got %v, %v", got, err)
	}
	if migrated, err := s.Migrate(ctx, nil, record); err != nil || !bytes.Equal(migrated, demo.Must(s.Append(nil, got))) {
		t.Errorf("migrated to %x, %v", migrated, err)
	}

	retyped := append(register(t, producer, "retyped", `message Behavior { sint64 user_id = 1; }`), 0, 8, 7)
	wantError(t, s.Decode(ctx, retyped, got), client.ErrIncompatible, "user_id")
	_, err := protoserde.NewSerde[shoppb.Behavior](ctx, producer, "moved", client.WithLatest())
	wantError(t, err, nil, "user_id")
	register(t, producer, "fewer", `message Behavior { int64 user_id = 1; }`)
	_, err = protoserde.NewSerde[shoppb.Behavior](ctx, producer, "fewer", client.WithLatest())
	wantError(t, err, nil, "category would be lost")
}

func TestUpgradeFromAnotherFormat(t *testing.T) {
	producer, consumer := clients(t)
	type Visitor struct{ Name string }
	record := demo.Must(demo.Must(client.NewSerde[Visitor](t.Context(), producer, "people")).Append(nil, &Visitor{"ann"}))
	d := demo.Must(protoserde.NewDecoder[shoppb.Customer](consumer, client.WithUpgrade(
		func(old *Visitor) (*shoppb.Customer, error) { return &shoppb.Customer{Name: old.Name}, nil }, client.WithName("Visitor"))))
	var got shoppb.Customer
	if err := d.Decode(t.Context(), record, &got); err != nil || got.Name != "ann" {
		t.Errorf("got %v, %v", &got, err)
	}
}

func TestBadRecords(t *testing.T) {
	c, _ := clients(t)
	s := demo.Must(protoserde.NewSerde[shoppb.Order](t.Context(), c, "orders", client.WithLimits(client.Limits{Depth: 3})))
	good := demo.Must(s.Append(nil, order()))
	deep := &shoppb.Order{}
	for range 4 {
		deep = &shoppb.Order{Replaces: deep}
	}
	for name, test := range map[string]struct {
		record []byte
		want   error
	}{
		"no index":      {good[:5], client.ErrTruncated},
		"half an index": {good[:6], client.ErrTruncated},
		"cut short":     {good[:len(good)-1], client.ErrTruncated},
		"unknown index": {slices.Concat(good[:5], []byte{2, 40}), client.ErrMalformed},
		"not UTF-8":     {bytes.Replace(good, []byte("é"), []byte("\xff\xff"), 1), client.ErrMalformed},
		"too deep":      {demo.Must(proto.MarshalOptions{}.MarshalAppend(slices.Clone(good[:7]), deep)), client.ErrLimit},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, s.Decode(t.Context(), test.record, &shoppb.Order{}), test.want, "") })
	}
}
