package mosaic

// CellsWith returns, in rising order, the cells in which a modality was measured.
func (m *Mosaic) CellsWith(modality int) (cells []int32) {
	for _, matrix := range m.OfModality(modality) {
		cells = append(cells, matrix.Cells...)
	}
	return cells
}
