// Evolution tells the story of one schema: a producer writes records, the next version
// is judged, and a newer consumer reads the old records after the registry has restarted.
//
// It starts a registry of its own on a temporary file:
//
//	go run ./examples/evolution
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
)

const subject = "user-behavior-value"

// UserBehavior is what the producer writes.
type UserBehavior struct {
	UserID   int64   `avro:"userId"`
	Category string  `avro:"category"`
	Score    float64 `avro:"score"`
	TS       int64   `avro:"ts"`
}

// WithChannel is the next version. Its default says what old records mean.
type WithChannel struct {
	UserID   int64   `avro:"userId"`
	Category string  `avro:"category"`
	Score    float64 `avro:"score"`
	TS       int64   `avro:"ts"`
	Channel  string  `avro:"channel" default:"web"`
}

// WithFloatScore is a version that would lose digits.
type WithFloatScore struct {
	UserID   int64   `avro:"userId"`
	Category string  `avro:"category"`
	Score    float32 `avro:"score"`
	TS       int64   `avro:"ts"`
}

// sameRecord says that the three Go types are versions of one record.
var sameRecord = client.WithName("UserBehavior")

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "registryd-example-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	database := filepath.Join(dir, "registryd.db")

	var record []byte
	fmt.Println("1. A registry starts on an embedded database.")
	err = withRegistry(ctx, database, func(registry *client.Client) (err error) {
		fmt.Println("2. A producer registers UserBehavior and writes a record.")
		if record, err = produce(ctx, registry); err != nil {
			return err
		}
		fmt.Println("3. The next version is judged before it is deployed.")
		return judgeCandidates(ctx, registry)
	})
	if err != nil {
		return err
	}
	fmt.Println("4. The registry restarts, and a consumer with the newer struct reads the old record.")
	return withRegistry(ctx, database, func(registry *client.Client) error { return consume(ctx, registry, record) })
}

func produce(ctx context.Context, registry *client.Client) ([]byte, error) {
	behaviors, err := client.NewSerde[UserBehavior](ctx, registry, subject, sameRecord)
	if err != nil {
		return nil, err
	}
	record, err := behaviors.Append(nil, &UserBehavior{UserID: 42, Category: "books", Score: 0.1, TS: 1700000000})
	if err != nil {
		return nil, err
	}
	frame, payload, err := client.ParseFrame(record)
	fmt.Printf("   The record carries schema ID %d and %d bytes of data.\n", frame.ID, len(payload))
	return record, err
}

func judgeCandidates(ctx context.Context, registry *client.Client) error {
	if err := errors.Join(
		judge[UserBehavior](ctx, registry, "No change"),
		judge[WithChannel](ctx, registry, "Add channel with a default"),
		judge[WithFloatScore](ctx, registry, "Make score a float"),
	); err != nil {
		return err
	}
	_, err := client.NewSerde[WithFloatScore](ctx, registry, subject, sameRecord)
	if client.Code(err) != api.IncompatibleSchema {
		return errors.Join(errors.New("the registry did not refuse the float"), err)
	}
	fmt.Println("   A producer that tries it anyway cannot start.")
	return nil
}

// judge asks what `registryd check` asks.
func judge[T any](ctx context.Context, registry *client.Client, edit string) error {
	next, err := client.SchemaOf[T](sameRecord)
	if err != nil {
		return err
	}
	answer, err := registry.Check(ctx, api.Batch{Schemas: []api.BatchItem{{Subject: subject, Schema: api.Schema{Text: next.Text()}}}})
	if err != nil {
		return err
	}
	result := answer.Results[0]
	fmt.Printf("   %s: %s\n", edit, result.Verdict)
	for _, comparison := range result.Comparisons {
		for _, change := range comparison.Breaks() {
			if comparison.Enforced {
				fmt.Printf("     %s (%s, %s to %s)\n", change.Path, change.Kind, change.Old, change.New)
			}
		}
	}
	return nil
}

func consume(ctx context.Context, registry *client.Client, record []byte) error {
	behaviors, err := client.NewDecoder[WithChannel](registry, sameRecord)
	if err != nil {
		return err
	}
	var behavior WithChannel
	if err := behaviors.Decode(ctx, record, &behavior); err != nil {
		return err
	}
	fmt.Printf("   %+v\n", behavior)
	return nil
}
