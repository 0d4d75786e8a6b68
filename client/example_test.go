package client_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/client/internal/demo"
)

// A producer writes records, and a consumer with a newer struct reads them.
func Example() {
	ctx := context.Background()
	reg, stop := demo.Registry() // In a program: client.New("http://127.0.0.1:8081").
	defer stop()

	type Order struct {
		ID    int64   `avro:"id"`
		Total float64 `avro:"total"`
	}
	orders := demo.Must(client.NewSerde[Order](ctx, reg, "orders-value"))
	record := demo.Must(orders.Append(nil, &Order{ID: 7, Total: 12.5}))
	fmt.Printf("% x\n", record)

	type OrderV2 struct {
		ID      int64   `avro:"id"`
		Amount  float64 `avro:"amount" aliases:"total"`
		Channel string  `avro:"channel" default:"web"`
	}
	decoder := demo.Must(client.NewDecoder[OrderV2](reg, client.WithName("Order")))
	var order OrderV2
	err := decoder.Decode(ctx, record, &order)
	fmt.Printf("%+v %v\n", order, err)
	// Output:
	// 00 00 00 00 01 0e 00 00 00 00 00 00 29 40
	// {ID:7 Amount:12.5 Channel:web} <nil>
}

func ExampleDecoder_Decode() {
	reg, stop := demo.Registry()
	defer stop()

	decoder := demo.Must(client.NewDecoder[string](reg))
	for _, record := range [][]byte{nil, []byte("plain text"), {0, 0, 0, 0, 42}} {
		var value string
		switch err := decoder.Decode(context.Background(), record, &value); {
		case errors.Is(err, client.ErrTombstone):
			fmt.Println("delete the key")
		case errors.Is(err, client.ErrUnavailable):
			fmt.Println("wait, and try the same record again")
		case err != nil:
			fmt.Println("set the record aside; unknown ID:", errors.Is(err, client.ErrUnknownID))
		}
	}
	// Output:
	// delete the key
	// set the record aside; unknown ID: false
	// set the record aside; unknown ID: true
}

func ExampleWithUpgrade() {
	ctx := context.Background()
	reg, stop := demo.Registry()
	defer stop()

	type PriceV1 struct{ Euros float64 }
	type Price struct{ Cents int64 }
	old := demo.Must(client.NewSerde[PriceV1](ctx, reg, "prices-value", client.WithName("Price")))
	record := demo.Must(old.Append(nil, &PriceV1{Euros: 19.99}))

	decoder := demo.Must(client.NewDecoder[Price](reg, client.WithUpgrade(func(old *PriceV1) (*Price, error) {
		return &Price{Cents: int64(math.Round(old.Euros * 100))}, nil
	})))
	var price Price
	err := decoder.Decode(ctx, record, &price)
	fmt.Println(price.Cents, err)
	// Output: 1999 <nil>
}

func ExampleDispatcher() {
	ctx := context.Background()
	reg, stop := demo.Registry()
	defer stop()

	type Placed struct{ Order int64 }
	type Shipped struct{ Carrier string }
	byType := client.WithStrategy(client.TopicRecordName)
	placed := demo.Must(client.NewSerde[Placed](ctx, reg, "orders", byType))
	shipped := demo.Must(client.NewSerde[Shipped](ctx, reg, "orders", byType))
	topic := [][]byte{demo.Must(placed.Append(nil, &Placed{7})), demo.Must(shipped.Append(nil, &Shipped{"post"}))}

	events := demo.Must(client.NewDispatcher(placed, shipped))
	for _, record := range topic {
		switch event := demo.Must(events.Decode(ctx, record)).(type) {
		case *Placed:
			fmt.Println("placed order", event.Order)
		case *Shipped:
			fmt.Println("shipped by", event.Carrier)
		}
	}
	// Output:
	// placed order 7
	// shipped by post
}

func ExampleWithCodec() {
	type Link struct{ Target *url.URL }
	asString := client.WithCodec(
		func(u url.URL) (string, error) { return u.String(), nil },
		func(text string) (url.URL, error) {
			u, err := url.Parse(text)
			if err != nil {
				return url.URL{}, err
			}
			return *u, nil
		})
	fmt.Println(demo.Must(client.SchemaOf[Link](asString)).Text())
	// Output: {"type":"record","name":"Link","fields":[{"name":"Target","type":["null","string"],"default":null}]}
}

func ExampleGenericDecoder() {
	ctx := context.Background()
	reg, stop := demo.Registry()
	defer stop()

	type Click struct{ Page string }
	record := demo.Must(demo.Must(client.NewSerde[Click](ctx, reg, "clicks-value")).Append(nil, &Click{"/cart"}))
	fmt.Printf("%s\n", demo.Must(client.NewGenericDecoder(reg).AppendJSON(ctx, nil, record)))
	// Output: {"Page":"/cart"}
}
