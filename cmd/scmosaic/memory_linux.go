package main

import (
	"runtime"
	"syscall"
)

// hugeHeap is the part of the heap that gets huge pages: all that a small study uses.
const hugeHeap = 256 << 20

// Many systems give huge pages only on request, and Go makes none. A short run then spends a
// tenth of its time on page faults. The request outlasts this array, whose place the heap reuses.
func init() {
	_ = syscall.Madvise(make([]byte, hugeHeap), syscall.MADV_HUGEPAGE) // It is only advice.
	runtime.GC()
}
