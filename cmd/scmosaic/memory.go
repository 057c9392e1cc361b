package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap is mostly large arrays of numbers, which cost the collector nothing to mark. So
// garbage gets a bounded allowance, where Go would let it grow as large as the live data.
const (
	leastGarbage   = 64 << 20
	mostGarbage    = 160 << 20
	leastGCPercent = 8
	smallestHeap   = 4 << 20 // the runtime's own floor, which it scales by the percentage too
)

// boundGarbage sets the collector's goal from the live data, now and after every collection.
func boundGarbage(struct{}) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	live := max(samples[0].Value.Uint64(), smallestHeap)
	debug.SetGCPercent(max(int(100*min(max(live, leastGarbage), mostGarbage)/live), leastGCPercent))
	runtime.AddCleanup(new(*byte), boundGarbage, struct{}{})
}
