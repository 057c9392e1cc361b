package scmomat

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// leastShare keeps every matrix in the fit.
const leastShare = 0.01

// term is a matrix as the cells of its batch see it.
type term struct {
	*Matrix
	// cells lists the batch's cells that have the matrix, and scores holds their centred values times the loadings.
	cells  []int32
	scores *linalg.Dense
	// gram is Wᵀ W for the centred loadings of the matrix's features.
	gram *linalg.Dense
	// weight is that of a squared residual, if a cell's residuals in a matrix that the whole batch has weigh 1 together.
	weight float32
}

// group is the cells of a batch that have the same matrices.
type group struct {
	cells []int32
	terms []*term
}

// part is a batch's cells, or a sample of them, with their matrices.
type part struct {
	size   int
	terms  []*term
	groups []group
}

// newPart returns the part of a batch that m holds, as yet without scores.
func (md *Model) newPart(m *mosaic.Mosaic, batch int) *part {
	span := m.Batches[batch]
	p := &part{size: span.End - span.First}
	p.groups = []group{{cells: linalg.Sequence(p.size)}}
	for _, x := range md.Batches[batch].Matrices {
		t, has := &term{Matrix: x}, make([]bool, p.size)
		for _, cell := range countsOf(m, batch, x.Source).Cells {
			t.cells, has[int(cell)-span.First] = append(t.cells, cell-int32(span.First)), true
		}
		t.weight = float32(p.size) / float32(len(t.cells)) / float32(len(x.Features))
		p.terms = append(p.terms, t)
		for i, g := range p.groups {
			with := slices.DeleteFunc(slices.Clone(g.cells), func(cell int32) bool { return !has[cell] })
			p.groups[i].cells = slices.DeleteFunc(g.cells, func(cell int32) bool { return has[cell] })
			p.groups = append(p.groups, group{with, append(slices.Clone(g.terms), t)})
		}
		p.groups = slices.DeleteFunc(p.groups, func(g group) bool { return len(g.cells) == 0 })
	}
	p.groups = slices.DeleteFunc(p.groups, func(g group) bool { return len(g.terms) == 0 })
	return p
}

// gram returns Wᵀ W for the centred loadings of a matrix's features.
func (md *Model) gram(x *Matrix) *linalg.Dense {
	loadings := md.Modalities[x.Modality].Loadings.Take(x.Features)
	loadings.Shift(-1, loadings.Mean())
	return linalg.Cross(loadings, loadings)
}

// factors returns the cells' least-squares factors. A cell with no matrix is at the origin.
func (p *part) factors() *linalg.Dense {
	factors := linalg.NewDense(p.size, factor.Rank)
	for _, g := range p.groups {
		evidence, precision := linalg.NewDense(len(g.cells), factor.Rank), linalg.NewDense(factor.Rank, factor.Rank)
		for _, t := range g.terms {
			evidence.AddScaled(t.weight*t.Share, t.scores.Take(g.cells))
			precision.AddScaled(t.weight*t.Share*t.Share, t.gram)
		}
		factors.Put(g.cells, linalg.Product(evidence, linalg.Inverse(precision)))
	}
	return factors
}

// rescale sets each matrix's share by least squares, given the cells' factors.
// Those absorb what is common to a batch, so the shares keep a mean of 1.
func (p *part) rescale(factors *linalg.Dense) {
	var sum float32
	for _, t := range p.terms {
		own := factors.Take(t.cells)
		if explained := linalg.Dot(linalg.Cross(own, own).Data, t.gram.Data); explained > 0 {
			t.Share = max(linalg.Cross(factors, t.scores).Trace()/explained, leastShare)
		}
		sum += t.Share
	}
	for _, t := range p.terms {
		t.Share *= float32(len(p.terms)) / sum
	}
}

// evenSpread brings the factors to a mean squared length of 1 under a metric, and returns them.
// The shares take up the difference, so that batches of unlike contrast fill the simplex alike.
func (p *part) evenSpread(factors, metric *linalg.Dense) *linalg.Dense {
	spread := linalg.Pow(linalg.Product(metric, linalg.Cross(factors, factors), metric).Trace()/float32(p.size), 0.5)
	if spread == 0 {
		return factors
	}
	for _, t := range p.terms {
		t.Share *= spread
	}
	return factors.Scale(1 / spread)
}
