package umap

import (
	"math"
	"math/rand/v2"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	startPiece = 4096 // points that a thread projects at a time
	spread     = 4    // standard deviation along the first
	jitter     = 0.01 // parts identical points, between which no force acts
)

// principalPlane projects the points on their two leading principal axes, a
// start that keeps the arrangement of distant groups (Kobak and Linderman
// 2021, doi:10.1038/s41587-020-00809-z).
func principalPlane(points *linalg.Dense, random *rand.Rand) (*linalg.Dense, error) {
	axes, centre, err := leadingAxes(points, random)
	if err != nil {
		return nil, err
	}
	layout, seed := linalg.NewDense(points.Rows, 2), random.Uint64()
	origin := [2]float32{linalg.Dot(centre, axes.Row(0)), linalg.Dot(centre, axes.Row(1))}
	parallel.Ranges(points.Rows, startPiece, func(_, lo, hi int) {
		part, noise := layout.Slice(lo, hi), rand.New(rand.NewPCG(seed, uint64(lo)))
		linalg.MulT(part, points.Slice(lo, hi), axes)
		for i := range part.Data {
			part.Data[i] += jitter*noise.Float32() - origin[i%2]
		}
	})
	return layout, nil
}

// leadingAxes returns two axes as rows, scaled to the starting spread, and the points' centre.
func leadingAxes(points *linalg.Dense, random *rand.Rand) (axes *linalg.Dense, centre []float32, err error) {
	principal, err := linalg.PrincipalAxes(points, random)
	if err != nil {
		return nil, nil, err
	}
	axes = linalg.NewDense(2, points.Cols)
	if variance := principal.Variances[0]; variance > 0 {
		copy(axes.Data, principal.Axes.Data)
		linalg.Scale(spread/float32(math.Sqrt(variance)), axes.Data)
	}
	return axes, principal.Centre, nil
}
