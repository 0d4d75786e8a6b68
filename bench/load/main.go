// Command load gives registries on loopback the same work, in turn, and prints how many requests a second each serves.
//
//	go run ./bench/load [flags] URL [URL...]
//
// Any registry with Confluent's API will do. It is left full of junk, so use a throw-away one.
// A URL's password is sent as a bearer token. The target "bare" is an echo handler that
// returns fixed bytes: the most that this HTTP stack can do on this machine.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/registryd/registryd/internal/load"
	"github.com/registryd/registryd/schema"
)

var (
	format      = flag.String("format", "avro", "avro, protobuf or json")
	subjects    = flag.Int("subjects", 100, "subjects to seed")
	versions    = flag.Int("versions", 10, "versions in each subject")
	fields      = flag.Int("fields", 20, "fields in a subject's first version")
	connections = flag.Int("connections", 16, "concurrent connections")
	duration    = flag.Duration("duration", 2*time.Second, "length of one run")
	rounds      = flag.Int("rounds", 3, "runs of each workload; the median is printed")
	only        = flag.String("only", "", "comma-separated workloads, instead of all")
)

func main() {
	log.SetFlags(0)
	if os.Getenv(bareVariable) != "" {
		log.Fatal(serveBare())
	}
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(urls []string) error {
	plan := plan{schema.Type(strings.ToUpper(*format)), *subjects, *versions, *fields, fmt.Sprint("load", time.Now().UnixMilli())}
	if len(urls) == 0 || !slices.Contains([]schema.Type{schema.Avro, schema.Protobuf, schema.JSON}, plan.format) {
		return fmt.Errorf("usage: load [-format avro|protobuf|json] [flags] TARGET, where each of one or more targets is a URL or %q", bareTarget)
	}
	targets, work := make([]load.Target, len(urls)), make([][]workload, len(urls))
	for i, url := range urls {
		var err error
		if url == bareTarget {
			var stop func()
			if targets[i], stop, err = startBare(); err == nil {
				defer stop()
			}
		} else {
			targets[i], err = load.ParseTarget(url)
		}
		if err == nil {
			work[i], err = plan.seed(targets[i])
		}
		if err != nil {
			return err
		}
	}
	for w, named := range work[0] {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), named.name) {
			continue
		}
		results := make([][]load.Result, len(targets))
		for range *rounds {
			for i, target := range targets {
				result, err := target.Run(work[i][w].requests, *connections, *duration)
				if err != nil {
					return err
				}
				results[i] = append(results[i], result)
			}
		}
		printRow(named.name, results)
	}
	return nil
}

// printRow shows each target's median run, and the first target's speed as a multiple of it.
func printRow(name string, results [][]load.Result) {
	fmt.Printf("%-12s", name)
	var first float64
	for i, runs := range results {
		slices.SortFunc(runs, func(a, b load.Result) int { return cmp.Compare(a.PerSecond, b.PerSecond) })
		median, errors := runs[len(runs)/2], 0
		for _, run := range runs {
			errors += run.Errors
		}
		fmt.Printf(" | %7.0f/s p99 %6.1f ms %d errors", median.PerSecond, median.P99.Seconds()*1000, errors)
		if i == 0 {
			first = median.PerSecond
		} else {
			fmt.Printf(" %6.2fx", first/median.PerSecond)
		}
	}
	fmt.Println()
}
