package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap is mostly large arrays of numbers, which cost the collector nothing to mark. So
// garbage gets a fixed allowance, where Go would let it grow as large as the live data.
const (
	garbageAllowance = 64 << 20
	leastGCPercent   = 8
	smallestHeap     = 4 << 20 // the runtime's own floor, which it scales by the percentage too
)

// boundGarbage sets the collector's goal from the live data, now and after every collection.
func boundGarbage(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(int(100*garbageAllowance/max(live[0].Value.Uint64(), smallestHeap)), leastGCPercent))
	runtime.AddCleanup(new(*byte), boundGarbage, struct{}{})
}
