package bridge

import (
	"cmp"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// privateLoss is the most that a direction loses for being invisible to the other modalities.
	privateLoss float32 = 0.4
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
	shared := make([]*linalg.Dense, len(j.Links))
	for i, p := range pairs {
		var sides [2]side
		parallel.For(2, func(end int) { sides[end] = newSide(p.Points[end], p.Weights) })
		parallel.For(2, func(end int) { j.Links[2*i+end], shared[2*i+end] = newLink(p, end, sides, seed) })
	}
	order := linalg.Sequence(len(j.Links))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(j.Links[b].Strength, j.Links[a].Strength) })
	links := slices.Clone(j.Links)
	filters, origins := make([]*linalg.Dense, len(pieces[0])), make([][]float32, len(pieces[0]))
	for rank, i := range order {
		link := links[i]
		if j.Links[rank] = link; filters[link.From] == nil {
			loss := privateLoss * min(1, 4*lacking(pieces, link.From))
			filters[link.From], origins[link.From] = shared[i].Scale(loss).AddDiagonal(1-loss), link.Origin
		}
	}
	j.Origin = slices.Concat(origins...)
	j.fitAxes(pieces, filters, width)
	return j
}

// lacking returns the share of cells without a modality.
func lacking(pieces []Views, modality int) float32 {
	var without, all float32
	for _, views := range pieces {
		cells := float32(views[slices.IndexFunc(views, func(v *linalg.Dense) bool { return v != nil })].Rows)
		if all += cells; views[modality] == nil {
			without += cells
		}
	}
	return without / all
}

// fitAxes finds the principal axes of the filtered views, each modality counting equally.
func (j *Joint) fitAxes(pieces []Views, filters []*linalg.Dense, width int) {
	scatters := make([]*linalg.Dense, len(pieces))
	parallel.For(len(pieces), func(i int) {
		completed := j.complete(pieces[i])
		scatters[i] = linalg.Cross(completed, completed)
	})
	for _, scatter := range scatters[1:] {
		scatters[0].AddScaled(1, scatter)
	}
	weights, at := linalg.NewDense(len(j.Origin), len(j.Origin)), 0
	for _, filter := range filters {
		own := scatters[0].Slice(at, at+filter.Rows).Columns(at, at+filter.Rows)
		filter.Scale(linalg.Pow(linalg.Product(filter.T(), own, filter).Trace(), -0.5))
		for i := range filter.Rows {
			copy(weights.Row(at + i)[at:], filter.Row(i))
		}
		at += filter.Rows
	}
	_, axes := linalg.Spectrum(linalg.Product(weights.T(), scatters[0], weights))
	j.Axes = linalg.Product(weights, axes.Columns(0, width))
	j.Axes.Scale(linalg.Pow(linalg.Dot(j.Axes.Data, j.Axes.Data), -0.5))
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
