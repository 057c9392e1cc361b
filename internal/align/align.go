// Package align removes batch effects from an embedding, on shared cell states only.
//
// Batches are first registered by their closest points. Cells are then spread
// over soft clusters, as in Harmony (Korsunsky et al. 2019,
// doi:10.1038/s41592-019-0619-0), wide at first and then narrow. Each batch
// moves as a whole, guided by the states that it shares with the rest, while
// directions in which states still differ between batches are damped. Last, each
// state of each batch gets a small shift of its own. A state that one batch alone
// has guides nothing, and no cell is ever drawn towards the centre of a cluster.
package align

import (
	"context"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

const (
	stateCount    int     = 64
	cellsPerState int     = 20
	stateWidth    float32 = 0.06
	// Wide states reach across a batch effect that is larger than the gaps between types. They shrink from
	// firstWide to lastWide. Any wider, and they would match the batches' means whatever their composition.
	firstWide   float32 = 0.7
	lastWide    float32 = 0.3
	wideRounds  int     = 4
	wholeRounds int     = 3
	localRounds int     = 3
	// Whole batches are moved by wholeCells of all points, and wholeBatchCells more of each batch.
	wholeCells      int = 6000
	wholeBatchCells int = 200
	// steering is the power with which a batch's cells are nudged to states that have few of them.
	steering float32 = 0.3
	// damping is how strongly batch differences that no translation removes are played down.
	// Wide states need more, since their own spread hides those differences.
	damping     float32 = 0.5
	wideDamping float32 = 4
	// ridge shrinks a state's shift, in units of the cells that the batch would have there if all were mixed.
	ridge float32 = 0.2
	// fewCells is the size at which a batch moves only half way: a few cells say little about their batch.
	fewCells float32 = 5
)

// Piece is some of the points of one batch.
type Piece struct {
	Batch  int
	Points *linalg.Dense
}

// Correction is a fitted alignment. It maps each point on its own, so it can be fitted on a sample.
type Correction struct {
	// A point first becomes (point + Shifts[batch]) · Filter.
	Shifts *linalg.Dense `h5:"shifts"`
	Filter *linalg.Dense `h5:"filter"`
	Rounds []Round       `h5:"rounds"`
}

// Round is one pass of shifts by state. Each replaces the last, which only serves to place the points in states.
type Round struct {
	States States `h5:"states"`
	// Priors is batches x states, in logarithms.
	Priors *linalg.Dense `h5:"priors"`
	// Shifts has a row for each state, batch after batch.
	Shifts *linalg.Dense `h5:"shifts"`
	// Targets and Shares are where each state's cells end up, and what part of all cells they are.
	Targets *linalg.Dense `h5:"targets"`
	Shares  []float32     `h5:"shares"`
}

func (r *Round) shiftsOf(batch int) *linalg.Dense {
	return r.Shifts.Slice(batch*len(r.Shares), (batch+1)*len(r.Shares))
}

// Fit learns the correction of pieces whose batches are numbered below batches. It leaves them unchanged.
func Fit(ctx context.Context, pieces []Piece, batches int, seed uint64) (*Correction, error) {
	whole, err := fitWhole(ctx, pieces, batches, seed)
	if err != nil {
		return nil, err
	}
	f := newFit(pieces, batches)
	f.Correction, f.states, f.priors = whole.Correction, whole.states, whole.priors
	for range localRounds {
		c, err := f.census(ctx)
		if err != nil {
			return nil, err
		}
		f.states.Centres = f.moveStates(c).Unit()
		f.nudge(c)
	}
	return f.Correction, nil
}

// FitWhole is [Fit] without the shifts by state.
func FitWhole(ctx context.Context, pieces []Piece, batches int, seed uint64) (*Correction, error) {
	whole, err := fitWhole(ctx, pieces, batches, seed)
	if err != nil {
		return nil, err
	}
	return whole.Correction, nil
}

// thin returns evenly spaced points of each piece: enough to move whole batches by.
func thin(pieces []Piece, batches int) []Piece {
	cells, sizes := 0, make([]int, batches)
	for _, piece := range pieces {
		cells, sizes[piece.Batch] = cells+piece.Points.Rows, sizes[piece.Batch]+piece.Points.Rows
	}
	thinned := slices.Clone(pieces)
	for i, piece := range pieces {
		quota := wholeBatchCells + wholeCells*sizes[piece.Batch]/cells
		rows := make([]int32, min(1+piece.Points.Rows*quota/sizes[piece.Batch], piece.Points.Rows))
		for j := range rows {
			rows[j] = int32(j * piece.Points.Rows / len(rows))
		}
		thinned[i].Points = piece.Points.Take(rows)
	}
	return thinned
}

// fitWhole learns the shifts and the filter, in wide states and then in narrow ones.
func fitWhole(ctx context.Context, pieces []Piece, batches int, seed uint64) (*fit, error) {
	f := newFit(thin(pieces, batches), batches)
	// A wide state spans several types, so it compares like with like only where compositions agree.
	trust, strength, scatter := f.start(seed), wideDamping, f.scatter()
	f.findStates(seed)
	for round := range wideRounds + wholeRounds {
		if round < wideRounds {
			f.states.Width = firstWide * linalg.Pow(lastWide/firstWide, float32(round)/float32(wideRounds-1))
		} else if round == wideRounds {
			trust, strength = slices.Repeat([]float32{1}, len(trust)), damping
			f.findStates(seed) // Wide states have run together.
		}
		c, err := f.census(ctx)
		if err != nil {
			return nil, err
		}
		f.states.Centres = f.moveBatches(c, scatter, trust, strength).Unit()
		f.nudge(c)
	}
	return f, nil
}

// Apply returns the corrected points of one batch.
func (c *Correction) Apply(batch int, points *linalg.Dense) *linalg.Dense {
	moved := c.moved(batch, points)
	if len(c.Rounds) == 0 {
		return moved
	}
	corrected, shares := moved.Clone(), linalg.NewDense(points.Rows, len(c.Rounds[0].Shares))
	for i := range c.Rounds {
		round := &c.Rounds[i]
		linalg.NormalizeRows(corrected)
		linalg.Mul(corrected, round.States.fill(shares, corrected, round.Priors.Row(batch)), round.shiftsOf(batch))
		corrected.AddScaled(1, moved)
	}
	return corrected
}

func (c *Correction) moved(batch int, points *linalg.Dense) *linalg.Dense {
	return c.move(linalg.NewDense(points.Rows, c.Filter.Cols), batch, points)
}

// move writes the points, shifted with their whole batch and filtered, to dst.
func (c *Correction) move(dst *linalg.Dense, batch int, points *linalg.Dense) *linalg.Dense {
	linalg.Mul(dst, points, c.Filter)
	return dst.Shift(1, linalg.Product(c.Shifts.Slice(batch, batch+1), c.Filter).Data)
}

// moveBatches translates each batch towards the rest, weighting a state by the
// smaller of its shares in the two, and refits the filter to what differences remain.
// A batch takes part in both as far as it is trusted. It returns the sum of each state's points.
func (f *fit) moveBatches(c *census, scatter *linalg.Dense, trust []float32, strength float32) *linalg.Dense {
	width := scatter.Cols
	within, between := scatter.Clone(), linalg.NewDense(width, width)
	means, pooled := make([]*linalg.Dense, len(f.sizes)), linalg.NewDense(len(c.totals), width)
	for batch, sums := range c.sums {
		means[batch] = c.means(batch)
		within.AddScaled(-1, linalg.Cross(sums, means[batch]))
		pooled.AddScaled(1, means[batch].Shift(1, f.Shifts.Row(batch)).Clone().ScaleRows(c.counts.Row(batch)))
	}
	for batch, size := range f.sizes {
		gaps, weights := linalg.NewDense(pooled.Rows, width), make([]float32, pooled.Rows)
		for k, own := range c.counts.Row(batch) {
			// Below this, the others' count is lost in the rounding of the total.
			if others := c.totals[k] - own; others > 1e-4*own && own > 0 {
				mine, gap := means[batch].Row(k), gaps.Row(k)
				linalg.Axpy(1/others, pooled.Row(k), gap)
				linalg.Axpy(-own/others, mine, gap) // So far, the others' mean.
				// Two types that one batch each has may share a state only for want of a better one.
				weights[k] = min(own/size, others/(f.cells-size)) * max(cosine(mine, gap), 0)
				linalg.Axpy(-1, mine, gap)
			}
		}
		step := weightedMean(gaps, weights)
		linalg.Axpy(trust[batch]*(f.cells-size)/f.cells*size/(size+fewCells), step, f.Shifts.Row(batch))
		gaps.Shift(-1, step)
		between.AddScaled(trust[batch]*size, linalg.Cross(gaps.Clone().ScaleRows(weights), gaps))
	}
	within.AddDiagonal(1e-4 * scatter.Trace() / float32(width))
	whiten := linalg.Power(within, -0.5)
	damp := linalg.Apply(linalg.Product(whiten, between, whiten), func(ratio float32) float32 {
		return linalg.Pow(1+strength*ratio*ratio, -0.5)
	})
	f.Filter = linalg.Product(whiten, damp, within, whiten)
	return linalg.Product(pooled, f.Filter)
}

func cosine(a, b []float32) float32 {
	return linalg.Dot(a, b) * linalg.Pow(linalg.Dot(a, a)*linalg.Dot(b, b), -0.5)
}

// weightedMean scales weights to a sum of 1, unless all are zero, and returns the mean row.
func weightedMean(rows *linalg.Dense, weights []float32) []float32 {
	if sum := linalg.Sum(weights); sum > 1e-30 {
		linalg.Scale(1/sum, weights)
	}
	return linalg.Product(linalg.RowVector(weights), rows).Data
}

// moveStates adds a round: for each state, the ridge regression of its cells on their batch. It returns the targets.
func (f *fit) moveStates(c *census) *linalg.Dense {
	count := len(c.totals)
	round := Round{States: f.states, Priors: f.priors.Clone(), Targets: linalg.NewDense(count, f.Filter.Cols)}
	round.Shares = linalg.RowVector(c.totals).Clone().Scale(1 / f.cells).Data
	pull := make([]float32, count)
	for batch := range f.sizes {
		means := f.moved(batch, c.means(batch))
		for k, own := range c.counts.Row(batch) {
			penalty := f.penalty(batch, round.Shares[k])
			weight := own * penalty / (own + penalty)
			linalg.Axpy(weight, means.Row(k), round.Targets.Row(k))
			pull[k] += weight
		}
	}
	round.Targets.ScaleRows(reciprocals(pull))
	f.addRound(c, round)
	return round.Targets
}

func (f *fit) penalty(batch int, share float32) float32 { return ridge*f.sizes[batch]*share + 1 }

// addRound completes a round with the shifts that take each batch towards its targets.
func (f *fit) addRound(c *census, round Round) {
	round.Shifts = linalg.NewDense(len(f.sizes)*len(round.Shares), f.Filter.Cols)
	for batch := range f.sizes {
		shifts := round.shiftsOf(batch).AddScaled(1, round.Targets).AddScaled(-1, f.moved(batch, c.means(batch)))
		for k, own := range c.counts.Row(batch) {
			linalg.Scale(own/(own+f.penalty(batch, round.Shares[k])), shifts.Row(k))
		}
	}
	f.Rounds = append(f.Rounds, round)
}

// nudge lowers a batch's prior for states in which it is over-represented.
func (f *fit) nudge(c *census) {
	for batch, size := range f.sizes {
		for k, own := range c.counts.Row(batch) {
			expected := c.totals[k]*size/f.cells + 1
			f.priors.Row(batch)[k] = steering * float32(math.Log(float64(expected/(expected+own))))
		}
	}
}
