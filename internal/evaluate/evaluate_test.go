package evaluate

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// blobs places a study's cells around a centre for each type, and moves each batch by a shift of the given size.
func blobs(s *simulate.Study, spread, shift float64) *linalg.Dense {
	const dims = 8
	rng, points, batch := rand.New(rand.NewPCG(3, 4)), linalg.NewDense(s.Len(), dims), s.BatchOfCells()
	for cell, kind := range s.Types.Codes {
		centre, offset := rand.New(rand.NewPCG(1, uint64(kind))), rand.New(rand.NewPCG(2, uint64(batch[cell])))
		for d := range dims {
			points.Row(cell)[d] = float32(centre.NormFloat64() + shift*offset.NormFloat64() + spread*rng.NormFloat64())
		}
	}
	return points
}

func unequalStudy() *simulate.Study {
	design := simulate.Layout(600, "adt", "adt", "adt")
	design.Batches[0].Lacks, design.Batches[2].Lacks, design.Batches[2].Cells = []string{"B"}, []string{"NK"}, 250
	return simulate.New(design)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAgreesWithTheBenchmarksScorer(t *testing.T) {
	bench, s := testenv.Shared(t, "bench"), unequalStudy()
	points := blobs(s, 0.7, 0.3)
	graph := neighbors.Connectivities(must(neighbors.Self(t.Context(), points, 4, 0)))
	s.Types.Name = "label"
	s.Cells.Set(s.Types)
	path := filepath.Join(t.TempDir(), "scored.h5ad")
	data := &anndata.Data{Obs: s.Cells, Obsm: map[string]*linalg.Dense{"points": points}, Obsp: map[string]*linalg.CSR{"graph": graph}}
	if err := anndata.Write(path, data); err != nil {
		t.Fatal(err)
	}
	var wanted [2]map[string]float64
	if err := json.Unmarshal([]byte(testenv.Python(t, "testdata/score.py", bench, path)), &wanted); err != nil {
		t.Fatal(err)
	}
	for i, graph := range []*linalg.CSR{graph, nil} {
		scores := must(Score(t.Context(), points, graph, s.BatchOfCells(), s.Types.Codes, 0))
		// The scorer rounds to three decimals, and its Leiden makes other random choices.
		for name, got := range map[string][2]float64{
			"transfer": {scores.Transfer, 0.001}, "f1": {scores.F1, 0.001}, "mixing": {scores.Mixing, 0.001}, "apart": {scores.Apart, 0.001},
			"gc": {scores.Connectivity, 0.001}, "ari": {scores.ARI, 0.03}, "nmi": {scores.NMI, 0.02},
		} {
			if want := wanted[i][name]; !(math.Abs(got[0]-want) <= got[1]) {
				t.Errorf("graph %d: %s is %.4f, want %.3f", i, name, got[0], want)
			}
		}
	}
}

func TestUnlabelledCellsTakeNoPart(t *testing.T) {
	s := unequalStudy()
	points, batch := blobs(s, 0.7, 0.3), s.BatchOfCells()
	const labelled = 1300
	want := must(Score(t.Context(), points.Slice(0, labelled), nil, batch[:labelled], s.Types.Codes[:labelled], 0))
	label := slices.Concat(s.Types.Codes[:labelled], slices.Repeat([]int32{-1}, s.Len()-labelled))
	if got := must(Score(t.Context(), points, nil, batch, label, 0)); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOneBatchHasOnlyTheGraphsMeasures(t *testing.T) {
	s := simulate.New(simulate.Layout(400, "adt"))
	got := must(Score(t.Context(), blobs(s, 0.05, 0), nil, s.BatchOfCells(), s.Types.Codes, 0))
	if !math.IsNaN(got.Transfer) || !math.IsNaN(got.Mixing) || !math.IsNaN(got.Apart) || got.Connectivity != 1 || got.ARI < 0.85 {
		t.Errorf("got %+v", got)
	}
}

func TestManyBatchesAreSampled(t *testing.T) {
	const batches, each = 100, 400
	c := &cells{batches: batches}
	for cell := range int32(batches * each) {
		c.batch = append(c.batch, cell%batches)
	}
	asked := c.sample(linalg.Group(c.batch, batches), 0)
	if votes := len(asked) * (batches - 1); votes < mostVotes || votes > mostVotes*11/10 {
		t.Errorf("%d votes, want about %d", votes, mostVotes)
	}
}

func TestAgreementMatchesCountingPairs(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n := rapid.IntRange(2, 30).Draw(r, "cells")
		labels := rapid.SliceOfN(rapid.Int32Range(0, 4), n, n)
		a, b := labels.Draw(r, "a"), labels.Draw(r, "b")
		pairs := map[[2]bool]float64{}
		for i := range n {
			for j := range i {
				pairs[[2]bool{a[i] == a[j], b[i] == b[j]}]++
			}
		}
		both, onlyA, onlyB, neither := pairs[[2]bool{true, true}], pairs[[2]bool{true, false}], pairs[[2]bool{false, true}], pairs[[2]bool{}]
		want := 1.0
		if onlyA+onlyB > 0 {
			want = 2 * (both*neither - onlyA*onlyB) / ((both+onlyA)*(onlyA+neither) + (both+onlyB)*(onlyB+neither))
		}
		if ari, nmi := Agreement(a, b); !(math.Abs(ari-want) < 1e-9 && nmi >= 0 && nmi <= 1+1e-9) {
			r.Fatalf("ARI is %g, want %g; NMI is %g", ari, want, nmi)
		}
	})
}

func TestChecksNameWhatDoesNotMix(t *testing.T) {
	design := simulate.Layout(600, "adt", "adt", "rna")
	design.Batches[1].Treated = true
	s := simulate.New(design)
	check := func(shift float64) *Checks {
		return Check(s.Mosaic, Foreign(must(neighbors.Self(t.Context(), blobs(s, 0.1, shift), 10, 0)), s.BatchOfCells()), &s.Types)
	}

	mixed := check(0)
	for i, want := range []string{"Batches mix in 8 of 9 clusters", "Batch batch3 shares no feature", "Cluster Plasmablast mixes poorly (0.00), and 100% of it comes from batch batch2"} {
		if len(mixed.Findings) != 3 || !strings.HasPrefix(mixed.Findings[i], want) {
			t.Fatalf("findings are %q; want number %d to start with %q", mixed.Findings, i, want)
		}
	}
	for i, apart := range check(2).Batches {
		if mixed.Batches[i].Tie < 0.85 || apart.Tie > 0.1 {
			t.Errorf("batch %d is tied by %g when mixed and %g when moved away", i, mixed.Batches[i].Tie, apart.Tie)
		}
	}
}

func BenchmarkScore(b *testing.B) {
	s := simulate.New(simulate.Layout(5000, "adt", "adt", "adt", "adt"))
	points, batch := blobs(s, 0.7, 0.3), s.BatchOfCells()
	for b.Loop() {
		must(Score(b.Context(), points, nil, batch, s.Types.Codes, 0))
	}
}
