package mosaic_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

func readFolder(t *testing.T, dir string) map[string]string {
	contents := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		contents[filepath.ToSlash(strings.TrimPrefix(path, dir))] = string(content)
		return err
	}))
	return contents
}

// checkShards compares the folder of a whole plan with what jobs for single batches write, and returns the plan's excerpts.
func checkShards(t *testing.T, path string, options mosaic.Options) (planned string) {
	t.Helper()
	planned, whole := t.TempDir(), t.TempDir()
	plan, err := mosaic.NewPlan(t.Context(), path, options)
	must(t, err)
	defer plan.Close()
	must(t, errors.Join(plan.IngestAll(t.Context(), whole), plan.WriteExcerpts(planned)))

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	shards := map[string]string{}
	for batch := range plan.Batches() {
		dir := t.TempDir()
		must(t, mosaic.IngestBatch(t.Context(), path, options, planned, batch, dir))
		maps.Copy(shards, readFolder(t, dir))
	}
	if !maps.Equal(readFolder(t, whole), shards) {
		t.Errorf("the folder differs from the %d files that shards write", len(shards))
	}
	return planned
}

func TestShardNeedsOnlyItsOwnFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, simulate.New(simulate.Layout(200, "rna+atac", "rna+adt", "atac")).Write(t.Context(), "in"))
	path, options := filepath.Join("in", simulate.SheetFile), mosaic.Options{Genes: filepath.Join("in", simulate.GenesFile)}
	planned := checkShards(t, path, options)

	must(t, os.Truncate(filepath.Join("in", "batch1", "outs", "filtered_feature_bc_matrix", "matrix.mtx.gz"), 0))
	must(t, mosaic.IngestBatch(t.Context(), path, options, planned, 2, "shard"))
	last, err := mosaic.LoadBatch(t.Context(), "shard", 2)
	must(t, err)
	defer last.Close()
	if last.Len() != 200 || len(last.Modalities) != 3 || len(last.Links) != 1 {
		t.Errorf("a lone batch has %d cells, %d modalities and %d sets of links", last.Len(), len(last.Modalities), len(last.Links))
	}

	must(t, os.Rename(filepath.Join(planned, "batch-2.gob"), filepath.Join(planned, "batch-1.gob")))
	if err := mosaic.IngestBatch(t.Context(), path, options, planned, 1, "mixed"); !errors.Is(err, fault.ErrInput) {
		t.Errorf("another batch's excerpt gave %v", err)
	}
}

func TestFolderStandsAlone(t *testing.T) {
	files{
		"a.h5ad": "G G | c1 1 2", "b.h5ad": "H G | c1 3 4",
		"samples.csv": "batch,modality,path\n../a b,rna,a.h5ad\n../a:B,rna,b.h5ad\nCON,rna,b.h5ad\n",
	}.write(t)
	plan, err := mosaic.NewPlan(t.Context(), "samples.csv", mosaic.Options{})
	must(t, err)
	must(t, plan.IngestAll(t.Context(), "out"))
	plan.Close()
	must(t, errors.Join(os.Remove("a.h5ad"), os.Remove("b.h5ad"), os.Rename("out", "moved")))

	m, err := mosaic.Load(t.Context(), "moved")
	must(t, err)
	if got := describe(t, m); got != "rna: G G-1 H | ../a b/c1 1 2 ? | ../a:B/c1 4 ? 3 | CON/c1 4 ? 3" {
		t.Errorf("got %s", got)
	}
	must(t, m.Close())
	for name, features := range map[string][]string{"_.._a_b": {"G", "G"}, "_.._a_B-2": {"H", "G"}, "_CON": {"H", "G"}} {
		data, err := anndata.Read(filepath.Join("moved", mosaic.CountsDir, name+".rna.h5ad"))
		if must(t, err); !slices.Equal(data.Var.Index, features) {
			t.Errorf("%s has the features %v, want its own %v", name, data.Var.Index, features)
		}
	}

	values, data := parseMatrix("G | c1 1")
	writeMatrix(t, filepath.Join("moved", mosaic.CountsDir, "_CON.rna.h5ad"), values, data)
	if _, err := mosaic.Load(t.Context(), "moved"); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "_CON") {
		t.Errorf("a replaced file gave %v", err)
	}
}

