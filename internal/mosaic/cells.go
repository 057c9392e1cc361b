package mosaic

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/names"
)

// pairCells forms the batches, and numbers the cells of each across its modalities.
func (p *Plan) pairCells(ctx context.Context) error {
	if err := p.formBatches(); err != nil {
		return err
	}
	for _, batch := range p.batches {
		if err := ctx.Err(); err != nil {
			return err
		}
		pair := p.pairBatch
		if p.options.extends != nil {
			pair = p.pairWithResult
		}
		if err := pair(batch); err != nil {
			return err
		}
	}
	return nil
}

// pairBatch orders a batch's cells as its first matrix does. Cells that only later ones have follow.
func (p *Plan) pairBatch(batch *plannedBatch) error {
	first := batch.parts[0]
	asGiven := first.barcodes()
	batch.barcodes, first.cells = slices.Clip(names.Unique(asGiven)), first.rows
	if len(first.rows) < first.Cells.Len() {
		first.cells = linalg.Sequence(len(first.rows))
	}
	repeated := p.noteRepeats(first, asGiven, batch.barcodes)
	for _, part := range batch.parts[1:] {
		barcodes := part.barcodes()
		if slices.Equal(barcodes, asGiven) {
			part.cells = first.cells
			continue
		}
		if repeated == "" {
			repeated = p.noteRepeats(part, barcodes, names.Unique(barcodes))
		}
		if repeated != "" {
			return fault.Inputf("batch %q has the barcode %q more than once, so %s cannot be paired with %s; if they hold several batches, split them with --batch-key",
				batch.name, repeated, first.path, part.path)
		}
		part.cells = matchBarcodes(batch.barcodes, barcodes)
		p.notePairs(batch, part, barcodes)
		for row, cell := range part.cells {
			if cell < 0 {
				part.cells[row] = int32(len(batch.barcodes))
				batch.barcodes = append(batch.barcodes, barcodes[row])
			}
		}
	}
	if len(batch.barcodes) > len(asGiven) { // a barcode may be left unpaired because its loose key is ambiguous
		batch.barcodes = names.Unique(batch.barcodes)
	}
	return nil
}

func (part *part) barcodes() []string {
	if len(part.rows) == part.Cells.Len() {
		return part.Cells.Index
	}
	return linalg.Pick(part.Cells.Index, part.rows)
}

// noteRepeats returns the first barcode that was renamed to make it unique, or "".
func (p *Plan) noteRepeats(part *part, given, unique []string) string {
	renamed := where(len(given), func(i int) bool { return given[i] != unique[i] })
	if len(renamed) == 0 {
		return ""
	}
	p.notes.addf(part.path, "kept repeated barcodes apart as %s", names.List(linalg.Pick(unique, renamed), 3))
	return given[renamed[0]]
}

func (p *Plan) notePairs(batch *plannedBatch, part *part, barcodes []string) {
	paired := where(len(barcodes), func(row int) bool { return part.cells[row] >= 0 })
	first, subject := batch.parts[0], "batch "+batch.name
	if len(paired) == 0 && part.path != first.path && !p.options.Apart {
		p.problems = append(p.problems, fault.Inputf(
			"the %s and %s of batch %q share no barcode: %s has %s, and %s has %s; spell them alike if these are the same cells, and otherwise give each a batch of its own",
			first.Modality, part.Modality, batch.name, first.path, names.Examples(batch.barcodes), part.path, names.Examples(barcodes)))
		return
	}
	if i := slices.IndexFunc(paired, func(row int32) bool { return barcodes[row] != batch.barcodes[part.cells[row]] }); i >= 0 {
		p.notes.addf(subject, "paired %s barcodes across spellings (%s = %s)", part.Modality, barcodes[paired[i]], batch.barcodes[part.cells[paired[i]]])
	}
	if lacking, lone := len(batch.barcodes)-len(paired), len(barcodes)-len(paired); lacking+lone > 0 {
		p.notes.addf(subject, "%d cells of %s are paired; kept unpaired are %d that lack it and %d that have only it", len(paired), part.Modality, lacking, lone)
	}
}

// pairWithResult keeps the rows of extra matrices that are cells of the finished result.
func (p *Plan) pairWithResult(batch *plannedBatch) error {
	m := p.options.extends
	i := m.batchIndex(batch.name)
	if i < 0 {
		return fault.Inputf("%s: the result has no batch %q; it has %s", p.path, batch.name, names.List(m.batchNames(), 20))
	}
	column := m.Cells.Column(barcodeColumn)
	for cell := m.Batches[i].First; cell < m.Batches[i].End; cell++ {
		batch.barcodes = append(batch.barcodes, column.At(cell))
	}
	for _, part := range batch.parts {
		barcodes := part.barcodes()
		part.cells = matchBarcodes(batch.barcodes, barcodes)
		if part.keep(func(cell int32) bool { return cell >= 0 }); len(part.rows) == 0 {
			return fault.Inputf("%s has no cell of batch %q: its barcodes are %s, and the batch's %s",
				part.path, batch.name, names.Examples(barcodes), names.Examples(batch.barcodes))
		}
		if len(part.rows) < max(len(barcodes), len(batch.barcodes)) {
			p.notes.addf(part.path, "%d of its %d cells are among the %d of batch %s", len(part.rows), len(barcodes), len(batch.barcodes), batch.name)
		}
	}
	return nil
}

// keep drops the rows whose cell is not wanted.
func (part *part) keep(wanted func(cell int32) bool) {
	kept := where(len(part.rows), func(i int) bool { return wanted(part.cells[i]) })
	part.rows, part.cells = linalg.Pick(part.rows, kept), linalg.Pick(part.cells, kept)
}

func (m *Mosaic) batchIndex(name string) int { return slices.Index(m.batchNames(), name) }

func (m *Mosaic) batchNames() []string {
	list := make([]string, len(m.Batches))
	for i, batch := range m.Batches {
		list[i] = batch.Name
	}
	return list
}
