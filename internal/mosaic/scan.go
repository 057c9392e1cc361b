package mosaic

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// maxScans bounds memory on machines with many cores. Each scan is itself parallel.
const maxScans = 4

// partVisitor receives a block of the rows of part i, which begins at its row start.
type partVisitor func(i, start int, block *linalg.CSR) error

// scanParts reads each input of the parts once. A part's blocks come in order; those of different inputs, concurrently.
func scanParts(ctx context.Context, parts []*part, scratch string, visit partVisitor) error {
	var inputs []*input
	partsOf := map[*input][]int{}
	rows := 0
	for i, part := range parts {
		if partsOf[part.input] == nil {
			inputs, rows = append(inputs, part.input), rows+part.Cells.Len()
		}
		partsOf[part.input] = append(partsOf[part.input], i)
	}
	stage := progress.Begin(ctx, "read", rows)
	defer stage.End()
	running := make(chan struct{}, maxScans)
	return parallel.Try(ctx, len(inputs), func(_, i int) error {
		running <- struct{}{}
		defer func() { <-running }()
		in, first := inputs[i], 0
		var spare linalg.CSR
		err := in.Scan(ctx, scratch, func(block *linalg.CSR) error {
			for _, j := range partsOf[in] {
				if start, share := parts[j].share(block, first, &spare); share != nil {
					if err := visit(j, start, share); err != nil {
						return err
					}
				}
			}
			first += block.Rows
			stage.Advance(block.Rows)
			return ctx.Err()
		})
		if err == nil && first != in.Cells.Len() {
			return fault.Inputf("%s has %d barcodes but %d rows of values", in.path, in.Cells.Len(), first)
		}
		return err
	})
}

// share returns the part's rows, or nil, of a block that begins at the input's row first, and where they begin in the part.
func (part *part) share(block *linalg.CSR, first int, spare *linalg.CSR) (int, *linalg.CSR) {
	start, _ := slices.BinarySearch(part.rows, int32(first))
	end, _ := slices.BinarySearch(part.rows, int32(first+block.Rows))
	switch end - start {
	case 0:
		return start, nil
	case block.Rows:
		return start, block
	}
	copyRows(spare, block, part.rows[start:end], first)
	return start, spare
}

// copyRows replaces dst with some rows of a block, whose rows are numbered from first.
func copyRows(dst, block *linalg.CSR, rows []int32, first int) {
	dst.Reset(block.Cols)
	for _, row := range rows {
		dst.AppendRow(block.Row(int(row) - first))
	}
}
