package linalg

import (
	"context"
	"sync"

	"github.com/scmosaic/scmosaic/internal/parallel"
)

// RowSource is a sparse matrix that may be too large to hold. It is safe for concurrent use.
type RowSource interface {
	// Dims returns the numbers of rows and columns.
	Dims() (rows, cols int)
	// NonZeros returns the number of stored entries, or an upper bound.
	NonZeros() int
	// ReadRows replaces dst with a copy of rows lo to hi, which the caller may change.
	ReadRows(dst *CSR, lo, hi int) error
}

// Dims returns the numbers of rows and columns.
func (m *CSR) Dims() (rows, cols int) { return m.Rows, m.Cols }

// NonZeros returns the number of stored entries.
func (m *CSR) NonZeros() int { return len(m.Index) }

// ReadRows replaces dst with a copy of rows lo to hi.
func (m *CSR) ReadRows(dst *CSR, lo, hi int) error {
	dst.Reset(m.Cols)
	for i := lo; i < hi; i++ {
		dst.AppendRow(m.Row(i))
	}
	return nil
}

// blockEntries is the size of a streamed block: about what a core's own cache holds.
const blockEntries = 1 << 17

// BlockRows returns the number of rows in each block of [Stream].
func BlockRows(src RowSource) int {
	rows, _ := src.Dims()
	return min(max(blockEntries*rows/(src.NonZeros()+1), 16), 4096)
}

// SpareBlocks holds a *CSR for whoever reads rows and soon drops them, so that each pass reuses the memory of the last.
var SpareBlocks = sync.Pool{New: func() any { return new(CSR) }}

// BlockFunc handles the block of a matrix that starts at row first. It may
// change the block, but not keep it. The worker number indexes scratch space.
type BlockFunc func(worker, first int, block *CSR) error

// Stream reads src in blocks that do not depend on the number of threads. It
// calls visit for them concurrently and then inOrder for one block at a time,
// by rising row: the place to add up floating-point sums. Either may be nil.
func Stream(ctx context.Context, src RowSource, visit, inOrder BlockFunc) error {
	rows, _ := src.Dims()
	size := BlockRows(src)
	blocks := make([]*CSR, parallel.Workers())
	for worker := range blocks {
		blocks[worker] = SpareBlocks.Get().(*CSR)
		defer SpareBlocks.Put(blocks[worker])
	}
	var consume func(worker, i int) error
	if inOrder != nil {
		consume = func(worker, i int) error { return inOrder(worker, i*size, blocks[worker]) }
	}
	return parallel.Ordered(ctx, parallel.Count(rows, size), func(worker, i int) error {
		if err := src.ReadRows(blocks[worker], i*size, min((i+1)*size, rows)); err != nil || visit == nil {
			return err
		}
		return visit(worker, i*size, blocks[worker])
	}, consume)
}
