package neighbors

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/linalg/linalgtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recall is the share of neighbours that are no farther than the true k-th, on every tenth query.
func recall(lists *Lists, queries, points *linalg.Dense) float64 {
	var rows []int32
	for i := 0; i < queries.Rows; i += 10 {
		rows = append(rows, int32(i))
	}
	exact, hits := linalg.Nearest(queries.Take(rows), points, lists.K), 0
	for i, row := range rows {
		index, distances := lists.Row(int(row))
		_, want := exact.Row(i)
		for j, d := range distances {
			if d <= want[lists.K-1] && !slices.Contains(index[:j], index[j]) {
				hits++
			}
		}
	}
	return float64(hits) / float64(len(exact.Index))
}

func TestCellSearchRecall(t *testing.T) {
	blobs, noise := linalgtest.Blobs(9000, 32, 15, 0.7, 1), linalgtest.Blobs(5000, 50, 1, 100, 1)
	copies := blobs.Take(slices.Repeat(linalg.Sequence(7), 600))
	for name, c := range map[string]struct {
		queries, points *linalg.Dense
		k               int
	}{
		"blobs":               {blobs, blobs, 30},
		"pure noise":          {noise, noise, 30},
		"other queries":       {blobs.Slice(0, 4000), blobs.Slice(4000, 9000), 15},
		"one neighbour":       {blobs.Slice(0, 4000), blobs.Slice(4000, 9000), 1},
		"more than in a cell": {blobs.Slice(0, 1000), blobs.Slice(0, 3000), 200},
		"duplicates":          {copies, copies, 30},
	} {
		t.Run(name, func(t *testing.T) {
			lists := linalgtest.Repeatable(t, func() *Lists { return must(searchCells(t.Context(), c.queries, c.points, c.k, 1)) })
			if got := recall(lists, c.queries, c.points); got < 0.95 {
				t.Errorf("recall is %.3f", got)
			}
		})
	}
}

func TestCellSearchStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	points := linalgtest.Normal(500, 4, 1)
	if _, err := searchCells(ctx, points, points, 5, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// drawPoints returns a small set that may be empty or full of duplicates.
func drawPoints(t *rapid.T) *linalg.Dense {
	distinct := rapid.IntRange(1, 200).Draw(t, "distinct")
	return linalgtest.Normal(distinct, 5, 1).Take(rapid.SliceOfN(rapid.Int32Range(0, int32(distinct-1)), 0, 150).Draw(t, "rows"))
}

// checkOthers checks that each list is full, sorted, and names other points once.
func checkOthers(t *rapid.T, lists *Lists, n, k int) {
	if lists.Rows != n || lists.K != max(min(k, n-1), 0) {
		t.Fatalf("%d lists of %d", lists.Rows, lists.K)
	}
	for i := range n {
		index, distances := lists.Row(i)
		distinct := slices.Compact(slices.Sorted(slices.Values(index)))
		if len(distinct) != lists.K || slices.Contains(index, int32(i)) || !slices.IsSorted(distances) {
			t.Fatalf("point %d has %v at %v", i, index, distances)
		}
	}
}

func TestSelfListsTheNearestOthers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points, k := drawPoints(t), rapid.IntRange(1, 40).Draw(t, "k")
		lists, withSelf := must(Self(t.Context(), points, k, 1)), linalg.Nearest(points, points, k+1)
		checkOthers(t, lists, points.Rows, k)
		for i := range points.Rows {
			_, got := lists.Row(i)
			if _, want := withSelf.Row(i); !slices.Equal(got, want[1:]) {
				t.Fatalf("point %d has distances %v, want %v", i, got, want[1:])
			}
		}
	})
}

func TestProportionalSplitsAndRescales(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points, k := drawPoints(t), rapid.IntRange(1, 40).Draw(t, "k")
		batches := rapid.SliceOfN(rapid.Int32Range(0, 4), points.Rows, points.Rows).Draw(t, "batches")
		lists := must(Proportional(t.Context(), points, batches, k, 1))
		checkOthers(t, lists, points.Rows, k)
		for i := range points.Rows {
			checkShares(t, lists, points, batches, i)
		}
	})
}

func checkShares(t *rapid.T, lists *Lists, points *linalg.Dense, batches []int32, i int) {
	var counts, sums [5]float64
	var others [5][]float64
	index, distances := lists.Row(i)
	for j, other := range index {
		counts[batches[other]]++
		sums[batches[other]] += float64(distances[j])
	}
	for j, batch := range batches {
		if j != i {
			others[batch] = append(others[batch], math.Sqrt(float64(linalg.SquaredDistance(points.Row(i), points.Row(j)))))
		}
	}
	own, ownMean := batches[i], 0.0
	for _, d := range slices.Sorted(slices.Values(others[own]))[:int(counts[own])] {
		ownMean += d / counts[own]
	}
	for batch, count := range counts {
		if due := float64(lists.K*len(others[batch])) / float64(max(points.Rows-1, 1)); math.Abs(count-due) >= 1 {
			t.Fatalf("point %d has %g neighbours in batch %d, of %g due", i, count, batch, due)
		}
		if mean := sums[batch] / count; mean > 0 && ownMean > 0 && math.Abs(mean-ownMean) > 1e-4 {
			t.Fatalf("point %d is at %g from batch %d and %g from its own", i, mean, batch, ownMean)
		}
	}
}

func BenchmarkGraph(b *testing.B) {
	for _, n := range []int{17_000, 100_000} {
		points := linalgtest.Blobs(n, 32, 20, 0.7, 1)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Connectivities(must(Self(b.Context(), points, 29, 1)))
			}
		})
	}
}
