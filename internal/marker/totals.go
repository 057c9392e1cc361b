package marker

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// total sums one feature's normalised values over some cells, and counts those above zero.
type total struct {
	sum      float32
	positive int32
}

func (t *total) add(other total) {
	t.sum += other.sum
	t.positive += other.positive
}

// totals is all that the fit needs of one modality. Its size does not grow with cells or batches.
type totals struct {
	byGroup [][]total
	overall []total
	squares []float64 // of each feature's values
	// contrast is groups x features: each group's sum, less what its cells' batch means would give.
	contrast *linalg.Dense
	batches  []batch
	signed   bool
}

// batch is one matrix's part in the design.
type batch struct {
	cells    []float64 // in each group
	measured []bool
}

func sumModality(ctx context.Context, m *mosaic.Mosaic, modality int, groups *frame.Column, stage progress.Stage) (*totals, error) {
	count, features := len(groups.Levels), len(m.Modalities[modality].Features)
	t := &totals{
		byGroup: newTotals(count, features), overall: make([]total, features),
		squares: make([]float64, features), contrast: linalg.NewDense(count, features),
	}
	inBatch := newTotals(count, features)
	for _, matrix := range m.OfModality(modality) {
		cells := make([]float64, count)
		err := normalize.Stream(ctx, m, matrix, func(int, int, *linalg.CSR) error { return nil },
			func(_, first int, block *linalg.CSR) error {
				shifted := linalg.Pick(groups.Codes, matrix.Cells[first:][:block.Rows])
				for row := range shifted {
					shifted[row]++ // A missing group is -1.
				}
				// A group's rows go together, while its totals are in the cache.
				for group, rows := range linalg.Group(shifted, count+1)[1:] {
					cells[group] += float64(len(rows))
					for _, row := range rows {
						addRow(inBatch[group], t.squares, block, int(row))
					}
				}
				return nil
			})
		if err != nil {
			return nil, err
		}
		t.drain(inBatch, cells)
		t.batches = append(t.batches, batch{cells, matrix.Measured})
		t.signed = t.signed || matrix.Scale == format.Signed
		stage.Advance(1)
	}
	return t, nil
}

func newTotals(groups, features int) [][]total {
	rows := make([][]total, groups)
	for group := range rows {
		rows[group] = make([]total, features)
	}
	return rows
}

func addRow(into []total, squares []float64, block *linalg.CSR, row int) {
	features, values := block.Row(row)
	values, squares = values[:len(features)], squares[:len(into)]
	for i, feature := range features {
		t, value := &into[feature], values[i]
		t.sum += value
		squares[feature] += float64(value * value)
		if value > 0 {
			t.positive++
		}
	}
}

// featuresPerPiece is the number of features that a thread takes at a time.
const featuresPerPiece = 1024

// drain adds one batch's totals, and clears them for the next.
func (t *totals) drain(inBatch [][]total, cells []float64) {
	size := floats.Sum(cells) + batchRidge
	parallel.Ranges(len(t.overall), featuresPerPiece, func(_, lo, hi int) {
		var whole [featuresPerPiece]total
		for _, row := range inBatch {
			for i, part := range row[lo:hi] {
				whole[i].add(part)
			}
		}
		for group, row := range inBatch {
			share, contrast, byGroup := float32(cells[group]/size), t.contrast.Row(group)[lo:hi], t.byGroup[group][lo:hi]
			for i, part := range row[lo:hi] {
				contrast[i] += part.sum - share*whole[i].sum
				byGroup[i].add(part)
			}
			clear(row[lo:hi])
		}
		for i := range hi - lo {
			t.overall[lo+i].add(whole[i])
		}
	})
}
