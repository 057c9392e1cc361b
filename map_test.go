package scmosaic

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
	"github.com/scmosaic/scmosaic/internal/transfer"
)

// lateStudy returns a study whose third and fourth batches arrive after an annotated integration of the others.
func lateStudy(t *testing.T) (c *benchCase, reference string, late Input) {
	t.Helper()
	design := simulate.Layout(250, "rna+atac", "rna+adt", "rna", "atac")
	design.Batches[2].Unmeasured = map[string]float64{"rna": 0.3}
	o := simulatedOptions(t, design)
	c, o.Sets = readCase(t, filepath.Dir(o.Path)), filepath.Join(filepath.Dir(o.Path), simulate.SetsFile)
	o.Cells = c.input(t, func(batch, _ string) bool { return batch < "batch3" }).Cells
	testenv.Must(t, Integrate(t.Context(), o))
	return c, o.Out, c.input(t, func(batch, _ string) bool { return batch >= "batch3" })
}

func TestMapPassesOnNamesAndLabels(t *testing.T) {
	c, reference, late := lateStudy(t)
	testenv.Must(t, result.Update(t.Context(), reference, func(r *result.Result, e *result.Edit) error {
		names := make([]string, r.Obs.Len())
		for cell := range names {
			names[cell] = "named " + r.Obs.Column(result.ClusterColumn).At(cell)
		}
		e.SetColumn(frame.Strings(result.NameColumn, frame.Category, names))
		return nil
	}))
	before := filepath.Join(t.TempDir(), "before")
	testenv.Must(t, os.CopyFS(before, os.DirFS(reference)))

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var outs []string
	for _, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		outs = append(outs, filepath.Join(t.TempDir(), "new"))
		testenv.Must(t, Map(t.Context(), MapOptions{Reference: reference, Input: late, Out: outs[len(outs)-1]}))
	}
	expectIdenticalResults(t, before, reference)
	r, again := openIntegration(t, outs[0]), openIntegration(t, outs[1])
	if !slices.Equal(r.Embedding.Data, again.Embedding.Data) || !slices.Equal(r.UMAP.Data, again.UMAP.Data) {
		t.Error("the places depend on the number of threads")
	}

	right, confidence := 0, 0.0
	for cell := range r.Obs.Len() {
		if cluster, name := r.Obs.Column(result.ClusterColumn).At(cell), r.Obs.Column(result.NameColumn).At(cell); name != "named "+cluster && name != transfer.Unassigned {
			t.Fatalf("a cell of cluster %s is called %q", cluster, name)
		}
		if r.Obs.Column("label").At(cell) == c.truth[idOf(r.Obs, cell)].label {
			right++
		}
		confidence += r.Obs.Column(transfer.ConfidenceColumn("label")).Numbers[cell]
	}
	if r.Obs.Len() != 500 || right < 425 || confidence < 400 || confidence > 500 {
		t.Errorf("%d of %d labels are right, and their confidences sum to %.0f", right, r.Obs.Len(), confidence)
	}
	page, err := os.ReadFile(r.Path(result.ReportFile))
	testenv.Must(t, err)
	for _, want := range []string{`"kind":"map"`, `"group":"cluster_name"`, "named 0", transfer.NoveltyColumn} {
		if !strings.Contains(string(page), want) {
			t.Errorf("the report lacks %s", want)
		}
	}
}

func TestMappedCellsAreImputedFromTheirOwnReference(t *testing.T) {
	c, reference, late := lateStudy(t)
	out := filepath.Join(t.TempDir(), "new")
	testenv.Must(t, Map(t.Context(), MapOptions{Reference: reference, Input: late, Out: out}))
	o := ImputeOptions{Result: out, Modality: "adt", Features: []string{"CD20"}}
	data, values := imputed(t, o)
	sums, counts := map[bool]float32{}, map[bool]float32{}
	for cell, value := range values.Data {
		isB := c.truth[idOf(data.Obs, cell)].label == "B"
		sums[isB], counts[isB] = sums[isB]+value, counts[isB]+1
	}
	if inB, others := sums[true]/counts[true], sums[false]/counts[false]; !(inB > 2*others) || data.Obs.Column(transfer.NovelColumn) == nil {
		t.Errorf("CD20 is %v in B cells and %v in others, or novel cells are not marked", inB, others)
	}
	expectRefusal(t, Impute(t.Context(), ImputeOptions{Result: out, Modality: "adt", Output: filepath.Join(reference, result.CellsFile)}), "is an input")
	expectRefusal(t, Map(t.Context(), MapOptions{Reference: out, Input: late, Out: t.TempDir()}), "holds mapped cells")
	expectRefusal(t, Map(t.Context(), MapOptions{Reference: reference, Input: late, Out: reference}), "is an input")

	o.Reference = filepath.Join(t.TempDir(), "moved")
	testenv.Must(t, os.Rename(reference, o.Reference))
	expectRefusal(t, Impute(t.Context(), ImputeOptions{Result: out, Modality: "adt"}), "no longer there")
	_, again := imputed(t, o)
	expectClose(t, again.Data, values.Data)

	testenv.Must(t, Integrate(t.Context(), IntegrateOptions{Input: c.input(t, everyCell), Out: reference}))
	expectRefusal(t, Impute(t.Context(), ImputeOptions{Result: out, Modality: "adt"}), "has been run again")
}
