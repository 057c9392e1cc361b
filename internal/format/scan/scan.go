// Package scan turns every way of storing a matrix into the stream of row
// blocks that [format.Matrix] promises. It is the part that all readers of counts share.
package scan

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Func is the type of [format.Matrix.Scan].
type Func = func(ctx context.Context, scratch string, yield func(block *linalg.CSR) error) error

// ErrUnsupported marks an element that is sound but of no use to us. It is an
// error only where the element is needed.
var ErrUnsupported = errors.New("is stored in a way that scmosaic does not read")

// Tidy puts a block in the one form that all formats share, so that results do
// not depend on the format: columns rise within a row, repeated entries are
// added up as in SciPy, and zeros are left out.
func Tidy(block *linalg.CSR) {
	compact := slices.Contains(block.Value, 0)
	var packed []uint64
	for row := range block.Rows {
		index, value := block.Row(row)
		if len(index) > 1 && index[0] > index[len(index)-1] { // Cell Ranger's order
			slices.Reverse(index)
			slices.Reverse(value)
		}
		if rising(index) {
			continue
		}
		compact, packed = true, packed[:0]
		for i, column := range index {
			packed = append(packed, uint64(column)<<32|uint64(math.Float32bits(value[i])))
		}
		slices.Sort(packed)
		for i, entry := range packed {
			index[i], value[i] = int32(entry>>32), math.Float32frombits(uint32(entry))
		}
	}
	if compact {
		mergeEntries(block)
	}
}

func rising(index []int32) bool {
	last := int32(-1)
	for _, column := range index {
		if column <= last {
			return false
		}
		last = column
	}
	return true
}

// mergeEntries adds up neighbouring entries of one column and drops zeros, in place.
func mergeEntries(block *linalg.CSR) {
	from, to := 0, 0
	for row := range block.Rows {
		for end := block.Ptr[row+1]; from < end; {
			column, sum := block.Index[from], float32(0)
			for ; from < end && block.Index[from] == column; from++ {
				sum += block.Value[from]
			}
			if sum != 0 {
				block.Index[to], block.Value[to] = column, sum
				to++
			}
		}
		block.Ptr[row+1] = to
	}
	block.Index, block.Value = block.Index[:to], block.Value[:to]
}

// resize gives a block its shape and room for its entries, keeping its memory.
func resize(block *linalg.CSR, rows, cols, entries int) {
	*block = linalg.CSR{
		Rows: rows, Cols: cols,
		Ptr: resized(block.Ptr, rows+1), Index: resized(block.Index, entries), Value: resized(block.Value, entries),
	}
}

func resized[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }
