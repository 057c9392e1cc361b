package factor

import (
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Simplex writes points as mixtures of its corners. Any points of K - 1
// dimensions fit in a simplex with K corners, so the constraint costs no fit.
type Simplex struct {
	// Corners has a row for each corner: a point is its weights times Corners.
	Corners *linalg.Dense `h5:"corners"`
	// A point's weights are point · Slopes + Intercepts.
	Slopes     *linalg.Dense `h5:"slopes"`
	Intercepts []float32     `h5:"intercepts"`
}

const (
	cornerSample     = 4096
	cornerCandidates = 96
	weightRows       = 2048
)

// Enclose returns a simplex that holds all points, with at most the given
// number of corners and fewer if the points span less. Its corners point at
// extreme groups of points, so that a weight reads as a cell programme.
func Enclose(points *linalg.Dense, corners int, seed uint64) *Simplex {
	sample := points.Take(linalg.Sample(points.Rows, cornerSample, rand.New(rand.NewPCG(seed, 0))))
	centres, _ := linalg.KMeans(sample, cornerCandidates, 3, seed)
	s := spanning(extremes(centres, sample, corners))
	lowest := make([][]float32, parallel.Count(points.Rows, weightRows))
	parallel.Ranges(points.Rows, weightRows, func(_, lo, hi int) {
		weights, least := s.raw(points.Slice(lo, hi)), make([]float32, s.Corners.Rows)
		for i := range weights.Rows {
			lower(least, weights.Row(i))
		}
		lowest[lo/weightRows] = least
	})
	for _, least := range lowest[1:] {
		lower(lowest[0], least)
	}
	s.widen(lowest[0])
	return s
}

func lower(least, values []float32) {
	for k, value := range values {
		if value < least[k] {
			least[k] = value
		}
	}
}

// extremes picks, one by one, the candidate farthest from the span of those
// picked so far. Single points stand in once the centres span no more.
func extremes(centres, points *linalg.Dense, count int) *linalg.Dense {
	candidates := linalg.Stack(centres, points)
	rest := candidates.Clone().Shift(-1, points.Mean())
	farthest := func(lo, hi int) (best int, squared float32) {
		for i := lo; i < hi; i++ {
			if length := linalg.Dot(rest.Row(i), rest.Row(i)); length > squared {
				best, squared = i, length
			}
		}
		return best, squared
	}
	first, reach := farthest(0, centres.Rows)
	rest.Shift(-1, slices.Clone(rest.Row(first)))
	picked := []int32{int32(first)}
	for len(picked) < count {
		next, squared := farthest(0, centres.Rows)
		if squared <= 1e-4*reach {
			next, squared = farthest(centres.Rows, rest.Rows)
		}
		if squared <= max(1e-4*reach, 1e-12) {
			break
		}
		picked = append(picked, int32(next))
		direction := slices.Clone(rest.Row(next))
		for i := range rest.Rows {
			linalg.Axpy(-linalg.Dot(rest.Row(i), direction)/squared, direction, rest.Row(i))
		}
	}
	return candidates.Take(picked)
}

// spanning returns the simplex with the given corners.
func spanning(corners *linalg.Dense) *Simplex {
	centre := corners.Mean()
	spokes := corners.Clone().Shift(-1, centre)
	slopes := linalg.Product(linalg.Inverse(linalg.Cross(spokes, spokes)), spokes.T())
	intercepts := linalg.Product(linalg.RowVector(centre), slopes).Scale(-1).Data
	for k := range intercepts {
		intercepts[k] += 1 / float32(corners.Rows)
	}
	return &Simplex{corners, slopes, intercepts}
}

// widen moves each face outwards until the lowest weight of its opposite corner is zero.
func (s *Simplex) widen(lowest []float32) {
	growth := 1 - linalg.Sum(lowest)
	offset := linalg.Product(linalg.RowVector(lowest), s.Corners).Data
	s.Corners.Scale(growth).Shift(1, offset)
	s.Slopes.Scale(1 / growth)
	linalg.RowVector(s.Intercepts).Shift(-1, lowest).Scale(1 / growth)
}

func (s *Simplex) raw(points *linalg.Dense) *linalg.Dense {
	return linalg.Product(points, s.Slopes).Shift(1, s.Intercepts)
}

// Weights returns a row for each point that is non-negative and sums to 1. A point outside is moved onto a face.
func (s *Simplex) Weights(points *linalg.Dense) *linalg.Dense {
	weights := linalg.NewDense(points.Rows, s.Corners.Rows)
	parallel.Ranges(points.Rows, weightRows, func(_, lo, hi int) {
		part := s.raw(points.Slice(lo, hi))
		for i, weight := range part.Data {
			part.Data[i] = max(weight, 0)
		}
		for i := range part.Rows {
			linalg.Axpy(1/linalg.Sum(part.Row(i)), part.Row(i), weights.Row(lo+i))
		}
	})
	return weights
}
