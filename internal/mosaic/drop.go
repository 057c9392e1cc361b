package mosaic

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Drop removes the marked cells of a batch from the counts in dir, which must not be loaded
// meanwhile. There is a mark for each cell that [LoadBatch] would give.
func Drop(ctx context.Context, dir string, batch int, marks []bool) error {
	stored, err := readManifest(dir)
	if err != nil {
		return err
	}
	var files []*countsFile
	present := make([]bool, stored.Batches[batch].Barcodes)
	for _, file := range stored.Batches[batch].Files {
		f := &countsFile{path: filepath.Join(dir, CountsDir, file.Name)}
		if f.data, err = anndata.Read(f.path); err != nil {
			return err
		}
		var ok bool
		if f.placement, ok = readPlacement(f.data.Uns, f.data.Obs.Len(), f.data.Var.Len(), len(stored.Modalities[file.Modality].Features)); !ok {
			return damaged(f.path)
		}
		for _, place := range f.cells {
			present[place] = true
		}
		files = append(files, f)
	}
	cellAt := renumber(present, 0)
	for _, f := range files {
		if err := f.keep(ctx, where(len(f.cells), func(row int) bool { return !marks[cellAt[f.cells[row]]] })); err != nil {
			return err
		}
	}
	return nil
}

// countsFile is all of a file of counts but its values.
type countsFile struct {
	placement
	path string
	data *anndata.Data
}

// keep replaces the file by one with only the given rows, which rise.
func (f *countsFile) keep(ctx context.Context, rows []int32) error {
	if len(rows) == len(f.cells) {
		return nil
	}
	f.cells, f.depth, f.detected = linalg.Pick(f.cells, rows), linalg.Pick(f.depth, rows), linalg.Pick(f.detected, rows)
	f.data.Obs, f.data.Uns = f.data.Obs.Take(rows), f.uns()
	values, old, err := openCounts(f.path)
	if err != nil {
		return err
	}
	kept := f.path + ".kept"
	if err := errors.Join(writeCounts(ctx, kept, someRows{values, rows, f.detected}, f.data), old.Close()); err != nil {
		return err
	}
	return os.Rename(kept, f.path)
}

func writeCounts(ctx context.Context, path string, values linalg.RowSource, data *anndata.Data) error {
	w, err := anndata.Create(path)
	if err != nil {
		return err
	}
	err = w.Append(&linalg.CSR{Cols: data.Var.Len(), Ptr: []int{0}}) // so that there is an X even if no row is left
	if err == nil {
		err = appendRows(ctx, w, values)
	}
	if err == nil {
		err = w.Finish(data)
	}
	return errors.Join(err, w.Close())
}

func appendRows(ctx context.Context, w *anndata.Writer, values linalg.RowSource) error {
	return linalg.Stream(ctx, values, nil, func(_, _ int, block *linalg.CSR) error { return w.Append(block) })
}
