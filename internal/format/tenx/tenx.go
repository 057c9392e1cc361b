// Package tenx reads the matrices of 10x Genomics' Cell Ranger: .h5 files, and
// folders of a Matrix Market file with its barcodes and features.
package tenx

import (
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
)

// Matrix returns the bundle's matrix. Where it has several, wanted is a part of the path of one.
func (b *Bundle) Matrix(wanted string) (*format.Matrix, error) {
	trios, err := b.find(wanted)
	if err != nil {
		return nil, err
	}
	var files, genomes []string
	for _, t := range trios {
		files, genomes = append(files, t.matrix), append(genomes, path.Base(path.Dir(t.matrix)))
	}
	// Before version 3, each genome had a folder of its own.
	parent := path.Dir(path.Dir(files[0]))
	if len(trios) > 1 && (!strings.Contains(path.Base(filepath.ToSlash(b.place(parent))), "gene_bc_matrices") ||
		slices.ContainsFunc(files, func(file string) bool { return path.Dir(path.Dir(file)) != parent })) {
		return nil, fault.Inputf("%s holds several matrices (%s); give the path of one, or name it in the element column of a sample sheet",
			b.path, listed(files))
	}
	matrices := make([]*format.Matrix, len(trios))
	for i, t := range trios {
		if matrices[i], err = b.open(t); err != nil {
			return nil, err
		}
	}
	if len(matrices) > 1 {
		return joinGenomes(genomes, matrices), nil
	}
	if path.Dir(files[0]) != "." {
		matrices[0].Element = files[0]
	}
	return matrices[0], nil
}

func (b *Bundle) open(t trio) (*format.Matrix, error) {
	var header *market
	var nature scan.Nature
	err := b.readMarket(t.matrix, func(m *market) (err error) {
		header = m
		nature, err = m.nature()
		return err
	})
	if err != nil {
		return nil, err
	}
	m := &format.Matrix{Scale: nature.Scale(), Notes: nature.Notes(), NonZeros: header.entries}
	if m.Cells, err = b.readBarcodes(t.barcodes, header); err != nil {
		return nil, err
	}
	if m.Features, err = b.readFeatures(t.features, header); err != nil {
		return nil, err
	}
	// A matrix that was cut down to some of its cells may come with the barcodes of all. Nothing says which are its own.
	if listed := m.Cells.Len(); header.rows == m.Features.Len() && listed >= 2*header.cols {
		m.Cells.Index = scan.Numbered(header.cols)
		m.Notes = append(m.Notes, fmt.Sprintf("numbered the %d cells, since %s lists %d barcodes and so belongs to another matrix", header.cols, t.barcodes, listed))
	}
	cells, features := m.Cells.Len(), m.Features.Len()
	cellsFirst := header.rows != features || header.cols != cells
	if cellsFirst && (header.rows != cells || header.cols != features) {
		return nil, fault.Inputf("%s is %d x %d, but %s lists %d features and %s lists %d barcodes; are the three from the same run?",
			b.place(t.matrix), header.rows, header.cols, t.features, features, t.barcodes, cells)
	}
	m.NonZeros = min(m.NonZeros, cells*features)
	m.Scan = scan.Sorted(cells, features, func(ctx context.Context, sorter *scan.Sorter) error {
		return b.readMarket(t.matrix, func(entries *market) error {
			if entries.rows != header.rows || entries.cols != header.cols {
				return scan.Changed(b.place(t.matrix))
			}
			entries.cellsFirst = cellsFirst
			return entries.addTo(ctx, sorter)
		})
	})
	return m, nil
}

func (b *Bundle) readMarket(file string, use func(*market) error) error {
	return b.read(file, func(text io.Reader) error {
		m, err := openMarket(b.place(file), text)
		if err != nil {
			return err
		}
		return use(m)
	})
}
