package umap

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/linalg/linalgtest"
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

func graphOf(t testing.TB, points *linalg.Dense) *linalg.CSR {
	lists, err := neighbors.Self(t.Context(), points, 29, 1)
	if err != nil {
		t.Fatal(err)
	}
	return neighbors.Connectivities(lists)
}

func embed(t testing.TB, graph *linalg.CSR, points *linalg.Dense) *linalg.Dense {
	layout, err := Embed(t.Context(), graph, points, 1)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

// checkGroups wants each row's nearest rows of fixed to be of its own blob.
func checkGroups(t *testing.T, layout, fixed *linalg.Dense, groups int) {
	near := linalg.Nearest(layout, fixed, 5)
	for at, other := range near.Index {
		if i := at / near.K; i%groups != int(other)%groups {
			t.Fatalf("point %d lies beside %d, of another blob", i, other)
		}
	}
}

func TestBlobsStayApartAndNewPointsJoinThem(t *testing.T) {
	const groups = 10
	all := linalgtest.Blobs(2500, 20, groups, 0.3, 1)
	points, fresh := all.Slice(0, 2000), all.Slice(2000, 2500)
	graph := graphOf(t, points)
	fixed := linalgtest.Repeatable(t, func() *linalg.Dense { return embed(t, graph, points) })
	checkGroups(t, fixed, fixed, groups)

	before := slices.Clone(fixed.Data)
	placed := linalgtest.Repeatable(t, func() *linalg.Dense {
		placed, err := Place(t.Context(), linalg.Nearest(fresh, points, 30), fixed, 1)
		if err != nil {
			t.Fatal(err)
		}
		return placed
	})
	checkGroups(t, placed, fixed, groups)
	if !slices.Equal(before, fixed.Data) {
		t.Error("placing moved the fixed layout")
	}
}

func TestTinyAndDegenerateSetsGetDistinctFinitePlaces(t *testing.T) {
	for _, n := range []int{0, 1, 2, 3, 40, 300} {
		for _, points := range []*linalg.Dense{linalgtest.Normal(n, 1, 1), linalgtest.Normal(n, 8, 1), linalg.NewDense(n, 4)} {
			layout, places := embed(t, graphOf(t, points), points), map[[2]float32]bool{}
			for i := range layout.Rows {
				if place := layout.Row(i); linalg.Dot(place, place) < 100*100 {
					places[[2]float32(place)] = true
				}
			}
			if len(places) != n {
				t.Errorf("%d points of %d dimensions have %d good places", n, points.Cols, len(places))
			}
		}
	}
}

func TestPartnersAreDrawnByWeight(t *testing.T) {
	weights := []float32{1, 0.01, 0.5, 0, 0.2, 0.29}
	graph := new(linalg.CSR)
	graph.Reset(len(weights))
	for range blockSize {
		graph.AppendRow(linalg.Sequence(len(weights)), weights)
	}
	var block partners
	block.draw(graph, 0, rand.NewPCG(1, 1))
	shares := make([]float64, len(weights))
	for step := range slots {
		for _, partner := range block.at(step) {
			shares[partner] += 1. / slots / blockSize
		}
	}
	for j, w := range weights {
		if math.Abs(shares[j]-float64(w)/2) > 0.003 {
			t.Fatalf("shares are %v", shares)
		}
	}
}

func TestEmbedStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	points := linalgtest.Normal(50, 4, 1)
	if _, err := Embed(ctx, graphOf(t, points), points, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAgreesWithUmapLearn(t *testing.T) {
	points := linalgtest.Blobs(2000, 12, 8, 0.8, 1)
	graph := graphOf(t, points)
	obs := &frame.Frame{}
	for i := range points.Rows {
		obs.Index = append(obs.Index, strconv.Itoa(i))
	}
	path := filepath.Join(t.TempDir(), "ours.h5ad")
	err := anndata.Write(path, &anndata.Data{
		Obs:  obs,
		Obsm: map[string]*linalg.Dense{"points": points, "layout": embed(t, graph, points)},
		Obsp: map[string]*linalg.CSR{"connectivities": graph},
	})
	if err != nil {
		t.Fatal(err)
	}
	var difference, ours, theirs float64
	if _, err := fmt.Sscan(testenv.Python(t, "testdata/compare.py", path), &difference, &ours, &theirs); err != nil {
		t.Fatal(err)
	}
	t.Logf("graphs differ by %.2g; trustworthiness %.4f against %.4f", difference, ours, theirs)
	if difference > 1e-4 || ours < theirs-0.01 {
		t.Fail()
	}
}

func BenchmarkEmbed(b *testing.B) {
	for _, n := range []int{17_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			points := linalgtest.Blobs(n, 32, 20, 0.7, 1)
			graph := graphOf(b, points)
			for b.Loop() {
				embed(b, graph, points)
			}
		})
	}
}
