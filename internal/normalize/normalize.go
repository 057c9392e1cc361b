// Package normalize removes the effect of sequencing depth from counts, keeping them sparse.
//
//	protein          log(1 + x/g), with g = exp(mean log(1 + x)) over the cell's antibodies
//	ATAC             1 where x > 0, over the square root of the cell's relative number of open peaks
//	RNA and others   log(1 + x), after scaling the cell to the typical depth
//
// Values that are already logged or signed pass through.
package normalize

import (
	"context"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// Transform normalises the rows of one matrix.
type Transform struct {
	modality string
	scale    format.Scale
	measured int
	typical  float32
	matrix   *mosaic.Matrix
}

// For returns the transform that brings a matrix to its modality's typical depth.
func For(m *mosaic.Mosaic, matrix *mosaic.Matrix) Transform {
	return To(m, matrix, TypicalDepth(m, matrix.Modality))
}

// To returns the transform that brings a matrix to the given depth.
func To(m *mosaic.Mosaic, matrix *mosaic.Matrix, typical float32) Transform {
	measured := 0
	for _, has := range matrix.Measured {
		if has {
			measured++
		}
	}
	return Transform{m.Modalities[matrix.Modality].Name, matrix.Scale, measured, typical, matrix}
}

// medianSample bounds the work of finding a median depth.
const medianSample = 4096

// TypicalDepth returns the median count of a modality's cells; for ATAC, of their open peaks.
func TypicalDepth(m *mosaic.Mosaic, modality int) float32 {
	var depths []float32
	stride := 1 + m.Len()/medianSample
	for _, matrix := range m.OfModality(modality) {
		for row := 0; row < len(matrix.Cells) && matrix.Scale == format.Counts; row += stride {
			depths = append(depths, depth(m.Modalities[modality].Name, matrix, row))
		}
	}
	if len(depths) == 0 {
		return 1
	}
	slices.Sort(depths)
	return depths[len(depths)/2]
}

// depth returns a row's sum; for ATAC, its number of open peaks.
func depth(modality string, matrix *mosaic.Matrix, row int) float32 {
	if modality == mosaic.ATAC {
		return float32(matrix.Detected[row])
	}
	return matrix.Depth[row]
}

// Apply normalises, in place, the block of the matrix that starts at row first.
func (t Transform) Apply(first int, block *linalg.CSR) {
	for i := range block.Rows {
		_, values := block.Row(i)
		t.Row(first+i, values)
	}
}

// Row normalises, in place, the non-zeros of one row of the matrix. Protein needs all of them.
func (t Transform) Row(row int, values []float32) {
	if t.scale != format.Counts || len(values) == 0 {
		return
	}
	relative := depth(t.modality, t.matrix, row) / t.typical
	switch t.modality {
	case mosaic.ATAC:
		open := float32(1 / math.Sqrt(float64(relative)))
		for i := range values {
			values[i] = open
		}
	case mosaic.Protein:
		linalg.Log1p(values, float32(math.Exp(-sumOfLogs(values)/float64(t.measured))))
	default:
		linalg.Log1p(values, 1/relative)
	}
}

// sumOfLogs returns Σ log(1 + x), with one logarithm for many values.
func sumOfLogs(values []float32) float64 {
	sum, product := 0.0, 1.0
	for _, x := range values {
		if product *= 1 + float64(x); product > 1e250 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return sum + math.Log(product)
}

// Stream is [linalg.Stream] over a matrix's normalised values.
func Stream(ctx context.Context, m *mosaic.Mosaic, matrix *mosaic.Matrix, visit, inOrder linalg.BlockFunc) error {
	transform := For(m, matrix)
	return linalg.Stream(ctx, matrix.Values, func(worker, first int, block *linalg.CSR) error {
		transform.Apply(first, block)
		return visit(worker, first, block)
	}, inOrder)
}
