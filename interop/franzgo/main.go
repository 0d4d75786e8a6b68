// Command franzgo sends records through Kafka with franz-go, and reads them into a newer struct.
// It starts a Kafka and a registry in its own process:
//
//	go run ./franzgo
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/server"
	"github.com/registryd/registryd/storage"
)

const topic = "orders"

// Order is what the producer writes.
type Order struct {
	ID    int64   `avro:"id"`
	Total float64 `avro:"total"`
}

// OrderV2 is what the consumer reads.
type OrderV2 struct {
	ID      int64   `avro:"id"`
	Total   float64 `avro:"total"`
	Channel string  `avro:"channel" default:"web"`
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	registry, err := server.Open(ctx, server.Config{Database: storage.Memory})
	if err != nil {
		return err
	}
	defer registry.Close()
	node := httptest.NewServer(registry)
	defer node.Close()

	cluster, err := kfake.NewCluster(kfake.SeedTopics(1, topic))
	if err != nil {
		return err
	}
	defer cluster.Close()
	kafka, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic(topic), kgo.ConsumeTopics(topic))
	if err != nil {
		return err
	}
	defer kafka.Close()

	sent, err := produce(ctx, kafka, node.URL)
	if err != nil {
		return err
	}
	return consume(ctx, kafka, node.URL, sent)
}

// produce sends a record with the ID in front, one with the GUID in a header, and a tombstone.
func produce(ctx context.Context, kafka *kgo.Client, registryURL string) (sent int, err error) {
	reg, err := client.New(registryURL)
	if err != nil {
		return 0, err
	}
	orders, err := client.NewSerde[Order](ctx, reg, topic+"-value")
	if err != nil {
		return 0, err
	}
	// franz-go keeps a record's bytes until they are sent, so each gets its own buffer.
	framed, err := orders.Append(nil, &Order{ID: 1, Total: 12.5})
	if err != nil {
		return 0, err
	}
	payload, err := orders.AppendPayload(nil, &Order{ID: 2, Total: 99})
	if err != nil {
		return 0, err
	}
	records := []*kgo.Record{
		{Key: []byte("a"), Value: framed},
		{Key: []byte("b"), Value: payload, Headers: []kgo.RecordHeader{{Key: client.ValueHeader, Value: orders.Header()}}},
		{Key: []byte("a")},
	}
	return len(records), kafka.ProduceSync(ctx, records...).FirstErr()
}

func consume(ctx context.Context, kafka *kgo.Client, registryURL string, count int) error {
	reg, err := client.New(registryURL)
	if err != nil {
		return err
	}
	orders, err := client.NewDecoder[OrderV2](reg, client.WithName("Order"))
	if err != nil {
		return err
	}
	for count > 0 {
		fetches := kafka.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return err
		}
		for record := range fetches.RecordsAll() {
			count--
			var order OrderV2
			switch err := orders.DecodeWithHeader(ctx, schemaHeader(record), record.Value, &order); {
			case errors.Is(err, client.ErrTombstone):
				fmt.Printf("%s: deleted\n", record.Key)
			case err != nil:
				return err
			default:
				fmt.Printf("%s: %+v\n", record.Key, order)
			}
		}
	}
	return nil
}

// schemaHeader returns the last header that names the value's schema, or nil.
func schemaHeader(record *kgo.Record) (value []byte) {
	for _, header := range record.Headers {
		if header.Key == client.ValueHeader {
			value = header.Value
		}
	}
	return value
}
