package leiden

import (
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// network is a graph whose nodes may stand for sets of cells. Edges within a
// set are not stored, but still count in its degree.
type network struct {
	*linalg.CSR
	degree []float64
}

func newNetwork(graph *linalg.CSR) *network {
	net := &network{graph, make([]float64, graph.Rows)}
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
	volume := make([]float64, net.Rows)
	for node, label := range labels {
		volume[label] += net.degree[node]
	}
	return volume
}

// aggregate returns the network that has one node for each part.
func (net *network) aggregate(parts []int32, count int, t *tally) *network {
	small := &network{&linalg.CSR{}, net.volumes(parts)[:count]}
	small.Reset(count)
	for part, nodes := range linalg.Group(parts, count) {
		for _, node := range nodes {
			t.add(net, node, parts)
		}
		for _, other := range t.labels() {
			if int(other) != part {
				small.Add(other, t.weight[other])
			}
		}
		t.clear()
		small.EndRow()
	}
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
	neighbours, weights := net.Row(int(node))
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
