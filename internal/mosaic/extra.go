package mosaic

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
)

// AddExtra adds the matrices of a sample sheet as further modalities of the
// cells that m has. Their values may be negative. Scratch is as for [Open].
func (m *Mosaic) AddExtra(ctx context.Context, path, scratch string) error {
	extra, err := Open(ctx, path, scratch, Options{extends: m})
	if err != nil {
		return err
	}
	for _, modality := range extra.Modalities {
		if m.ModalityIndex(modality.Name) >= 0 {
			return errors.Join(fault.Inputf("%s: the result has a modality %q already; list the extra matrices in a sample sheet under another name, such as motif",
				path, modality.Name), extra.Close())
		}
	}
	barcodes, extraBarcodes := m.Cells.Column(barcodeColumn), extra.Cells.Column(barcodeColumn)
	for _, x := range extra.Matrices {
		for _, other := range extra.Matrices { // one batch's values may all happen to be positive
			if other.Modality == x.Modality && other.Scale == format.Signed {
				x.Scale = format.Signed
			}
		}
	}
	for _, x := range extra.Matrices {
		x.Batch, x.Modality = m.batchIndex(extra.Batches[x.Batch].Name), x.Modality+len(m.Modalities)
		cell := m.Batches[x.Batch].First
		for row, own := range x.Cells { // both are in the result's order
			for barcodes.At(cell) != extraBarcodes.At(int(own)) {
				cell++
			}
			x.Cells[row] = int32(cell)
		}
	}
	m.Modalities = slices.Concat(m.Modalities, extra.Modalities)
	m.Matrices = slices.Concat(m.Matrices, extra.Matrices)
	slices.SortFunc(m.Matrices, func(a, b *Matrix) int { return cmp.Or(a.Batch-b.Batch, a.Modality-b.Modality) })
	m.cleanups = append(m.cleanups, extra.Close)
	return nil
}
