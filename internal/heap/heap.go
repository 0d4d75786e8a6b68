// Package heap paces the garbage collector for a server. Go's default lets the heap double between
// collections, which is needlessly often for a small registry, and twice the memory for a large one.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	leastGrowth = 64 << 20
	mostGrowth  = 192 << 20
	// The limits on the growth in percent of the live heap come first: an idle node stays
	// small, and the cost of collection stays in proportion however large the heap is.
	leastPercent = 33
	mostPercent  = 400
)

// Pace sets how far the heap may grow, anew after each collection. It does nothing if GOGC is set.
func Pace() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

func pace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

func percent(live uint64) int {
	growth := min(max(live, leastGrowth), mostGrowth)
	return int(min(max(100*growth/max(live, 1), leastPercent), mostPercent))
}
