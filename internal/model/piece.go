package model

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/align"
	"github.com/scmosaic/scmosaic/internal/bridge"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// pieceCells keeps a piece's temporaries in a core's own cache.
const pieceCells = 512

// piece is some cells of one batch that have the same modalities: the unit of all work on scores.
type piece struct {
	batch int
	// rows are the cells' rows in the batch's projection.
	rows  []int32
	slots []slot
}

// cut divides the given rising cells of each batch into pieces.
func (md *Model) cut(m *mosaic.Mosaic, cells [][]int32) []piece {
	var pieces []piece
	for batch, span := range m.Batches {
		sets := []piece{{batch: batch, rows: make([]int32, len(cells[batch]))}}
		for i, cell := range cells[batch] {
			sets[0].rows[i] = cell - int32(span.First)
		}
		slots, _ := md.slots(m, batch)
		for _, s := range slots {
			has := make([]bool, span.End-span.First)
			for _, cell := range s.matrix.Cells {
				has[int(cell)-span.First] = true
			}
			for i, set := range sets {
				with := slices.DeleteFunc(slices.Clone(set.rows), func(row int32) bool { return !has[row] })
				sets[i].rows = slices.DeleteFunc(set.rows, func(row int32) bool { return has[row] })
				sets = append(sets, piece{batch, with, append(slices.Clone(set.slots), s)})
			}
			sets = slices.DeleteFunc(sets, func(set piece) bool { return len(set.rows) == 0 })
		}
		for _, set := range sets {
			for rows := range slices.Chunk(set.rows, pieceCells) {
				if len(set.slots) > 0 {
					pieces = append(pieces, piece{batch, rows, set.slots})
				}
			}
		}
	}
	return pieces
}

// views returns a piece's scores as they were projected.
func (md *Model) views(p piece, projections []*linalg.Dense) bridge.Views {
	views, scores := make(bridge.Views, len(md.Views)), projections[p.batch].Take(p.rows)
	for _, s := range p.slots {
		views[s.view] = scores.Columns(s.lo, s.hi)
	}
	return views
}

// fitter learns the correction of one view or, for the number of views, of the joint points.
// It returns nil if nothing is to be corrected.
type fitter func(ctx context.Context, view int, pieces []align.Piece) (*align.Correction, error)

// correct aligns the points of the pieces that have any, in place.
func correct(ctx context.Context, fit fitter, view int, pieces []piece, pointsOf func(piece int) **linalg.Dense) (*align.Correction, error) {
	var present []align.Piece
	for i, p := range pieces {
		if points := *pointsOf(i); points != nil {
			present = append(present, align.Piece{Batch: p.batch, Points: points})
		}
	}
	correction, err := fit(ctx, view, present)
	parallel.For(len(pieces), func(i int) { *pointsOf(i) = corrected(correction, pieces[i].batch, *pointsOf(i)) })
	return correction, err
}

func corrected(c *align.Correction, batch int, points *linalg.Dense) *linalg.Dense {
	if c == nil || points == nil {
		return points
	}
	return c.Apply(batch, points)
}
