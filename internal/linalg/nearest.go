package linalg

import (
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
	if k == 1 && points.Rows > 0 {
		return newAssigner(queries, false).nearest(points)
	}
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
			short.Fill(i-lo, lists, i, points)
		}
	})
	return lists
}
