// Package result is the folder that an integration writes and every later command reads.
package result

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// The files of a result.
const (
	CellsFile  = "integrated.h5ad"
	ModelFile  = "model.h5"
	ReportFile = "report.html"
	RunFile    = "run.json"
)

// The arrays in [CellsFile].
const (
	EmbeddingKey      = "X_scmosaic"
	FactorsKey        = "X_factors"
	UMAPKey           = "X_umap"
	ConnectivitiesKey = "connectivities"
	DistancesKey      = "distances"
)

// Result is a finished integration. Its cells are in the same order everywhere.
type Result struct {
	Dir string
	Run *Run
	// Mosaic streams the counts.
	Mosaic          *mosaic.Mosaic
	Obs             *frame.Frame
	Embedding, UMAP *linalg.Dense
}

// Is reports whether a path is the folder of an integration.
func Is(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, mosaic.CountsDir))
	_, missing := os.Stat(filepath.Join(dir, CellsFile))
	return err == nil && info.IsDir() && missing == nil
}

// Create prepares to write a result, and any further files, into dir. It refuses to replace an input or a file of the user's.
func Create(ctx context.Context, dir string, inputs []string, further ...string) (*safefile.Folder, error) {
	folder, err := safefile.NewFolder(ctx, dir, inputs...)
	if err != nil {
		return nil, err
	}
	if err := folder.Reserve(append(further, CellsFile, mosaic.CountsDir, mosaic.ManifestFile, MarkersFile(""), ModelFile, ReportFile, RunFile)...); err != nil {
		folder.Close()
		return nil, err
	}
	return folder, nil
}

// Open reads a result, but for its counts and graph. The caller must close it.
func Open(ctx context.Context, dir string) (*Result, error) {
	if err := locate(ctx, dir); err != nil {
		return nil, err
	}
	r := &Result{Dir: dir}
	var err error
	if r.Run, err = ReadRun(dir); err != nil {
		return nil, err
	}
	if r.Mosaic, err = mosaic.Load(ctx, dir); err != nil {
		return nil, err
	}
	if err := r.readCells(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// locate checks that dir holds a whole result.
func locate(ctx context.Context, dir string) error {
	if err := safefile.Settle(ctx, dir); err != nil || Is(dir) {
		return err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fault.Inputf("%s does not exist; name the folder that scmosaic integrate wrote", dir)
	}
	return fault.Inputf("%s is not the result of an integration, which is a folder with %s and %s/; name the folder that scmosaic integrate wrote",
		dir, CellsFile, mosaic.CountsDir)
}

func (r *Result) readCells() (err error) {
	file, err := anndata.Open(r.Path(CellsFile))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if r.Obs, err = file.Obs(); err != nil {
		return err
	}
	if r.Embedding, err = file.Obsm(EmbeddingKey); err != nil {
		return err
	}
	if r.UMAP, err = file.Obsm(UMAPKey); err != nil {
		return err
	}
	cells := r.Mosaic.Len()
	if r.Obs.Len() != cells || r.Embedding.Rows != cells || r.UMAP.Rows != cells || !sameCells(r.Obs, r.Mosaic.Cells) {
		return fault.Inputf("%s no longer has the cells of %s in their order; was a subset saved over it? To work on a subset, run scmosaic integrate --cells",
			r.Path(CellsFile), r.Path(mosaic.CountsDir))
	}
	r.Mosaic.Cells = r.Obs // which has all its columns, so that they are held once
	return nil
}

func sameCells(a, b *frame.Frame) bool {
	for _, name := range []string{"batch", "barcode"} {
		x, y := a.Column(name), b.Column(name)
		if x == nil || y == nil {
			return false
		}
		for cell := range a.Len() {
			if x.At(cell) != y.At(cell) {
				return false
			}
		}
	}
	return true
}

// Close releases the files of counts.
func (r *Result) Close() error { return r.Mosaic.Close() }

// Path returns the path of one of the result's files.
func (r *Result) Path(name string) string { return filepath.Join(r.Dir, name) }

// Graph reads the symmetric graph on which the cells were clustered.
func (r *Result) Graph() (*linalg.CSR, error) {
	file, err := anndata.Open(r.Path(CellsFile))
	if err != nil {
		return nil, err
	}
	graph, err := file.Obsp(ConnectivitiesKey)
	if err == nil && (graph.Rows != r.Obs.Len() || graph.Cols != graph.Rows) {
		err = fault.Inputf("%s: obsp/%s is %d x %d, but there are %d cells", r.Path(CellsFile), ConnectivitiesKey, graph.Rows, graph.Cols, r.Obs.Len())
	}
	return graph, errors.Join(err, file.Close())
}

// Data reads all of [CellsFile].
func (r *Result) Data() (*anndata.Data, error) { return anndata.Read(r.Path(CellsFile)) }

// Markers reads the saved markers of a column's groups.
func (r *Result) Markers(column string) ([]marker.Marker, error) {
	return marker.Read(r.Path(MarkersFile(column)))
}
