package mosaic

import (
	"context"
	"fmt"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/sheet"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// keepListedCells reduces the batches to the cells of [Options.Cells].
func (p *Plan) keepListedCells(context.Context) error {
	path := p.options.Cells
	if path == "" {
		return nil
	}
	wanted, notes, err := markListed(path, p.batches)
	if err != nil {
		return err
	}
	for i, batch := range p.batches {
		if batch.keep(wanted[i]); len(batch.parts) == 0 {
			p.notes.addf("batch "+batch.name, "left out, as %s lists none of its cells", path)
		}
	}
	p.batches = slices.DeleteFunc(p.batches, func(batch *plannedBatch) bool { return len(batch.parts) == 0 })
	for _, note := range notes {
		p.notes.addf(path, "%s", note)
	}
	return nil
}

// Listed returns the rising cells that a file lists, as [Options.Cells] does.
func (m *Mosaic) Listed(ctx context.Context, path string) ([]int32, error) {
	batches, barcodes := make([]*plannedBatch, len(m.Batches)), m.Cells.Column("barcode")
	for i, batch := range m.Batches {
		batches[i] = &plannedBatch{name: batch.Name}
		for cell := batch.First; cell < batch.End; cell++ {
			batches[i].barcodes = append(batches[i].barcodes, barcodes.At(cell))
		}
	}
	wanted, notes, err := markListed(path, batches)
	for _, note := range notes {
		progress.Notef(ctx, "%s: %s.", path, note)
	}
	all := slices.Concat(wanted...)
	return where(len(all), func(cell int) bool { return all[cell] }), err
}

// markListed marks, batch by batch, the cells that a file lists.
func markListed(path string, batches []*plannedBatch) (wanted [][]bool, notes []string, err error) {
	var batchNames, unknown []string
	for _, batch := range batches {
		batchNames = append(batchNames, batch.name)
	}
	list, err := sheet.ReadCells(path, batchNames)
	if err != nil {
		return nil, nil, err
	}
	foundIn := make(map[sheet.Cell]*plannedBatch, len(list))
	for _, cell := range list {
		foundIn[cell] = nil
	}
	kept, total := 0, 0
	for _, batch := range batches {
		marks, err := batch.listed(foundIn)
		if err != nil {
			return nil, nil, fault.Inputf("%s: %w", path, err)
		}
		wanted, kept, total = append(wanted, marks), kept+countTrue(marks), total+len(marks)
	}
	for _, cell := range list {
		if foundIn[cell] == nil {
			unknown = append(unknown, cell.Barcode)
		}
	}
	if 2*len(unknown) > len(list) {
		return nil, nil, fault.Inputf("%s: %d of its %d cells are not in the data: it lists %s, and the data have %s in batches %s",
			path, len(unknown), len(list), names.Examples(unknown), names.Examples(batches[0].barcodes), names.Examples(batchNames))
	}
	notes = []string{fmt.Sprintf("kept %d of %d cells", kept, total)}
	if unknown != nil {
		notes = append(notes, fmt.Sprintf("%d of its cells are not in the data (%s)", len(unknown), names.Examples(unknown)))
	}
	return wanted, notes, nil
}

// listed marks the cells that are keys of foundIn, and enters the batch there.
// A cell may be listed with its batch, by its barcode, or by its name in an earlier result.
func (batch *plannedBatch) listed(foundIn map[sheet.Cell]*plannedBatch) ([]bool, error) {
	wanted := make([]bool, len(batch.barcodes))
	for i, barcode := range batch.barcodes {
		name := cellName(batch.name, barcode)
		for _, cell := range [...]sheet.Cell{{Batch: batch.name, Barcode: barcode}, {Batch: batch.name, Barcode: name}, {Barcode: barcode}, {Barcode: name}} {
			other, listed := foundIn[cell]
			if other != nil && other != batch {
				return nil, fault.Inputf("the barcode %q is in both batch %q and batch %q; list cells under the headings batch and barcode", cell.Barcode, other.name, batch.name)
			}
			if listed {
				wanted[i], foundIn[cell] = true, batch
			}
		}
	}
	return wanted, nil
}

// keep drops the other cells, and the matrices that have none left.
func (batch *plannedBatch) keep(wanted []bool) {
	renumbered := renumber(wanted, 0)
	batch.excerpt.Listed = wanted
	for _, part := range batch.parts {
		part.keep(func(cell int32) bool { return wanted[cell] })
		part.cells = linalg.Pick(renumbered, part.cells)
	}
	batch.parts = slices.DeleteFunc(batch.parts, func(part *part) bool { return len(part.rows) == 0 })
	batch.barcodes = linalg.Pick(batch.barcodes, where(len(wanted), func(i int) bool { return wanted[i] }))
}

// renumber counts the kept items, starting from first. The numbers of the others mean nothing.
func renumber(kept []bool, first int) []int32 {
	numbers := make([]int32, len(kept))
	for i, keep := range kept {
		if numbers[i] = int32(first); keep {
			first++
		}
	}
	return numbers
}
