package umap

import (
	"math/rand/v2"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

const (
	// blockSize is the number of vertices that move together, one to a vector lane.
	blockSize = 256
	// slots is the number of partners drawn for a vertex at a time.
	slots = 32
)

// partners holds, slot by slot, the neighbours that attract a block of vertices.
type partners [slots][blockSize]int32

// draw picks neighbours for the block that starts at first, in proportion to
// their weights. Slots lie evenly along the running sum of weights, so a
// neighbour gets its expected number to within one. A vertex without edges is
// its own partner.
func (p *partners) draw(graph *linalg.CSR, first int, random *rand.PCG) {
	for lane := range min(blockSize, graph.Rows-first) {
		index, weights := graph.Row(first + lane)
		var total float32
		for _, w := range weights {
			total += w
		}
		if total == 0 {
			index, weights = []int32{int32(first + lane)}, nil
		}
		// passed[s] counts the neighbours whose weight ends just before slot s.
		var passed [slots + 2]int32
		position, scale := float32(random.Uint64()>>40)/(1<<24), slots/total
		for _, w := range weights {
			position += w * scale
			passed[int(position)]++
		}
		j := int32(0)
		for slot := range p {
			j += passed[slot]
			p[slot][lane] = index[min(int(j), len(index)-1)]
		}
	}
}

// at returns the partners for a step. Adjacent slots often hold one neighbour,
// or several from one batch, so steps go through them in long, odd strides.
func (p *partners) at(step int) *[blockSize]int32 { return &p[step*13%slots] }
