package quality

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// assessFile returns the cells of a file and their measures.
func assessFile(t *testing.T, path string) (cells, measures *frame.Frame) {
	t.Helper()
	m, err := mosaic.Open(t.Context(), path, t.TempDir(), mosaic.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m.Cells, assessAll(t, m)
}

func TestDoubletScoreIsAsGoodAsScrublet(t *testing.T) {
	path := filepath.Join(t.TempDir(), "doublets.rna.h5ad")
	out := testenv.Python(t, "testdata/scrublet.py", testenv.Shared(t, "data/pbmc3k/pbmc3k.rna.h5ad"), path)
	scrublet, err := strconv.ParseFloat(strings.TrimSpace(out), 64)
	if err != nil {
		t.Fatal(err)
	}
	cells, measures := assessFile(t, path)
	scores, added := measures.Column(DoubletColumn).Numbers, make([]bool, cells.Len())
	for cell := range added {
		added[cell] = cells.Column("added").At(cell) == "true"
	}
	stat.SortWeightedLabeled(scores, added, nil)
	truePositives, falsePositives, _ := stat.ROC(nil, scores, added, nil)
	ours := integrate.Trapezoidal(falsePositives, truePositives)
	t.Logf("AUROC %.3f; Scrublet %.3f", ours, scrublet)
	if !(ours >= scrublet) {
		t.Error("Scrublet finds the doublets better")
	}
}

func TestNoRealTypeIsFlaggedWholesale(t *testing.T) {
	for _, name := range []string{"pbmc3k/pbmc3k.rna.h5ad", "cortex-snare/snare.rna.h5ad", "blood-diagonal/zheng_facs.rna.h5ad"} {
		cells, measures := assessFile(t, testenv.Shared(t, "data/"+name))
		types := cells.Column("cell_type")
		for _, level := range types.Levels {
			if share := shareWith(measures, pass, func(cell int) bool { return types.At(cell) == level }); share < 0.8 {
				t.Errorf("%s: only %.2f of %s pass", name, share, level)
			}
		}
	}
}
