package impute

import (
	"math"

	"github.com/scmosaic/scmosaic/internal/align"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

const (
	// regressors is the width of a design: a constant, the coordinates, and states for the rest.
	regressors         = 96
	stateWidth float32 = 0.2
)

// penalties are those from which each feature takes the one that makes its values likeliest. A cell's own
// noise is in its coordinates, so a smaller one would look better than it is for cells that lack the feature.
var penalties = [...]float32{3, 10, 30, 100, 300, 1000}

// basis turns points into regressors.
type basis struct{ states align.States }

func newBasis(points *linalg.Dense, seed uint64) basis {
	return basis{align.FindStates(points, regressors-1-points.Cols, stateWidth, seed)}
}

func (b basis) expand(points *linalg.Dense) *linalg.Dense {
	design, shares := linalg.NewDense(points.Rows, regressors), b.states.Memberships(points, nil)
	for i := range points.Rows {
		row := design.Row(i)
		row[0] = 1
		copy(row[1:], points.Row(i))
		copy(row[1+points.Cols:], shares.Row(i))
	}
	return design
}

// ridge solves ridge regressions on one design, in the principal axes of its centred columns, where they are diagonal.
type ridge struct {
	cells float32
	mean  []float32
	axes  *linalg.Dense
	// inverses has a row of 1/(eigenvalue + penalty) for each penalty, and volumes the log determinant that it costs.
	inverses *linalg.Dense
	volumes  [len(penalties)]float64
}

// newRidge takes the cross product of a design whose first column is 1, and spoils it.
func newRidge(gram *linalg.Dense) *ridge {
	r := &ridge{cells: gram.Data[0], inverses: linalg.NewDense(len(penalties), gram.Cols)}
	mean := gram.Slice(0, 1).Clone().Scale(1 / r.cells)
	eigenvalues, axes := linalg.Spectrum(gram.AddScaled(-r.cells, linalg.Cross(mean, mean)))
	r.mean, r.axes = mean.Data, axes
	for i, penalty := range penalties {
		for k, eigenvalue := range eigenvalues {
			if eigenvalue > 0 {
				r.inverses.Row(i)[k] = 1 / (eigenvalue + penalty)
				r.volumes[i] += math.Log1p(float64(eigenvalue / penalty))
			}
		}
	}
	return r
}

// turn centres rows of the design in place, and returns them on the axes.
func (r *ridge) turn(design *linalg.Dense) *linalg.Dense {
	return linalg.Product(design.Shift(-1, r.mean), r.axes)
}

// solution holds, for some features, their slopes on the axes, their means, and the index of their penalty.
type solution struct {
	slopes    *linalg.Dense
	means     []float32
	penalties []int
}

// solve takes each feature's products with the design, which it spoils, and its sum of squares.
func (r *ridge) solve(products *linalg.Dense, squares []float64) solution {
	s := solution{means: make([]float32, products.Rows), penalties: make([]int, products.Rows)}
	for j := range products.Rows {
		sum := products.Row(j)[0]
		s.means[j] = sum / r.cells
		linalg.Axpy(-sum, r.mean, products.Row(j))
	}
	s.slopes = linalg.Product(products, r.axes)
	for j, mean := range s.means {
		row := s.slopes.Slice(j, j+1)
		squared, best := row.Clone().ScaleColumns(row.Data), math.Inf(1)
		total := squares[j] - float64(r.cells*mean)*float64(mean)
		for i, volume := range r.volumes {
			residual := max(total-float64(linalg.Dot(squared.Data, r.inverses.Row(i))), 1e-30)
			if surprise := float64(r.cells)*math.Log(residual) + volume; surprise < best {
				best, s.penalties[j] = surprise, i
			}
		}
		row.ScaleColumns(r.inverses.Row(s.penalties[j]))
	}
	return s
}

// weights returns the features x regressors coefficients.
func (r *ridge) weights(s solution) *linalg.Dense {
	weights := linalg.NewDense(s.slopes.Rows, r.axes.Rows)
	linalg.MulT(weights, s.slopes, r.axes)
	for j, mean := range s.means {
		weights.Row(j)[0] += mean - linalg.Dot(weights.Row(j), r.mean)
	}
	return weights
}

// echoes returns, for each penalty and cell, what a unit of the cell's residual adds to the prediction
// at its blind place. Taking that off is the same as refitting without the cell (Sherman and Morrison).
func (r *ridge) echoes(own, blind *linalg.Dense) *linalg.Dense {
	leverages, echoes := linalg.NewDense(len(penalties), own.Rows), linalg.NewDense(len(penalties), own.Rows)
	products := own.Clone()
	linalg.RowVector(products.Data).ScaleColumns(own.Data)
	linalg.MulT(leverages, r.inverses, products)
	copy(products.Data, own.Data)
	linalg.RowVector(products.Data).ScaleColumns(blind.Data)
	linalg.MulT(echoes, r.inverses, products)
	for i, leverage := range leverages.Data {
		echoes.Data[i] /= 1 - leverage
	}
	return echoes
}
