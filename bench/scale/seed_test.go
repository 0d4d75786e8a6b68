//go:build linux

package scale

import (
	"fmt"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/internal/load"
	"github.com/registryd/registryd/internal/pgtest"
	"github.com/registryd/registryd/schema"
)

const (
	versions = 10
	fields   = 16
	// importLines is how many versions one import call carries.
	importLines = 2000
)

func subjectName(subject int) string {
	return fmt.Sprintf("team%02d.events.topic-%06d-value", subject%50, subject)
}

// idOf spreads a subject's IDs over the whole range, as years of use do.
func idOf(subjects, subject, version int) int { return (version-1)*subjects + subject + 1 }

// sample is a version of a subject's record, of 1 to 1.5 KB.
func sample(subject, version int, extra ...string) api.Schema {
	return load.Version(schema.Avro, fmt.Sprint("R", subject), fields, version, extra...)
}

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
			Schema: sample(subject, version),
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
