package sheet

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// Cell names a cell. Batch is "" where the list does not give it.
type Cell struct{ Batch, Barcode string }

// R heads a vector with x.
var barcodeHeadings = []string{"barcode", "barcodes", "cell_barcode", "cell", "cells", "cell_id", "obs_names", "x"}

// ReadCells reads a list of barcodes, or a table with a barcode column and
// perhaps a batch column. Without a header, the barcode is the first field, or
// the second if the first is one of the given batches.
func ReadCells(path string, batches []string) ([]Cell, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	header, headed := t.HeaderFunc(func(row table.Row) bool {
		place := row.Column(barcodeHeadings...)
		return place >= 0 && (row.At(place) != "x" || place == len(row.Fields)-1) || row.At(0) == "" && row.Column("batch") >= 0
	})
	batch, barcode := header.Column("batch"), max(header.Column(barcodeHeadings...), 0)
	var cells []Cell
	for _, row := range t.Rows {
		if headed && len(row.Fields) == len(header.Fields)+1 && isRowName(row.At(0)) {
			row.Fields = row.Fields[1:]
		}
		cell := Cell{row.At(batch), row.At(barcode)}
		if !headed && len(row.Fields) > 1 && slices.Contains(batches, row.At(0)) {
			cell = Cell{row.At(0), row.At(1)}
		}
		if cell.Barcode != "" && !isComment(row) {
			cells = append(cells, cell)
		}
	}
	if cells == nil {
		return nil, fault.Inputf("%s lists no cells; give one barcode a line, or the columns batch and barcode", path)
	}
	return cells, nil
}
