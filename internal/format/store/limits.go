package store

import "fmt"

// Limits on what a file may declare. They lie far above real use, and keep a
// damaged file from asking for endless time or memory.
const (
	MaxDepth    = 64      // nesting of groups, links, types and indexes
	MaxRank     = 32      // axes of an array, as in HDF5
	MaxItemSize = 1 << 24 // bytes in one item
	MaxChunks   = 1 << 28 // chunks in one array
	maxVolume   = 1 << 50 // bytes in one array
)

// MaxDecoded returns the most bytes that a file of the given size may yield in
// one piece, be it a chunk or an array read whole. Deflate reaches 1,032 to 1.
func MaxDecoded(size int64) int { return int(min(128<<20+1100*size, 16<<30)) }

// Volume returns the bytes in an array of the given shape, or an error if the shape is past the limits.
func Volume(shape []int, itemSize int) (int, error) {
	if len(shape) > MaxRank || itemSize < 0 || itemSize > MaxItemSize {
		return 0, fmt.Errorf("%d axes of %d-byte items are past the limits of %d and %d", len(shape), itemSize, MaxRank, MaxItemSize)
	}
	bound := max(itemSize, 1)
	for _, length := range shape {
		if length < 0 || length > maxVolume/bound {
			return 0, fmt.Errorf("shape %v is negative or past the limit of 1 PiB", shape)
		}
		bound *= max(length, 1)
	}
	return product(shape) * itemSize, nil
}

func product(lengths []int) int {
	total := 1
	for _, length := range lengths {
		total *= length
	}
	return total
}

// CouldHold reports whether the node's file could yield so many bytes in one piece.
func (n *Node) CouldHold(bytes int) bool { return bytes <= n.limit }
