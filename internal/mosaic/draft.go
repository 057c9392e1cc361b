package mosaic

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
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

	writer  *anndata.Writer
	mapping *columnMap
	next    int // the first of the part's rows that has not been seen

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
	}
	if mapping := newColumnMap(part.columns, len(p.modalities[part.modality].Features)); !mapping.oneToOne {
		d.mapping = mapping
	}
	return d
}

func (d *draft) create() (err error) {
	if d.writer, err = anndata.Create(d.draftPath); err != nil {
		return err
	}
	if d.Modality == Protein {
		d.seen = make([]bool, d.Features.Len())
	}
	return d.writer.Append(&linalg.CSR{Cols: d.Features.Len(), Ptr: []int{0}}) // gives X its width even if no row follows
}

// cell returns the place in the batch of a row that was written.
func (d *draft) cell(row int) int32 { return d.cells[d.kept[row]] }

// add writes the part's rows of a block that starts at row first of the input.
func (d *draft) add(first int, block, spare *linalg.CSR) error {
	start := len(d.kept)
	for ; d.next < len(d.rows) && int(d.rows[d.next]) < first+block.Rows; d.next++ {
		if err := d.tally(block, int(d.rows[d.next])-first, spare); err != nil {
			return err
		}
	}
	if added := d.kept[start:]; len(added) < block.Rows {
		spare.Reset(block.Cols)
		for _, place := range added {
			spare.AppendRow(block.Row(int(d.rows[place]) - first))
		}
		block = spare
	}
	return d.writer.Append(block)
}

// tally checks a row and, unless it is empty, records its depth in the modality's features.
func (d *draft) tally(block *linalg.CSR, row int, spare *linalg.CSR) error {
	index, value := block.Row(row)
	depth, negative := sum(value)
	if math.IsNaN(float64(depth)) || math.IsInf(float64(depth), 0) || negative && !d.extra {
		return d.refuse(index, value)
	}
	d.negative = d.negative || negative
	detected := len(index)
	if d.mapping != nil {
		spare.Reset(block.Cols)
		spare.AppendRow(index, value)
		d.mapping.apply(spare)
		depth, _ = sum(spare.Value)
		detected = len(spare.Value)
	}
	if detected == 0 && !d.extra {
		d.empty = append(d.empty, d.cells[d.next])
		return nil
	}
	d.kept, d.depth, d.detected = append(d.kept, int32(d.next)), append(d.depth, depth), append(d.detected, int32(detected))
	if d.seen != nil {
		for _, column := range index {
			d.seen[column] = true
		}
	}
	return nil
}

// sum also reports whether a value is negative. NaN and infinity show in the total.
func sum(values []float32) (total float32, negative bool) {
	var a, b float64 // two chains of additions run side by side
	var signs uint32
	for ; len(values) >= 4; values = values[4:] {
		a += float64(values[0]) + float64(values[1])
		b += float64(values[2]) + float64(values[3])
		signs |= math.Float32bits(values[0]) | math.Float32bits(values[1]) | math.Float32bits(values[2]) | math.Float32bits(values[3])
	}
	for _, value := range values {
		a += float64(value)
		signs |= math.Float32bits(value)
	}
	return float32(a + b), signs>>31 != 0
}

// refuse names the value that spoils the current row.
func (d *draft) refuse(index []int32, value []float32) error {
	i := slices.IndexFunc(value, func(v float32) bool { return !(v >= 0 || v < 0 && d.extra) || math.IsInf(float64(v), 0) })
	if i < 0 { // each is finite, but not their sum
		i = slices.Index(value, slices.Max(value))
	}
	rule := "counts must be finite and not negative"
	if d.extra {
		rule = "values must be finite"
	}
	return fault.Inputf("%s: cell %q has the value %v for the feature %q; %s, so correct it or remove the cell or feature",
		d.path, d.Cells.Index[d.rows[d.next]], value[i], d.Features.Index[index[i]], rule)
}

// silentFeatures returns the proteins that no cell has: an antibody always leaves some background, so these were not in the panel.
func (d *draft) silentFeatures() []int32 {
	return where(len(d.seen), func(i int) bool { return !d.seen[i] })
}

// annotations returns all of the counts file but its values.
func (d *draft) annotations() *anndata.Data {
	cells := pick(d.cells, d.kept)
	obs := d.Cells.Take(pick(d.rows, d.kept))
	obs.Index = pick(d.batch.barcodes, cells)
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
	seen := d.seen
	if err := d.create(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.writer.Close()) }()
	d.seen, d.kept, d.depth, d.detected = seen, pick(d.kept, order), pick(d.depth, order), pick(d.detected, order)
	err = linalg.Stream(ctx, chosenRows{counts, order}, func(int, int, *linalg.CSR) error { return nil },
		func(_, _ int, block *linalg.CSR) error { return d.writer.Append(block) })
	if err != nil {
		return err
	}
	return d.writer.Finish(d.annotations())
}

// chosenRows is some rows of a matrix, in any order.
type chosenRows struct {
	linalg.RowSource
	rows []int32
}

func (c chosenRows) Dims() (rows, cols int) {
	_, cols = c.RowSource.Dims()
	return len(c.rows), cols
}

func (c chosenRows) ReadRows(dst *linalg.CSR, lo, hi int) error {
	_, cols := c.Dims()
	dst.Reset(cols)
	var one linalg.CSR
	for _, row := range c.rows[lo:hi] {
		if err := c.RowSource.ReadRows(&one, int(row), int(row)+1); err != nil {
			return err
		}
		dst.AppendRow(one.Row(0))
	}
	return nil
}
