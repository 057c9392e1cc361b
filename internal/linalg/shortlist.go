package linalg

import (
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg/simd"
)

// Packed is a set of points laid out for [Shortlists.Offer]. Points are ranked
// by |p|² - 2 q·p, which differs from |q - p|² by the query's own constant.
type Packed struct {
	panels []float32
	ids    []int32
}

// Pack copies the given rows of points. Their row numbers become their ids.
func Pack(points *Dense, rows []int32) (packed Packed) {
	packed.fill(points, rows)
	return packed
}

// fill is [Pack] in the memory that p has.
func (p *Packed) fill(points *Dense, rows []int32) {
	width, height := roundUp(len(rows), simd.PanelWidth), points.Cols+1
	p.panels, p.ids = slices.Grow(p.panels[:0], width*height)[:width*height], slices.Grow(p.ids[:0], width)[:width]
	clear(p.ids[copy(p.ids, rows):])
	for lo := 0; lo < width; lo += simd.PanelWidth {
		panel, members := p.panels[lo*height:][:simd.PanelWidth*height], rows[lo:min(lo+simd.PanelWidth, len(rows))]
		if len(members) < simd.PanelWidth {
			clear(panel)
		}
		for lane, row := range members {
			setLane(panel[simd.PanelWidth:], lane, points.Row(int(row)))
		}
		Scale(-2, panel)
		for lane := range simd.PanelWidth {
			panel[lane] = float32(math.Inf(1))
			if lane < len(members) {
				point := points.Row(int(members[lane]))
				panel[lane] = Dot(point, point)
			}
		}
	}
}

// setLane makes values one column of the rows of a panel.
func setLane(rows []float32, lane int, values []float32) {
	const w = simd.PanelWidth
	lane &= w - 1 // spares the checks of bounds
	for ; len(values) >= 4; rows, values = rows[4*w:], values[4:] {
		four := (*[4 * w]float32)(rows)
		four[lane], four[w+lane], four[2*w+lane], four[3*w+lane] = values[0], values[1], values[2], values[3]
	}
	for d, value := range values {
		rows[d*w+lane] = value
	}
}

// Shortlists keeps the nearest points seen so far by each of a block of
// queries. The zero value is ready for [Shortlists.Reset].
type Shortlists struct {
	queries  *Dense
	k, width int
	keys     []simd.Key
	tile     []float32 // apart, so that it is aligned for the vectors
}

// Reset starts an empty list of k places for each query, keeping the memory.
func (s *Shortlists) Reset(queries *Dense, k int) {
	s.queries, s.k, s.width = queries, k, roundUp(k, simd.KeyLanes)
	s.keys = slices.Grow(s.keys[:0], queries.Rows*s.width)[:queries.Rows*s.width]
	if s.tile == nil {
		s.tile = make([]float32, simd.TileRows*blockWidth)
	}
	// Unbeatable keys fill the spare places, so that the last key is the k-th best.
	spare, empty := simd.Key(math.Inf(-1)), simd.NewKey(float32(math.Inf(1)), 0)
	for i := range s.width {
		s.keys[i] = empty
		if i < s.width-k {
			s.keys[i] = spare
		}
	}
	for filled := s.width; filled < len(s.keys); filled *= 2 {
		copy(s.keys[filled:], s.keys[:filled])
	}
}

func (s *Shortlists) list(query int) []simd.Key { return s.keys[query*s.width:][:s.width] }

// Offer shows points to some of the queries. No query may see a point twice.
func (s *Shortlists) Offer(queries []int32, points Packed) {
	dims := s.queries.Cols
	var starts [simd.TileRows]int
	for lo := 0; lo < len(points.ids); lo += blockWidth {
		ids := points.ids[lo:min(lo+blockWidth, len(points.ids))]
		tile := s.tile[:simd.TileRows*len(ids)]
		for group := range slices.Chunk(queries, simd.TileRows) {
			for r, query := range group {
				starts[r] = int(query) * dims
			}
			simd.Tile(tile, s.queries.Data, &starts, 1, points.panels[lo*(dims+1):], dims)
			for r, query := range group {
				simd.KeepLowest(s.list(int(query)), tile[r*len(ids):][:len(ids)], ids)
			}
		}
	}
}

// Best returns the ids on a query's list, nearest first, in index.
func (s *Shortlists) Best(query int, index []int32) {
	for j, key := range s.list(query)[s.width-s.k:] {
		index[j] = key.ID()
	}
}

// closeShare is the part of a query's squared length under which a squared
// distance has lost too many digits in its score, and is taken from differences.
const closeShare = 1. / 64

// distance returns that of a point from a query of the squared length own, given its square as products have it.
func distance(squared, own float32, query []float32, points *Dense, point int32) float32 {
	if squared <= closeShare*own {
		squared = SquaredDistance(query, points.Row(int(point)))
	}
	return float32(math.Sqrt(float64(squared)))
}

// Fill makes a query's list the given row of lists, with distances good to about one part in 100,000.
func (s *Shortlists) Fill(query int, lists *Lists, row int, points *Dense) {
	index, distances := lists.Row(row)
	q := s.queries.Row(query)
	own := Dot(q, q)
	for j, key := range s.list(query)[s.width-s.k:] {
		index[j], distances[j] = key.ID(), distance(key.Score()+own, own, q, points, key.ID())
	}
	lists.Sort(row)
}
