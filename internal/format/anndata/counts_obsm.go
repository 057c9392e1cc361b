package anndata

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// proteinKey matches the names under which totalVI, muon and Seurat's exports keep antibody counts.
var (
	proteinKey = regexp.MustCompile(`(?i)(^|[^a-z])(prot|proteins?|adts?|cite(seq)?|antibod(y|ies))([^a-z]|$)`)
	derivedKey = regexp.MustCompile(`(?i)pca|umap|tsne|latent|denoised|imputed|prob|isotype`)
)

// protein returns the least processed protein values in obsm, or nil.
func (e *elements) protein(cells *frame.Frame) (best *format.Matrix, notes []string, err error) {
	for _, element := range e.obsm {
		if !proteinKey.MatchString(element) || derivedKey.MatchString(element) {
			continue
		}
		m, err := e.ofCells(element, cells)
		switch {
		case errors.Is(err, scan.ErrUnsupported):
			notes = append(notes, fmt.Sprintf("left out %s, which is not a table of numbers with named columns", element))
		case err != nil:
			return nil, nil, err
		case m.Scale == format.Signed:
			notes = append(notes, fmt.Sprintf("left out %s, which holds scaled values", element))
		case best == nil || m.Scale < best.Scale:
			best = m
		}
	}
	if best != nil {
		best.Notes = append(best.Notes, "using the protein values in "+best.Element)
	}
	return best, notes, nil
}

// ofCells returns an entry of obsm as a matrix: a table, or an array whose columns are named in uns.
func (e *elements) ofCells(element string, cells *frame.Frame) (*format.Matrix, error) {
	node, err := e.node(element)
	if err != nil {
		return nil, err
	}
	var m *format.Matrix
	if _, notTable := node.Attr("column-order"); notTable == nil {
		m, err = e.fromTable(node, element, cells)
	} else {
		m, err = e.fromArray(node, element, cells)
	}
	if err == nil && proteinKey.MatchString(element) {
		m.Modality = "adt"
	}
	return m, err
}

func (e *elements) fromArray(node *store.Node, element string, cells *frame.Frame) (*format.Matrix, error) {
	for _, name := range []string{path.Base(element) + "_names", "protein_names"} {
		list, err := member(e.root, "uns", name)
		if err != nil {
			continue
		}
		names, err := readNames(list)
		if err != nil {
			return nil, err
		}
		choice, err := scan.Examine(element, e.open)
		if err != nil {
			return nil, err
		}
		if _, cols := choice.Shape(); cols == len(names) {
			return choice.Matrix(cells, &frame.Frame{Index: names})
		}
	}
	return nil, node.Errorf("%w: its columns have no names; save it as a DataFrame", scan.ErrUnsupported)
}

func (e *elements) fromTable(node *store.Node, element string, cells *frame.Frame) (*format.Matrix, error) {
	table, _, err := readFrame(e.root, element)
	if err != nil {
		return nil, err
	}
	if table.Len() != cells.Len() {
		return nil, node.Errorf("has %d rows for %d cells; the file is damaged", table.Len(), cells.Len())
	}
	features := &frame.Frame{}
	var sample []float32
	for _, column := range table.Columns {
		if !column.IsNumeric() {
			return nil, node.Errorf("%w: its column %q does not hold numbers", scan.ErrUnsupported, column.Name)
		}
		features.Index = append(features.Index, column.Name)
		for _, number := range column.Numbers[:min(table.Len(), 1024)] {
			sample = append(sample, float32(number))
		}
	}
	nature := scan.Judge(sample)
	return &format.Matrix{
		Element: element, Scale: nature.Scale(), Notes: nature.Notes(), Cells: cells, Features: features,
		Scan: scan.Sorted(cells.Len(), features.Len(), func(_ context.Context, sorter *scan.Sorter) error {
			for feature, column := range table.Columns {
				for cell, number := range column.Numbers {
					sorter.Add(int32(cell), int32(feature), float32(number))
				}
			}
			return nil
		}),
	}, nil
}
