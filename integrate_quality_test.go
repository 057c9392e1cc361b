package scmosaic

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/quality"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

func TestFlaggedCellsAreDroppedOnlyOnRequest(t *testing.T) {
	design := simulate.Layout(300, "rna+atac", "rna")
	design.Doublets, design.Dying = 0.05, 0.05
	o := simulatedOptions(t, design)
	testenv.Must(t, Integrate(t.Context(), o))
	all := openIntegration(t, o.Out)
	flagged := quality.Flagged(all.Obs)
	passed := slices.DeleteFunc(linalg.Sequence(len(flagged)), func(cell int32) bool { return flagged[cell] })
	if len(flagged) != 600 || len(passed) > 570 {
		t.Fatalf("the result has %d cells, of which %d pass", len(flagged), len(passed))
	}

	o.Out, o.DropFlagged = filepath.Join(t.TempDir(), "dropped"), true
	testenv.Must(t, Integrate(t.Context(), o))
	kept := openIntegration(t, o.Out)
	want := all.Obs.Take(passed)
	if !slices.Equal(kept.Obs.Index, want.Index) || !reflect.DeepEqual(kept.Obs.Column(quality.DoubletColumn), want.Column(quality.DoubletColumn)) {
		t.Error("the cells that are left, or their measures, are not those that passed")
	}
	if note := "Dropped " + quality.Summary(all.Obs) + "."; !slices.Contains(kept.Run.Notes, note) {
		t.Errorf("the run does not say %q", note)
	}
	for i, x := range all.Mosaic.Take(passed).Matrices {
		var got, want linalg.CSR
		testenv.Must(t, x.Values.ReadRows(&want, 0, len(x.Cells)))
		testenv.Must(t, kept.Mosaic.Matrices[i].Values.ReadRows(&got, 0, len(x.Cells)))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("matrix %d does not hold the counts of the cells that passed", i)
		}
	}

	whole := o.Out
	o.Out = filepath.Join(t.TempDir(), "sharded")
	integrateInShards(t, o)
	expectIdenticalResults(t, whole, o.Out)
}

func TestUsersOwnQualityColumnsSurvive(t *testing.T) {
	o := simulatedOptions(t, simulate.Layout(120, "rna"))
	sheet, err := os.ReadFile(o.Path)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(o.Path, []byte(strings.Replace(string(sheet), "condition", quality.VerdictColumn, 1)), 0o666))
	testenv.Must(t, Integrate(t.Context(), o))
	if own := openIntegration(t, o.Out).Obs.Column(quality.VerdictColumn + "_input"); own == nil || own.At(0) != "healthy" {
		t.Errorf("the user's column became %+v", own)
	}
}
