package linalg

import (
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg/simd"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Lists holds K neighbours for each query, nearest first, with their Euclidean distances.
type Lists struct {
	Rows, K  int
	Index    []int32
	Distance []float32
}

// NewLists returns room for k neighbours of each of rows queries.
func NewLists(rows, k int) *Lists {
	return &Lists{rows, k, make([]int32, rows*k), make([]float32, rows*k)}
}

// Row returns views of the neighbours of query i and of their distances.
func (l *Lists) Row(i int) ([]int32, []float32) {
	return l.Index[i*l.K : (i+1)*l.K], l.Distance[i*l.K : (i+1)*l.K]
}

// Measure fills in the distances of row i and sorts it. Distances are taken
// from differences, since the products that rank points cancel for close ones.
func (l *Lists) Measure(i int, query []float32, points *Dense) {
	index, distance := l.Row(i)
	// Touching all the points first lets their cache misses overlap.
	for j, point := range index {
		for at := 0; at < points.Cols; at += simd.Lanes {
			distance[j] += points.Data[int(point)*points.Cols+at]
		}
	}
	for j, point := range index {
		distance[j] = float32(math.Sqrt(float64(SquaredDistance(query, points.Row(int(point))))))
	}
	l.Sort(i)
}

// Sort orders row i by distance, keeping the order of ties. It suits nearly sorted rows.
func (l *Lists) Sort(i int) {
	index, distance := l.Row(i)
	for next := range distance {
		for j := next; j > 0 && distance[j] < distance[j-1]; j-- {
			index[j], index[j-1] = index[j-1], index[j]
			distance[j], distance[j-1] = distance[j-1], distance[j]
		}
	}
}

// queryBlock is the number of queries that share one pass over the points.
const queryBlock = 96

// Nearest returns the k nearest points of each query, or all points if there
// are fewer. It is exact and parallel. Ties go to the lower index.
func Nearest(queries, points *Dense, k int) *Lists {
	mustFit(queries.Cols == points.Cols)
	lists := NewLists(queries.Rows, min(k, points.Rows))
	if lists.K == 0 {
		return lists
	}
	packed, block := Pack(points, Sequence(points.Rows)), Sequence(queryBlock)
	shortlists := make([]Shortlists, parallel.Workers())
	parallel.Ranges(queries.Rows, queryBlock, func(worker, lo, hi int) {
		short := &shortlists[worker]
		short.Reset(queries.Slice(lo, hi), lists.K)
		short.Offer(block[:hi-lo], packed)
		for i := lo; i < hi; i++ {
			index, _ := lists.Row(i)
			short.Best(i-lo, index)
			lists.Measure(i, queries.Row(i), points)
		}
	})
	return lists
}
