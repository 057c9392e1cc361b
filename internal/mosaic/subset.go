package mosaic

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/sheet"
	"github.com/scmosaic/scmosaic/internal/names"
)

// keepListedCells reduces the batches to the cells of [Options.Cells].
func (p *Plan) keepListedCells(context.Context) error {
	path := p.options.Cells
	if path == "" {
		return nil
	}
	list, err := sheet.ReadCells(path, p.Batches())
	if err != nil {
		return err
	}
	foundIn := make(map[sheet.Cell]*plannedBatch, len(list))
	for _, cell := range list {
		foundIn[cell] = nil
	}
	examples, kept, total := p.batches[0].barcodes, 0, 0
	for _, batch := range p.batches {
		wanted, err := batch.listed(foundIn)
		if err != nil {
			return fault.Inputf("%s: %w", path, err)
		}
		kept, total = kept+countTrue(wanted), total+len(wanted)
		if batch.keep(wanted); len(batch.parts) == 0 {
			p.notes.addf("batch "+batch.name, "left out, as %s lists none of its cells", path)
		}
	}
	var unknown []string
	for _, cell := range list {
		if foundIn[cell] == nil {
			unknown = append(unknown, cell.Barcode)
		}
	}
	if 2*len(unknown) > len(list) {
		return fault.Inputf("%s: %d of its %d cells are not in the data: it lists %s, and the data have %s in batches %s",
			path, len(unknown), len(list), names.Examples(unknown), names.Examples(examples), names.Examples(p.Batches()))
	}
	p.batches = slices.DeleteFunc(p.batches, func(batch *plannedBatch) bool { return len(batch.parts) == 0 })
	p.notes.addf(path, "kept %d of %d cells", kept, total)
	if unknown != nil {
		p.notes.addf(path, "%d of its cells are not in the data (%s)", len(unknown), names.Examples(unknown))
	}
	return nil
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
	for _, part := range batch.parts {
		part.keep(func(cell int32) bool { return wanted[cell] })
		part.cells = pick(renumbered, part.cells)
	}
	batch.parts = slices.DeleteFunc(batch.parts, func(part *part) bool { return len(part.rows) == 0 })
	batch.barcodes = pick(batch.barcodes, where(len(wanted), func(i int) bool { return wanted[i] }))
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
