// Package pseudobulk sums raw counts over the cells of each batch and group. Conditions are
// compared on such sums, because batches are replicates and cells are not (Squair et al. 2021,
// doi:10.1038/s41467-021-25960-2).
package pseudobulk

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/names"
)

// sample is the cells of one batch and group that have a modality.
type sample struct {
	cell  int32 // any one of them
	cells int
}

// sum returns the samples of a matrix and their counts, with NaN for the features that its batch did not
// measure. Cells without a group are left out. Sums are float64, and so exact for whole numbers up to 2^53.
func sum(ctx context.Context, x *mosaic.Matrix, groups *frame.Column) (samples []sample, counts [][]float64, err error) {
	samples, counts = make([]sample, len(groups.Levels)), make([][]float64, len(groups.Levels))
	for _, cell := range x.Cells {
		if group := groups.Codes[cell]; group >= 0 {
			samples[group] = sample{cell, samples[group].cells + 1}
		}
	}
	start := make([]float64, len(x.Measured))
	for feature, measured := range x.Measured {
		if !measured {
			start[feature] = math.NaN()
		}
	}
	for group, s := range samples {
		if s.cells > 0 {
			counts[group] = slices.Clone(start)
		}
	}
	err = linalg.Stream(ctx, x.Values, nil, func(_, first int, block *linalg.CSR) error {
		for row := range block.Rows {
			if group := groups.Codes[x.Cells[first+row]]; group >= 0 {
				features, values := block.Row(row)
				into := counts[group]
				for i, feature := range features {
					into[feature] += float64(values[i])
				}
			}
		}
		return nil
	})
	samples = slices.DeleteFunc(samples, func(s sample) bool { return s.cells == 0 })
	return samples, slices.DeleteFunc(counts, func(row []float64) bool { return row == nil }), err
}

// BatchColumns returns the columns of the table of cells that describe whole batches, as those of a sample sheet do.
func BatchColumns(m *mosaic.Mosaic) []frame.Column {
	return slices.DeleteFunc(slices.Clone(m.Cells.Columns), func(column frame.Column) bool {
		return slices.ContainsFunc(m.Batches, func(batch mosaic.Batch) bool { return varies(&column, batch) })
	})
}

func varies(column *frame.Column, batch mosaic.Batch) bool {
	for cell := batch.First + 1; cell < batch.End; cell++ {
		if column.IsNumeric() && cmp.Compare(column.Numbers[cell], column.Numbers[batch.First]) != 0 ||
			!column.IsNumeric() && column.Codes[cell] != column.Codes[batch.First] {
			return true
		}
	}
	return false
}

// describe returns the table of samples: batch, group, n_cells, the grouping under its own name, and the given columns.
func describe(m *mosaic.Mosaic, samples []sample, groups *frame.Column, columns []frame.Column) *frame.Frame {
	var cells []int32
	var sizes []int
	for _, s := range samples {
		cells, sizes = append(cells, s.cell), append(sizes, s.cells)
	}
	batch, group := m.Cells.Column("batch").Take(cells), groups.Take(cells)
	table := &frame.Frame{Columns: []frame.Column{batch, group, frame.Numbers("n_cells", frame.Integer, sizes)}}
	table.Columns[1].Name = "group"
	for i := range samples {
		table.Index = append(table.Index, batch.At(i)+"_"+group.At(i))
	}
	table.Index = names.Unique(table.Index)

	if groups.Name != "batch" && groups.Name != "group" {
		table.Columns = append(table.Columns, group)
	}
	for _, column := range columns {
		if column.Name != "batch" && column.Name != groups.Name {
			table.Columns = append(table.Columns, column.Take(cells))
		}
	}
	for i := range table.Columns[3:] { // The user's names give way to ours.
		if column := &table.Columns[3+i]; slices.Contains([]string{sampleHeading, "group", "n_cells"}, column.Name) {
			column.Name += "_input"
		}
	}
	return table
}
