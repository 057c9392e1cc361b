package neighbors

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Order numbers points so that neighbours get close numbers. Whatever walks their
// graph then finds its data in the cache, which a large graph would otherwise outgrow.
type Order struct {
	// Point gives each vertex's point, and Vertex each point's vertex.
	Point, Vertex []int32
}

// groupsPerRoot, times the square root of the number of points, is the number of groups whose vertices lie together.
const groupsPerRoot = 0.24

// NewOrder follows a tour of the points' k-means groups.
func NewOrder(points *linalg.Dense) Order {
	if points.Rows == 0 {
		return Order{}
	}
	centres, groupOf := divide(points, groupsPerRoot, rand.New(rand.NewPCG(0, 0)))
	o := Order{slices.Concat(linalg.Group(groupOf, centres.Rows)...), make([]int32, points.Rows)}
	for vertex, point := range o.Point {
		o.Vertex[point] = int32(vertex)
	}
	return o
}

// OverPoints returns a view, with the points' numbers, of a graph over the vertices.
func (o Order) OverPoints(graph *linalg.CSR) linalg.RowSource {
	return renumbered{graph, o.Vertex, o.Point}
}

// OverVertices returns a copy, with the vertices' numbers, of a graph over the points.
func (o Order) OverVertices(graph *linalg.CSR) *linalg.CSR {
	local := new(linalg.CSR)
	renumbered{graph, o.Point, o.Vertex}.copyRows(local, 0, graph.Rows)
	return local
}

type renumbered struct {
	*linalg.CSR
	oldOf, newOf []int32
}

func (r renumbered) ReadRows(dst *linalg.CSR, lo, hi int) error {
	r.copyRows(dst, lo, hi)
	return nil
}

func (r renumbered) copyRows(dst *linalg.CSR, lo, hi int) {
	dst.Reset(r.Cols)
	entries := 0
	for _, row := range r.oldOf[lo:hi] {
		entries += r.Ptr[row+1] - r.Ptr[row]
	}
	dst.Index, dst.Value = slices.Grow(dst.Index, entries), slices.Grow(dst.Value, entries)
	for _, row := range r.oldOf[lo:hi] {
		dst.AppendRow(r.Row(int(row)))
	}
	for i, column := range dst.Index {
		dst.Index[i] = r.newOf[column]
	}
}

// divide returns about perRoot·√n k-means centres in the order of a tour, and the nearest of them to each of the n points.
func divide(points *linalg.Dense, perRoot float64, random *rand.Rand) (centres *linalg.Dense, nearest []int32) {
	count := 1 + int(perRoot*math.Sqrt(float64(points.Rows)))
	training := points.Take(linalg.Sample(points.Rows, count*trainingPoints, random))
	centres, _ = linalg.KMeans(training, count, trainingRounds, random.Uint64())
	centres = centres.Take(tour(centres))
	return centres, linalg.Nearest(points, centres, 1).Index
}

// tour orders points so that each is followed by the nearest that is left.
func tour(points *linalg.Dense) []int32 {
	order := linalg.Sequence(points.Rows)
	for next := 1; next < len(order); next++ {
		last, best, least := points.Row(int(order[next-1])), next, float32(math.Inf(1))
		for i := next; i < len(order); i++ {
			if d := linalg.SquaredDistance(last, points.Row(int(order[i]))); d < least {
				best, least = i, d
			}
		}
		order[next], order[best] = order[best], order[next]
	}
	return order
}
