package umap

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"unsafe"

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
	embedding = schedule{epochs: 192, rate: 0.4, gathering: 32}
	placing   = schedule{epochs: 96, rate: 0.25}
)

const (
	// UMAP pulls a vertex from both ends of an edge, and pushes it from five random ones.
	pulls, pushes = 2, 5
	rounds        = 2   // of pulls and pushes in an epoch
	weakPush      = 0.1 // while gathering
	maxStep       = 4   // times the learning rate, as in umap-learn
	redrawEvery   = 96  // epochs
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
	blocks := make([]block, parallel.Count(layout.Rows, blockSize))
	for i := range layout.Rows {
		b := &blocks[i/blockSize]
		b.x[i%blockSize], b.y[i%blockSize] = layout.Data[2*i], layout.Data[2*i+1]
	}
	next, e := make([]float32, len(layout.Data)), new(epoch)
	gathered := make([]positions, parallel.Workers())
	for number := range plan.epochs {
		if err := ctx.Err(); err != nil {
			return err
		}
		e.begin(number, plan, targets, random)
		parallel.Ranges(layout.Rows, blockSize, func(worker, lo, hi int) {
			b, draws := &blocks[lo/blockSize], rand.NewPCG(e.seed, uint64(lo))
			if number%redrawEvery == 0 {
				b.draw(graph, lo, draws)
			}
			e.move(b, &gathered[worker], draws)
			for i, to := 0, asPoints(next)[lo:hi]; i < len(to); i++ {
				to[i] = point{b.x[i], b.y[i]}
			}
		})
		layout.Data, next = next, layout.Data
	}
	return nil
}

type point struct{ x, y float32 }

// asPoints views the rows of a layout, so that one check of an index serves both coordinates.
func asPoints(layout []float32) []point {
	return unsafe.Slice((*point)(unsafe.Pointer(unsafe.SliceData(layout))), len(layout)/2)
}

// positions has a point in each vector lane.
type positions struct{ x, y [blockSize]float32 }

// block is the vertices that move together.
type block struct {
	positions
	partners
}

// epoch is what all blocks share during one pass.
type epoch struct {
	// The crowd holds random targets. Any run of them serves a block as negative samples.
	crowdX, crowdY [crowdSize + blockSize]float32
	number         int
	seed           uint64
	pull, push     simd.Force
	targets        []point
}

// begin sets the forces, which are the gradients of log q and log(1 - q) for the similarity q.
func (e *epoch) begin(number int, plan schedule, targets *linalg.Dense, random *rand.Rand) {
	e.number, e.seed, e.targets = number, random.Uint64(), asPoints(targets.Data)
	rate := plan.rate * (1 - float32(number)/float32(plan.epochs))
	e.pull = simd.Force{Gain: -2 * rate, Base: 1, Limit: maxStep * rate}
	e.push = simd.Force{Gain: 2 * rate, Base: 0.001, Slope: 1, Limit: maxStep * rate}
	if number < plan.gathering {
		e.push.Gain *= weakPush
	}
	// No other thread works meanwhile, so the draws are a bare congruential series (Knuth's MMIX).
	state := random.Uint64()
	for i := range e.crowdX {
		state = state*6364136223846793005 + 1442695040888963407
		chosen, _ := bits.Mul64(state, uint64(targets.Rows))
		e.crowdX[i], e.crowdY[i] = e.targets[chosen].x, e.targets[chosen].y
	}
}

// move takes a block through the epoch.
func (e *epoch) move(b *block, gathered *positions, random *rand.PCG) {
	for round := range rounds {
		for range pushes {
			start := random.Uint64() % crowdSize &^ (simd.Lanes - 1)
			simd.Nudge(b.x[:], b.y[:], e.crowdX[start:], e.crowdY[start:], &e.push)
		}
		for pull := range pulls {
			gathered.fill(e.targets, b.at((e.number*rounds+round)*pulls+pull))
			simd.Nudge(b.x[:], b.y[:], gathered.x[:], gathered.y[:], &e.pull)
		}
	}
}

func (p *positions) fill(points []point, chosen *[blockSize]int32) {
	for i := 0; i <= blockSize-4; i += 4 {
		a, b, c, d := points[chosen[i]], points[chosen[i+1]], points[chosen[i+2]], points[chosen[i+3]]
		p.x[i], p.x[i+1], p.x[i+2], p.x[i+3] = a.x, b.x, c.x, d.x
		p.y[i], p.y[i+1], p.y[i+2], p.y[i+3] = a.y, b.y, c.y, d.y
	}
}
