package linalg

// Transpose returns m with rows and columns exchanged. Its columns are sorted.
func (m *CSR) Transpose() *CSR {
	t := &CSR{m.Cols, m.Rows, make([]int, m.Cols+2), make([]int32, len(m.Index)), make([]float32, len(m.Value))}
	// Ptr[c+1] starts as the beginning of row c, and filling the row moves it to the end.
	for _, column := range m.Index {
		t.Ptr[column+2]++
	}
	for i := 2; i < len(t.Ptr); i++ {
		t.Ptr[i] += t.Ptr[i-1]
	}
	for row := range m.Rows {
		columns, values := m.Row(row)
		for i, column := range columns {
			next := &t.Ptr[column+1]
			t.Index[*next], t.Value[*next] = int32(row), values[i]
			*next++
		}
	}
	t.Ptr = t.Ptr[:t.Rows+1]
	return t
}
