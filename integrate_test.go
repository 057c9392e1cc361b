package scmosaic

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/naming"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

func expectRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if !errors.Is(err, ErrInput) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want a refusal with %q", err, words)
	}
}

// simulatedOptions writes a study as files, and returns the options that integrate it.
func simulatedOptions(t *testing.T, design simulate.Design) IntegrateOptions {
	t.Helper()
	dir := t.TempDir()
	testenv.Must(t, simulate.New(design).Write(t.Context(), dir))
	input := Input{Path: filepath.Join(dir, simulate.SheetFile), Genes: filepath.Join(dir, simulate.GenesFile)}
	return IntegrateOptions{Input: input, Out: filepath.Join(dir, "out")}
}

func smallMosaic() simulate.Design { return simulate.Layout(150, "rna+atac", "rna+adt", "atac") }

func openIntegration(t *testing.T, dir string) *result.Result {
	t.Helper()
	r, err := result.Open(t.Context(), dir)
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, r.Close()) })
	return r
}

func expectIdenticalResults(t *testing.T, a, b string, further ...string) {
	t.Helper()
	for _, name := range append(further, result.CellsFile, result.ModelFile, result.MarkersFile("")) {
		x, err := os.ReadFile(filepath.Join(a, name))
		testenv.Must(t, err)
		y, err := os.ReadFile(filepath.Join(b, name))
		testenv.Must(t, err)
		if !bytes.Equal(x, y) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestScanpyCarriesOn(t *testing.T) {
	o := simulatedOptions(t, smallMosaic())
	testenv.Must(t, Integrate(t.Context(), o))
	testenv.Python(t, "testdata/check_integration.py", o.Out)
}

// integrateInShards runs every job of an integration, and removes their work folder.
func integrateInShards(t *testing.T, o IntegrateOptions) {
	t.Helper()
	ctx := t.Context()
	shards := Shards(t.TempDir())
	batches, err := shards.Plan(ctx, o)
	testenv.Must(t, err)
	for batch := range slices.Backward(batches) {
		testenv.Must(t, shards.Summarise(ctx, batch))
	}
	testenv.Must(t, shards.Fit(ctx))
	for batch := range batches {
		testenv.Must(t, shards.Project(ctx, batch))
	}
	testenv.Must(t, shards.Align(ctx))
	for batch := range batches {
		testenv.Must(t, shards.Annotate(ctx, batch))
	}
	testenv.Must(t, shards.Merge(ctx))
	testenv.Must(t, os.RemoveAll(string(shards)))
}

func TestIdenticalForAnyThreadsAndInShards(t *testing.T) {
	for _, preset := range []string{PresetDefault, PresetPaper} {
		t.Run(preset, func(t *testing.T) {
			ctx, o := t.Context(), simulatedOptions(t, simulate.Layout(700, "rna+adt", "rna", "atac"))
			o.Preset, o.Seed, o.Sets = preset, 7, filepath.Join(filepath.Dir(o.Path), simulate.SetsFile)
			first := o.Out
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			testenv.Must(t, Integrate(ctx, o))

			runtime.GOMAXPROCS(3)
			o.Out = t.TempDir()
			testenv.Must(t, Integrate(ctx, o))
			expectIdenticalResults(t, first, o.Out, naming.CallsFile, naming.ScoresFile)

			o.Out = t.TempDir()
			integrateInShards(t, o)
			expectIdenticalResults(t, first, o.Out, naming.CallsFile, naming.ScoresFile)
			openIntegration(t, o.Out)
		})
	}
}

func TestShardsRefuseMissingAndOutdatedWork(t *testing.T) {
	ctx, o, shards := t.Context(), simulatedOptions(t, simulate.Layout(50, "rna")), Shards(t.TempDir())
	expectRefusal(t, shards.Fit(ctx), "no plan")
	_, err := shards.Plan(ctx, o)
	testenv.Must(t, err)
	expectRefusal(t, shards.Summarise(ctx, 1), "no batch 1")
	testenv.Must(t, shards.Summarise(ctx, 0))
	expectRefusal(t, shards.Merge(ctx), "job fit")

	o.Seed++
	_, err = shards.Plan(ctx, o)
	testenv.Must(t, err)
	expectRefusal(t, shards.Fit(ctx), "job summarise-0")
	testenv.Must(t, os.Truncate(o.Genes, 0))
	expectRefusal(t, shards.Summarise(ctx, 0), "has changed")
}

func TestDegenerateStudies(t *testing.T) {
	identical := filepath.Join(t.TempDir(), "identical.csv")
	table := "cell,CD3E,MS4A1,LYZ\n"
	for cell := range 60 {
		table += fmt.Sprintf("cell%d,1,5,2\n", cell)
	}
	testenv.Must(t, os.WriteFile(identical, []byte(table), 0o666))
	oneTiny := smallMosaic()
	oneTiny.Batches[2].Cells = 1
	for name, input := range map[string]Input{
		"identical cells": {Path: identical, Orientation: "cells"},
		"one cell":        simulatedOptions(t, simulate.Layout(1, "rna")).Input,
		"one batch":       simulatedOptions(t, simulate.Layout(100, "rna+adt")).Input,
		"tiny batches":    simulatedOptions(t, simulate.Layout(3, "rna", "rna", "atac")).Input,
		"one tiny batch":  simulatedOptions(t, oneTiny).Input,
	} {
		for _, preset := range []string{PresetDefault, PresetPaper} {
			t.Run(name+"/"+preset, func(t *testing.T) {
				out := t.TempDir()
				testenv.Must(t, Integrate(t.Context(), IntegrateOptions{Input: input, Out: out, Preset: preset}))
				r := openIntegration(t, out)
				if slices.ContainsFunc(slices.Concat(r.Embedding.Data, r.UMAP.Data), func(x float32) bool { return math.IsNaN(float64(x - x)) }) {
					t.Error("a coordinate is not finite")
				}
				if clusters := r.Obs.Column(result.ClusterColumn).Levels; name == "identical cells" && len(clusters) > 1 {
					t.Errorf("identical cells are in %d clusters", len(clusters))
				}
			})
		}
	}
}

func TestRerunKeepsUsersWork(t *testing.T) {
	ctx, o := t.Context(), simulatedOptions(t, simulate.Layout(100, "rna"))
	testenv.Must(t, Integrate(ctx, o))
	testenv.Must(t, Integrate(ctx, o))
	kept := filepath.Join(o.Out, "integrated.earlier-1.h5ad")
	if _, err := os.Stat(kept); err == nil {
		t.Fatal("an unchanged result was kept")
	}
	testenv.Must(t, result.Update(ctx, o.Out, func(r *result.Result, edit *result.Edit) error {
		edit.SetColumn(frame.Strings(result.NameColumn, frame.Category, slices.Repeat([]string{"my name"}, r.Obs.Len())))
		return nil
	}))
	testenv.Must(t, Integrate(ctx, o))
	testenv.Must(t, Integrate(ctx, o))
	if text, err := os.ReadFile(kept); err != nil || !bytes.Contains(text, []byte("my name")) {
		t.Errorf("the names were lost (%v)", err)
	}
}

func TestCellsSavedOverByAnotherProgram(t *testing.T) {
	ctx, o := t.Context(), simulatedOptions(t, simulate.Layout(100, "rna"))
	testenv.Must(t, Integrate(ctx, o))
	path := filepath.Join(o.Out, result.CellsFile)
	data, err := anndata.Read(path)
	testenv.Must(t, err)
	data.Uns["mine"] = "kept"
	testenv.Must(t, anndata.Write(path, data))
	_, err = Cluster(ctx, ClusterOptions{Result: o.Out})
	testenv.Must(t, err)
	_, err = os.Stat(filepath.Join(o.Out, "integrated.earlier-1.h5ad"))
	testenv.Must(t, err)

	slices.Reverse(data.Obs.Column("barcode").Codes)
	testenv.Must(t, anndata.Write(path, data))
	expectRefusal(t, Markers(ctx, MarkersOptions{Result: o.Out}), "no longer has the cells")
}
