// Package export puts a result, its counts and its imputed values in one file, streaming the matrices.
package export

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
)

// Export is a result that is ready to be written.
type Export struct {
	result *result.Result
	assays []*assay
	files  []*anndata.File
}

// New lists a result's modalities, measured and imputed, or only the named one. The caller must close the export.
func New(r *result.Result, modality string) (_ *Export, err error) {
	e := &Export{result: r}
	for i := range r.Mosaic.Modalities {
		if a := measured(r.Mosaic, i); len(a.cells) > 0 {
			e.assays = append(e.assays, a)
		}
	}
	if err := e.addImputed(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	if modality == "" {
		return e, nil
	}
	i := slices.IndexFunc(e.assays, func(a *assay) bool { return strings.EqualFold(a.name, modality) })
	if i < 0 {
		return nil, errors.Join(fault.Inputf("%s has no modality %q; it has %s", r.Dir, modality, e.names()), e.Close())
	}
	e.assays = e.assays[i : i+1]
	return e, nil
}

func (e *Export) addImputed() error {
	paths, err := e.result.Imputed()
	if err != nil {
		return err
	}
	for _, modality := range slices.Sorted(maps.Keys(paths)) {
		file, err := anndata.Open(paths[modality])
		if err != nil {
			return err
		}
		e.files = append(e.files, file)
		a, err := imputed(e.result, modality, paths[modality], file)
		if err != nil {
			return err
		}
		e.assays = append(e.assays, a)
	}
	return nil
}

func (e *Export) names() string {
	var names []string
	for _, a := range e.assays {
		names = append(names, a.name)
	}
	return strings.Join(names, ", ")
}

// Close releases the files of imputed values.
func (e *Export) Close() (err error) {
	for _, file := range e.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// MuData writes an .h5mu file. Each modality has the cells in which it was measured, and the whole has the results.
func (e *Export) MuData(ctx context.Context, path string) (err error) {
	results, err := e.results()
	if err != nil {
		return err
	}
	w, err := anndata.CreateMu(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	rows := 0
	for _, a := range e.assays {
		rows += len(a.cells)
	}
	stage := progress.Begin(ctx, "export", rows)
	defer stage.End()
	cells := &frame.Frame{Index: results.Obs.Index, Columns: []frame.Column{*results.Obs.Column("batch")}}
	for _, a := range e.assays {
		a.data.Obs = cells.Take(a.cells)
		if err := w.Add(a.name, &a.data, a.cells, func(x *anndata.Matrix) error { return a.fill(ctx, x, stage) }); err != nil {
			return err
		}
	}
	return w.Finish(*results)
}

// AnnData writes an .h5ad file of the one measured or chosen modality, with the results for the cells that have it.
func (e *Export) AnnData(ctx context.Context, path string) (err error) {
	if len(e.assays) > 1 && !e.assays[1].dense {
		return fault.Inputf("%s has the modalities %s, and an .h5ad file holds one; write .h5mu, or choose with --modality", e.result.Dir, e.names())
	}
	a := e.assays[0]
	data, err := e.results()
	if err != nil {
		return err
	}
	if len(e.assays) > 1 {
		progress.Notef(ctx, "Left out the imputed values; write .h5mu to keep them.")
	}
	if all := data.Obs.Len(); len(a.cells) < all {
		progress.Notef(ctx, "Kept the %d of %d cells in which %s was measured.", len(a.cells), all, a.name)
		keepCells(data, a.cells)
	}
	data.Var, data.Varm = a.data.Var, a.data.Varm
	maps.Copy(data.Uns, a.data.Uns)
	w, err := anndata.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	stage := progress.Begin(ctx, "export", len(a.cells))
	defer stage.End()
	if err := a.fill(ctx, &w.Matrix, stage); err != nil {
		return err
	}
	return w.Finish(data)
}

// results reads what describes the cells, and adds the markers of the clusters.
func (e *Export) results() (*anndata.Data, error) {
	data, err := e.result.Data()
	if err != nil {
		return nil, err
	}
	data.Varm = nil
	if _, err := os.Stat(e.result.Path(result.MarkersFile(""))); errors.Is(err, fs.ErrNotExist) {
		return data, nil
	}
	markers, err := e.result.Markers("")
	data.Uns["markers"] = markerTable(markers)
	return data, err
}

func markerTable(markers []marker.Marker) *frame.Frame {
	var groups, modalities, features []string
	var ranks, scores []float64
	for _, m := range markers {
		groups, modalities, features = append(groups, m.Group), append(modalities, m.Modality), append(features, m.Feature)
		ranks, scores = append(ranks, float64(m.Rank)), append(scores, m.Score)
	}
	return &frame.Frame{Index: scan.Numbered(len(markers)), Columns: []frame.Column{
		frame.Strings("group", frame.Category, groups), frame.Strings("modality", frame.Category, modalities),
		frame.Strings("feature", frame.Text, features), frame.Numbers("rank", frame.Integer, ranks), frame.Numbers("score", frame.Float, scores),
	}}
}

// keepCells reduces the results to some cells, and the graphs to the edges among them.
func keepCells(data *anndata.Data, cells []int32) {
	place := linalg.Places(cells, data.Obs.Len())
	data.Obs = data.Obs.Take(cells)
	for name, array := range data.Obsm {
		data.Obsm[name] = array.Take(cells)
	}
	for name, graph := range data.Obsp {
		kept := &linalg.CSR{}
		kept.Reset(len(cells))
		for _, cell := range cells {
			neighbours, weights := graph.Row(int(cell))
			for i, neighbour := range neighbours {
				if place[neighbour] >= 0 {
					kept.Add(place[neighbour], weights[i])
				}
			}
			kept.EndRow()
		}
		data.Obsp[name] = kept
	}
}
