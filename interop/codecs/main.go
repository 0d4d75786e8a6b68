// Command codecs times the client's serdes beside other libraries and prints the ratios as Markdown.
//
//	go run ./codecs
//
// Cases take turns in short rounds on one thread, and are timed in CPU time, the collector's included.
// The same cases are Go benchmarks: go test -bench . ./codecs
package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// comparison is one of our paths against the fastest of some others at the same job.
type comparison struct {
	path
	against []string
	target  string
}

var (
	libraries   = []string{"hamba-held", "hamba-marshal", "twmb", "franz-go", "confluent"}
	marshal     = []string{"hamba-marshal"}
	comparisons = []comparison{
		{path{encode, "generated"}, libraries, "2"},
		{path{decodeNew, "generated"}, libraries, "1 / 2 / 2"},
		{path{decodeReuse, "generated"}, libraries, "1 / 2.5 / 2.5"},
		{path{decodeReuse, "borrowing"}, libraries, "1 / 4 / 4"},
		{path{decodeOlder, "generated"}, libraries, "- / 2 / 2"},
		{path{encode, "plain"}, marshal, "0.77"},
		{path{decodeNew, "plain"}, marshal, "0.77"},
		{path{decodeReuse, "plain"}, marshal, "0.77"},
		{path{encode, "protoserde"}, []string{"bare-protobuf"}, "- / 0.91 / 0.91"},
		{path{decodeNew, "protoserde"}, []string{"bare-protobuf"}, "- / 0.91 / 0.91"},
	}
)

// result is the cost of doing a job once.
type result struct{ nanoseconds, allocations float64 }

func main() {
	rounds := flag.Int("rounds", 9, "how often each case is timed; the median counts")
	slice := flag.Duration("slice", 100*time.Millisecond, "how long a case runs in each round; it should span several collections")
	flag.Parse()

	s := newSuite()
	defer s.close()
	runtime.GOMAXPROCS(1)
	results := measure(s.cases, *rounds, *slice)
	fmt.Printf("%s, one thread, %d MiB of heap ballast, median of %d rounds.\n", runtime.Version(), len(ballast)>>20, *rounds)
	printRatios(results)
	printTimes(s.cases, results)
	printHeader("Bytes")
	for _, encoding := range slices.Sorted(maps.Keys(s.sizes)) {
		printRow(func(record string) string { return fmt.Sprint(s.sizes[encoding][record]) }, encoding)
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func nanosecondsEach(c timed, times int) float64 {
	start := cpuTime()
	for range times {
		must(0, c.run())
	}
	return float64(cpuTime()-start) / float64(times)
}

func measure(cases []timed, rounds int, slice time.Duration) map[path]map[string]result {
	times, samples := make([]int, len(cases)), make([][]float64, len(cases))
	for i, c := range cases {
		times[i] = 1 + int(float64(slice)/max(nanosecondsEach(c, 1000), 10))
	}
	for range rounds {
		for _, i := range rand.Perm(len(cases)) {
			samples[i] = append(samples[i], nanosecondsEach(cases[i], times[i]))
		}
	}
	results := map[path]map[string]result{}
	for i, c := range cases {
		if results[c.path] == nil {
			results[c.path] = map[string]result{}
		}
		slices.Sort(samples[i])
		results[c.path][c.record] = result{samples[i][rounds/2], testing.AllocsPerRun(100, func() { must(0, c.run()) })}
	}
	return results
}

func printHeader(labels ...string) {
	fmt.Println()
	printRow(func(record string) string { return record }, labels...)
	fmt.Println(strings.Repeat("|---", len(labels)+len(recordNames)) + "|")
}

func printRow(cell func(record string) string, labels ...string) {
	for _, record := range recordNames {
		labels = append(labels, cell(record))
	}
	fmt.Println("| " + strings.Join(labels, " | ") + " |")
}

func printRatios(results map[path]map[string]result) {
	printHeader("Times as fast", "Ours", "Against the fastest of", "Target")
	for _, c := range comparisons {
		printRow(func(record string) string {
			var others []float64
			for _, library := range c.against {
				if other, ok := results[path{c.job, library}][record]; ok {
					others = append(others, other.nanoseconds)
				}
			}
			return fmt.Sprintf("%.2f", slices.Min(others)/results[c.path][record].nanoseconds)
		}, c.job, c.library, strings.Join(c.against, ", "), c.target)
	}
}

func printTimes(cases []timed, results map[path]map[string]result) {
	printHeader("Nanoseconds (allocations)", "Library")
	for _, job := range []string{encode, decodeNew, decodeReuse, decodeOlder} {
		for _, c := range cases {
			if c.job == job && c.record == recordNames[0] {
				printRow(func(record string) string {
					r := results[c.path][record]
					return fmt.Sprintf("%.0f (%.0f)", r.nanoseconds, r.allocations)
				}, job, c.library)
			}
		}
	}
}
