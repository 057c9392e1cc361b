package impute

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/normalize"
)

// observed is all that a fit needs of the counts, with a row for each of its features.
type observed struct {
	// products is with the design, and squares is the sum of squares.
	products *linalg.Dense
	squares  []float64
	// values has a column for each training cell, and entries only in those that are tested.
	values *linalg.CSR
}

// observe reads the training cells once.
func (l *Learner) observe(ctx context.Context, features []int32) (*observed, error) {
	places := linalg.Places(features, len(l.training.Modalities[l.modality].Features))
	seen := &observed{products: linalg.NewDense(len(features), regressors), squares: make([]float64, len(features))}
	var tested linalg.CSR
	tested.Reset(len(features))
	for _, matrix := range l.training.Matrices {
		transform, design := normalize.To(l.training, matrix, l.depth), l.designOf(matrix)
		err := linalg.Stream(ctx, matrix.Values, func(_, first int, block *linalg.CSR) error {
			transform.Apply(first, block)
			block.KeepColumns(places, len(features))
			return nil
		}, func(_, first int, block *linalg.CSR) error {
			linalg.SparseTMulAdd(seen.products, block, design.Slice(first, first+block.Rows))
			for i, place := range block.Index {
				seen.squares[place] += float64(block.Value[i]) * float64(block.Value[i])
			}
			for row := range block.Rows {
				if l.tests.wanted[tested.Rows] {
					tested.AppendRow(block.Row(row))
				} else {
					tested.EndRow()
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	seen.values = tested.Transpose()
	return seen, nil
}
