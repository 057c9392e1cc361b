// Package droplet tells cells from empty droplets in a raw matrix of barcodes.
//
// It follows EmptyDrops (Lun et al. 2019, doi:10.1186/s13059-019-1662-y): deep barcodes are
// cells, shallow ones show what the ambient soup is made of, and one in between is a cell if its
// counts are unlike the soup. The test of that has a closed form here, in place of Monte Carlo.
package droplet

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

const (
	// emptyDepth is the number of counts up to which a barcode of a raw matrix is never a cell.
	emptyDepth = 100
	// misreadDepth is the depth under which a barcode is more often a sequencing error than a droplet.
	misreadDepth = 10
)

// curve is the depths of a matrix's barcodes, deepest first.
type curve []float32

func newCurve(depths []float32) curve {
	c := slices.Clone(depths)
	slices.Sort(c)
	slices.Reverse(c)
	return c
}

// atLeast returns the number of barcodes with that depth or more.
func (c curve) atLeast(depth float32) int {
	n, _ := slices.BinarySearchFunc(c, depth, func(d, target float32) int {
		if d >= target {
			return -1
		}
		return 1
	})
	return n
}

// plainCells returns the number n of barcodes that lie within an order of magnitude of the
// 99th percentile of the deepest n. This is Cell Ranger's first guess at the number of cells.
func (c curve) plainCells() int {
	const aggregates = 10 // a few clumps of cells must not set the scale
	for n := 0; ; {
		next := c.atLeast(c[max(n/100, aggregates)] / 10)
		if next <= n {
			return n
		}
		n = next
	}
}

// raw reports whether most barcodes are far shallower than the cells. The deeper the typical
// barcode, the larger that majority must be, so that a mix of small and large cells does not pass.
func (c curve) raw() bool {
	const fewestBarcodes, deepestSoup, contrast = 1000, 500, 8
	if len(c) < fewestBarcodes {
		return false
	}
	cells, typical := c.plainCells(), c[len(c)/2]
	if c[cells/2] < max(contrast*typical, 2*emptyDepth) {
		return false
	}
	return typical <= emptyDepth && 2*cells < len(c) || typical <= deepestSoup && 10*cells < len(c)
}

// IsRaw reports whether barcodes of these depths are mostly empty droplets.
func IsRaw(depths []float32) bool { return newCurve(depths).raw() }

// CallCells marks the rows of a matrix that are cells, given the sum of each row.
// If the matrix is not raw, it marks them all and reads no counts.
func CallCells(ctx context.Context, counts linalg.RowSource, depths []float32) ([]bool, error) {
	c := newCurve(depths)
	if !c.raw() {
		return slices.Repeat([]bool{true}, len(depths)), nil
	}
	cells := c.plainCells()
	sure := c[cells/2] / 2
	typicalEmpty := c[(cells+max(c.atLeast(misreadDepth), cells))/2]
	empty := min(max(emptyDepth, 2*typicalEmpty), sure)

	ambient, err := newSoup(ctx, counts, func(row int) bool { return depths[row] <= empty })
	if err != nil {
		return nil, err
	}
	isCell := make([]bool, len(depths))
	return isCell, linalg.Stream(ctx, counts, func(_, first int, block *linalg.CSR) error {
		for i := range block.Rows {
			depth := depths[first+i]
			isCell[first+i] = depth > sure || depth > empty && ambient.rejects(block.Row(i))
		}
		return nil
	}, nil)
}
