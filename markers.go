package scmosaic

import (
	"cmp"
	"context"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
)

// MarkersOptions says which markers [Markers] finds.
type MarkersOptions struct {
	// Result is the folder of an integration.
	Result string
	// GroupBy is a column of its cells. The default is the clusters, under the user's names if they have any.
	GroupBy string
	// Extra is a sample sheet of further matrices to score, such as motif deviations.
	Extra string
	// Top is the number of markers for each group and modality. The default is 200.
	Top int
}

// Markers scores every feature in every group of a result's cells, and saves the best
// in the result's folder. It refuses a grouping that is confounded with batch.
func Markers(ctx context.Context, o MarkersOptions) error {
	if o.Top < 0 {
		return fault.Inputf("--top must be positive, not %d", o.Top)
	}
	var path string
	err := result.Update(ctx, o.Result, func(r *result.Result, edit *result.Edit) error {
		groups, err := r.Groups(o.GroupBy)
		if err != nil {
			return err
		}
		if o.GroupBy != "" && o.GroupBy != result.ClusterColumn {
			if err := marker.Check(r.Mosaic, groups); err != nil {
				return err
			}
		}
		if o.Extra != "" {
			if err := r.Mosaic.AddExtra(ctx, o.Extra, edit.Scratch()); err != nil {
				return err
			}
		}
		table, err := marker.Find(ctx, r.Mosaic, groups)
		if err != nil {
			return err
		}
		edit.SetMarkers(groups.Name, table.Top(cmp.Or(o.Top, marker.DefaultTop)))
		path = r.Path(result.MarkersFile(groups.Name))
		return nil
	})
	if err == nil {
		progress.Notef(ctx, "Wrote %s.", path)
	}
	return err
}
