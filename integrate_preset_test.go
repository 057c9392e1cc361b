package scmosaic

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/testenv"
)

// objectives are those that testdata/check_scmomat.py computes densely.
type objectives struct {
	// Full has all parameters of the model, Shared lacks the per-matrix associations, and Biases has nothing else.
	Full, Shared, Biases float64
	// Scaled and Unscaled come of fitting on, with the model's scales and with none.
	Scaled, Unscaled float64
}

// paperObjectives integrates a sample sheet with any links beside it, and checks the constraints and the objective that the run reports.
func paperObjectives(t *testing.T, in Input, flags ...string) (found objectives) {
	t.Helper()
	o, dir := IntegrateOptions{Input: in, Out: t.TempDir(), Preset: PresetPaper}, filepath.Dir(in.Path)
	if _, err := os.Stat(filepath.Join(dir, "links.tsv")); err == nil {
		o.Links = filepath.Join(dir, "links.tsv")
		flags = append(flags, o.Links)
	}
	testenv.Must(t, Integrate(t.Context(), o))
	testenv.Must(t, json.Unmarshal([]byte(testenv.Python(t, append([]string{"testdata/check_scmomat.py", o.Out}, flags...)...)), &found))
	t.Logf("%+v", found)
	if reported := openIntegration(t, o.Out).Run.Objective; !(math.Abs(reported/found.Full-1) < 1e-4) {
		t.Errorf("the run reports an objective of %v, and its parameters give %v", reported, found.Full)
	}
	return found
}

func TestPaperObjectiveOnRealData(t *testing.T) {
	cases := cutCases(t, "adt", "cite-mosaic", "cortex-diagonal")
	whole := func(name string) Input { return Input{Path: filepath.Join(cases, name, "samples.csv")} }
	t.Run("proteins", func(t *testing.T) {
		// The authors' preparation leaves 55.75 to the biases, and their program ends at 38.35.
		if found := paperObjectives(t, whole("adt")); math.Abs(found.Biases-55.75) > 0.01 || found.Full > 33.5 {
			t.Error("the preparation or the fit falls short")
		}
	})
	t.Run("scales and associations", func(t *testing.T) {
		found := paperObjectives(t, whole("cite-mosaic"), "--refit")
		if found.Scaled > found.Unscaled-0.005 {
			t.Error("the scales do not lower the objective")
		}
		if found.Full > found.Shared-0.02 {
			t.Error("the per-matrix associations do not lower the objective")
		}
	})
	t.Run("pseudo-counts", func(t *testing.T) {
		// A few types keep the dense peak matrix small.
		glia := readCase(t, filepath.Join(cases, "cortex-diagonal")).input(t, func(_, label string) bool { return label == "Astro" || label == "Oligo" })
		if found := paperObjectives(t, glia); found.Full > 0.95*found.Biases {
			t.Error("the factors explain too little")
		}
	})
}

// Some cells lack a modality, some batches lack features, and antibodies give pseudo-counts.
func TestPaperObjectiveWithGaps(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	sheet, links := "batch,modality,path,orientation\n", "adt\trna\n"
	for i, matrix := range []struct {
		batch, modality string
		cells, features [2]int
	}{
		{"a", "rna", [2]int{0, 300}, [2]int{0, 90}},
		{"a", "adt", [2]int{60, 340}, [2]int{0, 60}},
		{"b", "rna", [2]int{0, 200}, [2]int{20, 110}},
		{"c", "adt", [2]int{0, 150}, [2]int{10, 70}},
	} {
		var table strings.Builder
		table.WriteString("cell")
		for feature := matrix.features[0]; feature < matrix.features[1]; feature++ {
			fmt.Fprintf(&table, ",%s%d", matrix.modality, feature)
		}
		for cell := matrix.cells[0]; cell < matrix.cells[1]; cell++ {
			fmt.Fprintf(&table, "\ncell%d", cell)
			for feature := matrix.features[0]; feature < matrix.features[1]; feature++ {
				fmt.Fprintf(&table, ",%d", random.IntN(2+(cell+feature)%5*12))
			}
		}
		name := fmt.Sprintf("%d.csv", i)
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(table.String()), 0o666))
		sheet += fmt.Sprintf("%s,%s,%s,cells\n", matrix.batch, matrix.modality, name)
	}
	for feature := range 70 {
		links += fmt.Sprintf("adt%d\trna%d\n", feature, feature%50)
	}
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "samples.csv"), []byte(sheet), 0o666))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "links.tsv"), []byte(links), 0o666))
	if found := paperObjectives(t, Input{Path: filepath.Join(dir, "samples.csv")}); found.Full > 0.5*found.Biases {
		t.Error("the five planted types are not explained")
	}
}

func TestCommandsOnAPaperResult(t *testing.T) {
	ctx, o := t.Context(), simulatedOptions(t, smallMosaic())
	o.Preset = PresetPaper
	testenv.Must(t, Integrate(ctx, o))
	testenv.Must(t, Markers(ctx, MarkersOptions{Result: o.Out}))
	_, err := Cluster(ctx, ClusterOptions{Result: o.Out, Resolution: 1})
	testenv.Must(t, err)
	expectRefusal(t, Map(ctx, MapOptions{Reference: o.Out, Path: o.Path, Out: t.TempDir()}), "--preset paper")
}
