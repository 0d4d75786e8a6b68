//go:build linux

// Package scale measures the built binary on a registry of a million versions:
//
//	go test -run '^$' -bench . -benchtime 1x -timeout 30m ./bench/scale
//
// It takes a few minutes and about 4 GB of disk.
package scale

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/internal/load"
	"github.com/registryd/registryd/internal/pgtest"
)

const (
	// workingSet is the number of subjects that are read, which is all that the small registry has.
	workingSet = 100
	rounds     = 5
)

var subjects = flag.Int("subjects", 100_000, "the subjects of the large registry, each with 10 versions")

// registry is a seeded database and its node.
type registry struct {
	*bintest.Node
	subjects int
}

// start returns a node and the time that it took to give its first answer.
func start(b *testing.B, database string) (*bintest.Node, time.Duration) {
	bintest.Path(b)
	began := time.Now()
	node := bintest.Serve(b, database)
	if _, err := (load.Target{Address: node.Addr}).Call(get("/config")); err != nil {
		b.Fatal(err)
	}
	return node, time.Since(began)
}

// megabytes reads one of the kernel's figures for a node: VmRSS is resident now, and VmHWM at the most.
func megabytes(b *testing.B, node *bintest.Node, figure string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", node.PID()))
	if err != nil {
		b.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(status), figure+":")
	var kibibytes float64
	if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
		b.Fatal(err)
	}
	return kibibytes * 1024 / 1e6
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkEmpty starts nodes on new databases, so the time includes the migration.
func BenchmarkEmpty(b *testing.B) {
	for _, database := range []struct {
		name   string
		create func(*testing.B) string
	}{
		{"sqlite", func(b *testing.B) string { return b.TempDir() + "/registryd.db" }},
		{"postgres", func(b *testing.B) string { return pgtest.Start(b).URL }},
	} {
		b.Run(database.name, func(b *testing.B) {
			var ready, idle []float64
			for range rounds {
				node, took := start(b, database.create(b))
				time.Sleep(2 * time.Second)
				ready, idle = append(ready, took.Seconds()*1000), append(idle, megabytes(b, node, "VmRSS"))
				node.Kill()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ready), "ms-to-ready")
			b.ReportMetric(median(idle), "MB-idle")
		})
	}
}

// BenchmarkLarge reports start-up and memory, and each workload beside the same on 1,000 versions.
func BenchmarkLarge(b *testing.B) {
	small, large := registry{subjects: workingSet}, registry{subjects: *subjects}
	smallDatabase, largeDatabase := seed(b, small.subjects), seed(b, large.subjects)
	var ready time.Duration
	small.Node, _ = start(b, smallDatabase)
	large.Node, ready = start(b, largeDatabase)
	b.Run("start", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ready.Seconds(), "s-to-ready")
		b.ReportMetric(megabytes(b, large.Node, "VmRSS"), "MB-resident")
	})
	b.Run("fill-caches", func(b *testing.B) {
		large.fillCaches(b)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(megabytes(b, large.Node, "VmRSS"), "MB-resident")
	})
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			var smallRates, largeRates []float64
			for range rounds {
				smallRates, largeRates = append(smallRates, w.rate(b, small)), append(largeRates, w.rate(b, large))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(smallRates), "small-req/s")
			b.ReportMetric(median(largeRates), "large-req/s")
			b.ReportMetric(median(smallRates)/median(largeRates), "x-slower")
		})
	}
	b.Run("peak", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(megabytes(b, large.Node, "VmHWM"), "MB-resident")
	})
}
