package linalg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
)

// Mat returns a float64 copy of a non-empty matrix, for gonum's factorisations.
func (d *Dense) Mat() *mat.Dense {
	data := make([]float64, len(d.Data))
	for i, v := range d.Data {
		data[i] = float64(v)
	}
	return mat.NewDense(d.Rows, d.Cols, data)
}

// FromMat returns a float32 copy of m.
func FromMat(m mat.Matrix) *Dense {
	d := NewDense(m.Dims())
	for i := range d.Rows {
		for j := range d.Cols {
			d.Data[i*d.Cols+j] = float32(m.At(i, j))
		}
	}
	return d
}

// SymmetricEigen returns the eigenvalues of a symmetric matrix, largest first,
// and the matching eigenvectors as columns, each with its largest entry positive.
func SymmetricEigen(m mat.Matrix) (values []float64, vectors *mat.Dense, err error) {
	n, _ := m.Dims()
	dense := mat.DenseCopyOf(m)
	if sum := mat.Sum(dense); math.IsNaN(sum - sum) {
		return nil, nil, errors.New("eigendecomposition of a matrix that is not finite")
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, dense.RawMatrix().Data), true) {
		return nil, nil, errors.New("eigendecomposition did not converge")
	}
	var rising mat.Dense
	eigen.VectorsTo(&rising)
	values, vectors = make([]float64, n), mat.NewDense(n, n, nil)
	for j, value := range eigen.Values(nil) {
		column := mat.VecDenseCopyOf(rising.ColView(j))
		if mat.Max(column) < -mat.Min(column) {
			column.ScaleVec(-1, column)
		}
		values[n-1-j] = value
		vectors.SetCol(n-1-j, column.RawVector().Data)
	}
	return values, vectors, nil
}
