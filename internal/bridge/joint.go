package bridge

import (
	"cmp"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Views holds the embeddings of some cells by modality, with nil for one that they lack.
type Views []*linalg.Dense

// Joint maps the views of a cell to one point.
type Joint struct {
	// Links is ordered by falling strength.
	Links []Link `h5:"links"`
	// A cell's point is its completed views, side by side, less Origin, times Axes.
	Origin []float32     `h5:"origin"`
	Axes   *linalg.Dense `h5:"axes"`
}

// Fit learns a joint space of the given width from pieces of cells. The pairs must connect all modalities.
func Fit(pieces []Views, pairs []Pairs, width int, seed uint64) *Joint {
	j := &Joint{Links: make([]Link, 2*len(pairs))}
	for i, p := range pairs {
		var sides [2]side
		parallel.For(2, func(end int) { sides[end] = newSide(p.Points[end], p.Weights) })
		parallel.For(2, func(end int) { j.Links[2*i+end] = newLink(p, end, sides, seed) })
	}
	slices.SortStableFunc(j.Links, func(a, b Link) int { return cmp.Compare(b.Strength, a.Strength) })
	origins := make([][]float32, len(pieces[0]))
	for _, link := range slices.Backward(j.Links) {
		origins[link.From] = link.Origin
	}
	j.Origin = slices.Concat(origins...)

	covariance := j.covariance(pieces)
	// Each modality counts equally in the principal axes.
	var scales []float32
	for _, origin := range origins {
		lo, hi := len(scales), len(scales)+len(origin)
		scales = append(scales, slices.Repeat([]float32{linalg.Pow(covariance.Slice(lo, hi).Columns(lo, hi).Trace(), -0.5)}, len(origin))...)
	}
	_, axes := linalg.Spectrum(covariance.ScaleRows(scales).ScaleColumns(scales))
	j.Axes = axes.Columns(0, width).ScaleRows(scales)
	return j
}

// covariance returns that of the completed views, about the origin.
func (j *Joint) covariance(pieces []Views) *linalg.Dense {
	scatters, cells := make([]*linalg.Dense, len(pieces)), make([]float32, len(pieces))
	parallel.For(len(pieces), func(i int) {
		completed := j.complete(pieces[i])
		scatters[i], cells[i] = linalg.Cross(completed, completed), float32(completed.Rows)
	})
	for _, scatter := range scatters[1:] {
		scatters[0].AddScaled(1, scatter)
	}
	return scatters[0].Scale(1 / linalg.Sum(cells))
}

// Apply returns the points of cells that have at least one view.
func (j *Joint) Apply(views Views) *linalg.Dense {
	return linalg.Product(j.complete(views), j.Axes)
}

// complete predicts the missing views, by the strongest links and from measurements where it can.
func (j *Joint) complete(views Views) *linalg.Dense {
	for range len(views) - 1 {
		known := views
		views = slices.Clone(known)
		for i := range j.Links {
			if link := &j.Links[i]; views[link.To] == nil && known[link.From] != nil {
				views[link.To] = link.predict(known[link.From])
			}
		}
	}
	return linalg.Beside(views...).Shift(-1, j.Origin)
}
