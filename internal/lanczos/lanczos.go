// Package lanczos finds the leading eigenvectors of a symmetric operator by block
// Lanczos with thick restarts (Wu and Simon 2000, doi:10.1137/S0895479898334605).
//
// Unlike subspace iteration, it separates eigenvalues that lie close together. Working on
// blocks lets the operator use the wide sparse kernels, and read its data once for many vectors.
package lanczos

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Width is the number of vectors in a block.
const Width = 16

// Operator sets dst to A x, for a positive semi-definite A. Both have [Width] columns.
type Operator func(dst, x *linalg.Dense) error

const (
	// spareBlocks are kept at a restart beyond the wanted vectors, and freshBlocks are added between restarts.
	spareBlocks, freshBlocks = 1, 6
	maxRestarts              = 500
	// negligible is the share of the largest eigenvalue below which float32 sees only rounding.
	negligible = 2e-6
)

// Leading returns the count largest eigenvalues of an n x n operator, and their eigenvectors as
// columns; fewer if its rank is lower. Each pair has |A v - λ v| ≤ tolerance · λ, up to rounding.
func Leading(apply Operator, n, count int, tolerance float64) ([]float64, *linalg.Dense, error) {
	kept := linalg.PaddedWidth(count) + spareBlocks*Width
	size := kept + freshBlocks*Width
	if n < size+Width {
		return direct(apply, n, count)
	}
	s := newSolver(apply, n, size)
	for range maxRestarts {
		if err := s.fill(); err != nil {
			return nil, nil, err
		}
		values, ritz, err := linalg.SymmetricEigen(s.projected)
		if err != nil {
			return nil, nil, err
		}
		s.basis.rotate(linalg.FromMat(ritz.Slice(0, size, 0, kept)))
		if values := significant(values, count); s.converged(values, ritz, tolerance) {
			return values, s.basis.columns(len(values)), nil
		}
		s.projected.Zero()
		for i, value := range values[:kept] {
			s.projected.SetSym(i, i, value)
		}
	}
	return nil, nil, errors.New("lanczos: no convergence")
}

// significant returns at most count of the falling values, without those that are only rounding.
func significant(values []float64, count int) []float64 {
	n := 0
	for n < min(count, len(values)) && values[n] > negligible*values[0] {
		n++
	}
	return values[:n]
}

// direct forms an operator that is too small for a Krylov space, and factorises it.
func direct(apply Operator, n, count int) ([]float64, *linalg.Dense, error) {
	whole, image := linalg.NewDense(n, n), linalg.NewDense(n, Width)
	for first := 0; first < n; first += Width {
		units := linalg.NewDense(n, Width)
		for i := first; i < min(first+Width, n); i++ {
			units.Row(i)[i-first] = 1
		}
		if err := apply(image, units); err != nil {
			return nil, nil, err
		}
		for i := range n {
			copy(whole.Row(i)[first:], image.Row(i))
		}
	}
	values, vectors, err := linalg.SymmetricEigen(whole.Mat())
	if values = significant(values, count); err != nil || len(values) == 0 {
		return nil, linalg.NewDense(n, 0), err
	}
	return values, linalg.FromMat(vectors.Slice(0, n, 0, len(values))), nil
}

// solver keeps A V = V H + R Eᵀ, where E picks the last block of the basis V.
type solver struct {
	apply     Operator
	basis     *basis
	projected *mat.SymDense // H
	residual  *linalg.Dense // R
	block     *linalg.Dense
	random    *rand.Rand
}

func newSolver(apply Operator, n, size int) *solver {
	return &solver{
		apply: apply, basis: newBasis(n, size), projected: mat.NewSymDense(size, nil),
		residual: linalg.NewDense(n, Width), block: linalg.NewDense(n, Width),
		random: rand.New(rand.NewPCG(1, 1)), // The answer does not depend on the start.
	}
}

// fill adds blocks until the basis is full.
func (s *solver) fill() error {
	// In exact arithmetic a block's image involves only the last two blocks, or all after a restart.
	for coupled := 0; s.basis.size < s.projected.SymmetricDim(); coupled = s.basis.size - Width {
		if err := s.nextBlock(); err != nil {
			return err
		}
		s.basis.add(s.block)
		if err := s.apply(s.residual, s.block); err != nil {
			return err
		}
		s.record(coupled, s.basis.remove(s.residual, coupled))
		s.record(0, s.basis.remove(s.residual, 0))
	}
	return nil
}

// record adds, to the last block's columns of H, its products with the vectors from first on.
func (s *solver) record(first int, products *linalg.Dense) {
	last := s.basis.size - Width
	for i := first; i < s.basis.size; i++ {
		for j := max(i, last); j < s.basis.size; j++ {
			s.projected.SetSym(i, j, s.projected.At(i, j)+float64(products.Row(i - first)[j-last]))
		}
	}
}

// nextBlock makes the residual orthonormal, in block. Random vectors replace the directions that it lacks.
func (s *solver) nextBlock() error {
	const (
		lacking, wellConditioned = 1e-7, 1e-2
		maxRounds                = 8
	)
	scale := negligible * s.projected.At(0, 0) * s.projected.At(0, 0)
	for range maxRounds {
		values, vectors, err := linalg.SymmetricEigen(gram(s.residual))
		if err != nil {
			return err
		}
		scale = max(scale, values[0])
		vectors.Apply(func(_, j int, v float64) float64 {
			if values[j] <= lacking*scale {
				return 0
			}
			return v / math.Sqrt(values[j])
		}, vectors)
		linalg.Mul(s.block, s.residual, linalg.FromMat(vectors))
		if values[Width-1] > wellConditioned*scale {
			return nil
		}
		for j := Width - 1; j >= 0 && values[j] <= lacking*scale; j-- {
			s.randomise(j)
		}
		s.basis.remove(s.block, 0)
		s.residual, s.block, scale = s.block, s.residual, 1
	}
	return errors.New("lanczos: the basis cannot be extended")
}

// randomise puts a random vector of about unit length in column j of block.
func (s *solver) randomise(j int) {
	spread := 1 / math.Sqrt(float64(s.block.Rows))
	for i := range s.block.Rows {
		s.block.Row(i)[j] = float32(spread * s.random.NormFloat64())
	}
}

// converged measures each Ritz vector's residual, which is R times the last block of its coefficients.
func (s *solver) converged(values []float64, ritz *mat.Dense, tolerance float64) bool {
	products, size := gram(s.residual), s.projected.SymmetricDim()
	for i, value := range values {
		last := ritz.ColView(i).(*mat.VecDense).SliceVec(size-Width, size)
		if limit := max(tolerance*value, negligible*values[0]); mat.Inner(last, products, last) > limit*limit {
			return false
		}
	}
	return true
}

func gram(block *linalg.Dense) *mat.Dense {
	products := linalg.NewDense(Width, Width)
	linalg.TMulAdd(products, block, block)
	return products.Mat()
}
