package neighbors

import (
	"context"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Proportional returns scMoMaT's lists (Zhang et al. 2023, doi:10.1038/s41467-023-36066-2).
// A point's k neighbours are split over the batches in proportion to their
// sizes, and its distances into each other batch are rescaled to the mean of
// those into its own. Batches are numbered from zero.
func Proportional(ctx context.Context, points *linalg.Dense, batchOfCell []int32, k int, seed uint64) (*Lists, error) {
	n := points.Rows
	if n < 2 {
		return linalg.NewLists(n, 0), nil
	}
	split := proportions{linalg.NewLists(n, min(k, n-1)), batchOfCell, make([]float32, n)}
	earlier := 0
	for batch, members := range linalg.Group(batchOfCell, int(slices.Max(batchOfCell))+1) {
		// Rounding may add one to a share, and a point finds itself in its own batch.
		found, err := Search(ctx, points, points.Take(members), split.K*len(members)/(n-1)+2, seed)
		if err != nil {
			return nil, err
		}
		parallel.Ranges(n, rowBlock, func(_, lo, hi int) {
			for i := lo; i < hi; i++ {
				split.take(i, int32(batch), members, earlier, found)
			}
		})
		earlier += len(members)
	}
	parallel.Ranges(n, rowBlock, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			_, distances := split.Row(i)
			linalg.Scale(split.ownMean[i], distances)
			split.Sort(i)
		}
	})
	return split.Lists, nil
}

// proportions holds lists that are being filled, with a mean distance of 1 into each batch.
type proportions struct {
	*Lists
	batchOfCell []int32
	ownMean     []float32
}

// share returns how many of point i's neighbours come from the batches below a
// given one, which hold the given number of points. Each point rounds at its own
// threshold, so that a batch too small for a whole neighbour still gets its due.
func (p proportions) share(i int, below int32, points int) int {
	if p.batchOfCell[i] < below {
		points--
	}
	_, threshold := math.Modf(float64(i) * math.Phi)
	return (p.K*points + int(threshold*float64(p.Rows-1))) / (p.Rows - 1)
}

// take gives point i its share of the neighbours found among a batch's members.
func (p proportions) take(i int, batch int32, members []int32, earlier int, found *Lists) {
	from, to := p.share(i, batch, earlier), p.share(i, batch+1, earlier+len(members))
	index, distances := p.Row(i)
	candidates, lengths := found.Row(i)
	// The nearest is counted even for a share of none: it sets the scale in the point's own batch.
	var sum, count float32
	for j, next := 0, from; j < len(candidates) && (next < to || count == 0); j++ {
		if member := members[candidates[j]]; int(member) != i {
			sum, count = sum+lengths[j], count+1
			if next < to {
				index[next], distances[next] = member, lengths[j]
				next++
			}
		}
	}
	if sum == 0 {
		return
	}
	linalg.Scale(count/sum, distances[from:to])
	if batch == p.batchOfCell[i] || p.ownMean[i] == 0 { // A point alone in its batch borrows a scale.
		p.ownMean[i] = sum / count
	}
}
