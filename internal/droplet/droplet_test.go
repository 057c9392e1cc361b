package droplet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/droplet"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// addEmpties appends droplets that sample the pooled counts of a matrix, with log-normal depths.
func addEmpties(counts *linalg.CSR, n int, median, sigma float64) {
	soup := make([]float64, counts.Cols)
	for i, feature := range counts.Index {
		soup[feature] += float64(counts.Value[i])
	}
	floats.CumSum(soup, soup)
	rng, row := rand.New(rand.NewPCG(1, 2)), make([]float32, counts.Cols)
	var seen []int32
	for range n {
		seen = seen[:0]
		for range int(median * math.Exp(sigma*rng.NormFloat64())) {
			feature := sort.SearchFloat64s(soup, rng.Float64()*soup[len(soup)-1])
			if row[feature]++; row[feature] == 1 {
				seen = append(seen, int32(feature))
			}
		}
		for _, feature := range seen {
			counts.Add(feature, row[feature])
			row[feature] = 0
		}
		counts.EndRow()
	}
}

// checkCalls requires that 98% of the first rows, which are cells, be called, and that at most 2% of the calls be others.
func checkCalls(t *testing.T, counts *linalg.CSR, cells int) {
	t.Helper()
	depths := make([]float32, counts.Rows)
	for row := range depths {
		_, values := counts.Row(row)
		for _, value := range values {
			depths[row] += value
		}
	}
	isCell, err := droplet.CallCells(t.Context(), counts, depths)
	if err != nil {
		t.Fatal(err)
	}
	called := func(rows []bool) int { return len(slices.DeleteFunc(rows, func(yes bool) bool { return !yes })) }
	right, wrong := called(isCell[:cells]), called(isCell[cells:])
	t.Logf("called %d of %d cells and %d of %d empty droplets", right, cells, wrong, counts.Rows-cells)
	if 100*right < 98*cells || 100*wrong > 2*(right+wrong) {
		t.Fail()
	}
}

func TestCallsPBMCsAmongEmptyDroplets(t *testing.T) {
	file, err := anndata.Open(testenv.Shared(t, "data/pbmc3k/pbmc3k.rna.h5ad"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	rows, err := file.Rows()
	if err != nil {
		t.Fatal(err)
	}
	cells, _ := rows.Dims()
	for _, soup := range []struct{ median, sigma float64 }{{10, 1}, {60, 0.8}, {150, 0.3}} {
		t.Run(fmt.Sprint(soup), func(t *testing.T) {
			var counts linalg.CSR
			if err := rows.ReadRows(&counts, 0, cells); err != nil {
				t.Fatal(err)
			}
			addEmpties(&counts, 50_000, soup.median, soup.sigma)
			checkCalls(t, &counts, cells)
		})
	}
}

func TestSmallCellsAreToldFromTheSoupByTheirGenes(t *testing.T) {
	s := simulate.New(simulate.Layout(500, "rna"))
	counts := simulate.Counts(s.Matrices[0])
	for cell := range s.Len() {
		if _, values := counts.Row(cell); s.Types.At(cell) != "CD14 monocyte" {
			linalg.Scale(20, values) // No threshold on depth set by these would let the monocytes in.
		}
	}
	addEmpties(counts, 5000, 40, 0.6)
	addEmpties(counts, 20_000, 2, 0.7) // misread barcodes
	checkCalls(t, counts, 500)
}

func TestFilteredMatricesAreNeverRaw(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 0))
		depths := make([]float32, rapid.IntRange(0, 5000).Draw(r, "cells"))
		median, sigma, largeShare := rapid.Float64Range(20, 1e5).Draw(r, "median"), rapid.Float64Range(0, 1).Draw(r, "sigma"), 0.0
		if median > 600 {
			largeShare = rapid.Float64Range(0, 1).Draw(r, "share of cells 30 times as large")
		}
		for i := range depths {
			if depths[i] = float32(median * math.Exp(sigma*rng.NormFloat64())); rng.Float64() < largeShare {
				depths[i] *= 30
			}
		}
		if droplet.IsRaw(depths) {
			r.Fatal("taken for raw droplets")
		}
	})
}
