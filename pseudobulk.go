package scmosaic

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/pseudobulk"
	"github.com/scmosaic/scmosaic/internal/quality"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// PseudobulkOptions says which cells to sum, and where to put the sums.
type PseudobulkOptions struct {
	// Result is the folder of an integration, and Output the folder to write.
	Result, Output string
	// GroupBy is a column of obs. The default is the clusters, under the user's names if they have any.
	GroupBy string
	// DropFlagged leaves out the cells that failed a rule of quality.
	DropFlagged bool
}

// Pseudobulk sums the raw counts of each batch and group, for a comparison of conditions in edgeR or DESeq2.
// For each modality it writes <modality>.h5ad, <modality>.counts.tsv and <modality>.samples.tsv.
func Pseudobulk(ctx context.Context, o PseudobulkOptions) (err error) {
	r, err := result.Open(ctx, o.Result)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	groups, err := groupsToSum(ctx, r, o)
	if err != nil {
		return err
	}
	modalities := matricesToSum(ctx, r.Mosaic, groups)
	if len(modalities) == 0 {
		return fault.Inputf("%s has no raw counts for any cell with a value in %q, and only raw counts can be summed", o.Result, groups.Name)
	}
	var files []string
	for _, matrices := range modalities {
		data, counts, samples := pseudobulk.Files(r.Mosaic.Modalities[matrices[0].Modality].Name)
		files = append(files, data, counts, samples)
	}
	out, err := safefile.NewFolder(ctx, o.Output)
	if err != nil {
		return err
	}
	defer out.Close()
	if err := out.Reserve(files...); err != nil {
		return err
	}

	stage := progress.Begin(ctx, "sum", len(modalities))
	defer stage.End()
	columns := slices.DeleteFunc(pseudobulk.BatchColumns(r.Mosaic), func(c frame.Column) bool { return c.Name == quality.VerdictColumn })
	for _, matrices := range modalities {
		if err := pseudobulk.Write(ctx, out, r.Mosaic, matrices, groups, columns); err != nil {
			return err
		}
		stage.Advance(1)
	}
	if err := out.Add(); err != nil {
		return err
	}
	progress.Notef(ctx, "Wrote %s in %s.", strings.Join(files, ", "), o.Output)
	return nil
}

// groupsToSum returns the grouping, in which the cells to leave out have no group.
func groupsToSum(ctx context.Context, r *result.Result, o PseudobulkOptions) (*frame.Column, error) {
	column, err := r.Groups(o.GroupBy)
	if err != nil {
		return nil, err
	}
	if err := marker.CheckCount(column); err != nil {
		return nil, err
	}
	groups, missing := *column, 0
	groups.Codes = slices.Clone(column.Codes)
	for _, group := range groups.Codes {
		if group < 0 {
			missing++
		}
	}
	if missing > 0 {
		progress.Notef(ctx, "Left out %d cells that have no value in %q.", missing, groups.Name)
	}
	if !o.DropFlagged {
		return &groups, nil
	}
	if verdicts := r.Obs.Column(quality.VerdictColumn); verdicts == nil || verdicts.IsNumeric() {
		return nil, fault.Inputf("%s has no column %q to say which cells are flagged", r.Path(result.CellsFile), quality.VerdictColumn)
	}
	for cell, flagged := range quality.Flagged(r.Obs) {
		if flagged {
			groups.Codes[cell] = -1
		}
	}
	progress.Notef(ctx, "Left out %s.", quality.Summary(r.Obs))
	return &groups, nil
}

// matricesToSum returns, for each modality that has any, the matrices with raw counts of some grouped cell.
func matricesToSum(ctx context.Context, m *mosaic.Mosaic, groups *frame.Column) (modalities [][]*mosaic.Matrix) {
	for modality := range m.Modalities {
		matrices := slices.DeleteFunc(m.OfModality(modality), func(x *mosaic.Matrix) bool {
			if x.Scale != format.Counts {
				progress.Notef(ctx, "Left out the %s of batch %s, which came as normalised values and not as counts.", m.Modalities[modality].Name, m.Batches[x.Batch].Name)
				return true
			}
			return !slices.ContainsFunc(x.Cells, func(cell int32) bool { return groups.Codes[cell] >= 0 })
		})
		if len(matrices) > 0 {
			modalities = append(modalities, matrices)
		}
	}
	return modalities
}
