package mosaic

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// IngestAll writes the plan and every batch into dir, reading each input once.
func (p *Plan) IngestAll(ctx context.Context, dir string) error {
	if err := p.write(dir); err != nil {
		return err
	}
	disk := p.disk()
	if disk > worthMentioning && p.options.needsConnection() {
		progress.Notef(ctx, "This will take about %s of disk and %s of memory.", humanize.Bytes(disk), humanize.Bytes(p.Memory()))
	} else if disk > worthMentioning {
		progress.Notef(ctx, "This will take about %s of disk.", humanize.Bytes(disk))
	}
	return p.ingest(ctx, dir, disk)
}

// ingest copies the inputs into drafts in their own order, and then settles each batch's cells and their order.
// It does not start unless the disk has the bytes that the whole job needs.
func (p *Plan) ingest(ctx context.Context, dir string, need uint64) (err error) {
	if err := os.MkdirAll(filepath.Join(dir, CountsDir), 0o777); err != nil {
		return err
	}
	if free := safefile.FreeSpace(dir); need > free {
		return fmt.Errorf("this needs about %s in %s, but its disk has %s free", humanize.Bytes(need), dir, humanize.Bytes(free))
	}
	scratch, err := os.MkdirTemp(dir, ".ingest-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	var drafts []*draft
	var parts []*part
	for _, batch := range p.batches {
		for _, part := range batch.parts {
			drafts, parts = append(drafts, p.newDraft(batch, part, scratch)), append(parts, part)
		}
	}
	defer func() {
		for _, d := range drafts {
			err = errors.Join(err, d.abandon())
		}
	}()
	if err := scanParts(ctx, parts, scratch, func(i, start int, block *linalg.CSR) error { return drafts[i].add(start, block) }); err != nil {
		return err
	}
	var found notes
	rest := drafts
	for _, batch := range p.batches {
		if err := batch.settle(ctx, rest[:len(batch.parts)], filepath.Join(dir, CountsDir), &found); err != nil {
			return err
		}
		rest = rest[len(batch.parts):]
	}
	found.report(ctx)
	return nil
}

// settle leaves out a batch's empty droplets, and gives its drafts their final order and names.
func (batch *plannedBatch) settle(ctx context.Context, drafts []*draft, dir string, found *notes) error {
	subject := "batch " + batch.name
	isCell, raw, err := callCells(ctx, drafts, len(batch.barcodes))
	if err != nil {
		return err
	}
	cells := countTrue(isCell)
	switch {
	case cells == 0:
		return fault.Inputf("%s: batch %q has no cell with any counts", drafts[0].path, batch.name)
	case raw:
		found.addf(subject, "called %d cells among %d barcodes, and left out the rest as empty droplets", cells, len(isCell))
	case cells < len(isCell) && !drafts[0].extra:
		found.addf(subject, "left out %d of %d cells as empty", len(isCell)-cells, len(isCell))
	}
	for _, d := range drafts {
		if err := d.settle(ctx, isCell, filepath.Join(dir, d.file)); err != nil {
			return fmt.Errorf("writing %s: %w", d.file, err)
		}
		found.add(subject, d.omissions(isCell)...)
	}
	return nil
}

// omissions says which of the batch's cells and features the draft turned out not to measure.
func (d *draft) omissions(isCell []bool) (texts []string) {
	if len(d.kept) == 0 {
		return []string{fmt.Sprintf("left out its %s, in which no cell has counts", d.Modality)}
	}
	if empty := countTrue(linalg.Pick(isCell, d.empty)); empty > 0 && !d.tags {
		texts = append(texts, fmt.Sprintf("%d cells have no %s counts, and are kept for their other modalities", empty, d.Modality))
	}
	if silent := linalg.Pick(d.Features.Index, d.silentFeatures()); len(silent) > 0 {
		texts = append(texts, "treated as unmeasured the proteins that are zero in all cells: "+names.List(silent, 20))
	}
	return texts
}

// settle moves the draft to path, with only the given cells and in their order.
func (d *draft) settle(ctx context.Context, isCell []bool, path string) error {
	order := where(len(d.kept), func(row int) bool { return isCell[d.cell(row)] })
	slices.SortFunc(order, func(a, b int32) int { return int(d.cell(int(a)) - d.cell(int(b))) })
	if len(order) < len(d.kept) || !slices.IsSorted(order) {
		if err := d.rewrite(ctx, order); err != nil {
			return err
		}
	}
	return os.Rename(d.draftPath, path)
}
