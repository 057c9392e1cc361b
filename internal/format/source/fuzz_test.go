package source

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// readOrRefuse checks that a file is read into valid matrices or refused as bad input, in modest memory.
func readOrRefuse(t *testing.T, path string, options Options) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if _, err := visit(t, path, options, func(m *format.Matrix, cell, feature int, value float32) {
		if cell >= m.Cells.Len() || feature >= m.Features.Len() || value == 0 {
			t.Fatalf("the entry %d, %d, %v is not valid", cell, feature, value)
		}
	}); err != nil && !errors.Is(err, fault.ErrInput) {
		t.Fatalf("not reported as bad input: %v", err)
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<30 {
		t.Fatalf("allocated %d MB", (after.TotalAlloc-before.TotalAlloc)>>20)
	}
}

func FuzzTable(f *testing.F) {
	for name, text := range tables(f) {
		if name != "workbook" {
			f.Add(text, false)
		}
	}
	f.Fuzz(func(t *testing.T, text string, oriented bool) {
		readOrRefuse(t, tableOf(t, text), Options{Orientation: map[bool]string{true: "cells"}[oriented]})
	})
}

func FuzzFolder(f *testing.F) {
	f.Add(market, barcodes, genes)
	f.Add("%%MatrixMarket matrix coordinate pattern general\n2 1 1\n2 1\n", "x\nA", "1\t5\t9\n2\t5\t9")
	f.Add(banner+"2 1 2\n1 1 0.5\n2 1 3\n", "1,A", "a\ta\tGene Expression\nb\tb\tPeaks")
	f.Fuzz(func(t *testing.T, matrix, barcodes, features string) {
		readOrRefuse(t, folderOf(t, files{"matrix.mtx": matrix, "barcodes.tsv": barcodes, "features.tsv": features}), Options{})
	})
}

// FuzzContainer covers archives, and AnnData, MuData, Loom and 10x inside HDF5 and Zarr.
func FuzzContainer(f *testing.F) {
	for _, archive := range archives(f, files{"matrix.mtx": market, "barcodes.tsv": barcodes, "genes.tsv": genes}) {
		f.Add([]byte(archive))
	}
	for _, name := range []string{
		"h5ad/anndata-0.6.22.h5ad", "h5ad/anndata-0.10.9.h5ad", "h5ad/multiome-subset.h5ad", "h5ad/pbmc-small-csc.h5ad",
		"h5mu/mudata-0.1.2.h5mu", "loom/osmfish.loom", "10x-h5/v2-multiple-genomes.h5", "zarr/anndata-0.7.8.zarr.zip",
	} {
		data, err := os.ReadFile(testenv.Shared(f, "data/formats/"+name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		readOrRefuse(t, filepath.Join(folderOf(t, files{"input": string(data)}), "input"), Options{})
	})
}
