package linalg

import (
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg/simd"
)

// Dot returns the inner product of two vectors of one length.
func Dot(a, b []float32) float32 { return simd.Dot(a, b) }

// SquaredDistance returns |a - b|².
func SquaredDistance(a, b []float32) float32 { return simd.SquaredDistance(a, b) }

// Axpy adds alpha·x to y.
func Axpy(alpha float32, x, y []float32) { simd.Axpy(alpha, x, y) }

// Scale multiplies x by alpha.
func Scale(alpha float32, x []float32) { simd.Scale(alpha, x) }

// Log1p replaces each v by log(1 + scale·v), for finite scale·v above -1.
func Log1p(values []float32, scale float32) { simd.Log1p(values, scale) }

// Exp replaces each v by e to the v. Results below 1e-37 may become zero, and those above 1e38 infinite.
func Exp(values []float32) { simd.Exp(values) }

// NormalizeRows scales each row to unit length. Rows of zeros stay so.
func NormalizeRows(d *Dense) {
	for i := range d.Rows {
		row := d.Row(i)
		if squared := Dot(row, row); squared > 0 {
			Scale(float32(1/math.Sqrt(float64(squared))), row)
		}
	}
}
