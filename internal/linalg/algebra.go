package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// The functions here allocate their results, so that formulas on small matrices read as formulas.

// Identity returns the n x n identity matrix.
func Identity(n int) *Dense { return NewDense(n, n).AddDiagonal(1) }

// RowVector returns a view of values as a matrix of one row.
func RowVector(values []float32) *Dense { return &Dense{1, len(values), values} }

// Product multiplies matrices from left to right.
func Product(a, b *Dense, more ...*Dense) *Dense {
	product := NewDense(a.Rows, b.Cols)
	Mul(product, a, b)
	if len(more) > 0 {
		return Product(product, more[0], more[1:]...)
	}
	return product
}

// Cross returns Aᵀ B.
func Cross(a, b *Dense) *Dense {
	product := NewDense(a.Cols, b.Cols)
	TMulAdd(product, a, b)
	return product
}

// Stack returns the rows of matrices of one width, one under the other.
func Stack(parts ...*Dense) *Dense {
	rows := 0
	for _, part := range parts {
		rows += part.Rows
	}
	stacked := &Dense{rows, parts[0].Cols, make([]float32, 0, rows*parts[0].Cols)}
	for _, part := range parts {
		stacked.Data = append(stacked.Data, part.Data...)
	}
	return stacked
}

// Beside returns the columns of matrices of one height, side by side.
func Beside(parts ...*Dense) *Dense {
	cols := 0
	for _, part := range parts {
		cols += part.Cols
	}
	joined := &Dense{parts[0].Rows, cols, make([]float32, 0, parts[0].Rows*cols)}
	for i := range joined.Rows {
		for _, part := range parts {
			joined.Data = append(joined.Data, part.Row(i)...)
		}
	}
	return joined
}

// Clone returns a copy.
func (d *Dense) Clone() *Dense { return &Dense{d.Rows, d.Cols, slices.Clone(d.Data)} }

// Columns returns a copy of columns lo to hi.
func (d *Dense) Columns(lo, hi int) *Dense {
	part := NewDense(d.Rows, hi-lo)
	for i := range d.Rows {
		copy(part.Row(i), d.Row(i)[lo:hi])
	}
	return part
}

// T returns the transpose, as a copy.
func (d *Dense) T() *Dense {
	t := NewDense(d.Cols, d.Rows)
	for i := range d.Rows {
		for j, value := range d.Row(i) {
			t.Data[j*d.Rows+i] = value
		}
	}
	return t
}

// Put copies the rows of from to the given rows of d. It undoes [Dense.Take].
func (d *Dense) Put(rows []int32, from *Dense) {
	for i, row := range rows {
		copy(d.Row(int(row)), from.Row(i))
	}
}

// Trace returns the sum of the diagonal.
func (d *Dense) Trace() (sum float32) {
	for i := range d.Rows {
		sum += d.Data[i*d.Cols+i]
	}
	return sum
}

// Mean returns the mean row.
func (d *Dense) Mean() []float32 {
	return Product(RowVector(slices.Repeat([]float32{1 / float32(d.Rows)}, d.Rows)), d).Data
}

// Scale multiplies d by alpha in place, and returns it.
func (d *Dense) Scale(alpha float32) *Dense {
	Scale(alpha, d.Data)
	return d
}

// ScaleRows multiplies each row by its factor in place, and returns d.
func (d *Dense) ScaleRows(factors []float32) *Dense {
	for i, factor := range factors {
		Scale(factor, d.Row(i))
	}
	return d
}

// ScaleColumns multiplies each column by its factor in place, and returns d.
func (d *Dense) ScaleColumns(factors []float32) *Dense {
	for i := range d.Rows {
		row := d.Row(i)
		for j, factor := range factors {
			row[j] *= factor
		}
	}
	return d
}

// AddScaled adds alpha·other in place, and returns d.
func (d *Dense) AddScaled(alpha float32, other *Dense) *Dense {
	Axpy(alpha, other.Data, d.Data)
	return d
}

// Shift adds alpha·offset to every row in place, and returns d.
func (d *Dense) Shift(alpha float32, offset []float32) *Dense {
	for i := range d.Rows {
		Axpy(alpha, offset, d.Row(i))
	}
	return d
}

// AddDiagonal adds value to the diagonal in place, and returns d.
func (d *Dense) AddDiagonal(value float32) *Dense {
	for i := range d.Rows {
		d.Data[i*d.Cols+i] += value
	}
	return d
}

// Unit returns a copy with rows of unit length.
func (d *Dense) Unit() *Dense {
	unit := d.Clone()
	NormalizeRows(unit)
	return unit
}

// rankTolerance is the share of the largest eigenvalue below which float32 sums hold only rounding.
const rankTolerance = 1e-6

// Spectrum returns the eigenvalues of a finite covariance matrix, largest
// first, and its eigenvectors as columns. Values lost in rounding are zero.
func Spectrum(covariance *Dense) (values []float32, vectors *Dense) {
	exact, basis, err := SymmetricEigen(covariance.Mat())
	if err != nil {
		panic("linalg: " + err.Error())
	}
	values = make([]float32, len(exact))
	for i, value := range exact {
		if value > max(rankTolerance*exact[0], 1e-20) {
			values[i] = float32(value)
		}
	}
	return values, FromMat(basis)
}

// Apply returns the matrix with the eigenvectors of a covariance matrix and f of its eigenvalues.
func Apply(covariance *Dense, f func(eigenvalue float32) float32) *Dense {
	values, vectors := Spectrum(covariance)
	for i, value := range values {
		values[i] = f(value)
	}
	return Product(vectors.Clone().ScaleColumns(values), vectors.T())
}

// Power raises a covariance matrix to a power, leaving its null space at zero.
func Power(covariance *Dense, power float32) *Dense {
	return Apply(covariance, func(value float32) float32 { return Pow(value, power) })
}

// Inverse inverts a covariance matrix, on its range if it is singular.
func Inverse(covariance *Dense) *Dense {
	var (
		cholesky mat.Cholesky
		inverse  mat.SymDense
	)
	if cholesky.Factorize(mat.NewSymDense(covariance.Rows, covariance.Mat().RawMatrix().Data)) &&
		cholesky.Cond() < 1/rankTolerance && cholesky.InverseTo(&inverse) == nil {
		return FromMat(&inverse)
	}
	return Power(covariance, -1)
}

// Pow returns x to the given power, or 0 unless x is positive.
func Pow(x, power float32) float32 {
	if x <= 0 {
		return 0
	}
	return float32(math.Pow(float64(x), float64(power)))
}

// Sum adds up values.
func Sum(values []float32) float32 {
	var sum float64
	for _, value := range values {
		sum += float64(value)
	}
	return float32(sum)
}
