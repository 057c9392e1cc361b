package scmosaic

import (
	"archive/zip"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/model"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

var storeResult = flag.Bool("store", false, "first store a result of the present format version in testdata")

// An archive holds a simulated study in "study", and in "out" the integration of all its batches but lateBatch.
const lateBatch = "batch4"

func archiveOf(version int) string { return fmt.Sprintf("testdata/result-v%d.zip", version) }

func TestStoredResultsStayUsable(t *testing.T) {
	if *storeResult {
		t.Run("store", writeArchive)
	}
	for version := 1; version <= model.Version; version++ {
		dir := unpack(t, version)
		c, out := readCase(t, filepath.Join(dir, "study")), filepath.Join(dir, "out")
		t.Run(fmt.Sprintf("version %d places its cells as it did", version), func(t *testing.T) {
			r := openIntegration(t, out)
			md, err := r.Model()
			testenv.Must(t, err)
			points, err := md.Place(t.Context(), r.Mosaic, linalg.Sequence(r.Obs.Len()), r.Mosaic)
			testenv.Must(t, err)
			gaps := points.AddScaled(-1, r.Embedding).Data
			if worst := max(slices.Max(gaps), -slices.Min(gaps)); md.Version != version || !(worst < 1e-3) {
				t.Errorf("the model has version %d, and a coordinate is off by %g; see docs/model.md", md.Version, worst)
			}
		})
		t.Run(fmt.Sprintf("version %d maps and imputes", version), func(t *testing.T) {
			mapped := c.mapOnto(t, out, func(batch, _ string) bool { return batch == lateBatch })
			if transfer := c.labelTransfer(t, out, mapped); !(transfer > 0.75) {
				t.Errorf("transfer is %.2f", transfer)
			}
			data, _ := imputed(t, ImputeOptions{Result: mapped, Modality: "adt", Features: []string{"CD14"}})
			if accuracy := data.Var.Column("accuracy").Numbers[0]; !(accuracy > 0.6) {
				t.Errorf("the accuracy of CD14 is %.2f", accuracy)
			}
		})
		t.Run(fmt.Sprintf("version %d serves the other commands", version), func(t *testing.T) {
			ctx, sets := t.Context(), SetOptions{Sets: filepath.Join(c.dir, simulate.SetsFile)}
			_, err := Cluster(ctx, ClusterOptions{Result: out, Resolution: 1})
			testenv.Must(t, err)
			testenv.Must(t, Annotate(ctx, AnnotateOptions{Scope: Scope{Input: Input{Path: out}, Out: out}, SetOptions: sets}))
			testenv.Must(t, Markers(ctx, MarkersOptions{Result: out, GroupBy: "label"}))
			testenv.Must(t, Pseudobulk(ctx, PseudobulkOptions{Result: out, Output: filepath.Join(dir, "sums")}))
			testenv.Must(t, Export(ctx, ExportOptions{Result: out, Output: filepath.Join(dir, "all.h5mu")}))
			_, err = Evaluate(ctx, EvaluateOptions{Path: out, Label: "label"})
			testenv.Must(t, err)
		})
	}
}

func TestStoredModelIsAsDocumented(t *testing.T) {
	testenv.Python(t, "testdata/check_model.py", filepath.Join(unpack(t, model.Version), "out"))
}

func TestALaterVersionIsRefused(t *testing.T) {
	out := filepath.Join(unpack(t, model.Version), "out")
	testenv.Must(t, (&model.Model{Version: model.Version + 1}).Write(filepath.Join(out, result.ModelFile)))
	expectRefusal(t, Impute(t.Context(), ImputeOptions{Result: out, Modality: "adt"}), "upgrade")
}

func unpack(t *testing.T, version int) string {
	t.Helper()
	archive, err := zip.OpenReader(archiveOf(version))
	testenv.Must(t, err)
	dir := t.TempDir()
	testenv.Must(t, errors.Join(os.CopyFS(dir, archive), archive.Close()))
	return dir
}

// writeArchive makes an archive whose model has every part: guides, lessons, links and alignments.
func writeArchive(t *testing.T) {
	path, err := filepath.Abs(archiveOf(model.Version))
	testenv.Must(t, err)
	t.Chdir(t.TempDir()) // The run records its paths.
	design := simulate.Layout(64, "rna+atac", "rna+adt", "atac", "rna")
	design.Genes = 1 // only those that the simulator names
	testenv.Must(t, simulate.New(design).Write(t.Context(), "study"))
	in := readCase(t, "study").input(t, func(batch, _ string) bool { return batch != lateBatch })
	testenv.Must(t, os.Rename(in.Cells, "cells.tsv"))
	in.Cells, in.Genes = "cells.tsv", filepath.Join("study", simulate.GenesFile)
	testenv.Must(t, Integrate(t.Context(), IntegrateOptions{Input: in, Out: "out"}))
	testenv.Must(t, os.Remove(filepath.Join("out", result.ReportFile))) // It is large, and nothing reads it.

	file, err := os.Create(path)
	testenv.Must(t, err)
	archive := zip.NewWriter(file)
	testenv.Must(t, errors.Join(archive.AddFS(os.DirFS(".")), archive.Close(), file.Close()))
}
