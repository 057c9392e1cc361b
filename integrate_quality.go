package scmosaic

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/quality"
)

// assess judges the cells of all batches, and drops the flagged ones if the user asked for that.
func (job *integration) assess(ctx context.Context) error {
	measures, err := forBatches(ctx, "quality", job.mosaic, func(batch int) (*frame.Frame, error) {
		return quality.Assess(ctx, job.mosaic, batch, job.options.Seed)
	})
	if err != nil {
		return err
	}
	if job.options.DropFlagged {
		if err := job.dropFlagged(ctx, measures); err != nil {
			return err
		}
	}
	job.addQuality(ctx, measures)
	return nil
}

// dropFlagged rewrites the counts without the flagged cells, and loads them afresh.
func (job *integration) dropFlagged(ctx context.Context, measures []*frame.Frame) error {
	if err := job.mosaic.Close(); err != nil {
		return err
	}
	_, err := forBatches(ctx, "drop", job.mosaic, func(batch int) (any, error) {
		return nil, mosaic.Drop(ctx, job.out.Dir(), batch, quality.Flagged(measures[batch]))
	})
	if err != nil {
		return err
	}
	kept, err := mosaic.Load(ctx, job.out.Dir())
	if err == nil {
		*job.mosaic = *kept
	}
	return err
}

// addQuality puts the batches' measures, which cover any dropped cells too, in the table of cells.
func (job *integration) addQuality(ctx context.Context, batches []*frame.Frame) {
	measures := quality.Join(batches)
	if job.options.DropFlagged {
		progress.Notef(ctx, "Dropped %s.", quality.Summary(measures))
		flagged := quality.Flagged(measures)
		measures = measures.Take(slices.DeleteFunc(linalg.Sequence(len(flagged)), func(cell int32) bool { return flagged[cell] }))
	} else {
		progress.Notef(ctx, "Flagged %s. They stay in the result, but do not steer the fit.", quality.Summary(measures))
	}
	for _, column := range measures.Columns {
		job.mosaic.Cells.Set(column)
	}
}
