package large

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/internal/load"
	"github.com/registryd/registryd/internal/pgtest"
	"github.com/registryd/registryd/schema"
)

// BenchmarkMove runs the import and export commands on 100,000 versions. An import includes its verification.
func BenchmarkMove(b *testing.B) {
	const subjects, versions = 10_000, 10
	lines := []api.ExportLine{{Header: &api.ExportHeader{Format: api.ExportFormat}}}
	for n := range subjects * versions {
		s := load.Version(schema.Avro, fmt.Sprint("R", n/versions), 20, 1+n%versions)
		version := api.Version{Subject: fmt.Sprint("topic-", n/versions), Version: 1 + n%versions, ID: n + 1, Schema: s}
		lines = append(lines, api.ExportLine{Version: &api.StoredVersion{Version: version}})
	}
	var export bytes.Buffer
	for _, line := range append(lines, api.ExportLine{End: &api.ExportEnd{Lines: len(lines) - 1}}) {
		if err := json.NewEncoder(&export).Encode(line); err != nil {
			b.Fatal(err)
		}
	}
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "in.jsonl"), export.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	for name, create := range map[string]func() string{
		"sqlite":   func() string { return filepath.Join(b.TempDir(), "registryd.db") },
		"postgres": func() string { return pgtest.Start(b).URL },
	} {
		var filled *bintest.Node
		outer := b
		b.Run(name+"/import", func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				filled = bintest.Serve(outer, create())
				b.StartTimer()
				filled.Command(dir).Run(b, "import", "in.jsonl").Want(0)
			}
		})
		b.Run(name+"/export", func(b *testing.B) {
			for b.Loop() {
				filled.Command(dir).Run(b, "export", filepath.Join(b.TempDir(), "out.jsonl")).Want(0)
			}
		})
	}
}

// BenchmarkColdClient times a new client's first record: connecting, fetching the ID, planning and decoding.
func BenchmarkColdClient(b *testing.B) {
	type Order struct {
		ID    int64    `avro:"id"`
		Items []string `avro:"items"`
		Note  *string  `avro:"note"`
	}
	node := bintest.Serve(b, pgtest.Start(b).URL)
	connect := func() *client.Client {
		registry, err := client.New(node.URL)
		if err != nil {
			b.Fatal(err)
		}
		return registry
	}
	orders, err := client.NewSerde[Order](b.Context(), connect(), "orders-value")
	if err != nil {
		b.Fatal(err)
	}
	record, err := orders.Append(nil, &Order{ID: 1, Items: []string{"a"}})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		decoder, err := client.NewDecoder[Order](connect())
		if err == nil {
			err = decoder.Decode(b.Context(), record, new(Order))
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
