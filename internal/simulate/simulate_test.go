package simulate

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

func TestLayoutBecomesTheGrid(t *testing.T) {
	design := Layout(200, "rna+atac", "adt+rna", "atac")
	design.Batches[1].Lacks = []string{"B"}
	design.Batches[2].Unmeasured = map[string]float64{"atac": 0.3}
	s := New(design)

	var grid [][2]int
	for _, x := range s.Matrices {
		grid = append(grid, [2]int{x.Batch, x.Modality})
		if column := slices.IndexFunc(Counts(x).Index, func(f int32) bool { return !x.Measured[f] }); column >= 0 {
			t.Errorf("batch %d has counts of a feature that it did not measure", x.Batch)
		}
	}
	if want := [][2]int{{0, 0}, {0, 1}, {1, 0}, {1, 2}, {2, 1}}; !slices.Equal(grid, want) {
		t.Errorf("matrices are %v, want %v", grid, want)
	}
	if s.Len() != 600 || s.Cells.Len() != 600 || len(s.Links) != 2 {
		t.Errorf("got %d cells, %d rows and %d tables of links", s.Len(), s.Cells.Len(), len(s.Links))
	}
	for cell, batch := range s.BatchOfCells() {
		if kind := s.Types.At(cell); kind == TreatedOnly || kind == "B" && batch == 1 {
			t.Fatalf("batch %d has a cell of type %s", batch, kind)
		}
	}
}

func TestStudyDoesNotDependOnThreads(t *testing.T) {
	design := Layout(50, "rna+atac", "rna+adt")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := New(design)
	runtime.GOMAXPROCS(4)
	if !reflect.DeepEqual(alone, New(design)) {
		t.Error("the study differs between 1 and 4 threads")
	}
}

func TestCountsArePoisson(t *testing.T) {
	const rows = 20_000
	rates := []float64{0.05, 0, 1, 12}
	counts := &linalg.CSR{}
	counts.Reset(len(rates))
	rng := rand.New(rand.NewPCG(1, 2))
	for range rows {
		appendPoisson(counts, rng, rates)
	}
	means, squares := make([]float64, len(rates)), make([]float64, len(rates))
	for i, column := range counts.Index {
		value := float64(counts.Value[i])
		means[column] += value / rows
		squares[column] += value * value / rows
	}
	for i, rate := range rates {
		variance := squares[i] - means[i]*means[i]
		if math.Abs(means[i]-rate) > 0.1*rate || math.Abs(variance-rate) > 0.1*rate {
			t.Errorf("rate %g gave mean %g and variance %g", rate, means[i], variance)
		}
	}
}
