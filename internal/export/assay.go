package export

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
)

// imputedSuffix keeps predicted values apart from measured ones.
const imputedSuffix = "_imputed"

// assay is one modality of the export.
type assay struct {
	name  string
	cells []int32
	// data describes the features. Its Obs is set by whoever writes it.
	data anndata.Data
	// parts are the rows, one after the other.
	parts []linalg.RowSource
	dense bool
}

// measured joins a modality's batches.
func measured(m *mosaic.Mosaic, index int) *assay {
	modality, matrices := m.Modalities[index], m.OfModality(index)
	features := &frame.Frame{Index: modality.Features}
	if modality.IDs != nil {
		features.Set(frame.Strings(format.IDColumn, frame.Text, modality.IDs))
	}
	if slices.Contains(modality.Control, true) {
		features.Set(frame.Flags("control", modality.Control))
	}
	a := &assay{name: modality.Name}
	// A sparse matrix shows a feature that a batch lacks as zero, so the file must say which those are.
	mask, everywhere := linalg.NewDense(features.Len(), len(matrices)), slices.Repeat([]bool{true}, features.Len())
	var batches, values []string
	for column, x := range matrices {
		a.cells, a.parts = append(a.cells, x.Cells...), append(a.parts, x.Values)
		batches, values = append(batches, m.Batches[x.Batch].Name), append(values, x.Scale.String())
		for feature, has := range x.Measured {
			if has {
				mask.Row(feature)[column] = 1
			}
			everywhere[feature] = everywhere[feature] && has
		}
	}
	features.Set(frame.Flags("measured_in_all", everywhere))
	a.data = anndata.Data{
		Var: features, Varm: map[string]*linalg.Dense{"measured": mask}, Uns: map[string]any{"batches": batches, "values": values},
	}
	return a
}

// imputed reads the description of a file of predicted values, which must stay open until they are written.
func imputed(r *result.Result, modality, path string, file *anndata.File) (*assay, error) {
	a := &assay{name: modality + imputedSuffix, cells: linalg.Sequence(r.Obs.Len()), dense: true}
	values, err := file.Rows()
	if err != nil {
		return nil, err
	}
	cells, err := file.Obs()
	if err != nil {
		return nil, err
	}
	if a.data.Var, err = file.Var(); err != nil {
		return nil, err
	}
	if rows, cols := values.Dims(); rows != cells.Len() || cols != a.data.Var.Len() || !slices.Equal(cells.Index, r.Obs.Index) {
		return nil, fault.Inputf("%s does not have the cells of this result; run scmosaic impute again, or remove it", path)
	}
	a.parts = []linalg.RowSource{values}
	a.data.Uns, err = file.Uns()
	return a, err
}

// fill streams the rows into a file.
func (a *assay) fill(ctx context.Context, x *anndata.Matrix, stage progress.Stage) error {
	var dense linalg.Dense
	for _, part := range a.parts {
		if err := linalg.Stream(ctx, part, func(_, _ int, block *linalg.CSR) error {
			scan.Tidy(block) // R's sparse matrices need their columns in order
			return nil
		}, func(_, _ int, block *linalg.CSR) error {
			stage.Advance(block.Rows)
			if !a.dense {
				return x.Append(block)
			}
			expand(&dense, block)
			return x.AppendDense(&dense)
		}); err != nil {
			return err
		}
	}
	return nil
}

func expand(dst *linalg.Dense, block *linalg.CSR) {
	*dst = linalg.Dense{Rows: block.Rows, Cols: block.Cols, Data: append(dst.Data[:0], make([]float32, block.Rows*block.Cols)...)}
	for row := range block.Rows {
		columns, values := block.Row(row)
		for i, column := range columns {
			dst.Row(row)[column] = values[i]
		}
	}
}
