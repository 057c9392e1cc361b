package quality

import (
	"math"
	"math/rand/v2"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

const (
	// referenceCells bounds the real cells, and the simulated doublets, that each cell is compared with.
	referenceCells = 1024
	voters         = 20
	// doubletThreshold is nine simulated neighbours to each real one. Where one
	// droplet in eighteen is a doublet, half of the cells in such a place are doublets.
	doubletThreshold = 0.9
	// depthWeight is the length of one unit of log depth, relative to the spread of the cells.
	depthWeight = 0.5
)

// doubletScores returns, for each row, the share of simulated doublets among its neighbours,
// nearer ones counting more. The method is Scrublet's (Wolock et al. 2019,
// doi:10.1016/j.cels.2018.11.005), with log depth as one more coordinate.
func doubletScores(x *mosaic.Matrix, components *linalg.Dense, rng *rand.Rand) []float64 {
	points := components.Clone()
	unit := depthWeight * math.Sqrt(float64(linalg.Dot(points.Data, points.Data))/float64(points.Rows))
	setDepth := func(point []float32, depth float32) {
		point[width-1] = float32(unit * math.Log(float64(depth/depthOf(x, 0))))
	}
	for row := range points.Rows {
		setDepth(points.Row(row), depthOf(x, row))
	}

	// Real cells and doublets alternate, so that ties favour neither.
	singles := linalg.Sample(points.Rows, referenceCells, rng)
	reference := linalg.NewDense(2*len(singles), width)
	for i, row := range singles {
		copy(reference.Row(2*i), points.Row(int(row)))
		a, b, doublet := rng.IntN(points.Rows), rng.IntN(points.Rows), reference.Row(2*i+1)
		depth := depthOf(x, a) + depthOf(x, b)
		linalg.Axpy(depthOf(x, a)/depth, points.Row(a), doublet)
		linalg.Axpy(depthOf(x, b)/depth, points.Row(b), doublet)
		setDepth(doublet, depth)
	}
	return simulatedShares(linalg.Nearest(points, reference, voters), singles)
}

// simulatedShares weighs the odd neighbours, which are simulated, against the even ones, which are singles.
func simulatedShares(lists *linalg.Lists, singles []int32) []float64 {
	shares := make([]float64, lists.Rows)
	for row := range shares {
		nearest, _ := lists.Row(row)
		var votes [2]int
		for rank, neighbour := range nearest {
			if neighbour%2 == 1 || int(singles[neighbour/2]) != row {
				votes[neighbour%2] += 2*voters - rank
			}
		}
		shares[row] = float64(votes[1]) / float64(votes[0]+votes[1])
	}
	return shares
}
