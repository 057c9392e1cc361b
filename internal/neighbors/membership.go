package neighbors

import (
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// rowBlock is the number of lists in one piece of parallel work.
const rowBlock = 512

// Distances returns the lists as a sparse matrix over the given number of
// points, as scanpy stores them. It shares their memory.
func Distances(lists *Lists, points int) *linalg.CSR {
	ptr := make([]int, lists.Rows+1)
	for i := range ptr {
		ptr[i] = i * lists.K
	}
	return &linalg.CSR{Rows: lists.Rows, Cols: points, Ptr: ptr, Index: lists.Index, Value: lists.Distance}
}

// Memberships is [Distances] with each distance replaced by UMAP's weight of that neighbour.
func Memberships(lists *Lists, points int) *linalg.CSR {
	graph, decays := Distances(lists, points), fitDecays(lists)
	graph.Value = make([]float32, len(graph.Index))
	parallel.Ranges(lists.Rows, rowBlock, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			_, distances := lists.Row(i)
			_, weights := graph.Row(i)
			decays[i].weigh(weights, distances)
		}
	})
	return graph
}

// decay gives a point's neighbour at distance d the weight exp(-rate·max(d - nearest, 0))
// (McInnes, Healy and Melville 2018, arXiv:1802.03426, section 3.1).
type decay struct{ nearest, rate float32 }

// weigh fills weights, which may be longer than distances to suit the vector kernel.
func (c decay) weigh(weights, distances []float32) {
	for j, d := range distances {
		weights[j] = -c.rate * positive(d-c.nearest)
	}
	clear(weights[len(distances):])
	linalg.Exp(weights)
}

// positive is max(v, 0) without the built-in's slow care for NaN.
func positive(v float32) float32 {
	if v < 0 {
		return 0
	}
	return v
}

func fitDecays(lists *Lists) []decay {
	decays := make([]decay, lists.Rows)
	parallel.Ranges(lists.Rows, rowBlock, func(_, lo, hi int) {
		solver := newDecaySolver(lists.K)
		for i := lo; i < hi; i++ {
			_, distances := lists.Row(i)
			decays[i] = solver.fit(distances)
		}
	})
	return decays
}

// decaySolver holds vectors of k values, padded with zeros for the kernels.
type decaySolver struct {
	ones, gaps, weights []float32
	target              float64
}

func newDecaySolver(k int) decaySolver {
	width := linalg.PaddedWidth(k)
	ones := append(slices.Repeat([]float32{1}, k), make([]float32, width-k)...)
	// UMAP counts a point among its own neighbours here.
	return decaySolver{ones, make([]float32, width), make([]float32, width), math.Log2(float64(k + 1))}
}

// fit finds the rate at which the weights sum to the target. The logarithm of
// their sum is convex in the rate, so Newton's method climbs to it from zero.
func (s decaySolver) fit(distances []float32) decay {
	first := slices.IndexFunc(distances, func(d float32) bool { return d > 0 })
	if first < 0 {
		return decay{}
	}
	c := decay{nearest: distances[first]}
	for j, d := range distances {
		s.gaps[j] = positive(d - c.nearest)
	}
	// Ties with the nearest can put the target out of reach, so umap-learn bounds the rate.
	steepest := 1000 * float64(len(distances)+1) / float64(linalg.Dot(distances, s.ones))
	for rate := 0.0; rate < steepest; {
		clear(s.weights)
		linalg.Axpy(-c.rate, s.gaps, s.weights)
		linalg.Exp(s.weights)
		sum := float64(linalg.Dot(s.weights, s.ones))
		if sum-s.target < 1e-5*s.target {
			break
		}
		rate += math.Log(sum/s.target) * sum / float64(linalg.Dot(s.weights, s.gaps))
		c.rate = float32(min(rate, steepest, math.MaxFloat32))
	}
	return c
}
