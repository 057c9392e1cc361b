// Package neighbors finds nearest neighbours and builds the graphs made of them.
package neighbors

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Lists holds the neighbours of each query, nearest first.
type Lists = linalg.Lists

// Exact search is quick for this many pairs, and an index cannot repay its
// making with so few queries or points.
const (
	exactPairs = 6000 * 6000
	exactSide  = 2048
)

// Search returns the k nearest points of each query, or all points if there
// are fewer. Small searches are exact. Large ones look in the nearest k-means
// cells, and in enough of them to find over 95% of the true neighbours.
func Search(ctx context.Context, queries, points *linalg.Dense, k int, seed uint64) (*Lists, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	k = min(k, points.Rows)
	if k == 0 || min(queries.Rows, points.Rows) <= exactSide || int64(queries.Rows)*int64(points.Rows) <= exactPairs {
		return linalg.Nearest(queries, points, k), nil
	}
	return searchCells(ctx, queries, points, k, seed)
}

// Self returns the k nearest other points of each point, or all others if there are fewer.
func Self(ctx context.Context, points *linalg.Dense, k int, seed uint64) (*Lists, error) {
	lists, err := Search(ctx, points, points, k+1, seed)
	if err != nil || lists.K == 0 {
		return lists, err
	}
	others := &Lists{Rows: lists.Rows, K: lists.K - 1, Index: lists.Index[:0], Distance: lists.Distance[:0]}
	for i := range lists.Rows {
		index, distance := lists.Row(i)
		own := slices.Index(index, int32(i))
		if own < 0 { // Duplicates crowded the point off its own list.
			own = others.K
		}
		others.Index = append(append(others.Index, index[:own]...), index[own+1:]...)
		others.Distance = append(append(others.Distance, distance[:own]...), distance[own+1:]...)
	}
	return others, nil
}
