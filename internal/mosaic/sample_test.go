package mosaic_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/simulate"
)

func TestSampleKeepsSmallGroups(t *testing.T) {
	m := simulate.New(simulate.Layout(1000, "adt", "adt")).Mosaic
	groups := &frame.Column{Levels: []string{"common", "rare"}, Codes: make([]int32, m.Len())}
	rare := []int32{3, 500, 1999}
	for _, cell := range rare {
		groups.Codes[cell] = 1
	}
	cells := m.Sample(groups, 100, 10)
	if len(slices.Compact(slices.Clone(cells))) != 100 || !slices.IsSorted(cells) {
		t.Fatalf("want 100 rising cells, got %v", cells)
	}
	for _, cell := range rare {
		if !slices.Contains(cells, cell) {
			t.Errorf("rare cell %d was left out", cell)
		}
	}
}

func TestTakeKeepsEachCellsValues(t *testing.T) {
	m := simulate.New(simulate.Layout(20, "rna+adt", "rna")).Mosaic
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfNDistinct(rapid.Int32Range(0, 39), 1, 30, rapid.ID).Draw(t, "cells")
		slices.Sort(cells)
		taken, rows := m.Take(cells), 0
		for _, part := range taken.Matrices {
			whole := m.OfModality(part.Modality)[part.Batch]
			var got linalg.CSR
			if err := part.Values.ReadRows(&got, 0, len(part.Cells)); err != nil {
				t.Fatal(err)
			}
			for row, cell := range part.Cells {
				source := slices.Index(whole.Cells, cells[cell])
				_, want := simulate.Counts(whole).Row(source)
				if _, values := got.Row(row); !slices.Equal(values, want) || part.Depth[row] != whole.Depth[source] {
					t.Fatalf("cell %d has another cell's values", cells[cell])
				}
			}
			rows += got.Rows
		}
		if want := len(cells) + taken.Batches[0].End; rows != want {
			t.Fatalf("got %d rows, want %d", rows, want)
		}
	})
}
