package model

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/align"
	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/names"
)

const (
	// gainSample is the number of a new matrix's cells from which its gain is estimated.
	gainSample int = 4000
	// fewFamiliar is the share of familiar cells below which they may be mistakes, and do not move their batch.
	fewFamiliar float32 = 0.1
)

// Reference is a finished model and a sample of its cells, among which new batches can be placed.
type Reference struct {
	model *Model
	// size is the number of all its cells.
	size        int
	cells       *mosaic.Mosaic
	projections []*linalg.Dense
	// corrected holds the sample's points in each view and, last, in the joint space.
	corrected []*linalg.Dense
}

// Refer returns the model as a reference. The mosaic is that of the fit, and must stay open.
func (md *Model) Refer(ctx context.Context, m *mosaic.Mosaic, options Options) (_ *Reference, err error) {
	cells := sampleCells(m, options.Seed)
	r := &Reference{model: md, size: m.Len(), cells: m.Take(cells), corrected: make([]*linalg.Dense, len(md.Views)+1)}
	if r.projections, err = md.recall(ctx, m, cells, r.cells); err != nil {
		return nil, err
	}
	if options.Flagged != nil {
		options.Flagged = linalg.Pick(options.Flagged, cells)
	}
	// Learning again, with the corrections that were learnt before, shows the points at each step.
	return r, md.learn(ctx, r.cells, r.projections, options, func(_ context.Context, view int, pieces []align.Piece) (*align.Correction, error) {
		r.corrected[view] = stackCorrected(md.correction(view), pieces)
		return md.correction(view), nil
	})
}

// sampleCells draws as many rising cells as an alignment is learnt on.
func sampleCells(m *mosaic.Mosaic, seed uint64) []int32 {
	return slices.Concat(share(cellsByBatch(m), alignCells+alignBatchCells*len(m.Batches), seed)...)
}

// stackCorrected returns nil if there are no pieces.
func stackCorrected(c *align.Correction, pieces []align.Piece) *linalg.Dense {
	if len(pieces) == 0 {
		return nil
	}
	parts := make([]*linalg.Dense, len(pieces))
	for i, p := range pieces {
		parts[i] = corrected(c, p.Batch, p.Points)
	}
	return linalg.Stack(parts...)
}

// correction returns that of a view or, for the number of views, that of the joint points.
func (md *Model) correction(view int) *align.Correction {
	if view == len(md.Views) {
		return md.Alignment
	}
	return md.Views[view].Alignment
}

// Mapping places new cells in the space of a reference.
type Mapping struct {
	Embedding
	// Novelty is above 1 for the cells that are unlike any of the reference.
	Novelty []float32
}

// Map places the cells of m, which has the modalities and features of the reference's mosaic.
func (r *Reference) Map(ctx context.Context, m *mosaic.Mosaic, options Options) (*Mapping, error) {
	if err := r.model.checkPlaceable(m); err != nil {
		return nil, err
	}
	projections, err := r.model.projectAll(ctx, m, func(v *View, matrix *mosaic.Matrix) (Sample, error) {
		return v.stranger(ctx, m, matrix)
	})
	if err != nil {
		return nil, err
	}
	novelty, err := r.novelty(ctx, m, projections, options.Seed)
	if err != nil {
		return nil, err
	}
	md, err := r.admit(ctx, m, projections, novelty, options)
	if err != nil {
		return nil, err
	}
	points, err := md.place(ctx, m, projections)
	if err != nil {
		return nil, err
	}
	return &Mapping{Embedding{Points: points, Factors: md.Simplex.Weights(points)}, novelty}, nil
}

// checkPlaceable refuses a matrix of a fitted modality that has none of its features, and a batch with no such matrix.
func (md *Model) checkPlaceable(m *mosaic.Mosaic) error {
	for batch, span := range m.Batches {
		slots, _ := md.slots(m, batch)
		if len(slots) == 0 {
			return fault.Inputf("batch %q has no modality that the reference was fitted on, such as %s", span.Name, md.Views[0].Modality)
		}
		for _, s := range slots {
			if v := md.Views[s.view]; !slices.Contains(linalg.Pick(s.matrix.Measured, v.Features), true) {
				return fault.Inputf("batch %q has none of the %s features that the reference was fitted on, such as %s",
					span.Name, v.Modality, names.Examples(v.Names))
			}
		}
	}
	return nil
}

// stranger returns the sample of a matrix that took no part in the view's fit.
func (v *View) stranger(ctx context.Context, m *mosaic.Mosaic, matrix *mosaic.Matrix) (Sample, error) {
	measured, err := v.measureCells(ctx, m, matrix.Modality, share([][]int32{matrix.Cells}, gainSample, 0)[0])
	if err != nil {
		return Sample{}, err
	}
	return Sample{Gain: v.gain(measured[0])}, nil
}

// admit returns a copy of the model with corrections for the new batches. Novel
// cells do not steer them, and a batch that has hardly any others is not moved.
func (r *Reference) admit(ctx context.Context, m *mosaic.Mosaic, projections []*linalg.Dense, novelty []float32, options Options) (*Model, error) {
	md := *r.model
	md.Views = make([]*View, len(md.Views))
	for i, v := range r.model.Views {
		md.Views[i] = new(*v)
	}
	flagged, alien := make([]bool, m.Len()), make([]bool, len(m.Batches))
	for batch, span := range m.Batches {
		familiar := 0
		for cell := span.First; cell < span.End; cell++ {
			if flagged[cell] = novelty[cell] > 1 || options.Flagged != nil && options.Flagged[cell]; !flagged[cell] {
				familiar++
			}
		}
		alien[batch] = float32(familiar) < fewFamiliar*float32(span.End-span.First)
	}
	options.Flagged = flagged
	return &md, md.learn(ctx, m, projections, options, func(ctx context.Context, view int, pieces []align.Piece) (*align.Correction, error) {
		pieces = slices.DeleteFunc(pieces, func(p align.Piece) bool { return alien[p.Batch] })
		if len(pieces) == 0 || r.corrected[view] == nil {
			return r.model.correction(view).Unmoved(len(m.Batches)), nil
		}
		return align.Admit(ctx, pieces, len(m.Batches), r.corrected[view], r.model.correction(view), options.Seed)
	})
}
