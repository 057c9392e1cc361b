package scmomat

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// A projection has, for each matrix, a cell's centred values times the loadings, and then two more columns.
const (
	// meanColumn is the mean of the cell's values, less that of the features' means.
	meanColumn = factor.Rank + iota
	// squaresColumn is the sum of the squares of its centred values.
	squaresColumn
	termWidth
)

// Project returns all that [Model.Embed] needs to know of one batch's counts, with zeros where a cell lacks a matrix.
func (md *Model) Project(ctx context.Context, m *mosaic.Mosaic, batch int) (*linalg.Dense, error) {
	span := m.Batches[batch]
	matrices := md.Batches[slices.IndexFunc(md.Batches, func(b *Batch) bool { return b.Name == span.Name })].Matrices
	projection, spaces := linalg.NewDense(span.End-span.First, termWidth*len(matrices)), make([]linalg.CSR, parallel.Workers())
	for slot, x := range matrices {
		p, err := md.prepare(ctx, m, batch, x)
		if err != nil {
			return nil, err
		}
		counted, usual := countsOf(m, batch, x.Source), linalg.Sum(p.centring.Mean)
		if err := parallel.Try(ctx, parallel.Count(len(counted.Cells), factor.PieceRows), func(worker, i int) error {
			piece, err := p.piece(counted.Values, i, &spaces[worker])
			if err != nil {
				return err
			}
			block := p.centring
			block.Pieces = []*linalg.CSR{piece}
			scores := block.Times(md.Modalities[x.Modality].Loadings)
			for row, squares := range block.SquaredLengths() {
				to := projection.Row(int(counted.Cells[i*factor.PieceRows+row]) - span.First)[slot*termWidth:]
				copy(to, scores.Row(row))
				_, values := piece.Row(row)
				to[meanColumn], to[squaresColumn] = (linalg.Sum(values)-usual)/float32(len(x.Features)), squares
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return projection, nil
}
