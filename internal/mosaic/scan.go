package mosaic

import (
	"cmp"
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

// scanParts reads each input of the parts once. A part's blocks come in order; those of different files, concurrently.
func scanParts(ctx context.Context, parts []*part, scratch string, visit partVisitor) error {
	var paths []string
	inputsOf, partsOf, rows := map[string][]*input{}, map[*input][]int{}, 0
	for i, part := range parts {
		if inputsOf[part.path] == nil {
			paths = append(paths, part.path)
		}
		if partsOf[part.input] == nil {
			inputsOf[part.path], rows = append(inputsOf[part.path], part.input), rows+part.Cells.Len()
		}
		partsOf[part.input] = append(partsOf[part.input], i)
	}
	stage := progress.Begin(ctx, "read", rows)
	defer stage.End()
	running := make(chan struct{}, maxScans)
	return parallel.Try(ctx, len(paths), func(_, i int) error {
		running <- struct{}{}
		defer func() { <-running }()
		var spare linalg.CSR
		for _, in := range inputsOf[paths[i]] { // in turn, since they may share one decoding of the file
			err := in.scan(ctx, scratch, func(first int, block *linalg.CSR) error {
				stage.Advance(block.Rows)
				for _, j := range partsOf[in] {
					if start, share := parts[j].share(block, first, &spare); share != nil {
						if err := visit(j, start, share); err != nil {
							return err
						}
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// scan numbers the input's blocks by their first rows.
func (in *input) scan(ctx context.Context, scratch string, visit func(first int, block *linalg.CSR) error) error {
	rows := 0
	err := in.Scan(ctx, scratch, func(block *linalg.CSR) error {
		rows += block.Rows
		return cmp.Or(visit(rows-block.Rows, block), ctx.Err())
	})
	if err == nil && rows != in.Cells.Len() {
		return fault.Inputf("%s has %d barcodes but %d rows of values", in.path, in.Cells.Len(), rows)
	}
	return err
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
