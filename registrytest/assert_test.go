package registrytest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/registrytest"
)

// recorder takes the failure of a test that is meant to fail.
type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Errorf(format string, args ...any) { r.failure = fmt.Sprintf(format, args...) }

func (r *recorder) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func failureOf[T any](t *testing.T, file string, allowed report.Verdict) string {
	r := &recorder{TB: t}
	var done sync.WaitGroup
	done.Go(func() { registrytest.AssertVerdict[T](r, file, allowed, client.WithName("Order")) })
	done.Wait()
	return r.failure
}

func TestAssertVerdict(t *testing.T) {
	file := filepath.Join(t.TempDir(), "order.avsc")
	// It is saved as an editor on Windows would.
	text := "\ufeff{\"type\":\"record\",\"name\":\"Order\",\r\n\"fields\":[{\"name\":\"Total\",\"type\":\"double\"}]}\r\n"
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	type same struct{ Total float64 }
	type extended struct {
		Total float64
		Note  *string
	}
	type narrowed struct{ Total float32 }
	for _, test := range []struct{ got, want string }{
		{failureOf[same](t, file, report.Compatible), ""},
		{failureOf[extended](t, file, report.MigrationRequired), ""},
		{failureOf[extended](t, file, report.Compatible), "Order.Note"},
		{failureOf[narrowed](t, file, report.MigrationRequired), "fix:"},
		{failureOf[same](t, file+".missing", report.Compatible), `{"type":"record","name":"Order"`},
	} {
		if !strings.Contains(test.got, test.want) || (test.got == "") != (test.want == "") {
			t.Errorf("got the failure %q, want %q", test.got, test.want)
		}
	}
}
