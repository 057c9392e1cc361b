package anndata

import (
	"errors"

	"github.com/scmosaic/scmosaic/internal/format/hdf5"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// File is an open .h5ad file, whose elements are read on demand.
type File struct{ root *store.File }

// Open opens an .h5ad file. The caller must close it.
func Open(path string) (*File, error) {
	root, err := hdf5.Open(path)
	if err != nil {
		return nil, err
	}
	return &File{root}, nil
}

// Close closes the file, and with it the result of [File.Rows].
func (f *File) Close() error { return f.root.Close() }

// Obs reads the table of cells.
func (f *File) Obs() (*frame.Frame, error) {
	obs, _, err := readFrame(f.root.Node, "obs")
	return obs, err
}

// Var reads the table of features.
func (f *File) Var() (*frame.Frame, error) {
	features, _, err := readFrame(f.root.Node, "var")
	return features, err
}

// Obsm reads an array with a row for each cell. The error matches [store.ErrNotFound] if there is none.
func (f *File) Obsm(name string) (*linalg.Dense, error) {
	node, err := member(f.root.Node, "obsm", name)
	if err != nil {
		return nil, err
	}
	return readDense(node)
}

// Obsp reads a graph over the cells.
func (f *File) Obsp(name string) (*linalg.CSR, error) {
	node, err := member(f.root.Node, "obsp", name)
	if err != nil {
		return nil, err
	}
	return readSparse(node)
}

// Uns reads the unstructured entries, passing over those of a type that [Data] lacks.
func (f *File) Uns() (map[string]any, error) { return readMapping(f.root.Node, "uns", readValue) }

// Rows returns X, which must be stored by rows. Uncompressed values are read straight into each block.
func (f *File) Rows() (linalg.RowSource, error) {
	node, err := f.root.Open("X")
	if err != nil {
		return nil, err
	}
	return openRows(node)
}

// Read reads all of an .h5ad file but X.
func Read(path string) (_ *Data, err error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	var data Data
	if data.Obs, err = f.Obs(); err != nil {
		return nil, err
	}
	if data.Var, err = f.Var(); err != nil {
		return nil, err
	}
	if data.Obsm, err = readMapping(f.root.Node, "obsm", readDense); err != nil {
		return nil, err
	}
	if data.Varm, err = readMapping(f.root.Node, "varm", readDense); err != nil {
		return nil, err
	}
	if data.Obsp, err = readMapping(f.root.Node, "obsp", readSparse); err != nil {
		return nil, err
	}
	data.Uns, err = f.Uns()
	return &data, err
}
