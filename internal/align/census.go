package align

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// fit is a correction in the making.
type fit struct {
	*Correction
	pieces []Piece
	// shares holds each piece's memberships from the latest census.
	shares []*linalg.Dense
	spaces []*linalg.Dense // by worker
	sizes  []float32       // by batch
	cells  float32
	states States
	priors *linalg.Dense
}

func newFit(pieces []Piece, batches int) *fit {
	width := pieces[0].Points.Cols
	f := &fit{
		Correction: &Correction{Shifts: linalg.NewDense(batches, width), Filter: linalg.Identity(width)},
		pieces:     pieces, shares: make([]*linalg.Dense, len(pieces)), sizes: make([]float32, batches),
		spaces: make([]*linalg.Dense, parallel.Workers()),
	}
	for _, piece := range pieces {
		f.sizes[piece.Batch] += float32(piece.Points.Rows)
		f.cells += float32(piece.Points.Rows)
	}
	return f
}

// scatter returns the sum of the outer products of the uncorrected points.
func (f *fit) scatter() *linalg.Dense {
	sum := linalg.NewDense(f.Filter.Rows, f.Filter.Rows)
	for _, piece := range f.pieces {
		linalg.TMulAdd(sum, piece.Points, piece.Points)
	}
	return sum
}

// findStates draws new states from the points, as their whole batches have moved so far.
func (f *fit) findStates(seed uint64) {
	parts := make([]*linalg.Dense, len(f.pieces))
	parallel.For(len(parts), func(i int) { parts[i] = f.moved(f.pieces[i].Batch, f.pieces[i].Points) })
	f.states = FindStates(linalg.Stack(parts...), min(stateCount, int(f.cells)/cellsPerState), stateWidth, seed)
	f.priors = linalg.NewDense(len(f.sizes), f.states.Centres.Rows)
	clear(f.shares)
}

// census counts the cells of each batch in each state.
type census struct {
	counts *linalg.Dense   // batches x states
	totals []float32       // by state
	sums   []*linalg.Dense // of the uncorrected points, by batch and state
}

// census places the points, as corrected so far, in the current states.
func (f *fit) census(ctx context.Context) (*census, error) {
	count, width := f.states.Centres.Rows, f.Filter.Cols
	c := &census{counts: linalg.NewDense(len(f.sizes), count), totals: make([]float32, count)}
	for range f.sizes {
		c.sums = append(c.sums, linalg.NewDense(count, width))
	}
	type tally struct{ counts, sums *linalg.Dense }
	tallies := make([]tally, len(f.pieces))
	err := parallel.Try(ctx, len(f.pieces), func(worker, i int) error {
		batch, points := f.pieces[i].Batch, f.pieces[i].Points
		if f.shares[i] == nil {
			f.shares[i] = linalg.NewDense(points.Rows, count)
		}
		if f.spaces[worker] == nil || f.spaces[worker].Rows < 2*points.Rows {
			f.spaces[worker] = linalg.NewDense(2*points.Rows, width)
		}
		unit, local := f.move(f.spaces[worker].Slice(0, points.Rows), batch, points), f.spaces[worker].Slice(points.Rows, 2*points.Rows)
		if len(f.Rounds) > 0 {
			linalg.Mul(local, f.shares[i], f.Rounds[len(f.Rounds)-1].shiftsOf(batch))
			unit.AddScaled(1, local)
		}
		linalg.NormalizeRows(unit)
		shares := f.states.fill(f.shares[i], unit, f.priors.Row(batch))
		tallies[i] = tally{linalg.RowVector(shares.Mean()).Scale(float32(points.Rows)), linalg.Cross(shares, points)}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, t := range tallies {
		linalg.Axpy(1, t.counts.Data, c.counts.Row(f.pieces[i].Batch))
		linalg.Axpy(1, t.counts.Data, c.totals)
		c.sums[f.pieces[i].Batch].AddScaled(1, t.sums)
	}
	return c, nil
}

// means returns the mean uncorrected point of a batch in each state.
func (c *census) means(batch int) *linalg.Dense {
	return c.sums[batch].Clone().ScaleRows(reciprocals(c.counts.Row(batch)))
}

func reciprocals(counts []float32) []float32 {
	inverse := make([]float32, len(counts))
	for i, count := range counts {
		inverse[i] = 1 / (count + 1e-20)
	}
	return inverse
}
