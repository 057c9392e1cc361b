// Package umap lays a neighbour graph out in the plane
// (McInnes, Healy and Melville 2018, arXiv:1802.03426).
//
// Similarity in the plane is 1 / (1 + d²): UMAP's curve with a = b = 1, which
// needs no power function and lies between umap-learn's default and Seurat's.
package umap

import (
	"context"
	"math/rand/v2"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/neighbors"
)

// Embed returns two coordinates for each vertex of a symmetric graph. The
// points from which the graph was made give the first layout.
func Embed(ctx context.Context, graph *linalg.CSR, points *linalg.Dense, seed uint64) (*linalg.Dense, error) {
	if points.Rows == 0 {
		return linalg.NewDense(0, 2), nil
	}
	random := rand.New(rand.NewPCG(seed, 0))
	layout, err := principalPlane(points, random)
	if err != nil {
		return nil, err
	}
	return layout, descend(ctx, graph, layout, layout, embedding, random)
}

// Place returns coordinates for new points, given their neighbours among the
// points of a fixed layout.
func Place(ctx context.Context, lists *neighbors.Lists, fixed *linalg.Dense, seed uint64) (*linalg.Dense, error) {
	layout := linalg.NewDense(lists.Rows, 2)
	if lists.K == 0 {
		return layout, nil
	}
	// A mean of the neighbours could lie in the void between two islands.
	for i := range lists.Rows {
		copy(layout.Row(i), fixed.Row(int(lists.Index[i*lists.K])))
	}
	graph := neighbors.Memberships(lists, fixed.Rows)
	return layout, descend(ctx, graph, layout, fixed, placing, rand.New(rand.NewPCG(seed, 0)))
}
