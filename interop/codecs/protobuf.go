package main

import (
	"bytes"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/registryd/registryd/client/protoserde"
	"github.com/registryd/registryd/internal/shoppb"
	"github.com/registryd/registryd/interop/codecs/records"
)

func protoBehavior(b *records.Behavior) *shoppb.Behavior {
	return &shoppb.Behavior{UserId: b.UserID, Category: b.Category, Score: b.Score, Ts: b.Ts}
}

func protoOrder(o *records.Order) *shoppb.Order {
	order := &shoppb.Order{
		Id: o.ID, Reference: o.Reference, CreatedAt: &timestamppb.Timestamp{Seconds: o.CreatedAt / 1000}, Tags: o.Tags, Total: o.Total,
		Customer: &shoppb.Customer{Id: o.Customer.ID, Name: o.Customer.Name, Email: o.Customer.Email, City: o.Customer.City},
	}
	for _, item := range o.Items {
		order.Items = append(order.Items, &shoppb.Order_Item{Sku: item.SKU, Title: item.Title, Quantity: item.Quantity, Price: item.Price})
	}
	return order
}

// addProtobuf times the serde beside the bare runtime, which appends to a reused buffer too.
func addProtobuf[T any, P protoserde.Message[T]](s *suite, name string, value P) {
	serde := must(protoserde.NewSerde[T, P](ctx, s.registry, name+"-protobuf"))
	consumer := must(protoserde.NewDecoder[T, P](s.registry))
	record, payload := must(serde.Append(nil, value)), must(proto.Marshal(value))
	s.noteSize("Protobuf with its frame", name, len(record))

	hasPayload := func(got []byte) bool { return bytes.HasSuffix(got, payload) }
	s.encoder(name, "protoserde", hasPayload, func(buf []byte) ([]byte, error) { return serde.Append(buf, value) })
	s.encoder(name, "bare-protobuf", hasPayload, func(buf []byte) ([]byte, error) { return proto.MarshalOptions{}.MarshalAppend(buf, value) })

	isValue := func(got *T) bool { return proto.Equal(P(got), value) }
	decoderOf(s, name, "protoserde", isValue, func(v *T) error { return consumer.Decode(ctx, record, v) }, decodeNew)
	decoderOf(s, name, "bare-protobuf", isValue, func(v *T) error { return proto.Unmarshal(payload, P(v)) }, decodeNew)
}
