package factor

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/linalg/linalgtest"
)

func normal(rows, cols int, random *rand.Rand) *linalg.Dense {
	return linalgtest.Normal(rows, cols, random.Uint64())
}

// blockOf returns the block of a matrix that measures only features lo to hi.
func blockOf(x *linalg.Dense, lo, hi int) *Block {
	b := &Block{Measured: make([]bool, x.Cols), Mean: make([]float32, x.Cols), Weight: 1}
	copy(b.Mean[lo:hi], x.Mean()[lo:hi])
	copy(b.Measured[lo:hi], slices.Repeat([]bool{true}, hi-lo))
	for row := range x.Rows {
		if row%PieceRows == 0 {
			b.Pieces = append(b.Pieces, &linalg.CSR{Cols: x.Cols, Ptr: []int{0}})
		}
		b.Pieces[row/PieceRows].AppendRow(linalg.Sequence(hi)[lo:], x.Row(row)[lo:hi])
	}
	return b
}

// relativeError returns the squared difference as a share of the squares of want.
func relativeError(got, want []float32) float32 {
	return linalg.SquaredDistance(got, want) / linalg.Dot(want, want)
}

func TestBlockProductsMatchThoseOfTheCentredMatrix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		x := normal(rapid.IntRange(3, 600).Draw(t, "cells"), rapid.IntRange(3, 20).Draw(t, "features"), random)
		b := blockOf(x, 0, x.Cols)
		centred, lengths := x.Clone().Shift(-1, b.Mean), make([]float32, x.Rows)
		if rapid.Bool().Draw(t, "profile") {
			b.Profile = slices.Repeat([]float32{1 / float32(x.Cols)}, x.Cols)
		}
		for i := range lengths {
			row := centred.Row(i)
			if b.Profile != nil {
				linalg.Axpy(-linalg.Sum(row), b.Profile, row)
			}
			lengths[i] = linalg.Dot(row, row)
		}
		loadings, factors, sum := normal(x.Cols, Rank, random), normal(x.Rows, Rank, random), linalg.NewDense(x.Cols, Rank)
		b.AddTransposedTimes(sum, factors)
		worst := max(relativeError(b.Times(loadings).Data, linalg.Product(centred, loadings).Data),
			relativeError(sum.Data, linalg.Cross(centred, factors).Data), relativeError(b.SquaredLengths(), lengths))
		if !(worst < 1e-8) {
			t.Fatalf("relative error %v", worst)
		}
	})
}

// With white cell factors, W Wᵀ is the covariance of the features. That includes pairs that no group measures together.
func TestSolveRecoversTheCovarianceAcrossGaps(t *testing.T) {
	const cells, features, rank = 3000, 60, 4
	for name, panels := range map[string][][2]int{"complete": {{0, 60}, {0, 60}}, "chained": {{0, 30}, {15, 45}, {30, 60}}} {
		random := rand.New(rand.NewPCG(1, 0))
		truth := normal(features, rank, random)
		problem := Problem{Factors: rank, Prior: 0.01, Sweeps: 40}
		for _, panel := range panels {
			x := linalg.Product(normal(cells, rank, random), truth.T()).AddScaled(0.1, normal(cells, features, random))
			problem.Groups = append(problem.Groups, []*Block{blockOf(x.Shift(5, normal(1, features, random).Data), panel[0], panel[1])})
		}
		loadings, err := Solve(t.Context(), problem)
		if err != nil {
			t.Fatal(err)
		}
		if e := relativeError(linalg.Product(loadings[0], loadings[0].T()).Data, linalg.Product(truth, truth.T()).Data); !(e < 0.02) {
			t.Errorf("%s: relative error %v", name, e)
		}
	}
}

func TestSimplexWeightsGiveThePointsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		points := normal(rapid.IntRange(30, 200).Draw(t, "points"), rapid.IntRange(1, 8).Draw(t, "width"), random)
		simplex := Enclose(points, points.Cols+1, 0)
		weights := simplex.Weights(points)
		for i := range weights.Rows {
			if sum := linalg.Sum(weights.Row(i)); slices.Min(weights.Row(i)) < 0 || !(sum > 0.9999 && sum < 1.0001) {
				t.Fatalf("weights %v", weights.Row(i))
			}
		}
		if e := relativeError(linalg.Product(weights, simplex.Corners).Data, points.Data); !(e < 1e-4) {
			t.Fatalf("relative error %v", e)
		}
	})
}
