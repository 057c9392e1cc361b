package bridge

import (
	"math/rand/v2"
	"testing"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/linalg/linalgtest"
)

const types = 6

func normal(rows, cols int, random *rand.Rand) *linalg.Dense {
	return linalgtest.Normal(rows, cols, random.Uint64())
}

// measure returns noisy cells around the given centres. Row i is of type i modulo their number.
func measure(cells int, centres *linalg.Dense, noise float32, random *rand.Rand) *linalg.Dense {
	points := normal(cells, centres.Cols, random).Scale(noise)
	for i := range cells {
		linalg.Axpy(1, centres.Row(i%centres.Rows), points.Row(i))
	}
	return points
}

func measuredPairs(a, b int, views Views) Pairs {
	weights := make([]float32, views[a].Rows)
	for i := range weights {
		weights[i] = 1 / float32(len(weights))
	}
	return Pairs{[2]int{a, b}, [2]*linalg.Dense{views[a], views[b]}, weights}
}

func TestAChainOfBridgesJoinsItsEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(0, 0))
	centres := []*linalg.Dense{normal(types, 12, random), normal(types, 16, random), normal(types, 10, random)}
	view := func(modality int) *linalg.Dense { return measure(600, centres[modality], 0.4, random) }
	pieces := []Views{{view(0), view(1), nil}, {nil, view(1), view(2)}, {view(0), nil, nil}, {nil, nil, view(2)}}
	joint := Fit(pieces, []Pairs{measuredPairs(0, 1, pieces[0]), measuredPairs(1, 2, pieces[1])}, 8, 0)
	wrong := 0
	for cell, nearest := range linalg.Nearest(joint.Apply(pieces[2]), joint.Apply(pieces[3]), 1).Index {
		if cell%types != int(nearest)%types {
			wrong++
		}
	}
	if wrong > 6 {
		t.Errorf("%d of 600 cells lie nearest to another type", wrong)
	}
}

func TestMatchPairsLikeCellsThoughATypeIsMissing(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		centres := normal(types, 16, random)
		own, guide := measure(900, normal(types, 12, random), 0.4, random), measure(900, centres, 2, random)
		rows, weights := Match(own, guide, measure(900, centres.Slice(0, types-1), 0.4, random), seed)
		var right float32
		for pair, weight := range weights {
			if rows[0][pair]%types == rows[1][pair]%(types-1) {
				right += weight
			}
		}
		if !(right > 0.97 && right < 1.001) {
			t.Errorf("seed %d: like cells have %v of the weight", seed, right)
		}
	}
}
