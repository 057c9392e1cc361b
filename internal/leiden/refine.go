package leiden

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// refine splits each cluster into connected parts. Every node starts alone and,
// if it still is when its turn comes, joins the part of its cluster that gains most.
// A part is named after its first node.
func (s *search) refine(net *network, clusters []int32) []int32 {
	parts, volume := linalg.Sequence(net.Rows), slices.Clone(net.degree)
	joined := make([]bool, net.Rows)
	t := s.tally
	for _, node := range s.visitingOrder(net.Rows) {
		if joined[node] {
			continue
		}
		t.add(net, node, parts)
		best, gain, cost := node, 0.0, s.penalty*net.degree[node]
		for _, part := range t.labels() {
			if g := float64(t.weight[part]) - cost*volume[part]; g > gain && clusters[part] == clusters[node] {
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
