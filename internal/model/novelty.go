package model

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/novelty"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// novelty scores how unlike the reference each new cell is, in the modality where it is most so.
//
// A reference without some cell type has no factor for it, so distances in its own space would miss that
// type. The new batches are therefore factorised too, and all cells are described by both sets of factors.
func (r *Reference) novelty(ctx context.Context, m *mosaic.Mosaic, projections []*linalg.Dense, seed uint64) ([]float32, error) {
	highest, outside := make([]float32, m.Len()), slices.Repeat([]bool{true}, m.Len())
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
		scores, err := novelty.Score(ctx, novelty.Reference{Batches: known, Cells: r.size}, unknown, seed)
		if err != nil {
			return nil, err
		}
		for i, matrix := range matrices {
			for row, cell := range matrix.Cells {
				highest[cell] = max(highest[cell], scores[i][row])
			}
		}
	}
	return highest, nil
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
