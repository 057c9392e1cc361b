package linalg

import (
	"sync/atomic"

	"github.com/scmosaic/scmosaic/internal/linalg/simd"
)

var sparseMulWork, sparseTMulAddWork atomic.Int64

// SparseWork returns the multiplications that each sparse product has done so far. With a CPU profile they give its rate.
func SparseWork() map[string]int64 {
	return map[string]int64{"SparseMul": sparseMulWork.Load(), "SparseTMulAdd": sparseTMulAddWork.Load()}
}

// PaddedWidth rounds a number of columns up to one that the sparse products accept.
func PaddedWidth(cols int) int { return roundUp(cols, simd.Lanes) }

// SparseMul sets dst to X W. The width of w must be a multiple of 16.
func SparseMul(dst *Dense, x *CSR, w *Dense) {
	mustFit(dst.Rows == x.Rows && x.Cols == w.Rows && dst.Cols == w.Cols)
	sparseMulWork.Add(int64(x.NonZeros()) * int64(w.Cols))
	for i := range x.Rows {
		index, value := x.Row(i)
		simd.Gather(dst.Row(i), index, value, w.Data)
	}
}

// SparseTMulAdd adds Xᵀ C to dst. The width of c must be a multiple of 16.
func SparseTMulAdd(dst *Dense, x *CSR, c *Dense) {
	mustFit(dst.Rows == x.Cols && x.Rows == c.Rows && dst.Cols == c.Cols)
	sparseTMulAddWork.Add(int64(x.NonZeros()) * int64(c.Cols))
	for i := range x.Rows {
		index, value := x.Row(i)
		simd.Scatter(c.Row(i), index, value, dst.Data)
	}
}

func mustFit(shapesAgree bool) {
	if !shapesAgree {
		panic("linalg: shapes do not agree")
	}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
