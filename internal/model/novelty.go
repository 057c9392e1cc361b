package model

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/align"
	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// A cell's gap is taken to the mean of gapNeighbours reference cells, and averaged over as many of its own batch.
	gapNeighbours int = 15
	// widestGap is the gap, between points of unit length, at which a cell counts as novel.
	widestGap float32 = 0.5
	// A batch is narrow if its spread on the reference's broadAxes leading factors is below narrowSpread times the usual one.
	broadAxes    int     = 4
	narrowSpread float32 = 0.25
	// fewFamiliar is the share of familiar cells below which they may be mistakes, and do not move their batch.
	fewFamiliar float32 = 0.1
)

// novelty scores how far each new cell's neighbourhood lies from all reference cells, in the modality where that is farthest.
//
// A reference without some cell type has no factor for it, so distance in its own space would miss
// that type. The new batches are therefore factorised too, and both sets of cells are described by both
// sets of factors and aligned. The gap from a new cell to the mean of its nearest reference cells is
// then averaged over its neighbours in its own batch, which cancels noise but not a real difference.
func (r *Reference) novelty(ctx context.Context, m *mosaic.Mosaic, projections []*linalg.Dense, seed uint64) ([]float32, error) {
	novelty, outside := make([]float32, m.Len()), slices.Repeat([]bool{true}, m.Len())
	for _, cell := range sampleCells(m, seed) {
		outside[cell] = false
	}
	for _, v := range r.model.Views {
		modality := m.ModalityIndex(v.Modality)
		matrices := m.OfModality(modality)
		if len(matrices) == 0 {
			continue
		}
		own, err := fitView(ctx, m, modality, nil, Options{Seed: seed, Flagged: outside})
		if err != nil {
			return nil, err
		}
		known, err := r.describe(ctx, r.cells, modality, r.projections, own)
		if err != nil {
			return nil, err
		}
		unknown, err := r.describe(ctx, m, modality, projections, own)
		if err != nil {
			return nil, err
		}
		gaps, err := findGaps(ctx, known, unknown, seed)
		if err != nil {
			return nil, err
		}
		for i, matrix := range matrices {
			for row, cell := range matrix.Cells {
				novelty[cell] = max(novelty[cell], gaps[i][row]/widestGap)
			}
		}
	}
	return novelty, nil
}

// describe returns, for each matrix of a modality, its cells' scores in the reference's view beside those in the new batches' own.
func (r *Reference) describe(ctx context.Context, m *mosaic.Mosaic, modality int, projections []*linalg.Dense, own *View) ([]*linalg.Dense, error) {
	matrices := m.OfModality(modality)
	described := make([]*linalg.Dense, len(matrices))
	return described, parallel.Try(ctx, len(matrices), func(_, i int) (err error) {
		matrix, points := matrices[i], linalg.NewDense(len(matrices[i].Cells), 2*factor.Rank)
		slots, _ := r.model.slots(m, matrix.Batch)
		lo := slots[slices.IndexFunc(slots, func(s slot) bool { return s.matrix == matrix })].lo
		for row, cell := range matrix.Cells {
			copy(points.Row(row), projections[matrix.Batch].Row(int(cell) - m.Batches[matrix.Batch].First)[lo:lo+factor.Rank])
		}
		if described[i] = points; own == nil {
			return nil
		}
		var sample Sample
		if m != r.cells {
			sample = own.sampleOf(m.Batches[matrix.Batch].Name)
		} else if sample, err = own.stranger(ctx, m, matrix); err != nil {
			return err
		}
		return own.project(ctx, m, matrix, sample, func(cell int32) []float32 {
			row, _ := slices.BinarySearch(matrix.Cells, cell)
			return points.Row(row)[factor.Rank:]
		})
	})
}

// findGaps returns the length of each unknown cell's averaged gap. Both lists have the points of a batch in each entry.
func findGaps(ctx context.Context, known, unknown []*linalg.Dense, seed uint64) ([][]float32, error) {
	lengths, rows := make([][]float32, len(unknown)), make([][]int32, len(unknown))
	for i, points := range unknown {
		lengths[i], rows[i] = make([]float32, points.Rows), linalg.Sequence(points.Rows)
	}
	if len(known) == 0 {
		return lengths, nil
	}
	pieces := asPieces(known, 0)
	samples, knownPieces := make([]*linalg.Dense, len(unknown)), len(pieces)
	for i, drawn := range share(rows, alignCells+alignBatchCells*len(unknown), seed) {
		samples[i] = unknown[i].Take(drawn)
	}
	correction, err := align.Fit(ctx, append(pieces, asPieces(samples, len(known))...), len(known)+len(unknown), seed)
	if err != nil {
		return nil, err
	}
	aligned, raw := stackCorrected(correction, pieces[:knownPieces]).Unit(), linalg.Stack(known...).Unit()
	for i, sample := range samples {
		points, reference := correction.Apply(len(known)+i, sample).Unit(), aligned
		// Any offset of a batch of one type could be called a batch effect, so none is.
		if spread(sample) < narrowSpread*spread(known...) {
			points, reference = sample.Unit(), raw
		}
		nearest, err := neighbors.Search(ctx, points, reference, gapNeighbours, seed)
		if err != nil {
			return nil, err
		}
		parallel.For(points.Rows, func(row int) { addMean(-1, nearest, row, reference, points.Row(row)) })
		fellows, err := neighbors.Search(ctx, unknown[i], sample, gapNeighbours, seed)
		if err != nil {
			return nil, err
		}
		parallel.For(fellows.Rows, func(row int) {
			gap := make([]float32, points.Cols)
			addMean(1, fellows, row, points, gap)
			lengths[i][row] = linalg.Pow(linalg.Dot(gap, gap), 0.5)
		})
	}
	return lengths, nil
}

// asPieces cuts the points of batches that are numbered from first.
func asPieces(batches []*linalg.Dense, first int) (pieces []align.Piece) {
	for i, points := range batches {
		for lo := 0; lo < points.Rows; lo += pieceCells {
			pieces = append(pieces, align.Piece{Batch: first + i, Points: points.Slice(lo, min(lo+pieceCells, points.Rows))})
		}
	}
	return pieces
}

// spread returns the variance within batches on the leading factors.
func spread(batches ...*linalg.Dense) float32 {
	var squares, cells float32
	for _, points := range batches {
		leading := points.Columns(0, broadAxes)
		leading.Shift(-1, leading.Mean())
		squares, cells = squares+linalg.Dot(leading.Data, leading.Data), cells+float32(points.Rows)
	}
	return squares / cells
}

// addMean adds alpha times the mean of a query's neighbours among the points to sum.
func addMean(alpha float32, lists *neighbors.Lists, query int, points *linalg.Dense, sum []float32) {
	index, _ := lists.Row(query)
	for _, neighbour := range index {
		linalg.Axpy(alpha/float32(lists.K), points.Row(int(neighbour)), sum)
	}
}
