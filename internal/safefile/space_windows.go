package safefile

import (
	"math"

	"golang.org/x/sys/windows"
)

// FreeSpace returns how many bytes can still be written in dir, or the largest number if its disk does not say.
func FreeSpace(dir string) uint64 {
	var free uint64
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return math.MaxUint64
	}
	return free
}
