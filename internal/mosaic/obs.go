package mosaic

import (
	"math"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/names"
)

// The columns that identify a cell.
const (
	batchColumn   = "batch"
	barcodeColumn = "barcode"
)

// ownColumns returns the names under which a job writes, so that columns of the inputs must give way.
func (o Options) ownColumns() []string {
	own := append([]string{batchColumn, barcodeColumn}, o.Reserved...)
	if o.Apart && o.Reference == nil {
		return own
	}
	return append(own, "leiden", "cluster_name", "quality", "mito_share", "doublet_score",
		"rna_depth", "rna_features", "atac_depth", "atac_features", "adt_depth", "adt_features")
}

// cellName is a cell's name in a result whose barcodes repeat across batches.
func cellName(batch, barcode string) string { return barcode + "-" + batch }

// giveWay returns a name for a column of the user's that is none of the taken ones.
func giveWay(name string, taken []string) string {
	for slices.Contains(taken, name) {
		name += "_input"
	}
	return name
}

func (p *Plan) noteRenamedColumns() {
	if p.options.extends != nil {
		return
	}
	note := func(path, name string, taken []string) {
		if renamed := giveWay(name, taken); renamed != name {
			p.notes.addf(path, "its column %s is kept as %s", name, renamed)
		}
	}
	for _, name := range p.columns {
		note(p.path, name, p.options.ownColumns())
	}
	taken := slices.Concat(p.options.ownColumns(), p.columns)
	for _, s := range p.samples {
		for _, in := range s.inputs {
			for _, column := range in.Cells.Columns {
				if column.Name != batchColumn || p.options.BatchKey != batchColumn {
					note(in.path, column.Name, taken)
				}
			}
			if column := in.Cells.Column(batchColumn); column != nil && len(column.Levels) > 1 && p.options.BatchKey == "" && len(p.samples) == 1 {
				p.notes.add(in.path, "it is read as one batch; --batch-key batch would split it")
			}
		}
	}
}

// cellTable joins the batches, the barcodes, the sheet's columns and the files' own. The matrices are m's, with their tables.
func (stored *manifest) cellTable(m *Mosaic, matrices []*loadedMatrix) *frame.Frame {
	barcodes := make([]string, m.Len())
	for i, x := range m.Matrices {
		for row, cell := range x.Cells {
			barcodes[cell] = matrices[i].obs.Index[row]
		}
	}
	batches := frame.Column{Name: batchColumn, Kind: frame.Category, Codes: m.BatchOfCells(), Levels: m.batchNames()}
	table := &frame.Frame{Index: barcodes, Columns: []frame.Column{batches, frame.Strings(barcodeColumn, frame.Text, barcodes)}}
	if len(table.Column(barcodeColumn).Levels) < len(barcodes) {
		for cell, barcode := range barcodes {
			table.Index[cell] = cellName(batches.At(cell), barcode)
		}
		if slices.ContainsFunc(batches.Levels, func(name string) bool { return strings.Contains(name, "-") }) {
			table.Index = names.Unique(table.Index)
		}
	}
	for j, name := range stored.Columns {
		ofBatch := newColumn(giveWay(name, slices.Concat(stored.Reserved, columnNames(table))), frame.Category, len(m.Batches))
		for i, batch := range stored.Batches {
			ofBatch.setText(i, batch.Attributes[j])
		}
		table.Columns = append(table.Columns, ofBatch.Take(batches.Codes))
	}
	for _, pieces := range gatherColumns(m, matrices) {
		if pieces[0].Name == batchColumn && stored.BatchKey == batchColumn {
			continue
		}
		for _, column := range joinColumn(m, pieces) {
			column.Name = giveWay(column.Name, slices.Concat(stored.Reserved, columnNames(table)))
			table.Columns = append(table.Columns, column)
		}
	}
	return table
}

// piece is a column of one matrix's file.
type piece struct {
	*frame.Column
	matrix *Matrix
}

// gatherColumns groups the files' columns by name, in order of first appearance.
func gatherColumns(m *Mosaic, matrices []*loadedMatrix) [][]piece {
	var groups [][]piece
	groupOf := map[string]int{}
	for i, x := range matrices {
		for j, column := range x.obs.Columns {
			if _, seen := groupOf[column.Name]; !seen {
				groupOf[column.Name], groups = len(groups), append(groups, nil)
			}
			groups[groupOf[column.Name]] = append(groups[groupOf[column.Name]], piece{&x.obs.Columns[j], m.Matrices[i]})
		}
	}
	return groups
}

// joinColumn makes one column of its pieces or, if the modalities disagree about a cell, one for each modality.
func joinColumn(m *Mosaic, pieces []piece) []frame.Column {
	if column, agree := joinPieces(pieces[0].Name, pieces, m.Len()); agree {
		return []frame.Column{column}
	}
	var columns []frame.Column
	for i, modality := range m.Modalities {
		if own := slices.DeleteFunc(slices.Clone(pieces), func(p piece) bool { return p.matrix.Modality != i }); len(own) > 0 {
			column, _ := joinPieces(pieces[0].Name+"_"+modality.Name, own, m.Len())
			columns = append(columns, column)
		}
	}
	return columns
}

func joinPieces(name string, pieces []piece, cells int) (_ frame.Column, agree bool) {
	joined := newColumn(name, commonKind(pieces), cells)
	for _, p := range pieces {
		if joined.Kind == frame.Category { // keeps the order that the user gave the categories
			for _, level := range p.Levels {
				joined.code(level)
			}
		}
		for row, cell := range p.matrix.Cells {
			if joined.IsNumeric() && !joined.setNumber(int(cell), p.Numbers[row]) || !joined.IsNumeric() && !joined.setText(int(cell), p.At(row)) {
				return frame.Column{}, false
			}
		}
	}
	return joined.Column, true
}

// commonKind returns a kind that can hold all the pieces.
func commonKind(pieces []piece) frame.Kind {
	kind := pieces[0].Kind
	for _, p := range pieces {
		switch {
		case p.Kind == kind:
		case p.IsNumeric() && kind >= frame.Float:
			kind = frame.Float
		default:
			kind = frame.Category
		}
	}
	return kind
}

// columnBuilder fills a column that starts with all values missing.
type columnBuilder struct {
	frame.Column
	codes map[string]int32
}

func newColumn(name string, kind frame.Kind, rows int) *columnBuilder {
	b := &columnBuilder{frame.Column{Name: name, Kind: kind}, map[string]int32{"": -1}}
	if b.IsNumeric() {
		b.Numbers = slices.Repeat([]float64{math.NaN()}, rows)
	} else {
		b.Codes = slices.Repeat([]int32{-1}, rows)
	}
	return b
}

func (b *columnBuilder) code(text string) int32 {
	code, seen := b.codes[text]
	if !seen {
		code = int32(len(b.Levels))
		b.codes[text], b.Levels = code, append(b.Levels, text)
	}
	return code
}

// setText fills a missing value, and reports false if the row holds another.
func (b *columnBuilder) setText(row int, text string) bool {
	code := b.code(text)
	if b.Codes[row] < 0 {
		b.Codes[row] = code
	}
	return code < 0 || b.Codes[row] == code
}

// setNumber is setText for numbers.
func (b *columnBuilder) setNumber(row int, number float64) bool {
	if math.IsNaN(b.Numbers[row]) {
		b.Numbers[row] = number
	}
	return math.IsNaN(number) || b.Numbers[row] == number
}
