package mosaic

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Load opens the mosaic that was ingested into dir. Its values stay on disk. The caller must close it.
func Load(ctx context.Context, dir string) (*Mosaic, error) {
	stored, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	m, err := stored.load(ctx, dir)
	if err == nil && stored.Connected { // a matrix or protein that proved empty may have been the only bridge
		if err = m.checkConnected(); err != nil {
			return nil, errors.Join(err, m.Close())
		}
	}
	return m, err
}

// LoadBatch opens one batch as a mosaic of its own, with the modalities and links of the whole. It needs no other batch's counts.
func LoadBatch(ctx context.Context, dir string, batch int) (*Mosaic, error) {
	stored, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	if batch < 0 || batch >= len(stored.Batches) {
		return nil, fault.Inputf("%s has %d batches, and none with the number %d", dir, len(stored.Batches), batch)
	}
	stored.Batches = stored.Batches[batch : batch+1]
	return stored.load(ctx, dir)
}

// Open plans, ingests and loads a sample sheet or data file, for jobs that keep
// no counts. They go to a new folder inside scratch, or inside the system's
// temporary folder if that is "", which Close removes.
func Open(ctx context.Context, path, scratch string, options Options) (*Mosaic, error) {
	plan, err := NewPlan(ctx, path, options)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	dir, err := os.MkdirTemp(scratch, "scmosaic-")
	if err != nil {
		return nil, err
	}
	var m *Mosaic
	if err = plan.IngestAll(ctx, dir); err == nil {
		m, err = Load(ctx, dir)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	m.cleanups = append(m.cleanups, func() error { return os.RemoveAll(dir) })
	return m, nil
}

// Close releases the files of counts.
func (m *Mosaic) Close() (err error) {
	for _, cleanup := range m.cleanups {
		err = errors.Join(err, cleanup())
	}
	m.cleanups = nil
	return err
}

// loadedMatrix is a matrix with its file's own table of cells.
type loadedMatrix struct {
	Matrix
	obs   *frame.Frame
	close func() error
}

func (stored *manifest) load(ctx context.Context, dir string) (*Mosaic, error) {
	m := stored.features()
	var matrices []*loadedMatrix
	var paths []string
	for i, batch := range stored.Batches {
		for _, file := range batch.Files {
			matrices = append(matrices, &loadedMatrix{Batch: i, Modality: file.Modality})
			paths = append(paths, filepath.Join(dir, CountsDir, file.Name))
		}
	}
	err := parallel.Try(ctx, len(matrices), func(_, i int) error {
		x := matrices[i]
		return x.open(paths[i], stored.Batches[x.Batch].Barcodes, len(m.Modalities[x.Modality].Features))
	})
	for _, x := range matrices {
		if x.close != nil {
			m.cleanups = append(m.cleanups, x.close)
		}
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	matrices = slices.DeleteFunc(matrices, func(x *loadedMatrix) bool { return len(x.Cells) == 0 })
	for _, x := range matrices {
		m.Matrices = append(m.Matrices, new(x.Matrix))
	}
	for i, batch := range stored.Batches {
		m.numberCells(i, batch)
	}
	m.Cells = stored.cellTable(m, matrices)
	return m, nil
}

func (x *loadedMatrix) open(path string, barcodes, width int) error {
	values, file, err := openCounts(path)
	if err != nil {
		return err
	}
	x.close = file.Close
	if x.obs, err = file.Obs(); err != nil {
		return err
	}
	uns, err := file.Uns()
	if err != nil {
		return err
	}
	rows, cols := values.Dims()
	place, ok := readPlacement(uns, rows, cols, width)
	if !ok || x.obs.Len() != rows || !within(place.cells, 0, barcodes) {
		return damaged(path)
	}
	x.Scale, x.Cells, x.Depth, x.Detected = place.scale, place.cells, place.depth, place.detected
	x.Values = mappedRows{values, newColumnMap(place.columns, width)}
	measured := slices.Clone(place.columns)
	for _, column := range place.silent {
		measured[column] = -1
	}
	x.Measured = marked(measured, width)
	return nil
}

// numberCells adds the next batch, and turns its matrices' places in it into numbers across batches, without gaps.
func (m *Mosaic) numberCells(i int, batch storedBatch) {
	first := 0
	if i > 0 {
		first = m.Batches[i-1].End
	}
	matrices := m.OfBatch(i)
	present := make([]bool, batch.Barcodes)
	for _, x := range matrices {
		for _, cell := range x.Cells {
			present[cell] = true
		}
	}
	numbers := renumber(present, first)
	for _, x := range matrices {
		x.Cells = linalg.Pick(numbers, x.Cells)
	}
	m.Batches = append(m.Batches, Batch{batch.Name, first, first + countTrue(present)})
}
