package explorer

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
	"github.com/scmosaic/scmosaic/internal/simulate"
)

func TestIndexAgreesWithAPassOverTheCounts(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	design := simulate.Layout(50, "rna+atac", "adt", "rna+adt")
	design.Batches[1].Cells = maxSlabRows + 100
	m := simulate.New(design).Mosaic
	index, err := newFeatureIndex(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	if len(index.slabs) <= len(m.Matrices) {
		t.Fatal("no matrix is cut into several slabs")
	}
	for modality, about := range m.Modalities {
		for _, feature := range []int{0, 11, len(about.Features) - 1} {
			got := make([]float32, m.Len())
			if err := index.read(t.Context(), modality, feature, got); err != nil {
				t.Fatal(err)
			}
			for cell, want := range streamFeature(t, m, modality, feature) {
				if math.Abs(float64(got[cell]-want)) > 0.004*float64(want) {
					t.Fatalf("%s is %v in cell %d, want %v", about.Features[feature], got[cell], cell, want)
				}
			}
		}
	}
	if err := index.close(); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func streamFeature(t *testing.T, m *mosaic.Mosaic, modality, feature int) []float32 {
	t.Helper()
	column := make([]float32, m.Len())
	for _, matrix := range m.OfModality(modality) {
		err := normalize.Stream(t.Context(), m, matrix, func(_, first int, block *linalg.CSR) error {
			for row := range block.Rows {
				features, values := block.Row(row)
				if at := slices.Index(features, int32(feature)); at >= 0 {
					column[matrix.Cells[first+row]] = values[at]
				}
			}
			return nil
		}, nil)
		if err != nil {
			t.Fatal(err)
		}
	}
	return column
}
