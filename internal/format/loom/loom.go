// Package loom reads Loom files: a dense features x cells matrix in HDF5, with
// attributes for its rows and columns. See https://linnarssonlab.org/loompy/format/.
package loom

import (
	"html"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// The attributes that hold names, by preference, in lower case and without underscores.
var (
	cellNames    = []string{"cellid", "obsnames", "cellnames", "cellname", "barcode", "barcodes", "cell", "index"}
	featureNames = []string{"gene", "varnames", "genenames", "genename", "genesymbol", "symbol", "name", "index", "accession", "geneid", "geneids", "ensemblid", "ensemblids"}
)

// Is reports whether an HDF5 file is a Loom file.
func Is(root *store.Node) bool { return root.Has("matrix") && root.Has("row_attrs") }

// Matrix returns the counts in the main matrix or a layer.
func Matrix(root *store.Node, want scan.Want) (*format.Matrix, error) {
	choice, err := choose(root, want)
	if err != nil {
		return nil, err
	}
	cellCount, featureCount := choice.Shape()
	features, err := readAttributes(root, "row_attrs", featureCount, featureNames)
	if err != nil {
		return nil, err
	}
	if features.Index == nil {
		return nil, root.Errorf("row_attrs: no attribute names the features; call that one Gene")
	}
	cells, err := readAttributes(root, "col_attrs", cellCount, cellNames)
	if err != nil {
		return nil, err
	}
	var notes []string
	if cells.Index == nil {
		// No other array has vouched for this length.
		if cellCount > maxUnnamed {
			return nil, root.Errorf("col_attrs: %d cells have no names, past the limit of %d; add the attribute CellID", cellCount, maxUnnamed)
		}
		cells.Index, notes = scan.Numbered(cellCount), []string{"numbered the cells, since no attribute names them"}
	}
	m, err := choice.Matrix(cells, features)
	if err != nil {
		return nil, err
	}
	m.Notes = append(m.Notes, notes...)
	return m, nil
}

const maxUnnamed = 5_000_000

func choose(root *store.Node, want scan.Want) (*scan.Choice, error) {
	layers, err := paths(root, "layers")
	if err != nil {
		return nil, err
	}
	open := func(element string) (*scan.Stored, error) {
		array, err := root.Open(element)
		if err != nil {
			return nil, err
		}
		stored, err := scan.Dense(array)
		if err != nil {
			return nil, err
		}
		stored.ByColumn = true
		return stored, nil
	}
	if want.Element == "" {
		return scan.Choose([]string{"matrix"}, layers, want.Scale, open)
	}
	all := append([]string{"matrix"}, layers...)
	for _, element := range all {
		if element == want.Element || element == "layers/"+want.Element {
			return scan.Examine(element, open)
		}
	}
	return nil, root.Errorf("has no matrix %q; it has %s", want.Element, strings.Join(all, ", "))
}

// paths lists the members of a group, which may be absent.
func paths(root *store.Node, name string) ([]string, error) {
	if !root.Has(name) {
		return nil, nil
	}
	group, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	members, err := group.Members()
	for i := range members {
		members[i] = name + "/" + members[i]
	}
	return members, err
}

// readAttributes reads those that have one value a row. The index is nil if none has one of the given names.
func readAttributes(root *store.Node, group string, rows int, indexNames []string) (*frame.Frame, error) {
	attributes, err := paths(root, group)
	if err != nil {
		return nil, err
	}
	table := &frame.Frame{}
	for _, path := range attributes {
		array, err := root.Open(path)
		if err != nil {
			return nil, err
		}
		if array.IsGroup() || array.Len() != rows || array.Type.Kind != store.String && !array.Type.Kind.IsNumber() {
			continue
		}
		column, err := scan.Column(strings.TrimPrefix(path, group+"/"), array)
		if err != nil {
			return nil, err
		}
		for i, level := range column.Levels {
			if strings.Contains(level, "&#") { // version 2 stores what is not ASCII as XML references
				column.Levels[i] = html.UnescapeString(level)
			}
		}
		table.Set(column)
	}
	for _, name := range indexNames {
		i := slices.IndexFunc(table.Columns, func(column frame.Column) bool {
			return strings.EqualFold(strings.ReplaceAll(column.Name, "_", ""), name)
		})
		if i >= 0 {
			table.Index = scan.Texts(&table.Columns[i])
			table.Columns = slices.Delete(table.Columns, i, i+1)
			break
		}
	}
	return table, nil
}
