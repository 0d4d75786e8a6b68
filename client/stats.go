package client

import (
	"sync/atomic"
	"unsafe"
)

// Stats counts the work of a client and of all the serdes made from it.
type Stats struct {
	// CacheHits counts the records and lookups whose ID was answered from memory.
	CacheHits uint64
	// Fetches counts the times that the registry was asked for an ID or GUID.
	Fetches uint64
	// Conversions counts the records that were converted or upgraded from another version.
	Conversions uint64
}

// Stats returns the counts so far.
func (c *Client) Stats() Stats {
	stats := Stats{Fetches: c.counters.fetches.Load()}
	for i := range c.counters.stripes {
		s := &c.counters.stripes[i]
		both := s.convertedHits.Load()
		stats.CacheHits += s.hits.Load() + both
		stats.Conversions += s.conversions.Load() + both
	}
	return stats
}

const stripeBits = 7

// counters spreads the per-record counts over cache lines, so that goroutines do not slow each other.
type counters struct {
	fetches atomic.Uint64
	stripes [1 << stripeBits]stripe
}

type stripe struct {
	_                 [104]byte
	hits, conversions atomic.Uint64
	// convertedHits counts as both, for the price of one.
	convertedHits atomic.Uint64
}

// stripe picks by the address of the caller's stack, which differs between goroutines and rarely moves.
func (c *counters) stripe() *stripe {
	const goldenRatio = 0x9E3779B97F4A7C15
	var onStack byte
	return &c.stripes[uint64(uintptr(unsafe.Pointer(&onStack))>>11)*goldenRatio>>(64-stripeBits)]
}
