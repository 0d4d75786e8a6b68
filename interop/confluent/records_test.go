package confluent

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/client/jsonserde"
	"github.com/registryd/registryd/client/protoserde"
	"github.com/registryd/registryd/internal/shoppb"
)

// Parcel is the record of the Avro and JSON tests.
type Parcel struct {
	ID     int64             `avro:"id" json:"id"`
	Weight float64           `avro:"weight" json:"weight"`
	Tags   []string          `avro:"tags" json:"tags"`
	Labels map[string]string `avro:"labels" json:"labels"`
	To     Address           `avro:"to" json:"to"`
}

type Address struct {
	City string `avro:"city" json:"city"`
}

// parcelV2 has lost three fields and gained one.
type parcelV2 struct {
	Carrier string  `avro:"carrier" default:"post"`
	To      Address `avro:"to"`
	ID      int64   `avro:"id"`
}

func (parcelV2) AvroName() string { return "Parcel" }

func parcel() *Parcel {
	return &Parcel{ID: -1 << 40, Weight: 2.5, Tags: []string{"a", ""}, Labels: map[string]string{"k": "v"}, To: Address{"Łódź"}}
}

// order has an import, a built-in import, a map and a nested message.
func order() *shoppb.Order {
	return &shoppb.Order{
		Id: 7, CreatedAt: &timestamppb.Timestamp{Seconds: 5}, Customer: &shoppb.Customer{Name: "né"},
		Labels: map[string]string{"k": "v"}, Items: []*shoppb.Order_Item{item()},
	}
}

// item follows a map in its parent, so its index depends on whether map entries are counted.
func item() *shoppb.Order_Item { return &shoppb.Order_Item{Sku: "a-1", Quantity: 3} }

// nested has the indexes [2, 0], with no map before it.
func nested() *pluginpb.CodeGeneratorResponse_File {
	return &pluginpb.CodeGeneratorResponse_File{Name: new("a.go")}
}

// The texts of a Parcel whose Address is a reference.
const (
	avroAddress = `{"type":"record","name":"Address","fields":[{"name":"city","type":"string"}]}`
	avroParcel  = `{"type":"record","name":"Parcel","fields":[{"name":"id","type":"long"},{"name":"weight","type":"double"},
		{"name":"tags","type":{"type":"array","items":"string"}},{"name":"labels","type":{"type":"map","values":"string"}},
		{"name":"to","type":"Address"}]}`
	jsonAddress = `{"type":"object","properties":{"city":{"type":"string","minLength":1}},"required":["city"],"additionalProperties":false}`
	jsonParcel  = `{"type":"object","additionalProperties":false,"required":["id","weight","tags","labels","to"],"properties":{
		"id":{"type":"integer"},"weight":{"type":"number"},"tags":{"type":"array","items":{"type":"string"}},
		"labels":{"type":"object","additionalProperties":{"type":"string"}},"to":{"$ref":"address.json"}}}`
)

// format is how package client stores T.
type format[T any] struct {
	newSerde   func(context.Context, *client.Client, string, ...client.SerdeOption) (*client.Serde[T], error)
	newDecoder func(*client.Client, ...client.SerdeOption) (*client.Decoder[T], error)
}

var (
	ourAvro = format[Parcel]{client.NewSerde[Parcel], client.NewDecoder[Parcel]}
	ourJSON = format[Parcel]{jsonserde.NewSerde[Parcel], jsonserde.NewDecoder[Parcel]}
)

func ourProto[T any, P protoserde.Message[T]]() format[T] {
	return format[T]{protoserde.NewSerde[T, P], protoserde.NewDecoder[T, P]}
}

func (f format[T]) serde(r registry, options ...client.SerdeOption) *client.Serde[T] {
	r.t.Helper()
	return try(f.newSerde(r.t.Context(), r.ours(), subject, options...)).ok(r.t)
}

func (f format[T]) write(r registry, value *T, options ...client.SerdeOption) []byte {
	r.t.Helper()
	return try(f.serde(r, options...).Append(nil, value)).ok(r.t)
}

// read decodes a record as a new consumer. header is nil if the record has the frame.
func (f format[T]) read(r registry, header, record []byte) *T {
	r.t.Helper()
	value := new(T)
	check(r.t, try(f.newDecoder(r.ours())).ok(r.t).DecodeWithHeader(r.t.Context(), header, record, value))
	return value
}
