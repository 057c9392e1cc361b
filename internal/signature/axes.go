package signature

import (
	"context"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/lanczos"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// standardised is A = (X - 1 meansᵀ) diag(scales). Both steps are folded into the products, so X stays sparse.
type standardised struct {
	*sweeper
	means, scales []float32
}

// standardise scales each feature that varies, and that all cells measured, by 1/spread. The others count for nothing.
func standardise(s *sweeper, features []moments, cells int, spread func(moments) float64) standardised {
	a := standardised{s, make([]float32, len(features)), make([]float32, len(features))}
	for i, f := range features {
		if f.varies() && int(f.cells) == cells {
			a.means[i], a.scales[i] = float32(f.mean()), float32(1/spread(f))
		}
	}
	return a
}

// loadings is a dense matrix W made ready for the product A W = X weights - 1 offsetᵀ.
type loadings struct {
	weights *linalg.Dense
	offset  []float32
}

// load prepares w in the memory of weights, which may have more columns.
func (a standardised) load(weights, w *linalg.Dense) loadings {
	for i, scale := range a.scales {
		row := weights.Row(i)
		for j, v := range w.Row(i) {
			row[j] = scale * v
		}
	}
	return loadings{weights, linalg.Product(linalg.RowVector(a.means), weights).Data}
}

func (l loadings) scores(rows *linalg.CSR) *linalg.Dense {
	scores := linalg.NewDense(rows.Rows, l.weights.Cols)
	linalg.SparseMul(scores, rows, l.weights)
	return scores.Shift(-1, l.offset)
}

// eigen returns the leading eigenvalues and eigenvectors of Aᵀ A. The columns of
// A W sum to zero, so the product with Aᵀ needs no centring.
func (a standardised) eigen(ctx context.Context, count int, tolerance float64) ([]float64, *linalg.Dense, error) {
	defer progress.Begin(ctx, "axes", 0).End()
	weights, parts := linalg.NewDense(a.features, lanczos.Width), make([]*linalg.Dense, parallel.Workers())
	return lanczos.Leading(func(dst, w *linalg.Dense) error {
		l := a.load(weights, w)
		err := a.gather(ctx, dst, parts, func(_ []int32, rows *linalg.CSR) *linalg.Dense { return l.scores(rows) })
		dst.ScaleRows(a.scales)
		return err
	}, a.features, count, tolerance)
}

// project returns A V for the rows of s, with each column multiplied by its stretch.
func (a standardised) project(ctx context.Context, s *sweeper, cells int, vectors *linalg.Dense, stretch []float32) (*linalg.Dense, error) {
	points := linalg.NewDense(cells, vectors.Cols)
	l := a.load(linalg.NewDense(vectors.Rows, linalg.PaddedWidth(vectors.Cols)), vectors)
	return points, s.sweep(ctx, func(_ int, cells []int32, rows *linalg.CSR) {
		points.Put(cells, l.scores(rows).Columns(0, points.Cols).ScaleColumns(stretch))
	}, func(int) {})
}

const (
	// axes is the number of axes of the published method.
	axes = 50
	// exact is tight because the spectrum is flat near the last axis, and every axis counts equally.
	exact = 1e-3
)

// Correspondence returns the cells' standard coordinates in the multiple correspondence analysis of a
// modality that they all have, and its singular values after the trivial one. There are none if nothing varies.
//
// With each feature rescaled to x⁺ in [0, 1], of mean μ, the analysis of the table [x⁺, 1 - x⁺] is the SVD of
// (x⁺ - μ) / sqrt(μ (1 - μ) N P), and the coordinates are sqrt(N) times its left singular vectors.
func Correspondence(ctx context.Context, m *mosaic.Mosaic, modality int) (*linalg.Dense, []float64, error) {
	s := newSweeper(m, modality, cachedEntries)
	features, err := s.measure(ctx)
	if err != nil {
		return nil, nil, err
	}
	a := standardise(s, features, m.Len(), func(f moments) float64 {
		return math.Sqrt((f.mean() - float64(f.low)) * (float64(f.high) - f.mean()))
	})
	values, vectors, err := a.eigen(ctx, axes, exact)
	if err != nil || len(values) == 0 {
		return nil, nil, err
	}
	cells, varying := float64(m.Len()), 0.0
	for _, scale := range a.scales {
		if scale > 0 {
			varying++
		}
	}
	stretch := make([]float32, len(values))
	for i, value := range values {
		stretch[i], values[i] = float32(math.Sqrt(cells/value)), math.Sqrt(value/(cells*varying))
	}
	points, err := a.project(ctx, s, m.Len(), vectors, stretch)
	return points, values, err
}

const (
	// components are learnt from at most componentCells cells, up to cellsOfBatch of each
	// batch first, and only roughly, since the last count for little.
	components, componentCells, cellsOfBatch = 32, 30_000, 500
	rough                                    = 0.1
)

// Components returns principal components of a modality that all cells have, at unit length, or nil
// if nothing varies. Correspondence analysis weighs all its axes alike, most of them noise; here an
// axis counts by how far it stands above the last, so that cells of one type lie together.
func Components(ctx context.Context, m *mosaic.Mosaic, modality int) (*linalg.Dense, error) {
	some := m.Take(m.Sample(&frame.Column{Codes: slices.Repeat([]int32{-1}, m.Len())}, componentCells, cellsOfBatch))
	s := newSweeper(some, modality, cachedEntries)
	features, err := s.measure(ctx)
	if err != nil {
		return nil, err
	}
	// Scaling is damped, lest features that few cells show weigh as much as those that carry the variance.
	var total, squares float64
	for _, f := range features {
		if f.varies() {
			total, squares = total+f.variance(), squares+f.variance()*f.variance()
		}
	}
	a := standardise(s, features, some.Len(), func(f moments) float64 { return math.Sqrt(f.variance() + squares/total/2) })
	values, vectors, err := a.eigen(ctx, components, rough)
	if err != nil || len(values) == 0 {
		return nil, err
	}
	noise := 0.0
	if len(values) == components {
		noise = 0.999 * values[components-1]
	}
	stretch := make([]float32, len(values))
	for i, value := range values {
		stretch[i] = float32(math.Pow(value-noise, 0.25) / math.Sqrt(value))
	}
	if some.Len() < m.Len() {
		s = newSweeper(m, modality, 0)
	}
	points, err := a.project(ctx, s, m.Len(), vectors, stretch)
	linalg.NormalizeRows(points)
	return points, err
}
