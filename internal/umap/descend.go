package umap

import (
	"context"
	"math/rand/v2"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/linalg/simd"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// schedule is a run of epochs whose learning rate falls evenly to zero.
type schedule struct {
	epochs int
	rate   float32
	// gathering is the number of first epochs with weak repulsion, in which the
	// parts of a group that started apart can pass other groups and join.
	gathering int
}

var (
	embedding = schedule{epochs: 320, rate: 0.5, gathering: 48}
	placing   = schedule{epochs: 96, rate: 0.25}
)

const (
	// UMAP pulls a vertex from both ends of an edge, and pushes it from five random ones.
	pulls, pushes = 2, 5
	rounds        = 2   // of pulls and pushes in an epoch
	weakPush      = 0.1 // while gathering
	maxStep       = 4   // times the learning rate, as in umap-learn
	redrawEvery   = 32  // epochs
	crowdSize     = 2048
)

// descend runs UMAP's stochastic gradient descent on layout. The graph's
// columns are rows of targets, which may be layout itself.
//
// It departs from the paper in two ways, neither of which changes where the
// forces balance. A vertex moves only itself, against the last epoch's targets,
// so threads cannot affect the result. And all vertices take equally many
// steps, not a number that follows their total weight, so they fill vector lanes.
func descend(ctx context.Context, graph *linalg.CSR, layout, targets *linalg.Dense, plan schedule, random *rand.Rand) error {
	blocks := make([]partners, parallel.Count(layout.Rows, blockSize))
	next, e := make([]float32, len(layout.Data)), new(epoch)
	for number := range plan.epochs {
		if err := ctx.Err(); err != nil {
			return err
		}
		e.begin(number, plan, targets, random)
		parallel.Ranges(layout.Rows, blockSize, func(_, lo, hi int) {
			block, draws := &blocks[lo/blockSize], rand.NewPCG(e.seed, uint64(lo))
			if number%redrawEvery == 0 {
				block.draw(graph, lo, draws)
			}
			e.move(next[2*lo:2*hi], layout.Data[2*lo:2*hi], block, draws)
		})
		layout.Data, next = next, layout.Data
	}
	return nil
}

// epoch is what all blocks share during one pass.
type epoch struct {
	number     int
	seed       uint64
	pull, push simd.Force
	targets    []float32
	// The crowd holds random targets. Any run of them serves a block as negative samples.
	crowdX, crowdY [crowdSize + blockSize]float32
}

// begin sets the forces, which are the gradients of log q and log(1 - q) for the similarity q.
func (e *epoch) begin(number int, plan schedule, targets *linalg.Dense, random *rand.Rand) {
	e.number, e.seed, e.targets = number, random.Uint64(), targets.Data
	rate := plan.rate * (1 - float32(number)/float32(plan.epochs))
	e.pull = simd.Force{Gain: -2 * rate, Base: 1, Limit: maxStep * rate}
	e.push = simd.Force{Gain: 2 * rate, Base: 0.001, Slope: 1, Limit: maxStep * rate}
	if number < plan.gathering {
		e.push.Gain *= weakPush
	}
	for i := range e.crowdX {
		target := targets.Row(random.IntN(targets.Rows))
		e.crowdX[i], e.crowdY[i] = target[0], target[1]
	}
}

// move takes a block of vertices through the epoch.
func (e *epoch) move(to, from []float32, block *partners, random *rand.PCG) {
	var x, y, px, py [blockSize]float32
	for i := range len(from) / 2 {
		x[i], y[i] = from[2*i], from[2*i+1]
	}
	targets := e.targets
	for round := range rounds {
		for range pushes {
			start := random.Uint64() % crowdSize
			simd.Nudge(x[:], y[:], e.crowdX[start:], e.crowdY[start:], &e.push)
		}
		for pull := range pulls {
			for i, partner := range block.at((e.number*rounds+round)*pulls + pull) {
				target := targets[2*int(partner):][:2]
				px[i], py[i] = target[0], target[1]
			}
			simd.Nudge(x[:], y[:], px[:], py[:], &e.pull)
		}
	}
	for i := range len(to) / 2 {
		to[2*i], to[2*i+1] = x[i], y[i]
	}
}
