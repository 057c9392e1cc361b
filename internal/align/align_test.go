package align

import (
	"math/rand/v2"
	"testing"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/linalg/linalgtest"
)

const (
	width     = 12
	typeCells = 300
	noise     = 0.1
)

// batchOf returns cells of the given types, each type on an axis of its own, moved along the batch's axis.
func batchOf(batch int, random *rand.Rand, types ...int) Piece {
	points := linalgtest.Normal(typeCells*len(types), width, random.Uint64()).Scale(noise)
	for i := range points.Rows {
		points.Row(i)[types[i/typeCells]]++
		points.Row(i)[width-1-batch] += 0.6
	}
	return Piece{batch, points}
}

// gap returns the distance between the means of the i-th type of a and the j-th of b.
func gap(a *linalg.Dense, i int, b *linalg.Dense, j int) float32 {
	return linalg.Pow(linalg.SquaredDistance(a.Slice(i*typeCells, (i+1)*typeCells).Mean(), b.Slice(j*typeCells, (j+1)*typeCells).Mean()), 0.5)
}

func TestSharedTypesMeetAndOthersStayApart(t *testing.T) {
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		pieces := []Piece{batchOf(0, random, 0, 1, 2, 3), batchOf(1, random, 0, 1, 2, 4)}
		correction, err := Fit(t.Context(), pieces, 2, seed)
		if err != nil {
			t.Fatal(err)
		}
		a, b := correction.Apply(0, pieces[0].Points), correction.Apply(1, pieces[1].Points)
		if shared := max(gap(a, 0, b, 0), gap(a, 1, b, 1), gap(a, 2, b, 2)); shared > noise {
			t.Errorf("seed %d: a shared type is %v from itself", seed, shared)
		}
		if own := gap(a, 3, b, 3); own < 1 {
			t.Errorf("seed %d: unlike types are only %v apart", seed, own)
		}
		cluster := a.Slice(0, typeCells).Clone()
		cluster.Shift(-1, cluster.Mean())
		if kept := linalg.Dot(cluster.Data, cluster.Data) / (typeCells * width * noise * noise); kept < 0.7 {
			t.Errorf("seed %d: a type kept only %v of its variance", seed, kept)
		}
	}
}

func TestAdmitBringsAPartialBatchToTheReference(t *testing.T) {
	random := rand.New(rand.NewPCG(0, 0))
	reference, newcomer := batchOf(1, random, 0, 1, 2, 3).Points, batchOf(0, random, 0, 1)
	correction, err := Admit(t.Context(), []Piece{newcomer}, 1, reference, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	placed := correction.Apply(0, newcomer.Points)
	if worst := max(gap(placed, 0, reference, 0), gap(placed, 1, reference, 1)); worst > noise {
		t.Errorf("a type is %v from its place", worst)
	}
}
