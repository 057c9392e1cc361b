package novelty

import (
	"math/rand/v2"
	"testing"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

const cellsOfType = 100

// batchOf returns cellsOfType points around the axis of each type, all moved by one batch effect.
func batchOf(random *rand.Rand, types ...int) *linalg.Dense {
	points, effect := linalg.NewDense(cellsOfType*len(types), 2*factor.Rank), make([]float32, 2*factor.Rank)
	for i := range effect {
		effect[i] = 0.04 * float32(random.NormFloat64())
	}
	for row := range points.Rows {
		for i := range effect {
			points.Row(row)[i] = effect[i] + 0.05*float32(random.NormFloat64())
		}
		points.Row(row)[types[row/cellsOfType]]++
	}
	return points
}

func TestOnlyTheUnknownTypeIsNovel(t *testing.T) {
	const unknown = factor.Rank + 1
	for name, types := range map[string][]int{
		"all known":         {0, 1, 2, 3},
		"one unknown":       {0, 1, 2, 3, unknown},
		"half unknown":      {0, 1, unknown, unknown},
		"one known alone":   {2},
		"one unknown alone": {unknown},
	} {
		for seed := range uint64(4) {
			random := rand.New(rand.NewPCG(seed, 1))
			reference := Reference{Batches: []*linalg.Dense{batchOf(random, 0, 1, 2, 3), batchOf(random, 0, 1, 2, 3)}, Cells: 8 * cellsOfType}
			scores, err := Score(t.Context(), reference, []*linalg.Dense{batchOf(random, types...)}, seed)
			if err != nil {
				t.Fatal(err)
			}
			for row, score := range scores[0] {
				if kind := types[row/cellsOfType]; score > 1 != (kind == unknown) {
					t.Errorf("%s, seed %d: a cell of type %d scores %.2f", name, seed, kind, score)
					break
				}
			}
		}
	}
}