// Whatever the order of rows and columns, and whichever are left out, each value stays with its cell and feature.
func TestValuesStayWithTheirNames(t *testing.T) {
	files{"samples.csv": "batch,modality,path\nall,rna,rna.h5ad\nall,adt,adt.h5ad\nmore,rna,more.h5ad\n"}.write(t)
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		cells := rapid.SampledFrom([]int{16, 24, 40, 100, 300, 4800}).Draw(t, "cells") // enough that each donor has pairs
		valueOf := func(cell, feature int) float32 { return float32(1 + cell*10 + feature) }
		entries := 0
		for _, name := range []string{"rna", "adt", "more"} {
			data, values := &anndata.Data{Obs: &frame.Frame{}, Var: &frame.Frame{}}, &linalg.CSR{}
			features, donors := random.Perm(6)[:4], []string(nil)
			values.Reset(len(features))
			for _, feature := range features {
				data.Var.Index = append(data.Var.Index, fmt.Sprint("f", feature))
			}
			for _, cell := range random.Perm(cells)[:cells*7/8] {
				data.Obs.Index, donors = append(data.Obs.Index, fmt.Sprint("c", cell)), append(donors, fmt.Sprint(cell%2))
				for j, feature := range features {
					values.Add(int32(j), valueOf(cell, feature))
				}
				values.EndRow()
			}
			data.Obs.Set(frame.Strings("donor", frame.Category, donors))
			writeMatrix(t, name+".h5ad", values, data)
			entries += values.NonZeros()
		}
		m, err := mosaic.Open(t.Context(), "samples.csv", ".", mosaic.Options{BatchKey: "donor"})
		must(t, err)
		defer m.Close()
		for _, x := range m.Matrices {
			values := readAll(t, x)
			for row, place := range x.Cells {
				cell := number(m.Cells.Column("barcode").At(int(place)))
				index, value := values.Row(row)
				for i, column := range index {
					if value[i] != valueOf(cell, number(m.Modalities[x.Modality].Features[column])) || m.Cells.Column("donor").At(int(place)) != fmt.Sprint(cell%2) {
						t.Fatalf("cell %d has the value %v in column %d", cell, value[i], column)
					}
				}
			}
			if entries -= values.NonZeros(); !slices.IsSorted(x.Cells) {
				t.Fatal("the cells do not rise")
			}
		}
		if entries != 0 {
			t.Fatalf("%d values were lost", entries)
		}
	})
}

func number(name string) int {
	n, _ := strconv.Atoi(name[1:])
	return n
}

func TestRawDroplets(t *testing.T) {
	const cells, barcodes = 200, 5000
	matrix := func(header string, rows int, cell, droplet string) string {
		text := []string{header}
		for i := range rows {
			text = append(text, fmt.Sprint("c", i, " ", map[bool]string{true: cell, false: droplet}[i < cells]))
		}
		return strings.Join(text, "|")
	}
	rawRNA, rawProtein := matrix("G H", barcodes, "900 100", "5 15"), matrix("P", barcodes, "2000", "20")
	for name, f := range map[string]files{
		"both raw":              {"a.rna.h5ad": rawRNA, "a.adt.h5ad": rawProtein},
		"protein in every drop": {"a.rna.h5ad": rawRNA, "a.adt.h5ad": matrix("P", barcodes, "700", "600")},
		"only protein raw":      {"a.rna.h5ad": matrix("G", cells, "900", ""), "a.adt.h5ad": rawProtein},
	} {
		f.write(t)
		m, notes, err := open(t, "samples.csv", mosaic.Options{})
		must(t, err)
		if m.Len() != cells || len(m.Matrices[1].Cells) != cells || !strings.Contains(notes, "called 200 cells among 5000") {
			t.Errorf("%s: got %d cells, with the notes %s", name, m.Len(), notes)
		}
	}
}

func TestEveryFormatGivesOneMosaic(t *testing.T) {
	script := filepath.Join(testenv.Root(t), "internal", "mosaic", "testdata", "save_formats.py")
	t.Chdir(t.TempDir())
	var want string
	for path := range strings.FieldsSeq(testenv.Python(t, script)) {
		m, _, err := open(t, path, mosaic.Options{})
		must(t, err)
		if want = cmp.Or(want, describe(t, m)); describe(t, m) != want || m.Len() != 30 || len(m.Matrices) != 2 {
			t.Errorf("%s gives\n%.300s\nwant\n%.300s", path, describe(t, m), want)
		}
	}
	if want == "" {
		t.Error("no format was written")
	}
}

// BenchmarkIngest goes from .h5ad files to a loaded mosaic. Its bytes are those of the values and their columns.
func BenchmarkIngest(b *testing.B) {
	b.Chdir(b.TempDir())
	study := simulate.New(simulate.Layout(20_000, "rna+atac", "rna", "atac"))
	sheet, entries := "batch,modality,path\n", 0
	for i, x := range study.Matrices {
		path, modality := fmt.Sprint(i, ".h5ad"), study.Modalities[x.Modality]
		obs := &frame.Frame{Index: study.Cells.Take(x.Cells).Index}
		writeMatrix(b, path, simulate.Counts(x), &anndata.Data{Obs: obs, Var: &frame.Frame{Index: modality.Features}})
		sheet, entries = sheet+fmt.Sprintf("%d,%s,%s\n", x.Batch, modality.Name, path), entries+x.Values.NonZeros()
	}
	must(b, os.WriteFile("samples.csv", []byte(sheet), 0o666))
	b.SetBytes(8 * int64(entries))
	for b.Loop() {
		m, err := mosaic.Open(b.Context(), "samples.csv", ".", mosaic.Options{})
		must(b, err)
		must(b, m.Close())
	}
}
