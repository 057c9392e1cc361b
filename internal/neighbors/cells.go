package neighbors

import (
	"context"
	"math"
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
	count := int(cellsPerRoot * math.Sqrt(float64(points.Rows)))
	training := points.Take(linalg.Sample(points.Rows, count*trainingPoints, random))
	centres, _ := linalg.KMeans(training, count, trainingRounds, random.Uint64())
	cellOf := linalg.Nearest(points, centres, 1).Index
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
	visitors [][]int32 // for each cell, the queries that probe it
	route    []int32   // the cells that have visitors
}

// search fills the given rows of lists from each query's nearest cells.
func (s *searcher) search(index *cellIndex, lists *Lists, queries *linalg.Dense, rows []int32, probes int) {
	s.queries = linalg.Dense{Rows: len(rows), Cols: queries.Cols, Data: s.queries.Data[:0]}
	for _, row := range rows {
		s.queries.Data = append(s.queries.Data, queries.Row(int(row))...)
	}
	s.plan(index, probes, lists.K)
	s.short.Reset(&s.queries, lists.K)
	for _, c := range s.route {
		s.short.Offer(s.visitors[c], index.packedCells[c])
		s.visitors[c] = s.visitors[c][:0]
	}
	for i, row := range rows {
		found, _ := lists.Row(int(row))
		s.short.Best(i, found)
		lists.Measure(int(row), s.queries.Row(i), index.points)
	}
}

// plan sends each query to its nearest cells, or to all if those hold fewer than k points.
func (s *searcher) plan(index *cellIndex, probes, k int) {
	if s.visitors == nil {
		s.visitors = make([][]int32, index.centres.Rows)
	}
	s.route = s.route[:0]
	all, nearest := linalg.Sequence(index.centres.Rows), make([]int32, probes)
	if probes < len(all) {
		s.short.Reset(&s.queries, probes)
		s.short.Offer(linalg.Sequence(s.queries.Rows), index.packedCentres)
	}
	for query := range s.queries.Rows {
		cells := all
		if probes < len(all) {
			if s.short.Best(query, nearest); index.holds(nearest, k) {
				cells = nearest
			}
		}
		for _, c := range cells {
			if len(s.visitors[c]) == 0 {
				s.route = append(s.route, c)
			}
			s.visitors[c] = append(s.visitors[c], int32(query))
		}
	}
	// The most wanted cells are the nearest. Seen first, they leave few later points to insert.
	slices.SortStableFunc(s.route, func(a, b int32) int { return len(s.visitors[b]) - len(s.visitors[a]) })
}

func (x *cellIndex) holds(cells []int32, points int) bool {
	for _, c := range cells {
		if points -= len(x.members[c]); points <= 0 {
			return true
		}
	}
	return false
}
