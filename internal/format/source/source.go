// Package source opens any file or folder of counts, telling formats apart by their content.
package source

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/format/counttable"
	"github.com/scmosaic/scmosaic/internal/format/hdf5"
	"github.com/scmosaic/scmosaic/internal/format/loom"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/format/tenx"
	"github.com/scmosaic/scmosaic/internal/format/zarr"
)

// Options overrule what [Open] would guess. They are the columns of the same names in a sample sheet.
type Options struct {
	// Element names the matrix to read, such as "layers/counts".
	Element string
	// Values is "counts", "log" or "scaled".
	Values string
	// Orientation says what the rows of a table are: "cells" or "features".
	Orientation string
}

// File is an open input.
type File struct {
	// Matrices has at least one matrix, and one for each modality.
	Matrices []*format.Matrix

	want   scan.Want
	rows   string
	closer io.Closer
}

// Open reads the names in a file and a small sample of its values. The caller must close it.
func Open(ctx context.Context, path string, options Options) (*File, error) {
	scale, known := format.ParseScale(options.Values)
	if !known && options.Values != "" {
		return nil, fault.Inputf("%s: values can be counts, log or scaled, not %q", path, options.Values)
	}
	f := &File{want: scan.Want{Element: options.Element, Scale: scale}, rows: options.Orientation}
	if err := f.open(ctx, path); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	var matrices []*format.Matrix
	for _, m := range f.Matrices {
		if m.Cells.Len() == 0 || m.Features.Len() == 0 {
			continue
		}
		if options.Values != "" {
			m.Scale, m.Notes = scale, slices.DeleteFunc(m.Notes, scan.IsGuess)
		}
		findIDs(m)
		matrices = append(matrices, splitByType(m)...)
	}
	if f.Matrices = oneForEachModality(matrices); len(f.Matrices) == 0 {
		return nil, errors.Join(fault.Inputf("%s has no cells or no features", path), f.Close())
	}
	return f, nil
}

// Close closes the file. Its matrices can then no longer be scanned.
func (f *File) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}

func (f *File) open(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault.Inputf("%s does not exist", path)
	case err != nil:
		return fault.Input(err)
	case info.IsDir():
		return f.openFolder(path, os.DirFS(path))
	case !info.Mode().IsRegular():
		return fault.Inputf("%s is a pipe or a device, which cannot be read twice; save it as a file", path)
	case hdf5.Is(path):
		return f.openStore(hdf5.Open(path))
	case tenx.IsPart(path):
		f.want.Element = filepath.Base(path)
		return f.openBundle(tenx.Folder(filepath.Dir(path), os.DirFS(filepath.Dir(path)), false))
	}
	head, err := readHead(path)
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return f.openZip(ctx, path)
	case bytes.HasPrefix(head[min(257, len(head)):], []byte("ustar")):
		return f.openBundle(tenx.Tar(path))
	}
	if advice := advise(path, head); advice != "" {
		return fault.Inputf("%s %s", path, advice)
	}
	return f.openTable(ctx, path)
}

// readHead returns the first bytes of a file, after any gzip.
func readHead(path string) ([]byte, error) {
	file, err := table.Open(path)
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(file, 1<<16))
	return head, errors.Join(err, file.Close())
}

func (f *File) openZip(ctx context.Context, path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return scan.Damaged(path, err)
	}
	f.closer = archive
	if exists(archive, "xl/workbook.xml") {
		return f.openTable(ctx, path)
	}
	return f.openFolder(path, archive)
}

// openFolder opens a Zarr store or a 10x folder, on disk or in a zip archive.
func (f *File) openFolder(path string, folder fs.FS) error {
	patterns := []string{".zgroup", "zarr.json"}
	if f.closer != nil { // zipping a folder puts it one level down
		patterns = append(patterns, "*/.zgroup", "*/zarr.json")
	}
	if !slices.ContainsFunc(patterns, func(pattern string) bool { return exists(folder, pattern) }) {
		return f.openBundle(tenx.Folder(path, folder, true))
	}
	if err := f.Close(); err != nil {
		return err
	}
	f.closer = nil
	return f.openStore(zarr.Open(path))
}

func exists(folder fs.FS, pattern string) bool {
	matches, err := fs.Glob(folder, pattern)
	return err == nil && len(matches) > 0
}

func (f *File) openStore(file *store.File, err error) error {
	if err != nil {
		return err
	}
	f.closer = file
	root := file.Node
	switch {
	case anndata.Is(root):
		f.Matrices, err = anndata.Matrices(root, f.want)
		return err
	case loom.Is(root):
		return f.add(loom.Matrix(root, f.want))
	case root.Has("assays") && root.Has("cell.names"):
		return root.Errorf(`is an h5Seurat file; convert it in R with SeuratDisk::Convert(%q, dest = "h5ad")`, root.File)
	}
	groups, err := tenx.Groups(root)
	if err != nil {
		return err
	}
	if len(groups) > 0 {
		return f.add(tenx.H5(root, groups, f.want.Element))
	}
	members, err := root.Members()
	if err != nil {
		return err
	}
	return root.Errorf("is not AnnData, MuData, Loom or a 10x matrix; it holds [%.300s]", strings.Join(members, ", "))
}

func (f *File) openBundle(bundle *tenx.Bundle, err error) error {
	if err != nil {
		return err
	}
	return f.add(bundle.Matrix(f.want.Element))
}

func (f *File) openTable(ctx context.Context, path string) error {
	return f.add(counttable.Open(ctx, path, f.rows, f.want.Element))
}

func (f *File) add(m *format.Matrix, err error) error {
	f.Matrices = append(f.Matrices, m)
	return err
}
