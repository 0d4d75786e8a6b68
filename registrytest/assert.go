package registrytest

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/registryd/registryd/client"
	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
)

// AssertVerdict fails the test if the records of the Avro schema in a file get a worse verdict than
// allowed under the Go type T. With report.MigrationRequired, it fails for just the edits of T that a
// BACKWARD subject would refuse. It needs no registry; options are those of T's serde.
//
// If the file does not exist, the failure shows T's schema, to be saved there.
func AssertVerdict[T any](t testing.TB, file string, allowed report.Verdict, options ...client.SerdeOption) {
	t.Helper()
	current, err := client.SchemaOf[T](options...)
	if err != nil {
		t.Fatalf("registrytest: %v", err)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatalf("registrytest: %v\nThe schema of %v is now:\n%s", err, reflect.TypeFor[T](), current.Text())
	}
	saved, err := avro.Parse(string(text), schema.Options{})
	if err != nil {
		t.Fatalf("registrytest: %s: %v", file, err)
	}
	if result := compat.Compare(saved, current.(*avro.Schema), report.Options{}); result.Verdict > allowed {
		t.Errorf("registrytest: %v is %v for the records of %s:%s", reflect.TypeFor[T](), result.Verdict, file, describe(result, allowed))
	}
}

func describe(result report.Report, allowed report.Verdict) string {
	var text strings.Builder
	for _, change := range result.Changes {
		if change.Verdict > allowed {
			fmt.Fprintf(&text, "\n  %s: %s", change.Path, change.Message)
			if change.Fix != "" {
				fmt.Fprintf(&text, "\n    fix: %s", change.Fix)
			}
		}
	}
	return text.String()
}
