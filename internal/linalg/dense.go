package linalg

// Dense is a row-major matrix.
type Dense struct {
	Rows, Cols int
	Data       []float32
}

// NewDense returns a matrix of zeros.
func NewDense(rows, cols int) *Dense {
	return &Dense{rows, cols, make([]float32, rows*cols)}
}

// Row returns a view of row i.
func (d *Dense) Row(i int) []float32 { return d.Data[i*d.Cols : (i+1)*d.Cols] }

// Slice returns a view of rows lo to hi.
func (d *Dense) Slice(lo, hi int) *Dense {
	return &Dense{hi - lo, d.Cols, d.Data[lo*d.Cols : hi*d.Cols]}
}

// Take returns a copy of the given rows.
func (d *Dense) Take(rows []int32) *Dense {
	taken := NewDense(len(rows), d.Cols)
	for i, row := range rows {
		copy(taken.Row(i), d.Row(int(row)))
	}
	return taken
}
