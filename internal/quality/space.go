package quality

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

const (
	// width is the number of coordinates of a cell: principal components, then one for its depth.
	width = 16
	// The components are learnt from sampleCells cells, read in runs, and their most variable features.
	sampleCells      = 768
	sampleRun        = 16
	variableFeatures = 1000
	subspaceRounds   = 3
)

// project returns the centred principal components of every row's shares of its counts.
// It shows each block to also, which saves a second pass over the matrix.
func project(ctx context.Context, x *mosaic.Matrix, rng *rand.Rand, also linalg.BlockFunc) (*linalg.Dense, error) {
	axes, err := principalAxes(x, rng)
	if err != nil {
		return nil, err
	}
	points := linalg.NewDense(len(x.Cells), width)
	err = linalg.Stream(ctx, x.Values, func(worker, first int, block *linalg.CSR) error {
		linalg.SparseMul(points.Slice(first, first+block.Rows), block, axes)
		for row := first; row < first+block.Rows; row++ {
			linalg.Scale(1/depthOf(x, row), points.Row(row))
		}
		return also(worker, first, block)
	}, nil)
	return points.Shift(-1, points.Mean()), err
}

// principalAxes returns a features x width matrix W such that xW/depth gives the leading principal
// components of a cell's counts x; the last column is zero. No logarithm is taken, so a doublet
// lies exactly at the depth-weighted mean of its two cells.
func principalAxes(x *mosaic.Matrix, rng *rand.Rand) (*linalg.Dense, error) {
	sample, err := sampleShares(x)
	if err != nil {
		return nil, err
	}
	features, scales := chooseFeatures(sample)
	axes := linalg.NewDense(sample.Cols, width)
	axes.Put(features, subspace(standardise(sample, features, scales), rng).ScaleRows(scales))
	return axes, nil
}

// sampleShares reads evenly spaced rows and divides each by its sum.
func sampleShares(x *mosaic.Matrix) (*linalg.CSR, error) {
	rows, features := x.Values.Dims()
	var sample, run linalg.CSR
	sample.Reset(features)
	room := min(x.Values.NonZeros(), x.Values.NonZeros()/max(rows, 1)*sampleCells*5/4)
	sample.Index, sample.Value = make([]int32, 0, room), make([]float32, 0, room)
	for first := 0; first < rows; first += max(sampleRun*rows/sampleCells, sampleRun) {
		if err := x.Values.ReadRows(&run, first, min(first+sampleRun, rows)); err != nil {
			return nil, err
		}
		for i := range run.Rows {
			columns, values := run.Row(i)
			linalg.Scale(1/depthOf(x, first+i), values)
			sample.AppendRow(columns, values)
		}
	}
	return &sample, nil
}

// depthOf returns a row's sum, or 1 for an empty row, so that it can divide.
func depthOf(x *mosaic.Matrix, row int) float32 { return cmp.Or(x.Depth[row], 1) }

// chooseFeatures returns the features whose variance is largest for their mean,
// and for each the inverse of its standard deviation.
func chooseFeatures(sample *linalg.CSR) (features []int32, scales []float32) {
	type moments struct {
		mean, variance float32
		cells          int
	}
	const fewestCells, rounding = 3, 1e-3
	all, weight := make([]moments, sample.Cols), 1/float32(sample.Rows)
	for i, feature := range sample.Index {
		f, value := &all[feature], sample.Value[i]
		f.mean += weight * value
		f.variance += weight * value * value
		f.cells++
	}
	for feature := range all {
		f := &all[feature]
		if f.variance -= f.mean * f.mean; f.cells >= fewestCells && f.variance > rounding*f.mean*f.mean {
			features = append(features, int32(feature))
		}
	}
	slices.SortFunc(features, func(a, b int32) int {
		return cmp.Or(cmp.Compare(all[b].variance/all[b].mean, all[a].variance/all[a].mean), cmp.Compare(a, b))
	})
	features = features[:min(len(features), variableFeatures)]
	for _, feature := range features {
		scales = append(scales, float32(1/math.Sqrt(float64(all[feature].variance))))
	}
	return features, scales
}

// standardise returns the given columns, each multiplied by its scale, in the memory of sample.
func standardise(sample *linalg.CSR, features []int32, scales []float32) *linalg.CSR {
	place := linalg.Places(features, sample.Cols)
	scaled := &linalg.CSR{Cols: len(features), Ptr: []int{0}, Index: sample.Index[:0], Value: sample.Value[:0]}
	for row := range sample.Rows {
		columns, values := sample.Row(row)
		for i, column := range columns {
			if to := place[column]; to >= 0 {
				scaled.Add(to, values[i]*scales[to])
			}
		}
		scaled.EndRow()
	}
	return scaled
}

// subspace finds orthonormal leading axes of the centred matrix by subspace iteration.
// Centring the scores is enough, since the columns' means then cancel in the product that follows.
func subspace(x *linalg.CSR, rng *rand.Rand) *linalg.Dense {
	axes, scores := linalg.NewDense(x.Cols, width), linalg.NewDense(x.Rows, width)
	for i := range axes.Data {
		if i%width < width-1 {
			axes.Data[i] = float32(rng.NormFloat64())
		}
	}
	for range subspaceRounds {
		linalg.SparseMul(scores, x, axes)
		clear(axes.Data)
		linalg.SparseTMulAdd(axes, x, scores.Shift(-1, scores.Mean()))
		values, vectors := linalg.Spectrum(linalg.Cross(axes, axes))
		for i, value := range values {
			values[i] = linalg.Pow(value, -0.5)
		}
		axes = linalg.Product(axes, vectors.ScaleColumns(values))
	}
	return axes
}
