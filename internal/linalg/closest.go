package linalg

import (
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg/simd"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// assigner finds the one nearest point of each query. With the queries in the
// vector lanes that takes no branch, and under half the time of keeping lists.
type assigner struct {
	queries *Dense
	// blocks holds the packed queries, if they are to serve more than once.
	blocks []Packed
	spaces []*assignSpace
}

type assignSpace struct {
	tile  [simd.TileRows * blockWidth]float32
	best  [blockWidth]float32
	index [blockWidth]int32
	rows  [blockWidth]int32
	spare Packed
}

func newAssigner(queries *Dense, repeated bool) *assigner {
	a := &assigner{queries: queries, spaces: make([]*assignSpace, parallel.Workers())}
	if repeated {
		a.blocks = make([]Packed, parallel.Count(queries.Rows, blockWidth))
	}
	return a
}

// nearest is [Nearest] for k = 1 and at least one point.
func (a *assigner) nearest(points *Dense) *Lists {
	lists, lengths := NewLists(a.queries.Rows, 1), make([]float32, points.Rows)
	for i := range lengths {
		lengths[i] = Dot(points.Row(i), points.Row(i))
	}
	parallel.Ranges(a.queries.Rows, blockWidth, func(worker, lo, hi int) {
		if a.spaces[worker] == nil {
			a.spaces[worker] = new(assignSpace)
		}
		s := a.spaces[worker]
		block := a.block(s, lo, hi)
		s.search(block, points, lengths)
		for i := range hi - lo {
			lane := i % simd.PanelWidth
			own := block.panels[(i-lane)*(points.Cols+1)+lane]
			lists.Index[lo+i], lists.Distance[lo+i] = s.index[i], distance(s.best[i], own, a.queries.Row(lo+i), points, s.index[i])
		}
	})
	return lists
}

// block returns queries lo to hi, packed.
func (a *assigner) block(s *assignSpace, lo, hi int) *Packed {
	block := &s.spare
	if a.blocks != nil {
		if block = &a.blocks[lo/blockWidth]; block.ids != nil {
			return block
		}
	}
	for i := range hi - lo {
		s.rows[i] = int32(lo + i)
	}
	block.fill(a.queries, s.rows[:hi-lo])
	return block
}

// search sets best and index for a block of queries, from the points and their squared lengths.
func (s *assignSpace) search(block *Packed, points *Dense, lengths []float32) {
	width := len(block.ids)
	for i := range width {
		s.best[i], s.index[i] = float32(math.Inf(1)), 0
	}
	var starts [simd.TileRows]int
	for first := 0; first < points.Rows; first += simd.TileRows {
		count := min(simd.TileRows, points.Rows-first)
		for r := range count {
			starts[r] = (first + r) * points.Cols
		}
		simd.Tile(s.tile[:simd.TileRows*width], points.Data, &starts, 1, block.panels, points.Cols)
		for r := range count {
			simd.Lower(s.best[:width], s.index[:width], s.tile[r*width:][:width], lengths[first+r], int32(first+r))
		}
	}
}
