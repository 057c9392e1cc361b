package leiden

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// company favours joining a part of several nodes over pairing up. The algorithm allows any join
// that gains, and these give far fewer parts, so the next network is small; modularity does not suffer.
const company = 4

// refine splits each cluster into connected parts. Every node starts alone and,
// if it still is when its turn comes, joins a part of its cluster that gains.
// A part is named after its first node.
func (s *search) refine(net *network, clusters []int32) []int32 {
	parts, volume := linalg.Sequence(net.nodes), slices.Clone(net.degree)
	joined := make([]bool, net.nodes)
	t := s.tally
	for _, node := range s.visitingOrder(net.nodes) {
		if joined[node] {
			continue
		}
		t.add(net, node, parts)
		best, gain, cost := node, 0.0, s.penalty*net.degree[node]
		for _, part := range t.labels() {
			bound := float64(t.weight[part])
			if joined[part] {
				bound *= company
			}
			if bound <= gain || clusters[part] != clusters[node] {
				continue
			}
			if g := bound * (1 - cost*volume[part]/float64(t.weight[part])); g > gain {
				best, gain = part, g
			}
		}
		t.clear()
		if best != node {
			parts[node], joined[best] = best, true
			volume[best] += net.degree[node]
		}
	}
	return parts
}
