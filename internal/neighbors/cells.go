package neighbors

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// Smaller cells waste fewer distances, but take longer to rank.
	cellsPerRoot   = 1.5 // times the square root of the number of points
	trainingPoints = 24  // for each cell
	trainingRounds = 4
	queryBlock     = 1024
	firstProbes    = 2
)

// cellIndex splits points among k-means cells: the inverted file of Sivic and
// Zisserman (2003, doi:10.1109/ICCV.2003.1238663), searched by matrix products.
type cellIndex struct {
	points, centres *linalg.Dense
	cellOf          []int32
	members         [][]int32
	packedCentres   linalg.Packed
	packedCells     []linalg.Packed
}

func searchCells(ctx context.Context, queries, points *linalg.Dense, k int, seed uint64) (*Lists, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	index := newCellIndex(points, random)
	probes := index.probesNeeded(queries.Take(linalg.Sample(queries.Rows, trialQueries, random)), k)

	// Queries of one cell probe much the same cells, so they go through together.
	groups := index.members
	if queries != points {
		groups = linalg.Group(linalg.Nearest(queries, index.centres, 1).Index, index.centres.Rows)
	}
	order, lists := slices.Concat(groups...), linalg.NewLists(queries.Rows, k)
	searchers := make([]searcher, parallel.Workers())
	return lists, parallel.Try(ctx, parallel.Count(len(order), queryBlock), func(worker, i int) error {
		searchers[worker].search(index, lists, queries, order[i*queryBlock:min((i+1)*queryBlock, len(order))], probes)
		return nil
	})
}

func newCellIndex(points *linalg.Dense, random *rand.Rand) *cellIndex {
	centres, cellOf := divide(points, cellsPerRoot, random)
	index := &cellIndex{
		points: points, centres: centres, cellOf: cellOf,
		members:       linalg.Group(cellOf, centres.Rows),
		packedCentres: linalg.Pack(centres, linalg.Sequence(centres.Rows)),
		packedCells:   make([]linalg.Packed, centres.Rows),
	}
	parallel.For(centres.Rows, func(c int) { index.packedCells[c] = linalg.Pack(points, index.members[c]) })
	return index
}

// searcher is one thread's scratch space.
type searcher struct {
	queries  linalg.Dense
	short    linalg.Shortlists
	routes   []int32   // for each query, its nearest cells
	visitors [][]int32 // for each cell, the queries that probe it
}

// search fills the given rows of lists from each query's nearest cells.
func (s *searcher) search(index *cellIndex, lists *Lists, queries *linalg.Dense, rows []int32, probes int) {
	s.queries = linalg.Dense{Rows: len(rows), Cols: queries.Cols, Data: s.queries.Data[:0]}
	for _, row := range rows {
		s.queries.Data = append(s.queries.Data, queries.Row(int(row))...)
	}
	routed, unrouted := s.plan(index, probes, lists.K)
	s.short.Reset(&s.queries, lists.K)
	// The nearest cells come first, since they leave few later points to insert.
	first := min(firstProbes, probes)
	s.probe(index, routed, probes, 0, first)
	s.probe(index, routed, probes, first, probes)
	for _, cell := range index.packedCells {
		s.short.Offer(unrouted, cell)
	}
	for i, row := range rows {
		s.short.Fill(i, lists, int(row), index.points)
	}
}

// plan finds each query's nearest cells. A query goes unrouted, to all cells, if those hold fewer than k points.
func (s *searcher) plan(index *cellIndex, probes, k int) (routed, unrouted []int32) {
	all := linalg.Sequence(s.queries.Rows)
	if probes >= index.centres.Rows {
		return nil, all
	}
	s.routes = slices.Grow(s.routes[:0], len(all)*probes)[:len(all)*probes]
	s.short.Reset(&s.queries, probes)
	s.short.Offer(all, index.packedCentres)
	routed = all[:0]
	for query := range s.queries.Rows {
		route := s.routes[query*probes:][:probes]
		if s.short.Best(query, route); index.holds(route, k) {
			routed = append(routed, int32(query))
		} else {
			unrouted = append(unrouted, int32(query))
		}
	}
	return routed, unrouted
}

// probe shows queries the cells at places lo to hi of their routes.
func (s *searcher) probe(index *cellIndex, queries []int32, probes, lo, hi int) {
	if s.visitors == nil {
		s.visitors = make([][]int32, index.centres.Rows)
	}
	for _, query := range queries {
		for _, c := range s.routes[int(query)*probes:][lo:hi] {
			s.visitors[c] = append(s.visitors[c], query)
		}
	}
	for c, visitors := range s.visitors {
		s.short.Offer(visitors, index.packedCells[c])
		s.visitors[c] = visitors[:0]
	}
}

func (x *cellIndex) holds(cells []int32, points int) bool {
	for _, c := range cells {
		if points -= len(x.members[c]); points <= 0 {
			return true
		}
	}
	return false
}
