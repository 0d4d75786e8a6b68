package e2e

import (
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/bintest"
)

type producedBehavior struct {
	UserID   int64   `avro:"userId"`
	Category string  `avro:"category"`
	Score    float64 `avro:"score"`
	TS       int64   `avro:"ts"`
}

func (producedBehavior) AvroName() string { return "shop.UserBehavior" }

type consumedBehavior struct {
	UserID   int64   `avro:"userId"`
	Category string  `avro:"category"`
	Channel  string  `avro:"channel" default:"web"`
	Score    float64 `avro:"score"`
	TS       int64   `avro:"ts"`
}

func (consumedBehavior) AvroName() string { return "shop.UserBehavior" }

// consumerVariable holds a registry's URL and makes the test binary a consumer of the records in its arguments.
const consumerVariable = "E2E_CONSUME_FROM"

func TestMain(m *testing.M) {
	url := os.Getenv(consumerVariable)
	if url == "" {
		os.Exit(m.Run())
	}
	if err := consume(url, os.Args[1:]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func consume(url string, records []string) error {
	registry, err := client.New(url)
	if err != nil {
		return err
	}
	decoder, err := client.NewDecoder[consumedBehavior](registry)
	if err != nil {
		return err
	}
	for _, text := range records {
		record, err := hex.DecodeString(text)
		if err != nil {
			return err
		}
		var behavior consumedBehavior
		if err := decoder.Decode(context.Background(), record, &behavior); err != nil {
			return err
		}
		fmt.Printf("%+v\n", behavior)
	}
	return nil
}

func TestRecordsOutliveTheirSchemaAndTheServer(t *testing.T) {
	t.Parallel()
	const subject = "user-behavior"
	versions := files{
		"same.avsc":     avro("UserBehavior", "userId long", "category string", "score double", "ts long"),
		"added.avsc":    avro("UserBehavior", "userId long", "category string", `channel string "web"`, "score double", "ts long"),
		"removed.avsc":  avro("UserBehavior", "userId long", "score double", "ts long"),
		"narrowed.avsc": avro("UserBehavior", "userId long", "category string", "score float", "ts long"),
	}
	bintest.EachDatabase(t, func(t *testing.T, database string) {
		s := newSiteOn(t, database, versions)

		producer, err := client.NewSerde[producedBehavior](t.Context(), s.registry, subject)
		must(t, err)
		var records []string
		for _, behavior := range []producedBehavior{{1, "books", 0.1, 1000}, {1<<53 + 1, "café", -2.5, 2000}} {
			record, err := producer.Append(nil, &behavior)
			must(t, err)
			equal(t, record[:5], []byte{0, 0, 0, 0, byte(s.latest(t, subject).ID)})
			records = append(records, hex.EncodeToString(record))
		}

		for _, next := range []struct {
			file, verdict string
			code          int
		}{
			{"same.avsc", "compatible", 0},
			{"added.avsc", "migration-required", 0},
			{"removed.avsc", "migration-required", 0},
			{"narrowed.avsc", "incompatible", 1},
		} {
			for _, command := range [][]string{{"diff", "same.avsc", next.file}, {"check", next.file, "--subject", subject}} {
				s.Run(t, command...).Want(next.code, next.verdict)
				answer := s.Run(t, append(command, "--output", "json")...).Want(next.code)
				equal(t, decoded[struct{ Verdict string }](t, answer).Verdict, next.verdict)
			}
		}
		_, err = s.registry.Register(t.Context(), subject, api.Registration{Schema: api.Schema{Text: versions["narrowed.avsc"]}})
		if client.Code(err) != api.IncompatibleSchema || !strings.Contains(err.Error(), "score") {
			t.Fatalf("the server answered the narrowed schema with %v", err)
		}
		equal(t, s.latest(t, subject).Version, 1)

		readInAnotherProcess := func() {
			consumer := exec.Command(os.Args[0], records...)
			consumer.Env = append(consumer.Environ(), consumerVariable+"="+s.node.URL)
			consumer.Stderr = t.Output()
			output, err := consumer.Output()
			equal(t, string(output), "{UserID:1 Category:books Channel:web Score:0.1 TS:1000}\n"+
				"{UserID:9007199254740993 Category:café Channel:web Score:-2.5 TS:2000}\n")
			must(t, err)
		}
		readInAnotherProcess()
		s.node.Restart()
		readInAnotherProcess()

		s.Run(t, "push", "added.avsc", "--subject", subject).Want(0, "new version 2", "ID 2")
	})
}
