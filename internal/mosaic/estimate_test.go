package mosaic

import (
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// benchmarkPlan has the shape of the benchmark's mosaics: batches of RNA and ATAC, of RNA, and of ATAC, in turn.
func benchmarkPlan(cells, batches, genes, peaks, values int) *Plan {
	p := &Plan{modalities: []Modality{{Features: make([]string, genes)}, {Features: make([]string, peaks)}}}
	barcodes, rows := make([]string, cells/batches), make([]int32, cells/batches)
	for _, layout := range slices.Repeat([][]int{{0, 1}, {0}, {1}}, batches)[:batches] {
		batch := &plannedBatch{barcodes: barcodes}
		for _, modality := range layout {
			batch.parts = append(batch.parts, &part{rows: rows, input: &input{Matrix: &format.Matrix{
				Cells: &frame.Frame{Index: barcodes}, Features: &frame.Frame{Index: p.modalities[modality].Features}, NonZeros: values / batches * 3 / 4,
			}}})
		}
		p.batches = append(p.batches, batch)
	}
	return p
}

// A scheduler kills a job that outgrows its estimate, so that may be somewhat high but hardly low.
func TestEstimatesCoverMeasuredRuns(t *testing.T) {
	for name, run := range map[string]struct {
		plan         *Plan
		memory, disk float64 // measured megabytes
	}{
		"100k":    {benchmarkPlan(100_000, 12, 1677, 25_734, 62e6), 357, 652},
		"batches": {benchmarkPlan(100_000, 100, 1677, 25_734, 62e6), 442, 798},
		"wide":    {benchmarkPlan(48_000, 12, 30_000, 200_000, 128e6), 791, 1243},
		"deep":    {benchmarkPlan(200_000, 12, 1677, 25_734, 533e6), 683, 4531},
		"1m":      {benchmarkPlan(1_000_000, 12, 1677, 25_734, 623e6), 1525, 6177},
	} {
		memory, disk := float64(run.plan.Memory())/1e6, float64(run.plan.disk())/1e6
		if memory < 0.95*run.memory || memory > 1.3*run.memory || disk < 0.9*run.disk || disk > 1.1*run.disk {
			t.Errorf("%s: estimated %.0f MB of memory and %.0f of disk; measured %.0f and %.0f", name, memory, disk, run.memory, run.disk)
		}
	}
}
