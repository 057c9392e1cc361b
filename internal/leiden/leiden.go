// Package leiden finds clusters in a neighbour graph by maximising modularity,
//
//	Q = 1/2m · Σ_c ( e_c - γ · K_c² / 2m )
//
// where e_c is the weight within cluster c counted from both ends, K_c the sum
// of its nodes' degrees, 2m the sum of all degrees and γ the resolution. The
// algorithm is that of Traag, Waltman and van Eck (2019), doi:10.1038/s41598-019-41695-z,
// with greedy choices in the refinement.
package leiden

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// DefaultResolution gives clusters about as broad as cell types.
const DefaultResolution = 0.5

// Cluster returns the cluster of each node of a symmetric graph with positive
// weights, numbered by falling size. Every cluster is connected. A higher
// resolution gives more clusters.
func Cluster(ctx context.Context, graph *linalg.CSR, resolution float64, seed uint64) ([]int32, error) {
	labels, err := optimise(ctx, newNetwork(graph), resolution, seed)
	if err != nil {
		return nil, err
	}
	numberBySize(labels)
	return labels, nil
}

// Column returns clusters as categories named 0, 1, 2 and so on.
func Column(name string, labels []int32) frame.Column {
	column := frame.Column{Name: name, Kind: frame.Category, Codes: labels}
	for label := range slices.Max(labels) + 1 {
		column.Levels = append(column.Levels, strconv.Itoa(int(label)))
	}
	return column
}

// search holds what all levels of one optimisation share.
type search struct {
	// penalty is γ/2m: joining two sets of nodes pays if the weight between them exceeds penalty·K_a·K_b.
	penalty float64
	random  *rand.Rand
	tally   *tally
}

// optimise runs the algorithm twice, as scanpy and igraph do, the second time from the result of the first.
func optimise(ctx context.Context, net *network, resolution float64, seed uint64) ([]int32, error) {
	labels := linalg.Sequence(net.nodes)
	total := net.totalDegree()
	if total == 0 {
		return labels, nil
	}
	s := search{resolution / total, rand.New(rand.NewPCG(seed, 0)), newTally(net.nodes)}
	for _, start := range []mover{s.sweepNodes, s.moveNodes} {
		if err := s.improve(ctx, net, labels, start); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

// improve runs the algorithm once, in place: it moves nodes between clusters, refines the
// clusters into connected parts, and goes on with a smaller network whose nodes are the parts.
func (s *search) improve(ctx context.Context, net *network, labels []int32, move mover) error {
	nodeOf, clusters := linalg.Sequence(net.nodes), slices.Clone(labels)
	for ; ; move = s.moveNodes {
		if err := move(ctx, net, clusters); err != nil {
			return err
		}
		compact(clusters)
		parts := s.refine(net, clusters)
		count := compact(parts)
		if count == net.nodes { // Nothing is left to join, so each node is a cluster.
			copy(labels, nodeOf)
			return nil
		}
		clusterOfPart := make([]int32, count)
		for node, part := range parts {
			clusterOfPart[part] = clusters[node]
		}
		for i, node := range nodeOf {
			nodeOf[i] = parts[node]
		}
		net, clusters = net.aggregate(parts, count), clusterOfPart
	}
}

const (
	// shuffledRun is the number of consecutive nodes visited together, so that memory is read in long runs.
	shuffledRun = 32
	// Past cachedNodes, runs are shuffled only within windows of windowRuns. Where
	// neighbours have close numbers, those of a window then stay in the cache.
	cachedNodes, windowRuns = 1 << 15, 256
)

// visitingOrder returns the numbers below n in a partly random order.
func (s *search) visitingOrder(n int) []int32 {
	run := min(1+n/1024, shuffledRun)
	runs, order := linalg.Sequence(parallel.Count(n, run)), make([]int32, 0, n)
	window := n
	if n > cachedNodes {
		window = windowRuns
	}
	for near := range slices.Chunk(runs, window) {
		s.random.Shuffle(len(near), func(i, j int) { near[i], near[j] = near[j], near[i] })
	}
	for _, i := range runs {
		for node := int(i) * run; node < min(int(i+1)*run, n); node++ {
			order = append(order, int32(node))
		}
	}
	return order
}

// compact renumbers labels, all below their number, from 0 without gaps, and returns how many there are.
func compact(labels []int32) int {
	next, renamed := int32(0), make([]int32, len(labels))
	for i, label := range labels {
		if renamed[label] == 0 {
			next++
			renamed[label] = next
		}
		labels[i] = renamed[label] - 1
	}
	return int(next)
}

func numberBySize(labels []int32) {
	members := linalg.Group(labels, compact(labels))
	slices.SortStableFunc(members, func(a, b []int32) int { return cmp.Compare(len(b), len(a)) })
	for label, nodes := range members {
		for _, node := range nodes {
			labels[node] = int32(label)
		}
	}
}
