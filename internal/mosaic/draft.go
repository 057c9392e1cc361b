package mosaic

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// draft is a part on its way to the folder of counts.
type draft struct {
	*part
	batch     *plannedBatch
	draftPath string
	// An extra matrix may be negative, and its zeros are values. Chosen cells are the user's own list.
	extra, chosen bool
	// tags is set for a modality of nothing but controls, such as hashtags.
	tags bool

	writer  *anndata.Writer
	mapping *columnMap
	spare   linalg.CSR

	kept     []int32 // the place among the part's rows of each row written
	depth    []float32
	detected []int32
	empty    []int32 // the cells whose rows were left out
	seen     []bool  // for proteins, the features with any count
	negative bool
}

func (p *Plan) newDraft(batch *plannedBatch, part *part, scratch string) *draft {
	d := &draft{
		part: part, batch: batch, draftPath: filepath.Join(scratch, part.file),
		extra: p.options.extends != nil, chosen: p.options.Cells != "",
		tags: !slices.Contains(p.modalities[part.modality].Control, false),
	}
	if mapping := newColumnMap(part.columns, len(p.modalities[part.modality].Features)); !mapping.oneToOne {
		d.mapping = mapping
	}
	if d.Modality == Protein {
		d.seen = make([]bool, d.Features.Len())
	}
	return d
}

func (d *draft) create() (err error) {
	if d.writer, err = anndata.Create(d.draftPath); err != nil {
		return err
	}
	return d.writer.Append(&linalg.CSR{Cols: d.Features.Len(), Ptr: []int{0}}) // gives X its width even if no row follows
}

// cell returns the place in the batch of a row that was written.
func (d *draft) cell(row int) int32 { return d.cells[d.kept[row]] }

// add writes the part's rows from start on. The file is open only from the first of them to the last.
func (d *draft) add(start int, block *linalg.CSR) error {
	if start == 0 {
		if err := d.create(); err != nil {
			return err
		}
	}
	before, last := len(d.kept), start+block.Rows == len(d.rows)
	for row := range block.Rows {
		index, value := block.Row(row)
		if err := d.tally(start+row, index, value); err != nil {
			return err
		}
	}
	if added := d.kept[before:]; len(added) < block.Rows {
		copyRows(&d.spare, block, added, start)
		block = &d.spare
	}
	if err := d.writer.Append(block); err != nil || !last {
		return err
	}
	return d.finish()
}

// tally checks a row and, unless it is empty, records its depth in the modality's features.
func (d *draft) tally(place int, index []int32, value []float32) error {
	depth, negative, err := d.checkRow(d.rows[place], index, value, d.extra)
	if err != nil {
		return err
	}
	d.negative = d.negative || negative
	if d.mapping != nil {
		d.spare.Reset(len(d.columns))
		d.spare.AppendRow(index, value)
		d.mapping.apply(&d.spare)
		value = d.spare.Value
		depth, _ = sum(value)
	}
	if len(value) == 0 && !d.extra {
		d.empty = append(d.empty, d.cells[place])
		return nil
	}
	d.kept, d.depth, d.detected = append(d.kept, int32(place)), append(d.depth, float32(depth)), append(d.detected, int32(len(value)))
	if d.seen != nil {
		for _, column := range index {
			d.seen[column] = true
		}
	}
	return nil
}

func (d *draft) finish() error {
	err := d.writer.Finish(d.annotations())
	return errors.Join(err, d.abandon())
}

// abandon lets go of the file being written, if there is one.
func (d *draft) abandon() error {
	writer := d.writer
	if writer == nil {
		return nil
	}
	d.writer, d.spare = nil, linalg.CSR{}
	return writer.Close()
}

// silentFeatures returns the proteins that no cell has: an antibody always leaves some background, so these were not in the panel.
func (d *draft) silentFeatures() []int32 {
	return where(len(d.seen), func(i int) bool { return !d.seen[i] })
}

// annotations returns all of the counts file but its values.
func (d *draft) annotations() *anndata.Data {
	cells := linalg.Pick(d.cells, d.kept)
	obs := d.Cells.Take(linalg.Pick(d.rows, d.kept))
	obs.Index = linalg.Pick(d.batch.barcodes, cells)
	place := placement{cells: cells, depth: d.depth, detected: d.detected, columns: d.columns, silent: d.silentFeatures(), scale: d.Scale}
	if d.negative {
		place.scale = format.Signed
	}
	return &anndata.Data{Obs: obs, Var: d.Features, Uns: place.uns()}
}

// rewrite replaces the draft by the given rows of it, fetched one by one so that memory does not grow with the counts.
func (d *draft) rewrite(ctx context.Context, order []int32) (err error) {
	counts, file, err := openCounts(d.draftPath)
	if err != nil {
		return err
	}
	old := d.draftPath
	defer func() { err = errors.Join(err, file.Close(), os.Remove(old)) }()
	d.draftPath += ".sorted"
	if err := d.create(); err != nil {
		return err
	}
	d.kept, d.depth, d.detected = linalg.Pick(d.kept, order), linalg.Pick(d.depth, order), linalg.Pick(d.detected, order)
	if err := appendRows(ctx, d.writer, someRows{counts, order, d.detected}); err != nil {
		return err
	}
	return d.finish()
}
