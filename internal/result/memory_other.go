//go:build !unix

package result

import "runtime"

// peakMemory returns the memory that the runtime has obtained, in bytes, which bounds its peak.
func peakMemory() int64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.Sys)
}
