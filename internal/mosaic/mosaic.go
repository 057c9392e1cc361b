// Package mosaic is the grid of batches and modalities, with cells paired and features matched.
package mosaic

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// The modalities that have a normalisation of their own.
const (
	RNA     = "rna"
	ATAC    = "atac"
	Protein = "adt"
)

// Mosaic is a study as every stage sees it. Cells are numbered across batches, in batch order.
type Mosaic struct {
	// Cells has a row for each cell: batch, barcode, and the columns of the sheet and the inputs.
	Cells      *frame.Frame
	Batches    []Batch
	Modalities []Modality
	// Matrices is ordered by batch, then by modality.
	Matrices []*Matrix
	Links    []Links

	cleanups []func() error
}

// Batch is the cells numbered from First up to End.
type Batch struct {
	Name       string
	First, End int
}

// Modality lists the union of the batches' features, under unique names in the user's spelling.
type Modality struct {
	Name     string
	Features []string
	// IDs holds each feature's stable id or "", and is nil if no input has any.
	IDs []string
	// Control marks the features that stay out of the fit, such as isotype controls and hashtags.
	Control []bool
}

// Matrix holds one batch's values in one modality.
type Matrix struct {
	Batch, Modality int
	Scale           format.Scale
	// Cells gives the cell of each row, in rising order. A cell that lacks this modality has no row.
	Cells []int32
	// Depth is the sum of each row, and Detected its number of non-zeros.
	Depth    []float32
	Detected []int32
	// Measured marks the modality's features that this batch has. The others are unknown, not zero.
	Measured []bool
	// Values has the modality's features as columns.
	Values linalg.RowSource
}

// Links ties features of one modality to features of another, such as peaks to genes.
type Links struct {
	From, To int
	// Pairs has a row for each feature of From, with a 1 at each linked feature of To.
	Pairs *linalg.CSR
}

// Len returns the number of cells.
func (m *Mosaic) Len() int { return m.Batches[len(m.Batches)-1].End }

// ModalityIndex returns the index of the modality of that name, or -1.
func (m *Mosaic) ModalityIndex(name string) int {
	return slices.IndexFunc(m.Modalities, func(modality Modality) bool { return modality.Name == name })
}

// OfBatch returns a batch's matrices.
func (m *Mosaic) OfBatch(batch int) []*Matrix {
	return slices.DeleteFunc(slices.Clone(m.Matrices), func(x *Matrix) bool { return x.Batch != batch })
}

// OfModality returns a modality's matrices.
func (m *Mosaic) OfModality(modality int) []*Matrix {
	return slices.DeleteFunc(slices.Clone(m.Matrices), func(x *Matrix) bool { return x.Modality != modality })
}

// BatchOfCells returns each cell's batch.
func (m *Mosaic) BatchOfCells() []int32 {
	batches := make([]int32, m.Len())
	for i, batch := range m.Batches {
		for cell := batch.First; cell < batch.End; cell++ {
			batches[cell] = int32(i)
		}
	}
	return batches
}
