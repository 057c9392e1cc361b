package leiden

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// cloudGraph returns the neighbour graph of twenty clouds of unequal size that overlap.
func cloudGraph(t testing.TB, n int) *linalg.CSR {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	centres, points := linalg.NewDense(20, 10), linalg.NewDense(n, 10)
	for i := range centres.Data {
		centres.Data[i] = float32(random.NormFloat64())
	}
	for i := range n {
		for j, x := range centres.Row(random.IntN(1 + random.IntN(centres.Rows))) {
			points.Row(i)[j] = x + float32(random.NormFloat64())*2/float32(1+j)
		}
	}
	lists, err := neighbors.Self(t.Context(), points, 29, 0)
	if err != nil {
		t.Fatal(err)
	}
	return neighbors.Connectivities(lists)
}

func cluster(t testing.TB, graph *linalg.CSR, resolution float64) []int32 {
	t.Helper()
	labels, err := Cluster(t.Context(), graph, resolution, 0)
	if err != nil {
		t.Fatal(err)
	}
	return labels
}

// edges builds a symmetric graph.
type edges []map[int32]float32

func (e edges) join(a, b int, weight float32) {
	for _, ends := range [][2]int{{a, b}, {b, a}} {
		if e[ends[0]] == nil {
			e[ends[0]] = map[int32]float32{}
		}
		e[ends[0]][int32(ends[1])] = weight
	}
}

func (e edges) graph() *linalg.CSR {
	var graph linalg.CSR
	graph.Reset(len(e))
	for _, row := range e {
		for _, other := range slices.Sorted(maps.Keys(row)) {
			graph.Add(other, row[other])
		}
		graph.EndRow()
	}
	return &graph
}

func TestModularityMatchesIgraph(t *testing.T) {
	graph := cloudGraph(t, 4000)
	const resolution = 1.0
	obs := &frame.Frame{Columns: []frame.Column{Column("leiden", cluster(t, graph, resolution))}}
	for node := range graph.Rows {
		obs.Index = append(obs.Index, strconv.Itoa(node))
	}
	path := filepath.Join(t.TempDir(), "graph.h5ad")
	if err := anndata.Write(path, &anndata.Data{Obs: obs, Obsp: map[string]*linalg.CSR{"connectivities": graph}}); err != nil {
		t.Fatal(err)
	}
	var ours, theirs float64
	if _, err := fmt.Sscan(testenv.Python(t, "testdata/igraph_modularity.py", path, fmt.Sprint(resolution)), &ours, &theirs); err != nil {
		t.Fatal(err)
	}
	if t.Logf("modularity %.4f, igraph's %.4f", ours, theirs); ours < 0.99*theirs {
		t.Fail()
	}
}

func TestClustersAreConnectedOrderedAndRepeatable(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		e := make(edges, rapid.IntRange(1, 60).Draw(r, "nodes"))
		node := rapid.IntRange(0, len(e)-1)
		for range rapid.IntRange(0, 150).Draw(r, "edges") {
			e.join(node.Draw(r, "a"), node.Draw(r, "b"), rapid.Float32Range(0, 1).Draw(r, "weight"))
		}
		graph, resolution := e.graph(), rapid.Float64Range(0.01, 5).Draw(r, "resolution")
		labels := cluster(t, graph, resolution)
		if !slices.Equal(labels, cluster(t, graph, resolution)) {
			r.Fatal("a second run differs")
		}
		members := linalg.Group(labels, int(slices.Max(labels))+1)
		for label, nodes := range members {
			if len(nodes) == 0 || label > 0 && len(nodes) > len(members[label-1]) {
				r.Fatalf("not numbered by size: %v", labels)
			}
			reached := []int32{nodes[0]}
			for i := 0; i < len(reached); i++ {
				for other := range e[reached[i]] {
					if labels[other] == int32(label) && !slices.Contains(reached, other) {
						reached = append(reached, other)
					}
				}
			}
			if len(reached) != len(nodes) {
				r.Fatalf("cluster %d is not connected: %v", label, labels)
			}
		}
	})
}

func TestVisitingOrderHasEachNodeOnce(t *testing.T) {
	s := search{random: rand.New(rand.NewPCG(1, 1))}
	for _, n := range []int{100, 1025, cachedNodes, 2*cachedNodes + 5} {
		if order := s.visitingOrder(n); slices.IsSorted(order) || !slices.Equal(slices.Sorted(slices.Values(order)), linalg.Sequence(n)) {
			t.Errorf("the order of %d nodes is no shuffle of them", n)
		}
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Cluster(ctx, cloudGraph(t, 100), 1, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkCluster(b *testing.B) {
	for _, n := range []int{17_000, 100_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			graph := cloudGraph(b, n)
			for b.Loop() {
				cluster(b, graph, DefaultResolution)
			}
		})
	}
}
