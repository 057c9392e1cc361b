package neighbors

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/linalg/linalgtest"
)

func dense(m *linalg.CSR) *linalg.Dense {
	d := linalg.NewDense(m.Rows, m.Cols)
	for i := range m.Rows {
		columns, values := m.Row(i)
		for j, column := range columns {
			d.Row(i)[column] = values[j]
		}
	}
	return d
}

func TestConnectivitiesUniteMemberships(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := drawPoints(t)
		lists := must(Self(t.Context(), points, rapid.IntRange(1, 40).Draw(t, "k"), 1))
		graph := Connectivities(lists)
		got, directed := dense(graph), dense(Memberships(lists, points.Rows))
		for i := range points.Rows {
			if columns, values := graph.Row(i); len(slices.Compact(slices.Sorted(slices.Values(columns)))) < len(columns) || slices.Contains(values, 0) {
				t.Fatalf("row %d has %v at %v", i, values, columns)
			}
			for j, w := range got.Row(i) {
				a, b := directed.Row(i)[j], directed.Row(j)[i]
				if w != got.Row(j)[i] || w > 1 || !(math.Abs(float64(a+b-a*b-w)) < 1e-6) {
					t.Fatalf("%d and %d weigh %g, from %g and %g", i, j, w, a, b)
				}
			}
		}
	})
}

func TestOrderRenumbersAGraphBothWays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := drawPoints(t)
		order, graph := NewOrder(points), Connectivities(must(Self(t.Context(), points, 5, 1)))
		local, back := order.OverVertices(graph), new(linalg.CSR)
		want, got := dense(graph), dense(local)
		for vertex, point := range order.Point {
			if !slices.Equal(got.Row(vertex), linalg.Pick(want.Row(int(point)), order.Point)) {
				t.Fatalf("vertex %d lacks the edges of point %d", vertex, point)
			}
		}
		if err := order.OverPoints(local).ReadRows(back, 0, graph.Rows); err != nil || !slices.Equal(dense(back).Data, want.Data) {
			t.Fatalf("the graph did not come back (%v)", err)
		}
	})
}

func TestMembershipsSumToTheirTarget(t *testing.T) {
	lists := must(Self(t.Context(), linalgtest.Blobs(2000, 16, 5, 1, 1), 31, 1))
	linalgtest.Repeatable(t, func() *linalg.CSR { return Connectivities(lists) })
	graph := Memberships(lists, lists.Rows)
	for i := range graph.Rows {
		_, weights := graph.Row(i)
		var sum float64
		for _, w := range weights {
			sum += float64(w)
		}
		if weights[0] != 1 || math.Abs(sum-5) > 1e-3 {
			t.Fatalf("point %d has weights %v", i, weights)
		}
	}
}
