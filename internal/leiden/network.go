package leiden

import (
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// network is a graph whose nodes may stand for sets of cells. Edges within a
// set are not stored, but still count in its degree.
type network struct {
	nodes int
	// blocks hold the edges of 1<<shift nodes each, so that they can be built apart and at their exact size.
	blocks []linalg.CSR
	shift  uint
	degree []float64
}

const blockShift = 8

// edges returns a node's neighbours and the weights that tie it to them.
func (net *network) edges(node int32) ([]int32, []float32) {
	return net.blocks[node>>net.shift].Row(int(node) & (1<<net.shift - 1))
}

func newNetwork(graph *linalg.CSR) *network {
	net := &network{graph.Rows, []linalg.CSR{*graph}, 31, make([]float64, graph.Rows)}
	for node := range net.degree {
		_, weights := graph.Row(node)
		var sum float32
		for _, weight := range weights {
			sum += weight
		}
		net.degree[node] = float64(sum)
	}
	return net
}

func (net *network) totalDegree() (total float64) {
	for _, degree := range net.degree {
		total += degree
	}
	return total
}

// volumes returns the sum of degrees for each label.
func (net *network) volumes(labels []int32) []float64 {
	volume := make([]float64, net.nodes)
	for node, label := range labels {
		volume[label] += net.degree[node]
	}
	return volume
}

// aggregate returns the network that has one node for each part.
func (net *network) aggregate(parts []int32, count int) *network {
	small := &network{nodes: count, shift: blockShift, degree: slices.Clone(net.volumes(parts)[:count])}
	small.blocks = make([]linalg.CSR, parallel.Count(count, 1<<blockShift))
	members := linalg.Group(parts, count)
	tallies, drafts := make([]*tally, parallel.Workers()), make([]linalg.CSR, parallel.Workers())
	parallel.Ranges(count, 1<<blockShift, func(worker, lo, hi int) {
		if tallies[worker] == nil {
			tallies[worker] = newTally(count)
		}
		t, draft := tallies[worker], &drafts[worker]
		draft.Reset(count)
		for part := lo; part < hi; part++ {
			for _, node := range members[part] {
				t.add(net, node, parts)
			}
			for _, other := range t.labels() {
				if int(other) != part {
					draft.Add(other, t.weight[other])
				}
			}
			t.clear()
			draft.EndRow()
		}
		small.blocks[lo>>blockShift] = linalg.CSR{Ptr: slices.Clone(draft.Ptr), Index: slices.Clone(draft.Index), Value: slices.Clone(draft.Value)}
	})
	return small
}

// tally adds up the weight of edges by the label at their far end.
type tally struct {
	weight []float32
	seen   []int32
	count  int
}

func newTally(labels int) *tally {
	return &tally{weight: make([]float32, labels), seen: make([]int32, labels+1)}
}

// add counts a node's edges to other nodes. Most of the time is spent here, so
// a label is always noted and then kept if new, which needs no branch.
func (t *tally) add(net *network, node int32, labels []int32) {
	neighbours, weights := net.edges(node)
	weights = weights[:len(neighbours)]
	total, seen, count := t.weight, t.seen, t.count
	for i, neighbour := range neighbours {
		if neighbour == node || !(weights[i] > 0) {
			continue
		}
		label := labels[neighbour]
		sum := total[label]
		total[label] = sum + weights[i]
		seen[count] = label
		count += int((math.Float32bits(sum) - 1) >> 31) // 1 if sum is zero
	}
	t.count = count
}

// labels returns the labels met so far, in order of first appearance.
func (t *tally) labels() []int32 { return t.seen[:t.count] }

func (t *tally) clear() {
	for _, label := range t.labels() {
		t.weight[label] = 0
	}
	t.count = 0
}
