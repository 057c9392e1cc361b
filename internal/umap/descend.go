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
	// gathering is the number of first epochs with weak repulsion.
	gathering int
}

var (
	embedding = schedule{epochs: 200, rate: 1, gathering: 20}
	placing   = schedule{epochs: 40, rate: 0.25}
)

var (
	rounds         = 8
	redraw         = 10
	weak   float32 = 0.25
)

const (
	pulls, pushes = 2, 5
	crowdSize     = 4096
)

// epoch is what all blocks share during one pass.
type epoch struct {
	number     int
	seed       uint64
	pull, push simd.Force
	targets    []float32
	// crowdX and crowdY hold random targets. Any run of them serves a block as negative samples.
	crowdX, crowdY [crowdSize + blockSize]float32
}

// descend runs UMAP's stochastic gradient descent on layout. The graph's
// columns are rows of targets, which may be layout itself.
func descend(ctx context.Context, graph *linalg.CSR, layout, targets *linalg.Dense, plan schedule, random *rand.Rand) error {
	blocks := make([]partners, parallel.Count(layout.Rows, blockSize))
	next, e := make([]float32, len(layout.Data)), new(epoch)
	for number := range plan.epochs {
		if err := ctx.Err(); err != nil {
			return err
		}
		e.begin(number, plan, targets, random)
		parallel.Ranges(layout.Rows, blockSize, func(_, lo, hi int) {
			block, random := &blocks[lo/blockSize], rand.NewPCG(e.seed, uint64(lo))
			if number%redraw == 0 {
				block.draw(graph, lo, random)
			}
			e.move(next[2*lo:2*hi], layout.Data[2*lo:2*hi], block, random)
		})
		layout.Data, next = next, layout.Data
	}
	return nil
}

func (e *epoch) begin(number int, plan schedule, targets *linalg.Dense, random *rand.Rand) {
	e.number, e.seed, e.targets = number, random.Uint64(), targets.Data
	rate := plan.rate * (1 - float32(number)/float32(plan.epochs))
	e.pull = simd.Force{Gain: -2 * rate, Base: 1, Limit: 4 * rate}
	e.push = simd.Force{Gain: 2 * rate, Base: 0.001, Slope: 1, Limit: 4 * rate}
	if number < plan.gathering {
		e.push.Gain *= weak
	}
	for i := range e.crowdX {
		target := targets.Row(random.IntN(targets.Rows))
		e.crowdX[i], e.crowdY[i] = target[0], target[1]
	}
}

// move takes a block of vertices through one epoch.
func (e *epoch) move(to, from []float32, block *partners, random *rand.PCG) {
	var x, y, px, py [blockSize]float32
	for i := range len(from) / 2 {
		x[i], y[i] = from[2*i], from[2*i+1]
	}
	step, targets := e.number*rounds*pulls, e.targets
	for range rounds {
		for range pushes {
			start := random.Uint64() % crowdSize
			simd.Nudge(x[:], y[:], e.crowdX[start:], e.crowdY[start:], &e.push)
		}
		for range pulls {
			for i, partner := range &block[step*13%slots] {
				px[i], py[i] = targets[2*partner], targets[2*partner+1]
			}
			simd.Nudge(x[:], y[:], px[:], py[:], &e.pull)
			step++
		}
	}
	for i := range len(to) / 2 {
		to[2*i], to[2*i+1] = x[i], y[i]
	}
}
