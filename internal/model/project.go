package model

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
)

// Project returns the scores of one batch's cells: those of each of its
// modalities side by side, with zeros for a cell that lacks one.
func (md *Model) Project(ctx context.Context, m *mosaic.Mosaic, batch int) (*linalg.Dense, error) {
	return md.project(ctx, m, batch, func(v *View, _ *mosaic.Matrix) (Sample, error) {
		return v.sampleOf(m.Batches[batch].Name), nil
	})
}

func (md *Model) project(ctx context.Context, m *mosaic.Mosaic, batch int, sampleOf func(*View, *mosaic.Matrix) (Sample, error)) (*linalg.Dense, error) {
	slots, width := md.slots(m, batch)
	scores := linalg.NewDense(m.Batches[batch].End-m.Batches[batch].First, width)
	for _, slot := range slots {
		v := md.Views[slot.view]
		sample, err := sampleOf(v, slot.matrix)
		if err != nil {
			return nil, err
		}
		err = v.project(ctx, m, slot.matrix, sample, func(cell int32) []float32 {
			return scores.Row(int(cell) - m.Batches[batch].First)[slot.lo:slot.hi]
		})
		if err != nil {
			return nil, err
		}
	}
	return scores, nil
}

// slot is the columns of a batch's projection that one of its matrices fills.
type slot struct {
	matrix       *mosaic.Matrix
	view, lo, hi int
}

func (md *Model) slots(m *mosaic.Mosaic, batch int) (slots []slot, width int) {
	for _, matrix := range m.OfBatch(batch) {
		if view := md.view(m.Modalities[matrix.Modality].Name); view >= 0 {
			slots = append(slots, slot{matrix, view, width, width + md.Views[view].width()})
			width += md.Views[view].width()
		}
	}
	return slots, width
}

// width returns the number of a view's scores: its own, then its guide's, then its lessons'.
func (v *View) width() int { return v.firstLesson() + lessonWidth*len(v.Lessons) }

func (v *View) firstLesson() int {
	if v.Guide != nil {
		return 2 * factor.Rank
	}
	return factor.Rank
}

func (v *View) project(ctx context.Context, m *mosaic.Mosaic, matrix *mosaic.Matrix, sample Sample, rowOf func(cell int32) []float32) error {
	projection, offset := v.projection(matrix.Measured, sample.Gain)
	transform, places := normalize.To(m, matrix, v.Depth), linalg.Places(v.Features, len(matrix.Measured))
	err := linalg.Stream(ctx, matrix.Values, func(_, first int, block *linalg.CSR) error {
		transform.Apply(first, block)
		block.KeepColumns(places, len(v.Features))
		scores := linalg.NewDense(block.Rows, projection.Cols)
		linalg.SparseMul(scores, block, projection)
		scores.Shift(-1, offset)
		for i := range scores.Rows {
			copy(rowOf(matrix.Cells[first+i]), scores.Row(i))
		}
		return nil
	}, nil)

	// A fitted cell's own noise is in the loadings. Taking that out makes it comparable with any other cell.
	honest := make([]float32, factor.Rank)
	for k, strength := range v.Strengths {
		honest[k] = 1 - v.Overfit/max(strength, v.Overfit, 1e-20)
	}
	for _, row := range sample.Rows {
		linalg.RowVector(rowOf(matrix.Cells[row])).ScaleColumns(honest)
	}
	for _, echo := range sample.Echoes {
		for i, row := range echo.Rows {
			linalg.Axpy(-1, echo.Scores.Row(i), rowOf(matrix.Cells[row])[v.firstLesson()+lessonWidth*echo.Lesson:][:lessonWidth])
		}
	}
	return err
}

// projection folds scaling and centring into one matrix and offset for the normalised values of the view's features.
// It centres on the mean of all batches, which keeps differences in composition.
func (v *View) projection(measured []bool, gain float32) (*linalg.Dense, []float32) {
	mask := make([]float32, len(v.Features))
	for i, feature := range v.Features {
		if measured[feature] {
			mask[i] = 1
		}
	}
	seen := v.Loadings.Clone().ScaleRows(mask)
	posterior := linalg.Inverse(linalg.Cross(seen, seen).AddDiagonal(v.Prior))
	parts := []*linalg.Dense{linalg.Product(seen, posterior.ScaleColumns(v.Weights))}
	if v.Guide != nil {
		parts = append(parts, v.Guide.Loadings)
	}
	scoring := linalg.Beside(append(parts, v.Lessons...)...)
	means := linalg.RowVector(mask).ScaleColumns(v.Means)
	if profile := v.profile(means.Data); profile != nil {
		scoring.Shift(-1, linalg.Product(linalg.RowVector(profile), scoring).Data)
	}
	offset := linalg.Product(means, scoring.Scale(gain)).Data
	return scoring.ScaleRows(v.Scales), offset
}
