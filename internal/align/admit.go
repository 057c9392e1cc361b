package align

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Admit learns the correction that brings new batches to a reference, which
// does not move. The reference is given by a sample of its corrected points,
// and by the correction that made them, which may be nil.
//
// The steps are those of [Fit], with the states, their targets and the filter
// held fixed, so each new batch is corrected as if it were the only one.
func Admit(ctx context.Context, pieces []Piece, batches int, reference *linalg.Dense, made *Correction, seed uint64) (*Correction, error) {
	f := newFit(pieces, batches)
	if made != nil {
		f.Filter = made.Filter
	}
	goal := newGoal(reference, seed)
	f.states, f.priors = goal.States, linalg.NewDense(batches, len(goal.Shares))
	for round := range wideRounds + wholeRounds + localRounds {
		c, err := f.census(ctx)
		if err != nil {
			return nil, err
		}
		// A batch is nudged towards the reference's composition, not that of the other newcomers.
		c.totals = linalg.RowVector(goal.Shares).Clone().Scale(f.cells).Data
		if round < wideRounds+wholeRounds {
			f.approach(c, goal)
			f.nudge(c)
		} else {
			goal.Priors = f.priors.Clone()
			f.addRound(c, goal)
			f.nudge(c)
		}
	}
	return f.Correction, nil
}

// newGoal returns a round with the states of the reference, their shares and their mean points.
func newGoal(reference *linalg.Dense, seed uint64) Round {
	goal := Round{States: FindStates(reference, min(stateCount, reference.Rows/cellsPerState), stateWidth, seed)}
	members := goal.States.Memberships(reference.Unit(), nil)
	goal.Shares = members.Mean()
	goal.Targets = linalg.Cross(members, reference).Scale(1 / float32(reference.Rows)).ScaleRows(reciprocals(goal.Shares))
	return goal
}

// approach translates each batch towards the goal, weighting a state by the smaller of its shares in the two.
func (f *fit) approach(c *census, goal Round) {
	// Shifts apply before the filter.
	unfilter := linalg.Product(f.Filter.T(), linalg.Inverse(linalg.Product(f.Filter, f.Filter.T())))
	for batch, size := range f.sizes {
		if size == 0 {
			continue
		}
		weights := make([]float32, len(goal.Shares))
		for k, own := range c.counts.Row(batch) {
			weights[k] = min(own/size, goal.Shares[k])
		}
		gap := weightedMean(goal.Targets.Clone().AddScaled(-1, f.moved(batch, c.means(batch))), weights)
		linalg.Axpy(size/(size+fewCells), linalg.Product(linalg.RowVector(gap), unfilter).Data, f.Shifts.Row(batch))
	}
}

// Unmoved returns the correction that gives new batches the filter of c and no shift. For nil it is nil.
func (c *Correction) Unmoved(batches int) *Correction {
	if c == nil {
		return nil
	}
	return &Correction{Shifts: linalg.NewDense(batches, c.Filter.Rows), Filter: c.Filter}
}
