package scmosaic

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// imputed runs [Impute] into a new file, and reads that.
func imputed(t *testing.T, o ImputeOptions) (*anndata.Data, *linalg.Dense) {
	t.Helper()
	o.Output = filepath.Join(t.TempDir(), "imputed.h5ad")
	testenv.Must(t, Impute(t.Context(), o))
	data, err := anndata.Read(o.Output)
	testenv.Must(t, err)
	file, err := anndata.Open(o.Output)
	testenv.Must(t, err)
	rows, err := file.Rows()
	testenv.Must(t, err)
	var block linalg.CSR
	testenv.Must(t, rows.ReadRows(&block, 0, data.Obs.Len()))
	testenv.Must(t, file.Close())
	values := linalg.NewDense(block.Rows, block.Cols)
	for row := range block.Rows {
		columns, nonZeros := block.Row(row)
		for i, column := range columns {
			values.Row(row)[column] = nonZeros[i]
		}
	}
	return data, values
}

func expectClose(t *testing.T, got, want []float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestImpute(t *testing.T) {
	o := simulatedOptions(t, smallMosaic())
	testenv.Must(t, Integrate(t.Context(), o))
	all, values := imputed(t, ImputeOptions{Result: o.Out, Modality: "Protein"})

	t.Run("chosen features and cells are a part of the whole", func(t *testing.T) {
		list := filepath.Join(t.TempDir(), "cells.txt")
		testenv.Must(t, os.WriteFile(list, []byte(all.Obs.Index[440]+"\n"+all.Obs.Index[7]+"\n"), 0o666))
		some, got := imputed(t, ImputeOptions{Result: o.Out, Modality: "adt", Features: linalg.Pick(all.Var.Index, []int32{5, 2}), Cells: list})
		expectClose(t, got.Data, []float32{values.Row(7)[5], values.Row(7)[2], values.Row(440)[5], values.Row(440)[2]})
		if some.Obs.Index[1] != all.Obs.Index[440] || math.Abs(some.Var.Column("accuracy").Numbers[0]-all.Var.Column("accuracy").Numbers[5]) > 1e-3 {
			t.Errorf("got %v and %v", some.Obs, some.Var)
		}
	})
	t.Run("any threads", func(t *testing.T) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
		var files [2][]byte
		for i, threads := range []int{1, 5} {
			runtime.GOMAXPROCS(threads)
			path := filepath.Join(t.TempDir(), "peaks.h5ad")
			testenv.Must(t, Impute(t.Context(), ImputeOptions{Result: o.Out, Modality: "atac", Output: path}))
			files[i], _ = os.ReadFile(path)
		}
		if len(files[0]) == 0 || !bytes.Equal(files[0], files[1]) {
			t.Error("the files differ")
		}
	})
	t.Run("export includes it, until the next integration", func(t *testing.T) {
		for _, modality := range []string{"adt", "rna", "adt"} {
			testenv.Must(t, Impute(t.Context(), ImputeOptions{Result: o.Out, Modality: modality}))
		}
		whole := filepath.Join(t.TempDir(), "all.h5mu")
		testenv.Must(t, Export(t.Context(), ExportOptions{Result: o.Out, Output: whole}))
		testenv.Must(t, Integrate(t.Context(), o))
		if left, err := openIntegration(t, o.Out).Imputed(); len(left) > 0 || err != nil {
			t.Errorf("the old predictions are still there: %v, %v", left, err)
		}
		testenv.Python(t, "testdata/check_imputed.py", whole, filepath.Join(filepath.Dir(o.Path), simulate.TruthFile))
	})
}

// A small panel is held whole by the embedding, so an antibody of pure noise would be
// predicted almost perfectly from the places that it helped to give.
func TestAccuracyIsNotFlatteredByTheFit(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 0))
	var proteins, other strings.Builder
	proteins.WriteString("cell,noise,a,b,c,d,e,f,g,h,i,j,k")
	other.WriteString("cell,p,q,r")
	for cell := range 600 {
		fmt.Fprintf(&proteins, "\ncell%d,%d", cell, random.IntN(200))
		fmt.Fprintf(&other, "\ncell%d", cell)
		for feature := range 14 {
			count, to := 20+random.IntN(10), &proteins
			if feature%3 == cell%3 {
				count *= 5
			}
			if feature >= 11 {
				to = &other
			}
			// Each type has as many bright antibodies, so that the noise is normalised alike in all.
			if feature == 10 || feature == 9 {
				count = 20 + random.IntN(10)
			}
			fmt.Fprintf(to, ",%d", count)
		}
	}
	for test, sheet := range map[string]string{"features hidden": "one,adt,adt.csv\n", "modality hidden": "one,adt,adt.csv\none,rna,rna.csv\n"} {
		for name, text := range map[string]string{"adt.csv": proteins.String(), "rna.csv": other.String(), "samples.csv": "batch,modality,path\n" + sheet} {
			testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		}
		out := filepath.Join(t.TempDir(), "out")
		testenv.Must(t, Integrate(t.Context(), IntegrateOptions{Path: filepath.Join(dir, "samples.csv"), Out: out}))
		data, _ := imputed(t, ImputeOptions{Result: out, Modality: "adt", Features: []string{"noise", "a"}})
		accuracy, got := data.Var.Column("accuracy").Numbers, data.Var.Column("accuracy_test").At(0)
		if got != test || math.Abs(accuracy[0]) > 0.15 || accuracy[1] < 0.9 {
			t.Errorf("%s: noise and a marker have accuracies of %.2f, with %s", test, accuracy, got)
		}
	}
}

func TestImputeRefusals(t *testing.T) {
	o := simulatedOptions(t, simulate.Layout(80, "rna+adt", "rna"))
	testenv.Must(t, Integrate(t.Context(), o))
	dir := t.TempDir()
	file := filepath.Join(dir, "x.h5ad")
	for cause, options := range map[string]ImputeOptions{
		"it has rna, adt":  {Modality: "atac", Output: file},
		"must end in":      {Modality: "adt", Output: filepath.Join(dir, "x.csv")},
		"is an input":      {Modality: "adt", Output: filepath.Join(o.Out, result.CellsFile)},
		"no adt feature":   {Modality: "adt", Features: []string{"CD4", "CD999"}},
		"--cells needs -o": {Modality: "adt", Cells: o.Path},
		"absent.txt":       {Modality: "adt", Cells: filepath.Join(dir, "absent.txt"), Output: file},
		"applies only":     {Modality: "adt", Reference: o.Out},
	} {
		options.Result = o.Out
		expectRefusal(t, Impute(t.Context(), options), cause)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind %v", left)
	}
}
