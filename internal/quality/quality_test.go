package quality

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/simulate"
)

func assessAll(t testing.TB, m *mosaic.Mosaic) *frame.Frame {
	t.Helper()
	var batches []*frame.Frame
	for batch := range m.Batches {
		measures, err := Assess(t.Context(), m, batch, 1)
		if err != nil {
			t.Fatal(err)
		}
		batches = append(batches, measures)
	}
	return Join(batches)
}

// shareWith returns the share of the chosen cells that have a verdict.
func shareWith(measures *frame.Frame, verdict int32, chosen func(cell int) bool) float64 {
	with, all := 0.0, 0.0
	for cell, code := range measures.Column(VerdictColumn).Codes {
		if chosen(cell) {
			all++
			if code == verdict {
				with++
			}
		}
	}
	return with / all
}

// thin keeps each count of the chosen cells with the given chance, in a study of one matrix.
func thin(s *simulate.Study, chance float64, chosen func(cell int) bool) {
	rng, x := rand.New(rand.NewPCG(1, 1)), s.Matrices[0]
	for cell := range s.Len() {
		if !chosen(cell) {
			continue
		}
		_, values := simulate.Counts(x).Row(cell)
		for i, value := range values {
			for range int(value) {
				if rng.Float64() > chance {
					values[i]--
					x.Depth[cell]--
				}
			}
		}
	}
}

func TestFlagsDyingCellsAndDoublets(t *testing.T) {
	design := simulate.Layout(1500, "rna+atac", "rna")
	design.Doublets, design.Dying = 0.04, 0.04
	s := simulate.New(design)
	measures := assessAll(t, s.Mosaic)
	if got := shareWith(measures, dying, func(cell int) bool { return s.Dying[cell] }); got < 0.95 {
		t.Errorf("flagged %.2f of the dying cells", got)
	}
	// A quarter of the doublets join two cells of one type, and look like a deep cell.
	if got := shareWith(measures, doublet, func(cell int) bool { return s.Doublet[cell] }); got < 0.5 {
		t.Errorf("flagged %.2f of the doublets", got)
	}
	for kind, name := range s.Types.Levels {
		sound := func(cell int) bool { return int(s.Types.Codes[cell]) == kind && !s.Dying[cell] && !s.Doublet[cell] }
		if got := shareWith(measures, pass, sound); got < 0.95 {
			t.Errorf("only %.2f of the sound cells of type %s pass", got, name)
		}
	}
}

func TestShallowCellsAreFlaggedButNotAShallowType(t *testing.T) {
	design := simulate.Layout(2000, "rna")
	design.Genes = 2000
	s := simulate.New(design)
	smallType := func(cell int) bool { return s.Types.At(cell) == "pDC" }
	broken := func(cell int) bool { return cell%50 == 0 && !smallType(cell) }
	thin(s, 0.1, func(cell int) bool { return smallType(cell) || broken(cell) })
	measures := assessAll(t, s.Mosaic)
	if got := shareWith(measures, pass, smallType); got < 0.9 {
		t.Errorf("only %.2f of a shallow type pass", got)
	}
	if got := shareWith(measures, shallow, broken); got < 0.7 {
		t.Errorf("flagged %.2f of the cells that are shallow for their type", got)
	}
}

func TestMeasuresMatchTheCounts(t *testing.T) {
	s := simulate.New(simulate.Layout(120, "adt", "rna"))
	measures := assessAll(t, s.Mosaic)
	for row, cell := range s.Matrices[1].Cells {
		var depth, mito float64
		genes, values := simulate.Counts(s.Matrices[1]).Row(row)
		for i, gene := range genes {
			if depth += float64(values[i]); s.Modalities[0].Features[gene][:3] == "MT-" {
				mito += float64(values[i])
			}
		}
		for name, want := range map[string]float64{"rna_depth": depth, "rna_features": float64(len(genes)), MitoColumn: mito / depth} {
			if got := measures.Column(name).Numbers[cell]; math.Abs(got-want) > 1e-6 {
				t.Fatalf("%s of cell %d is %g, want %g", name, cell, got, want)
			}
		}
	}
	if got := []string{measures.Column("rna_depth").At(0), measures.Column(MitoColumn).At(0)}; got[0]+got[1] != "" {
		t.Errorf("a cell without RNA has the depth and mitochondrial share %q", got)
	}
}

func TestLoggedValuesAreNotJudged(t *testing.T) {
	s := simulate.New(simulate.Layout(200, "rna"))
	s.Matrices[0].Scale = format.Logged
	measures := assessAll(t, s.Mosaic)
	if len(measures.Columns) != 2 || measures.Column("rna_features") == nil {
		t.Errorf("got %d columns, want only the features seen and the verdict", len(measures.Columns))
	}
	if got, want := Summary(measures), "0 of 200 cells (0 high mito, 0 low depth, 0 doublet)"; got != want {
		t.Errorf("summary is %q, want %q", got, want)
	}
}

func TestIdenticalCellsPass(t *testing.T) {
	s := simulate.New(simulate.Layout(150, "rna"))
	x, counts := s.Matrices[0], simulate.Counts(s.Matrices[0])
	genes, values := counts.Row(0)
	counts.Reset(counts.Cols)
	for row := range x.Cells {
		counts.AppendRow(genes, values)
		x.Depth[row] = x.Depth[0]
	}
	if slices.Contains(Flagged(assessAll(t, s.Mosaic)), true) {
		t.Error("a cell is flagged among identical ones")
	}
}

func TestAnyBatchGivesTheSameScoresAtAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rapid.Check(t, func(r *rapid.T) {
		design := simulate.Layout(rapid.IntRange(1, 160).Draw(r, "cells"), rapid.SampledFrom([]string{"rna", "adt", "atac"}).Draw(r, "modality"))
		design.Genes, design.Seed = 150, rapid.Uint64().Draw(r, "seed")
		s := simulate.New(design)
		runtime.GOMAXPROCS(1)
		alone := assessAll(t, s.Mosaic)
		runtime.GOMAXPROCS(3)
		if !reflect.DeepEqual(alone, assessAll(t, s.Mosaic)) {
			r.Fatal("the measures differ between 1 and 3 threads, or hold NaN")
		}
	})
}

func TestRecognisesMitochondrialGenes(t *testing.T) {
	for gene, want := range map[string]bool{
		"MT-CO1": true, "mt-Nd1": true, "mt:CoI": true, "MT.ND4": true, "GRCh38_MT-CYB": true, "ENSG00000198804.2": true,
		"MT2A": false, "MTOR": false, "MT": false, "INMT-MINDY4": false, "ENSG00000198805": false,
	} {
		if isMito(gene) != want {
			t.Errorf("isMito(%q) is not %t", gene, want)
		}
	}
}

func BenchmarkAssess(b *testing.B) {
	design := simulate.Layout(8000, "rna")
	design.Genes = 2000
	s := simulate.New(design)
	for b.Loop() {
		assessAll(b, s.Mosaic)
	}
}
