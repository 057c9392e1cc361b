package neighbors

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	trialQueries = 384
	trialBlock   = 96
	// missable is the share of true neighbours that the trial may miss: 5%,
	// less a margin of several times the trial's standard error.
	missable = 0.035
)

// probesNeeded searches exactly for some trial queries, and returns how many
// cells each query must probe to find nearly all of their neighbours. Noisy
// data thus costs time and not recall.
func (x *cellIndex) probesNeeded(trial *linalg.Dense, k int) int {
	exact, rows := linalg.NewLists(trial.Rows, k), linalg.Sequence(trial.Rows)
	searchers, ranks := make([]searcher, parallel.Workers()), make([]int32, len(exact.Index))
	parallel.Ranges(trial.Rows, trialBlock, func(worker, lo, hi int) {
		searchers[worker].search(x, exact, trial, rows[lo:hi], x.centres.Rows)
		for i := lo; i < hi; i++ {
			found, _ := exact.Row(i)
			x.rankCells(ranks[i*k:], trial.Row(i), found)
		}
	})
	slices.Sort(ranks)
	// The nearest earns no allowance, since it may be the query itself.
	misses := int(missable * float64(trial.Rows*(k-1)))
	return int(ranks[len(ranks)-1-misses]) + 1
}

// rankCells counts, for each of some points, the cells that are nearer to the query than the point's own.
func (x *cellIndex) rankCells(ranks []int32, query []float32, points []int32) {
	distances := make([]float32, x.centres.Rows)
	for c := range distances {
		distances[c] = linalg.SquaredDistance(query, x.centres.Row(c))
	}
	own := make([]float32, len(points))
	for j, point := range points {
		own[j] = distances[x.cellOf[point]]
	}
	farthest := slices.Max(own)
	nearer := slices.DeleteFunc(distances, func(d float32) bool { return d >= farthest })
	slices.Sort(nearer)
	for j, d := range own {
		rank, _ := slices.BinarySearch(nearer, d)
		ranks[j] = int32(rank)
	}
}
