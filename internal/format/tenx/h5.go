package tenx

import (
	"context"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Groups returns the groups of an HDF5 file that hold a 10x matrix: "matrix"
// since Cell Ranger 3, and one for each genome before.
func Groups(root *store.Node) ([]string, error) {
	names, err := root.Members()
	return slices.DeleteFunc(names, func(name string) bool {
		return !root.Has(name+"/barcodes") || !root.Has(name+"/indptr")
	}), err
}

// H5 returns the matrix in the given groups of a 10x .h5 file or, if element is not "", in that one of them.
func H5(root *store.Node, groups []string, element string) (*format.Matrix, error) {
	if element != "" {
		if !slices.Contains(groups, element) {
			return nil, root.Errorf("has no matrix %q; it has %s", element, strings.Join(groups, ", "))
		}
		groups = []string{element}
	}
	matrices := make([]*format.Matrix, len(groups))
	for i, name := range groups {
		group, err := root.Open(name)
		if err != nil {
			return nil, err
		}
		if matrices[i], err = readGroup(group); err != nil {
			return nil, err
		}
	}
	if len(matrices) == 1 {
		return matrices[0], nil
	}
	return joinGenomes(groups, matrices), nil
}

// readGroup opens a features x cells matrix in compressed columns, which is cells x features in compressed rows.
func readGroup(group *store.Node) (*format.Matrix, error) {
	barcodes, err := readNames(group, "barcodes")
	if err != nil {
		return nil, err
	}
	features, err := readFeatures(group)
	if err != nil {
		return nil, err
	}
	shape, err := group.Open("shape")
	if err != nil {
		return nil, err
	}
	cols, rows, err := scan.Shape(shape)
	if err != nil {
		return nil, err
	}
	stored, err := scan.Sparse(group, rows, cols)
	if err != nil {
		return nil, err
	}
	nature, err := stored.Nature()
	if err != nil {
		return nil, err
	}
	return stored.Matrix(&frame.Frame{Index: barcodes}, features, nature)
}

func readFeatures(group *store.Node) (*frame.Frame, error) {
	names, columns := "features/name", [][2]string{
		{format.IDColumn, "features/id"}, {format.TypeColumn, "features/feature_type"},
		{"genome", "features/genome"}, {"interval", "features/interval"},
	}
	if !group.Has("features") {
		names, columns = "gene_names", [][2]string{{format.IDColumn, "genes"}}
	}
	index, err := readNames(group, names)
	if err != nil {
		return nil, err
	}
	features := &frame.Frame{Index: index}
	for _, column := range columns {
		if !group.Has(column[1]) {
			continue
		}
		texts, err := readNames(group, column[1])
		if err != nil {
			return nil, err
		}
		if len(texts) != len(index) {
			return nil, group.Errorf("%s has %d entries for %d features; the file is damaged", column[1], len(texts), len(index))
		}
		features.Set(scan.TextColumn(column[0], texts))
	}
	return features, nil
}

func readNames(group *store.Node, path string) ([]string, error) {
	array, err := group.Open(path)
	if err != nil {
		return nil, err
	}
	return scan.Names(array)
}

// joinGenomes sets the genes of several genomes side by side, as Cell Ranger has done since version 3.
func joinGenomes(genomes []string, matrices []*format.Matrix) *format.Matrix {
	joined := &format.Matrix{
		Features: &frame.Frame{},
		Notes:    []string{"joined the genomes " + strings.Join(genomes, ", ") + "; to read one, name it as the element"},
	}
	var barcodes, genomeOfGene, ids []string
	for i, m := range matrices {
		barcodes = append(barcodes, m.Cells.Index...)
		joined.Features.Index = append(joined.Features.Index, m.Features.Index...)
		genomeOfGene = append(genomeOfGene, slices.Repeat(genomes[i:i+1], m.Features.Len())...)
		if column := m.Features.Column(format.IDColumn); column != nil {
			ids = append(ids, scan.Texts(column)...)
		}
		joined.NonZeros += m.NonZeros
	}
	if len(ids) == joined.Features.Len() {
		joined.Features.Set(scan.TextColumn(format.IDColumn, ids))
	}
	joined.Features.Set(frame.Strings("genome", frame.Category, genomeOfGene))
	cells := frame.Strings("", frame.Text, barcodes)
	joined.Cells = &frame.Frame{Index: cells.Levels}
	joined.Scan = scan.Sorted(joined.Cells.Len(), joined.Features.Len(), func(ctx context.Context, sorter *scan.Sorter) error {
		cellOfRow, firstGene := cells.Codes, int32(0)
		for _, m := range matrices {
			err := m.Scan(ctx, "", func(block *linalg.CSR) error {
				for row, cell := range cellOfRow[:block.Rows] {
					genes, values := block.Row(row)
					for i, gene := range genes {
						sorter.Add(cell, firstGene+gene, values[i])
					}
				}
				cellOfRow = cellOfRow[block.Rows:]
				return sorter.Err()
			})
			if err != nil {
				return err
			}
			firstGene += int32(m.Features.Len())
		}
		return nil
	})
	return joined
}
