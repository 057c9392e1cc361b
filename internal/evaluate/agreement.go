package evaluate

import (
	"context"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/leiden"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

var resolutions = []float64{0.1, 0.25, 0.5, 0.75, 1, 1.5}

// clusteringsAtOnce bounds memory: each has one thread, and a network nearly as large as the graph.
const clusteringsAtOnce = 2

// bestAgreement clusters the graph at each resolution and returns the best ARI and the best NMI.
func bestAgreement(ctx context.Context, graph *linalg.CSR, label []int32, seed uint64) (bestARI, bestNMI float64, err error) {
	ari, nmi := make([]float64, len(resolutions)), make([]float64, len(resolutions))
	err = parallel.Few(ctx, len(resolutions), clusteringsAtOnce, func(ctx context.Context, i int) error {
		clusters, err := leiden.Cluster(ctx, graph, resolutions[i], seed)
		if err == nil {
			ari[i], nmi[i] = Agreement(label, clusters)
		}
		return err
	})
	return slices.Max(ari), slices.Max(nmi), err
}

// Agreement compares two partitions of the same cells, by the adjusted Rand index (Hubert and
// Arabie 1985, doi:10.1007/BF01908075) and by mutual information over the mean of the two entropies.
func Agreement(a, b []int32) (ari, nmi float64) {
	left := summarise(len(a), func(cell int) int64 { return int64(a[cell]) })
	right := summarise(len(a), func(cell int) int64 { return int64(b[cell]) })
	joint := summarise(len(a), func(cell int) int64 { return int64(a[cell])<<32 | int64(uint32(b[cell])) })
	if joint == left && joint == right {
		return 1, 1
	}
	chance := left.pairs * right.pairs / pairs(len(a))
	entropy := (left.entropy + right.entropy) / 2
	return (joint.pairs - chance) / ((left.pairs+right.pairs)/2 - chance), max(2-joint.entropy/entropy, 0)
}

// partition is what the measures need of one: the pairs of cells that it puts together, and its entropy.
type partition struct{ pairs, entropy float64 }

func summarise(cells int, group func(cell int) int64) (p partition) {
	groups := make([]int64, cells)
	for cell := range groups {
		groups[cell] = group(cell)
	}
	slices.Sort(groups)
	for len(groups) > 0 {
		size, _ := slices.BinarySearch(groups, groups[0]+1)
		share := float64(size) / float64(cells)
		p.pairs, p.entropy = p.pairs+pairs(size), p.entropy-share*math.Log(share)
		groups = groups[size:]
	}
	return p
}

func pairs(n int) float64 { return float64(n) * float64(n-1) / 2 }
