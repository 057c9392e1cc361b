package model

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Place returns the points of some cells of m, the mosaic of the fit, from what
// part holds of them. Part is m.Take(cells), less any matrices or features that
// the caller hides; a cell with nothing left stays at the origin.
func (md *Model) Place(ctx context.Context, m *mosaic.Mosaic, cells []int32, part *mosaic.Mosaic) (*linalg.Dense, error) {
	projections, err := md.recall(ctx, m, cells, part)
	if err != nil {
		return nil, err
	}
	return md.place(ctx, part, projections)
}

// recall is [Model.Project] for all batches of a part of the fitted mosaic.
func (md *Model) recall(ctx context.Context, m *mosaic.Mosaic, cells []int32, part *mosaic.Mosaic) ([]*linalg.Dense, error) {
	return md.projectAll(ctx, part, func(v *View, taken *mosaic.Matrix) (Sample, error) {
		whole := m.Matrices[slices.IndexFunc(m.Matrices, func(x *mosaic.Matrix) bool {
			return x.Batch == taken.Batch && x.Modality == taken.Modality
		})]
		sample := v.sampleOf(m.Batches[taken.Batch].Name)
		// among returns which of some rows of the whole matrix were taken, and their rows in the part.
		kept := linalg.Pick(cells, taken.Cells)
		among := func(rows []int32) (which, renumbered []int32) {
			for i, row := range rows {
				if at, found := slices.BinarySearch(kept, whole.Cells[row]); found {
					which, renumbered = append(which, int32(i)), append(renumbered, int32(at))
				}
			}
			return which, renumbered
		}
		_, sample.Rows = among(sample.Rows)
		sample.Echoes = slices.Clone(sample.Echoes)
		for i, echo := range sample.Echoes {
			which, rows := among(echo.Rows)
			sample.Echoes[i] = Echo{echo.Lesson, rows, echo.Scores.Take(which)}
		}
		return sample, nil
	})
}

func (md *Model) projectAll(ctx context.Context, m *mosaic.Mosaic, sampleOf func(*View, *mosaic.Matrix) (Sample, error)) ([]*linalg.Dense, error) {
	projections := make([]*linalg.Dense, len(m.Batches))
	return projections, parallel.Try(ctx, len(projections), func(_, batch int) (err error) {
		projections[batch], err = md.project(ctx, m, batch, sampleOf)
		return err
	})
}

func (v *View) sampleOf(batch string) Sample {
	return v.Samples[slices.IndexFunc(v.Samples, func(s Sample) bool { return s.Batch == batch })]
}

// Describes reports whether md is a finished model of m, as far as names tell.
func (md *Model) Describes(m *mosaic.Mosaic) bool {
	same := md.Simplex != nil && slices.EqualFunc(md.Batches, m.Batches, func(name string, batch mosaic.Batch) bool { return name == batch.Name })
	return same && !slices.ContainsFunc(md.Views, func(v *View) bool { return !v.describes(m) })
}

func (v *View) describes(m *mosaic.Mosaic) bool {
	modality := m.ModalityIndex(v.Modality)
	if modality < 0 {
		return false
	}
	features := m.Modalities[modality].Features
	return slices.EqualFunc(v.Features, v.Names, func(column int32, name string) bool {
		return int(column) < len(features) && features[column] == name
	}) && slices.EqualFunc(v.Samples, m.OfModality(modality), func(s Sample, matrix *mosaic.Matrix) bool {
		return s.Batch == m.Batches[matrix.Batch].Name && (len(s.Rows) == 0 || int(slices.Max(s.Rows)) < len(matrix.Cells))
	})
}
