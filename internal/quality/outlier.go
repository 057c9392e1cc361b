package quality

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

const (
	// deviations is how far from its batch's median an outlier lies, in robust standard deviations.
	deviations = 3
	// shortfall is how many times less than both its batch and its like an outlier has.
	shortfall = 3
	// peers is the number of similar cells that a shallow cell is compared with.
	peers = 9
	// healthyMito is the mitochondrial share under which no cell is flagged.
	healthyMito = 0.1
)

// middle returns the median of the values that are not NaN, and their median
// absolute deviation, scaled to estimate a normal distribution's standard deviation.
func middle(values []float64) (median, spread float64) {
	const samples, normalMAD = 2048, 0.6745
	var known []float64
	for i := 0; i < len(values); i += 1 + len(values)/samples {
		if !math.IsNaN(values[i]) {
			known = append(known, values[i])
		}
	}
	if len(known) == 0 {
		return math.NaN(), math.NaN()
	}
	slices.Sort(known)
	median = known[len(known)/2]
	for i, value := range known {
		known[i] = math.Abs(value - median)
	}
	slices.Sort(known)
	return median, known[len(known)/2] / normalMAD
}

// highMito marks the shares that are far above the batch's, and high by any standard.
func highMito(shares []float64) []bool {
	median, spread := middle(shares)
	return above(shares, max(median+deviations*spread, 2*median, healthyMito))
}

func above(values []float64, limit float64) []bool {
	marks := make([]bool, len(values))
	for i, value := range values {
		marks[i] = value > limit
	}
	return marks
}

// lowDepth marks the rows whose depth is far below that of their batch, and also below that of the
// rows most like them. The second condition spares a type of cell that simply has little material.
func lowDepth(depths []float64, points *linalg.Dense, rng *rand.Rand) []bool {
	logs := make([]float64, len(depths))
	for row, depth := range depths {
		logs[row] = math.Log1p(depth)
	}
	median, spread := middle(logs)
	var suspects []int32
	for row, value := range logs {
		if value < median-max(deviations*spread, math.Log(shortfall)) {
			suspects = append(suspects, int32(row))
		}
	}
	marks := make([]bool, len(depths))
	if len(suspects) == 0 {
		return marks
	}
	// Some suspects join the sample, so that a rare shallow type finds its own kind.
	others := slices.Concat(linalg.Sample(points.Rows, referenceCells, rng), suspects[:min(len(suspects), referenceCells)])
	slices.Sort(others)
	others = slices.Compact(others)
	lists, alike := linalg.Nearest(points.Take(suspects), points.Take(others), peers), make([]float64, 0, peers)
	for i, row := range suspects {
		nearest, _ := lists.Row(i)
		alike = alike[:0]
		for _, j := range nearest {
			alike = append(alike, logs[others[j]])
		}
		typical, _ := middle(alike)
		marks[row] = logs[row] < typical-math.Log(shortfall)
	}
	return marks
}
