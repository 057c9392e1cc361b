// Package novelty finds the cells of new batches that are unlike any in a reference.
//
// Each new batch is first moved as a whole, since what all its cell types share
// is a batch effect. A cell's gap is then the vector to it from the mean of its
// nearest reference cells. Averaged over its neighbours in its own batch, noise
// cancels and a real difference stays.
package novelty

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/align"
	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// A cell is novel if its gap, between points of unit length, is past the batch's noise.
	// That limit is kept within bounds, since all of a batch may be novel.
	leastLimit, greatestLimit float32 = 0.4, 0.55
	// narrowLimit is the limit in a narrow batch, whose gaps include its batch effect.
	narrowLimit float32 = 0.45
	// Gaps are taken among fineNeighbours, in at most fineCells of a batch.
	fineNeighbours, fineCells = 15, 2500
	// A few stray cells of a type, such as doublets, do not make it known to the reference. So gaps are also
	// taken among coarseNeighbours in coarseCells of a batch, and among as wide a part of the
	// reference as they would span in one of every coarseStride of its cells, but at least coarseReference.
	coarseNeighbours, coarseCells, coarseStride, coarseReference = 30, 800, 7, 1600
	// A batch is narrow if its variance on the leadingAxes is below narrowVariance times
	// the reference's, and their share of all its variance below narrowShare times theirs.
	leadingAxes                 int     = 4
	narrowVariance, narrowShare float32 = 0.35, 0.8
	pieceCells                  int     = 512
)

// Reference is a sample of the known cells.
type Reference struct {
	// Batches holds each batch's points, uncorrected and with the reference's factors first, strongest leading.
	Batches []*linalg.Dense
	// Cells is the number from which they were drawn.
	Cells int
}

// Score returns the novelty of each point of the new batches, which is above 1 for a novel one.
func Score(ctx context.Context, reference Reference, batches []*linalg.Dense, seed uint64) ([][]float32, error) {
	random, known := rand.New(rand.NewPCG(seed, 0)), len(reference.Batches)
	samples := make([]*linalg.Dense, len(batches))
	for i, points := range batches {
		samples[i] = points.Take(linalg.Sample(points.Rows, fineCells, random))
	}
	correction, err := fitFamiliar(ctx, reference.Batches, samples, seed)
	if err != nil {
		return nil, err
	}
	aligned, raw := stackCorrected(correction, reference.Batches), linalg.Stack(reference.Batches...).Unit()
	usualVariance, usualShare := spread(reference.Batches...)

	scores := make([][]float32, len(batches))
	for i, sample := range samples {
		fine := comparison{sample, correction.Apply(known+i, sample).Unit(), aligned, fineNeighbours, fineNeighbours}
		// Any offset of a batch of one type could be called a batch effect, so none is.
		variance, share := spread(sample)
		narrow := variance < narrowVariance*usualVariance && share < narrowShare*usualShare
		if narrow {
			fine.points, fine.reference = sample.Unit(), raw
		}
		scores[i] = make([]float32, batches[i].Rows)
		for _, c := range []comparison{fine, fine.coarse(reference.Cells, random)} {
			if err := c.raise(ctx, scores[i], batches[i], seed); err != nil {
				return nil, err
			}
		}
		linalg.Scale(1/limit(scores[i], narrow), scores[i])
	}
	return scores, nil
}

// fitFamiliar aligns the known batches and then the samples, as wholes.
//
// The filter of an alignment damps the directions in which batches differ, and a novel type
// would be one. So the cells that stand out once batches are only shifted take no part in it.
func fitFamiliar(ctx context.Context, known, samples []*linalg.Dense, seed uint64) (*align.Correction, error) {
	first, err := fitWholes(ctx, slices.Concat(known, samples), seed)
	if err != nil {
		return nil, err
	}
	shifted := &align.Correction{Shifts: first.Shifts, Filter: linalg.Identity(first.Filter.Rows)}
	reference, familiar := stackCorrected(shifted, known), make([]*linalg.Dense, len(samples))
	for i, sample := range samples {
		gaps := make([]float32, sample.Rows)
		c := comparison{sample, shifted.Apply(len(known)+i, sample).Unit(), reference, fineNeighbours, fineNeighbours}
		if err := c.raise(ctx, gaps, sample, seed); err != nil {
			return nil, err
		}
		usual := pastNoise(gaps)
		familiar[i] = sample.Take(slices.DeleteFunc(linalg.Sequence(sample.Rows), func(row int32) bool { return gaps[row] > usual }))
	}
	return fitWholes(ctx, slices.Concat(known, familiar), seed)
}

