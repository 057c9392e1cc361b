package linalg

// CSR is a sparse matrix in compressed rows. Row i holds the entries from
// Ptr[i] to Ptr[i+1], and Ptr[0] is 0. A row names no column twice, but its
// columns need not be sorted. The kernels trust every Index to be below Cols,
// so whoever reads a matrix from a file checks that.
type CSR struct {
	Rows, Cols int
	Ptr        []int
	Index      []int32
	Value      []float32
}

// Row returns views of the columns and values of row i.
func (m *CSR) Row(i int) ([]int32, []float32) {
	lo, hi := m.Ptr[i], m.Ptr[i+1]
	return m.Index[lo:hi], m.Value[lo:hi]
}

// Reset makes m an empty matrix with the given columns, keeping its memory.
func (m *CSR) Reset(cols int) {
	*m = CSR{0, cols, append(m.Ptr[:0], 0), m.Index[:0], m.Value[:0]}
}

// Add puts an entry in the row being built.
func (m *CSR) Add(column int32, value float32) {
	m.Index, m.Value = append(m.Index, column), append(m.Value, value)
}

// EndRow finishes the row being built.
func (m *CSR) EndRow() {
	m.Ptr = append(m.Ptr, len(m.Index))
	m.Rows++
}

// AppendRow adds a whole row.
func (m *CSR) AppendRow(index []int32, value []float32) {
	m.Index, m.Value = append(m.Index, index...), append(m.Value, value...)
	m.EndRow()
}

// KeepColumns moves each column to its place among cols new ones, in place, and drops those whose place is -1.
func (m *CSR) KeepColumns(places []int32, cols int) {
	kept, lo := 0, 0
	for row, hi := range m.Ptr[1:] {
		for i := lo; i < hi; i++ {
			if to := places[m.Index[i]]; to >= 0 {
				m.Index[kept], m.Value[kept] = to, m.Value[i]
				kept++
			}
		}
		m.Ptr[row+1], lo = kept, hi
	}
	m.Cols, m.Index, m.Value = cols, m.Index[:kept], m.Value[:kept]
}
