package mosaic

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/droplet"
	"github.com/scmosaic/scmosaic/internal/format"
)

// callCells marks the barcodes of a batch that are cells, and reports whether
// some matrix was of raw droplets. Only the first modality is trusted to call
// them; a matrix that was filtered before vouches for all of its own.
func callCells(ctx context.Context, drafts []*draft, barcodes int) (isCell []bool, raw bool, err error) {
	isCell = make([]bool, barcodes)
	first := drafts[0]
	calling := first.isRaw()
	if calling {
		counts, file, err := openCounts(first.draftPath)
		if err != nil {
			return nil, false, err
		}
		defer file.Close()
		called, err := droplet.CallCells(ctx, counts, first.depth)
		if err != nil {
			return nil, false, err
		}
		for row, yes := range called {
			isCell[first.cell(row)] = yes
		}
	}
	for _, d := range drafts {
		if calling && 2*len(d.rows) > len(first.kept) || d != first && d.isRaw() {
			raw = true
			continue
		}
		if d.tags && d != first { // they alone could not place a cell
			continue
		}
		for row := range d.kept {
			isCell[d.cell(row)] = true
		}
	}
	return isCell, raw, nil
}

// isRaw does not see the rows of zeros, which may stand for cells that lack the modality.
func (d *draft) isRaw() bool {
	return d.Scale == format.Counts && !d.extra && !d.chosen && IsUsual(d.Modality) && droplet.IsRaw(d.depth)
}
