package align

import (
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// stateSample bounds the points from which states are drawn.
const stateSample = 4000

// States are soft clusters of cells by direction: a row of unit length for each.
type States struct {
	Centres *linalg.Dense `h5:"centres"`
	// Width is the squared distance over which membership falls by a factor e.
	Width float32 `h5:"width"`
}

// FindStates returns at most count states of the points.
func FindStates(points *linalg.Dense, count int, width float32, seed uint64) States {
	sample := points.Take(linalg.Sample(points.Rows, stateSample, rand.New(rand.NewPCG(seed, 0))))
	linalg.NormalizeRows(sample)
	centres, _ := linalg.KMeans(sample, max(count, 1), 6, seed)
	linalg.NormalizeRows(centres)
	return States{centres, width}
}

// Memberships returns the points x states shares, for points of unit length.
// Unless it is nil, logPrior is added to the logarithm of each state's share.
func (s States) Memberships(unit *linalg.Dense, logPrior []float32) *linalg.Dense {
	return s.fill(linalg.NewDense(unit.Rows, s.Centres.Rows), unit, logPrior)
}

// fill writes the memberships to shares, and returns it.
func (s States) fill(shares, unit *linalg.Dense, logPrior []float32) *linalg.Dense {
	linalg.MulT(shares, unit, s.Centres.Clone().Scale(2/s.Width))
	if logPrior != nil {
		shares.Shift(1, logPrior)
	}
	// Exponents lie within 2/Width of zero, which float32 holds for any Width above 0.03.
	linalg.Exp(shares.Data)
	ones := slices.Repeat([]float32{1}, shares.Cols)
	for i := range shares.Rows {
		linalg.Scale(1/linalg.Dot(shares.Row(i), ones), shares.Row(i))
	}
	return shares
}
