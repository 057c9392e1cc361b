//go:build unix

package safefile

import (
	"math"

	"golang.org/x/sys/unix"
)

// FreeSpace returns how many bytes can still be written in dir, or the largest number if its disk does not say.
func FreeSpace(dir string) uint64 {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return math.MaxUint64
	}
	return disk.Bavail * uint64(disk.Bsize)
}
