package linalg_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/linalg/linalgtest"
)

// lattice returns points with small whole coordinates, so that arithmetic is exact and ties are common.
func lattice(rows, cols int, seed uint64) *linalg.Dense {
	d := linalgtest.Normal(rows, cols, seed)
	for i, v := range d.Data {
		d.Data[i] = float32(int(2 * v))
	}
	return d
}

func TestNearestMatchesAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := lattice(rapid.IntRange(0, 600).Draw(t, "points"), rapid.IntRange(1, 40).Draw(t, "dimensions"), 1)
		queries := lattice(rapid.IntRange(0, 300).Draw(t, "queries"), points.Cols, 2)
		k := rapid.OneOf(rapid.Just(1), rapid.IntRange(0, 70)).Draw(t, "k")
		lists := linalg.Nearest(queries, points, k)
		for i := range queries.Rows {
			squared := func(j int32) float32 { return linalg.SquaredDistance(queries.Row(i), points.Row(int(j))) }
			want := linalg.Sequence(points.Rows)
			slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(squared(a), squared(b)) })
			index, distances := lists.Row(i)
			if want = want[:min(k, points.Rows)]; !slices.Equal(index, want) {
				t.Fatalf("query %d has %v, want %v", i, index, want)
			}
			for j, d := range distances {
				if d != float32(math.Sqrt(float64(squared(index[j])))) {
					t.Fatalf("query %d has distances %v", i, distances)
				}
			}
		}
	})
}

func TestKMeansSeparatesBlobs(t *testing.T) {
	const groups = 12
	points := linalgtest.Blobs(3000, 20, groups, 0.1, 1)
	labels := linalgtest.Repeatable(t, func() []int32 {
		centres, labels := linalg.KMeans(points, 2*groups, 10, 1)
		if centres.Rows != 2*groups || !slices.Equal(labels, linalg.Nearest(points, centres, 1).Index) {
			t.Errorf("%d centres, or labels that are not the nearest", centres.Rows)
		}
		return labels
	})
	for c, members := range linalg.Group(labels, 2*groups) {
		if slices.ContainsFunc(members, func(i int32) bool { return i%groups != members[0]%groups }) {
			t.Errorf("cluster %d mixes blobs", c)
		}
	}
}

func TestKMeansWithFewDistinctPoints(t *testing.T) {
	points := linalgtest.Normal(3, 5, 1).Take(slices.Repeat([]int32{0, 1, 2, 2}, 25))
	centres, labels := linalg.KMeans(points, 10, 5, 1)
	for i, label := range labels {
		if centres.Rows != 3 || linalg.SquaredDistance(points.Row(i), centres.Row(int(label))) > 1e-9 {
			t.Fatalf("%d centres, and point %d at centre %d", centres.Rows, i, label)
		}
	}
}
