package bridge

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	matchCells      int = 4000
	matchNeighbours int = 30
	matchRounds     int = 2
	// sharpness is how fast a pair's weight falls with its squared distance.
	sharpness float32 = 6
	// rawGuide is the weight of a cell's own linked features beside their smoothed values.
	rawGuide float32 = 0.7
	// evenness is the power of its local density by which a cell's chance of being matched falls.
	evenness      float32 = 1
	densityWidth  float32 = 0.4
	densitySample int     = 512
)

// Match pairs cells of two modalities that no cell has both of. Own is the
// embedding of the source cells, guide what their linked features suggest in the
// target's space, and target the embedding of the target cells.
//
// The guide is smoothed by regression on own. Cells are drawn evenly over cell
// states, so that composition matters little, and paired when they are among
// each other's nearest. Each round centres both sides on the paired cells alone.
func Match(own, guide, target *linalg.Dense, seed uint64) (rows [2][]int32, weights []float32) {
	random := rand.New(rand.NewPCG(seed, 0))
	drawn := [2][]int32{drawEvenly(own, random), drawEvenly(target, random)}
	points := [2]*linalg.Dense{smooth(own, guide).Take(drawn[0]), target.Take(drawn[1])}
	origins := [2][]float32{points[0].Mean(), points[1].Mean()}
	for range matchRounds {
		var directions [2]*linalg.Dense
		for end := range 2 {
			directions[end] = points[end].Clone().Shift(-1, origins[end]).Unit()
		}
		rows, weights = mutual(directions)
		for end := range 2 {
			origins[end] = linalg.Product(linalg.RowVector(weights), points[end].Take(rows[end])).Data
		}
	}
	for end := range 2 {
		for i, row := range rows[end] {
			rows[end][i] = drawn[end][row]
		}
	}
	return rows, weights
}

// smooth returns the part of guide that own predicts, with a little of the rest.
func smooth(own, guide *linalg.Dense) *linalg.Dense {
	own, guide = own.Clone().Shift(-1, own.Mean()), guide.Clone().Shift(-1, guide.Mean())
	gram := linalg.Cross(own, own)
	gram.AddDiagonal(0.05 * gram.Trace() / float32(gram.Rows))
	fitted := linalg.Product(own, linalg.Product(linalg.Inverse(gram), linalg.Cross(own, guide)))
	rest := guide.AddScaled(-1, fitted)
	norm := func(d *linalg.Dense) float32 { return linalg.Pow(linalg.Dot(d.Data, d.Data)/float32(d.Rows), -0.5) }
	return fitted.Scale(norm(fitted)).AddScaled(rawGuide*norm(rest), rest)
}

// drawEvenly draws rows with chances that fall with the density of points around them.
func drawEvenly(points *linalg.Dense, random *rand.Rand) []int32 {
	unit := points.Clone().Shift(-1, points.Mean()).Unit()
	probes := unit.Take(linalg.Sample(unit.Rows, densitySample, random)).Scale(2 / densityWidth)
	keys := make([]float32, unit.Rows)
	for i := range keys {
		keys[i] = float32(random.ExpFloat64())
	}
	parallel.Ranges(unit.Rows, 256, func(_, lo, hi int) {
		closeness := linalg.NewDense(hi-lo, probes.Rows)
		linalg.MulT(closeness, unit.Slice(lo, hi), probes)
		linalg.Exp(closeness.Data)
		for i := lo; i < hi; i++ {
			keys[i] *= linalg.Pow(linalg.Sum(closeness.Row(i-lo)), evenness)
		}
	})
	rows := linalg.Sequence(unit.Rows)
	slices.SortStableFunc(rows, func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) })
	return rows[:min(len(rows), matchCells)]
}

// mutual returns the mutual nearest neighbours, weighted by closeness: a type that
// the other side lacks still finds partners, but distant ones.
func mutual(points [2]*linalg.Dense) (rows [2][]int32, weights []float32) {
	k := min(matchNeighbours, 1+min(points[0].Rows, points[1].Rows)/20)
	forth, back := linalg.Nearest(points[0], points[1], k), linalg.Nearest(points[1], points[0], k)
	for i := range int32(forth.Rows) {
		near, _ := forth.Row(int(i))
		for _, j := range near {
			if returned, _ := back.Row(int(j)); slices.Contains(returned, i) {
				rows[0], rows[1] = append(rows[0], i), append(rows[1], j)
				weights = append(weights, -sharpness*linalg.SquaredDistance(points[0].Row(int(i)), points[1].Row(int(j))))
			}
		}
	}
	linalg.Exp(weights)
	linalg.Scale(1/linalg.Sum(weights), weights)
	return rows, weights
}
