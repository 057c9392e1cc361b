package leiden

import "context"

// minGain is the share of a node's degree that a move must gain. Without it,
// rounding could move a node back and forth for ever.
const minGain = 1e-6

// mover improves clusters, in place, by moving single nodes.
type mover func(ctx context.Context, net *network, clusters []int32) error

// sweepNodes offers every node two moves. That is enough for a start: small
// clusters merge much faster as wholes, at the next level, than node by node.
func (s *search) sweepNodes(ctx context.Context, net *network, clusters []int32) error {
	for range 2 {
		compact(clusters)
		p := newPartition(net, clusters)
		for _, node := range s.visitingOrder(net.nodes) {
			if best := s.bestCluster(p, node); best != clusters[node] {
				p.move(node, best)
			}
		}
	}
	return ctx.Err()
}

// moveNodes moves nodes to the cluster that gains most, until none gains. After
// the first sweep it visits only nodes that have seen a neighbour leave for another cluster.
func (s *search) moveNodes(ctx context.Context, net *network, clusters []int32) error {
	p := newPartition(net, clusters)
	settled := make([]bool, net.nodes)
	order := s.visitingOrder(net.nodes)
	for moved := true; moved; {
		if err := ctx.Err(); err != nil {
			return err
		}
		moved = false
		for _, node := range order {
			if settled[node] {
				continue
			}
			settled[node] = true
			best := s.bestCluster(p, node)
			if best == clusters[node] {
				continue
			}
			p.move(node, best)
			moved = true
			neighbours, _ := net.edges(node)
			for _, neighbour := range neighbours {
				same := clusters[neighbour] == best
				settled[neighbour] = settled[neighbour] && same
			}
		}
	}
	return nil
}

// bestCluster returns where a node adds most to the modularity: its own cluster, a neighbour's or an empty one.
func (s *search) bestCluster(p *partition, node int32) int32 {
	t := s.tally
	t.add(p.net, node, p.clusters)
	degree, own := p.net.degree[node], p.clusters[node]
	cost := s.penalty * degree
	best, gain := own, float64(t.weight[own])-cost*(p.volume[own]-degree)+minGain*degree
	if gain < 0 && p.size[own] > 1 {
		best, gain = p.empty[len(p.empty)-1], 0
	}
	for _, cluster := range t.labels() {
		if g := float64(t.weight[cluster]) - cost*p.volume[cluster]; g > gain {
			best, gain = cluster, g
		}
	}
	t.clear()
	return best
}

// partition keeps the totals of clusters up to date as nodes move.
type partition struct {
	net      *network
	clusters []int32
	volume   []float64
	size     []int32
	empty    []int32
}

func newPartition(net *network, clusters []int32) *partition {
	p := &partition{net: net, clusters: clusters, volume: net.volumes(clusters), size: make([]int32, net.nodes)}
	for _, cluster := range clusters {
		p.size[cluster]++
	}
	for cluster, size := range p.size {
		if size == 0 {
			p.empty = append(p.empty, int32(cluster))
		}
	}
	return p
}

// move puts a node in another cluster: one with members, or the last of the empty ones.
func (p *partition) move(node, to int32) {
	from := p.clusters[node]
	if p.size[to] == 0 {
		p.empty = p.empty[:len(p.empty)-1]
	}
	p.clusters[node] = to
	p.volume[from] -= p.net.degree[node]
	p.volume[to] += p.net.degree[node]
	p.size[from]--
	p.size[to]++
	if p.size[from] == 0 {
		p.empty = append(p.empty, from)
	}
}
