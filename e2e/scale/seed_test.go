//go:build linux

package scale

import (
	"fmt"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/internal/pgtest"
)

const (
	versions = 10
	// importLines is how many versions one import call carries.
	importLines = 2000
)

func subjectName(subject int) string {
	return fmt.Sprintf("team%02d.events.topic-%06d-value", subject%50, subject)
}

// idOf spreads a subject's IDs over the whole range, as years of use do.
func idOf(subjects, subject, version int) int { return (version-1)*subjects + subject + 1 }

// schemaText is a record of about 1 KB, to which each version adds an optional field.
func schemaText(name string, version int, extra ...string) string {
	types := []string{`"long"`, `"string"`, `"double"`, `"boolean"`, `{"type":"array","items":"long"}`}
	var fields []string
	for i := range 15 {
		fields = append(fields, fmt.Sprintf(`{"name":"f%d","type":%s,"doc":"field %d"}`, i, types[i%len(types)], i))
	}
	for i := 1; i < version; i++ {
		extra = append(extra, fmt.Sprint("added", i))
	}
	for _, field := range extra {
		fields = append(fields, fmt.Sprintf(`{"name":%q,"type":["null","string"],"default":null}`, field))
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"namespace":"scale","fields":[%s]}`, name, strings.Join(fields, ","))
}

func recordName(subject int) string { return fmt.Sprint("R", subject) }

// seed returns a database on a durable server of its own, filled through the import call.
func seed(b *testing.B, subjects int) string {
	database := pgtest.Start(b, "max_wal_size=2GB").URL
	node := bintest.Serve(b, database)
	defer node.Kill()
	registry, err := client.New(node.URL)
	if err != nil {
		b.Fatal(err)
	}
	var request api.ImportRequest
	for n := range subjects * versions {
		subject, version := n%subjects, 1+n/subjects
		request.Lines = append(request.Lines, api.ExportLine{Version: &api.StoredVersion{Version: api.Version{
			Subject: subjectName(subject), Version: version, ID: idOf(subjects, subject, version),
			Schema: api.Schema{Text: schemaText(recordName(subject), version)},
		}}})
		if len(request.Lines) < importLines && n+1 < subjects*versions {
			continue
		}
		if result, err := registry.Import(b.Context(), request); err != nil || len(result.Conflicts) > 0 {
			b.Fatal(err, result.Conflicts)
		}
		request.Lines = request.Lines[:0]
	}
	// Left to itself, the server would do this in the middle of a measurement.
	pgtest.Execute(b, database, "VACUUM ANALYZE")
	pgtest.Execute(b, database, "CHECKPOINT")
	return database
}
