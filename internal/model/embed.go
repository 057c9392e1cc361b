package model

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/align"
	"github.com/scmosaic/scmosaic/internal/bridge"
	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Alignment and bridging are learnt on this many cells, and more for each batch.
const (
	alignCells      int = 20_000
	alignBatchCells int = 1000
)

// Embedding places every cell.
type Embedding struct {
	// Points have unit length. Factors are the same points as mixtures of a simplex's corners.
	Points, Factors *linalg.Dense
	Objective       float64
}

// Embed completes the model from the projections of all batches, and places their cells.
func (md *Model) Embed(ctx context.Context, m *mosaic.Mosaic, projections []*linalg.Dense, options Options) (*Embedding, error) {
	fit := func(ctx context.Context, _ int, pieces []align.Piece) (*align.Correction, error) {
		if len(pieces) == 0 || pieces[0].Batch == pieces[len(pieces)-1].Batch {
			return nil, nil
		}
		return align.Fit(ctx, pieces, len(m.Batches), options.Seed)
	}
	if err := md.learn(ctx, m, projections, options, fit); err != nil {
		return nil, err
	}
	points, err := md.place(ctx, m, projections)
	if err != nil {
		return nil, err
	}
	md.Simplex = factor.Enclose(points, factor.Rank+1, options.Seed)
	return &Embedding{points, md.Simplex.Weights(points), md.Objective}, nil
}

// learn fits the alignments on a sample of cells, and the joint space unless the model has one.
func (md *Model) learn(ctx context.Context, m *mosaic.Mosaic, projections []*linalg.Dense, options Options, fit fitter) (err error) {
	cells := cellsByBatch(m)
	for batch := range cells {
		cells[batch] = unflagged(cells[batch], options.Flagged)
	}
	pieces := md.cut(m, share(cells, alignCells+alignBatchCells*len(cells), options.Seed))
	views := make([]bridge.Views, len(pieces))
	parallel.For(len(pieces), func(i int) { views[i] = md.views(pieces[i], projections) })
	err = parallel.Try(ctx, len(md.Views), func(_, view int) (err error) {
		md.Views[view].Alignment, err = correct(ctx, fit, view, pieces, func(i int) **linalg.Dense { return &views[i][view] })
		return err
	})
	if err != nil || len(md.Views) == 1 {
		return err
	}
	if md.Joint == nil {
		pairs, err := md.pair(views, options.Seed)
		if err != nil {
			return err
		}
		md.Joint = bridge.Fit(views, pairs, factor.Rank, options.Seed)
	}
	joint := make([]align.Piece, len(pieces))
	parallel.For(len(pieces), func(i int) { joint[i] = align.Piece{Batch: pieces[i].batch, Points: md.Joint.Apply(views[i])} })
	md.Alignment, err = fit(ctx, len(md.Views), joint)
	return err
}

// place returns the points of all cells.
func (md *Model) place(ctx context.Context, m *mosaic.Mosaic, projections []*linalg.Dense) (*linalg.Dense, error) {
	points, pieces := linalg.NewDense(m.Len(), factor.Rank), md.cut(m, cellsByBatch(m))
	return points, parallel.Try(ctx, len(pieces), func(_, i int) error {
		p := pieces[i]
		views := md.views(p, projections)
		for view, v := range md.Views {
			views[view] = corrected(v.Alignment, p.batch, views[view])
		}
		placed := views[0]
		if md.Joint != nil {
			placed = corrected(md.Alignment, p.batch, md.Joint.Apply(views))
		}
		linalg.NormalizeRows(placed)
		points.Slice(m.Batches[p.batch].First, m.Batches[p.batch].End).Put(p.rows, placed)
		return nil
	})
}

func cellsByBatch(m *mosaic.Mosaic) [][]int32 {
	all, cells := linalg.Sequence(m.Len()), make([][]int32, len(m.Batches))
	for i, batch := range m.Batches {
		cells[i] = slices.Clip(all[batch.First:batch.End])
	}
	return cells
}