// fitWholes aligns batches without the shifts by state, which would close the very gaps that are sought.
func fitWholes(ctx context.Context, batches []*linalg.Dense, seed uint64) (*align.Correction, error) {
	var pieces []align.Piece
	for batch, points := range batches {
		for lo := 0; lo < points.Rows; lo += pieceCells {
			pieces = append(pieces, align.Piece{Batch: batch, Points: points.Slice(lo, min(lo+pieceCells, points.Rows))})
		}
	}
	return align.FitWhole(ctx, pieces, len(batches), seed)
}

// stackCorrected returns the corrected points of the first batches of an alignment, at unit length.
func stackCorrected(correction *align.Correction, batches []*linalg.Dense) *linalg.Dense {
	corrected := make([]*linalg.Dense, len(batches))
	parallel.For(len(batches), func(i int) { corrected[i] = correction.Apply(i, batches[i]) })
	return linalg.Stack(corrected...).Unit()
}

// pastNoise returns twice the gap of a batch's closest fifth, which is the noise.
func pastNoise(gaps []float32) float32 { return 2 * slices.Sorted(slices.Values(gaps))[len(gaps)/5] }

// limit returns the length of gap past which a cell of a batch is novel.
func limit(gaps []float32, narrow bool) float32 {
	if narrow {
		return narrowLimit
	}
	return min(max(pastNoise(gaps), leastLimit), greatestLimit)
}

// comparison sets a sample of one batch against the reference.
type comparison struct {
	// sample holds the cells as they were given, and points the same in the space of reference.
	sample, points, reference *linalg.Dense
	// A gap is from the mean of anchors in the reference, and is averaged over fellows in the sample.
	anchors, fellows int
}

// coarse looks further on both sides, but less so in a small reference. That is not
// thinned, or the chance of drawing a few stray cells would decide for a whole type.
func (c comparison) coarse(referenceCells int, random *rand.Rand) comparison {
	rows := linalg.Sample(c.sample.Rows, coarseCells, random)
	thinned := min(c.reference.Rows, max(coarseReference, referenceCells/coarseStride))
	fellows := max(fineNeighbours, coarseNeighbours*min(thinned, coarseReference)/coarseReference)
	return comparison{c.sample.Take(rows), c.points.Take(rows), c.reference, fellows * c.reference.Rows / thinned, fellows}
}

// raise lifts the score of each of the batch's points to the length of its averaged gap.
func (c comparison) raise(ctx context.Context, scores []float32, batch *linalg.Dense, seed uint64) error {
	nearest, err := neighbors.Search(ctx, c.points, c.reference, c.anchors, seed)
	if err != nil {
		return err
	}
	gaps := c.points.Clone()
	parallel.For(gaps.Rows, func(row int) { addMean(gaps.Row(row), -1, nearest, row, c.reference) })
	fellows, err := neighbors.Search(ctx, batch, c.sample, c.fellows, seed)
	if err != nil {
		return err
	}
	parallel.Ranges(batch.Rows, pieceCells, func(_, lo, hi int) {
		gap := make([]float32, gaps.Cols)
		for row := lo; row < hi; row++ {
			clear(gap)
			addMean(gap, 1, fellows, row, gaps)
			scores[row] = max(scores[row], linalg.Pow(linalg.Dot(gap, gap), 0.5))
		}
	})
	return nil
}

// addMean adds alpha times the mean of a query's neighbours among the points to sum.
func addMean(sum []float32, alpha float32, lists *neighbors.Lists, query int, points *linalg.Dense) {
	index, _ := lists.Row(query)
	for _, neighbour := range index {
		linalg.Axpy(alpha/float32(lists.K), points.Row(int(neighbour)), sum)
	}
}

// spread returns the variance within batches on the reference's leading factors, and its share of that on all its factors.
func spread(batches ...*linalg.Dense) (variance, share float32) {
	var leading, all, cells float32
	for _, points := range batches {
		centred := points.Columns(0, factor.Rank)
		first := centred.Shift(-1, centred.Mean()).Columns(0, leadingAxes)
		leading, all, cells = leading+linalg.Dot(first.Data, first.Data), all+linalg.Dot(centred.Data, centred.Data), cells+float32(points.Rows)
	}
	return leading / cells, leading / (all + 1e-20)
}
