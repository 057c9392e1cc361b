package mosaic

import (
	"context"
	"errors"
	"os"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Summary says what an input holds, and how it would be read.
type Summary struct {
	Matrices   []MatrixSummary   `json:"matrices"`
	Modalities []ModalitySummary `json:"modalities"`
	// Grid draws the batches by the modalities.
	Grid string `json:"-"`
	// Notes lists what was guessed or dropped, and Problems why integration would be refused.
	Notes    []string `json:"notes"`
	Problems []string `json:"problems"`
	// Memory and Disk estimate, in bytes, what integration needs.
	Memory uint64 `json:"memory_bytes"`
	Disk   uint64 `json:"disk_bytes"`
}

// MatrixSummary describes one batch's values in one modality, before empty cells are left out.
type MatrixSummary struct {
	Batch    string `json:"batch"`
	Modality string `json:"modality"`
	Cells    int    `json:"cells"`
	Features int    `json:"features"`
	// Sum and EmptyCells are known only if the values were read.
	Sum        float64 `json:"sum"`
	EmptyCells int     `json:"empty_cells"`
	// PairedCells counts the cells that have another modality too.
	PairedCells int `json:"paired_cells"`
	// SharedFeatures counts the features that another batch has too.
	SharedFeatures int    `json:"shared_features"`
	Values         string `json:"values"`
	Path           string `json:"path"`
	Element        string `json:"element"`
}

// ModalitySummary says how well the batches' features overlap.
type ModalitySummary struct {
	Name    string `json:"name"`
	Batches int    `json:"batches"`
	// Features counts those in any of the batches, and CommonFeatures those in all.
	Features       int `json:"features"`
	CommonFeatures int `json:"common_features"`
}

// Inspect plans a sample sheet or data file and describes the plan, also one that
// could not be integrated. It reads the values, and checks them, only for sums.
func Inspect(ctx context.Context, path string, options Options, sums bool) (*Summary, error) {
	p, err := newPlan(ctx, path, options)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	m := p.outline()
	s := &Summary{Grid: m.Grid(), Notes: p.notes.sentences(), Problems: []string{}}
	s.Memory, s.Disk = p.Memory(), p.disk()
	for _, problem := range p.problems {
		s.Problems = append(s.Problems, problem.Error())
	}
	batchesWith := make([][]int32, len(m.Modalities))
	for i, modality := range m.Modalities {
		matrices := m.OfModality(i)
		batchesWith[i] = countMeasured(matrices, len(modality.Features))
		common := where(len(modality.Features), func(j int) bool { return int(batchesWith[i][j]) == len(matrices) })
		s.Modalities = append(s.Modalities, ModalitySummary{modality.Name, len(matrices), len(modality.Features), len(common)})
	}
	var parts []*part
	for _, batch := range p.batches {
		s.Matrices = append(s.Matrices, batch.summarise(batchesWith)...)
		parts = append(parts, batch.parts...)
	}
	if sums {
		err = addSums(ctx, s.Matrices, parts)
	}
	return s, err
}

// countMeasured returns the number of matrices that measure each feature.
func countMeasured(matrices []*Matrix, features int) []int32 {
	counts := make([]int32, features)
	for _, x := range matrices {
		for i, measured := range x.Measured {
			if measured {
				counts[i]++
			}
		}
	}
	return counts
}

func (batch *plannedBatch) summarise(batchesWith [][]int32) []MatrixSummary {
	modalitiesOf := make([]int32, len(batch.barcodes))
	for _, part := range batch.parts {
		for _, cell := range part.cells {
			modalitiesOf[cell]++
		}
	}
	var summaries []MatrixSummary
	for _, part := range batch.parts {
		summaries = append(summaries, MatrixSummary{
			Batch: batch.name, Modality: part.Modality, Cells: len(part.rows), Features: len(part.columns),
			PairedCells:    len(where(len(part.cells), func(i int) bool { return modalitiesOf[part.cells[i]] > 1 })),
			SharedFeatures: len(where(len(part.columns), func(i int) bool { return batchesWith[part.modality][part.columns[i]] > 1 })),
			Values:         part.Scale.String(), Path: part.path, Element: part.Element,
		})
	}
	return summaries
}

// addSums reads each input once. The summaries are those of the parts.
func addSums(ctx context.Context, summaries []MatrixSummary, parts []*part) (err error) {
	scratch, err := os.MkdirTemp("", "scmosaic-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	return scanParts(ctx, parts, scratch, func(i, start int, block *linalg.CSR) error {
		for row := range block.Rows {
			index, value := block.Row(row)
			total, _, err := parts[i].checkRow(parts[i].rows[start+row], index, value, false)
			if err != nil {
				return err
			}
			if summaries[i].Sum += total; len(value) == 0 {
				summaries[i].EmptyCells++
			}
		}
		return nil
	})
}
