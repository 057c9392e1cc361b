package linalg

import (
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/parallel"
)

// KMeans returns up to k centres, after at most the given rounds of Lloyd's
// algorithm, and the nearest centre of each point. There are fewer than k only
// if there are fewer distinct points. It is parallel and repeatable.
func KMeans(points *Dense, k, rounds int, seed uint64) (centres *Dense, labels []int32) {
	if points.Rows == 0 {
		return NewDense(0, points.Cols), nil
	}
	assign := newAssigner(points, true)
	centres, labels = seedCentres(assign, k, rand.New(rand.NewPCG(seed, 0)))
	for range rounds {
		moveToMeans(centres, points, labels)
		previous := labels
		if labels = assign.nearest(centres).Index; slices.Equal(labels, previous) {
			break
		}
	}
	return centres, labels
}

// seedCentres draws each centre with a chance proportional to its squared
// distance from the earlier ones (k-means++, Arthur and Vassilvitskii 2007).
// They are drawn in growing batches, so that distances come from matrix products.
func seedCentres(assign *assigner, k int, random *rand.Rand) (*Dense, []int32) {
	points := assign.queries
	chosen := []int32{random.Int32N(int32(points.Rows))}
	best := assign.nearest(points.Take(chosen))
	for len(chosen) < k {
		batch := drawFar(points, best.Distance, min(k-len(chosen), len(chosen)/2+1), random)
		if len(batch) == 0 {
			break
		}
		fresh := assign.nearest(points.Take(batch))
		for i, distance := range fresh.Distance {
			if distance < best.Distance[i] {
				best.Index[i], best.Distance[i] = int32(len(chosen))+fresh.Index[i], distance
			}
		}
		chosen = append(chosen, batch...)
	}
	return points.Take(chosen), best.Index
}

// drawFar draws up to count distinct points, weighted by their squared distance.
func drawFar(points *Dense, distances []float32, count int, random *rand.Rand) []int32 {
	var total, sum float64
	for _, d := range distances {
		total += float64(d * d)
	}
	var drawn []int32
	spacing := total / float64(count)
	next := random.Float64() * spacing
	for i, d := range distances {
		if sum += float64(d * d); sum <= next || d == 0 || len(drawn) == count {
			continue
		}
		next += spacing
		if !slices.ContainsFunc(drawn, func(j int32) bool { return slices.Equal(points.Row(i), points.Row(int(j))) }) {
			drawn = append(drawn, int32(i))
		}
	}
	return drawn
}

// moveToMeans moves each centre that has points to their mean.
func moveToMeans(centres, points *Dense, labels []int32) {
	groups := Group(labels, centres.Rows)
	parallel.For(centres.Rows, func(c int) {
		if len(groups[c]) > 0 {
			clear(centres.Row(c))
		}
		for _, i := range groups[c] {
			Axpy(1/float32(len(groups[c])), points.Row(int(i)), centres.Row(c))
		}
	})
}
