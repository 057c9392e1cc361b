package align

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

const (
	// A batch is registered by startCells of its cells, against poolCells of those placed before it.
	startCells  int = 384
	poolCells   int = 1024
	startRounds int = 5
	// alikeGap is the squared distance between the means of a batch and the rest, as a share of
	// the batch's variance, past which their compositions count as different.
	alikeGap float32 = 0.4
)

// member is a sample of one batch.
type member struct {
	batch    int
	points   *linalg.Dense
	mean     []float32
	variance float32
}

// start gives each batch its first shift. States cannot, while each holds one batch alone.
// The most varied batch stays where it is, and the others join it one by one.
//
// It returns, from 0 to 1, how like the composition of the rest each batch's is.
func (f *fit) start(seed uint64) (likeness []float32) {
	random := rand.New(rand.NewPCG(seed, 0))
	members := f.members(random)
	pool := members[0].points
	for _, m := range members[1:] {
		shift := register(m.points.Take(linalg.Sample(m.points.Rows, startCells, random)), pool)
		copy(f.Shifts.Row(m.batch), shift)
		pool = linalg.Stack(pool, m.points.Shift(1, shift))
		pool = pool.Take(linalg.Sample(pool.Rows, poolCells, random))
	}

	means := f.Shifts.Clone()
	for _, m := range members {
		linalg.Axpy(1, m.mean, means.Row(m.batch))
	}
	centre := weightedMean(means, slices.Clone(f.sizes))
	f.Shifts.Shift(-1, centre)
	likeness = make([]float32, len(f.sizes))
	for _, m := range members {
		fromRest := f.cells / (f.cells - f.sizes[m.batch])
		gap := fromRest * fromRest * linalg.SquaredDistance(means.Row(m.batch), centre)
		likeness[m.batch] = 1 / (1 + linalg.Pow(gap/(alikeGap*m.variance+1e-8), 4))
	}
	return likeness
}

// members samples the batches that have points, and lists them by falling variance.
func (f *fit) members(random *rand.Rand) []member {
	parts := make([][]*linalg.Dense, len(f.sizes))
	for _, piece := range f.pieces {
		count := 1 + poolCells*piece.Points.Rows/int(f.sizes[piece.Batch])
		parts[piece.Batch] = append(parts[piece.Batch], piece.Points.Take(linalg.Sample(piece.Points.Rows, count, random)))
	}
	var members []member
	for batch := range parts {
		if parts[batch] != nil {
			points := linalg.Stack(parts[batch]...)
			mean := points.Mean()
			centred := points.Clone().Shift(-1, mean).Data
			// A handful of cells is not to lead, however they scatter.
			members = append(members, member{batch, points, mean, linalg.Dot(centred, centred) / (float32(points.Rows) + 4*fewCells)})
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(b.variance, a.variance) })
	return members
}

// register returns the shift that brings points nearest to the pool, by iterated closest points.
func register(points, pool *linalg.Dense) []float32 {
	shift := make([]float32, points.Cols)
	for range startRounds {
		nearest := linalg.Nearest(points.Clone().Shift(1, shift), pool, 1).Index
		shift = pool.Take(nearest).AddScaled(-1, points).Mean()
	}
	linalg.Scale(float32(points.Rows)/(float32(points.Rows)+fewCells), shift)
	return shift
}
