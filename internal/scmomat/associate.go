package scmomat

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// simplices ties the published parameters to the fit without constraints.
type simplices struct {
	cells, features *factor.Simplex
	// spread is the range of the products of their corners, by which Σ was divided.
	spread float32
}

// associate sets Σ to the products of the corners, brought between 0 and 1. The constant taken from it goes to the biases.
func (md *Model) associate(cells, features *factor.Simplex) simplices {
	products := linalg.Product(cells.Corners, features.Corners.T())
	lowest := slices.Min(products.Data)
	spread := slices.Max(products.Data) - lowest
	if spread == 0 {
		spread = 1
	}
	for i, product := range products.Data {
		products.Data[i] = (product - lowest) / spread
	}
	md.Association = products
	return simplices{cells, features, spread}
}

// fit sets a matrix's α and Σ_im, and returns its term of the objective. Free holds the
// batch's factors without constraints, and squares is the sum of squares of the centred matrix.
//
// With P = Cᵀ C and Q = Fᵀ F for centred factors, and R the residual under Σ alone, the best Σ_im solves
//
//	α² P Σ_im Q + λ·entries·Σ_im = α Cᵀ R F
//
// which is diagonal in the eigenvectors of P and Q.
func (s simplices) fit(t *term, free *linalg.Dense, squares float32) float64 {
	own := free.Take(t.cells)
	own.Shift(-1, own.Mean())
	moments, cross := linalg.Cross(own, own), linalg.Cross(own, t.scores.Take(t.cells))
	fitted := linalg.Product(moments, t.gram).Scale(t.Share)
	residual := float64(squares) - float64(t.Share)*(2*float64(cross.Trace())-float64(fitted.Trace()))

	t.Scale = t.Share * s.spread
	p, u := linalg.Spectrum(linalg.Product(s.cells.Slopes.T(), moments, s.cells.Slopes))
	q, v := linalg.Spectrum(linalg.Product(s.features.Slopes.T(), t.gram, s.features.Slopes))
	step := linalg.Product(u.T(), s.cells.Slopes.T(), cross.AddScaled(-1, fitted), s.features.Slopes, v)
	scale, entries := float64(t.Scale), float64(len(t.cells))*float64(len(t.Features))
	for i := range p {
		for j := range q {
			slope := scale * float64(step.Row(i)[j])
			best := slope / (scale*scale*float64(p[i])*float64(q[j]) + penalty*entries)
			step.Row(i)[j], residual = float32(best), residual-best*slope
		}
	}
	t.Association = linalg.Product(u, step, v.T())
	return max(residual, 0) / entries
}
