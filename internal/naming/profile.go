package naming

import (
	"context"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// profile describes the features of one modality in every state. Its matrices are features x states.
type profile struct {
	// level is the mean normalised value.
	level *linalg.Dense
	// on says how surely a feature marks a state, from 0 to 1.
	on *linalg.Dense
	// unit is the mean value that is not zero, which gives levels a scale in any modality.
	unit float32
}

// pooled holds the sums from which a profile is made.
type pooled struct {
	sums     *linalg.Dense
	squares  []float64
	matrices []pooledMatrix
	total    float64
	entries  int
}

type pooledMatrix struct {
	measured []bool
	// sizes sums the cells' shares in each state, and noise their squares.
	sizes, noise []float32
}

// sample picks the cells whose counts are read, and returns them as a mosaic and by number.
func (s *states) sample(m *mosaic.Mosaic) (*mosaic.Mosaic, []int32) {
	const cells, ofEachState = 50_000, 100
	picked := m.Sample(&frame.Column{Codes: s.closest(), Levels: make([]string, s.count)}, cells, ofEachState)
	return m.Take(picked), picked
}

// pool adds up a modality of a sample of the cells. Cell i of the sample is cells[i] of the states.
func (s *states) pool(ctx context.Context, sample *mosaic.Mosaic, cells []int32, modality int) (*pooled, error) {
	features := len(sample.Modalities[modality].Features)
	p := &pooled{sums: linalg.NewDense(features, s.count), squares: make([]float64, features)}
	for _, matrix := range sample.OfModality(modality) {
		part := pooledMatrix{matrix.Measured, make([]float32, s.count), make([]float32, s.count)}
		err := linalg.Stream(ctx, matrix.Values, func(int, int, *linalg.CSR) error { return nil }, func(_, first int, block *linalg.CSR) error {
			for row := range block.Rows {
				which, shares := s.of(int(cells[matrix.Cells[first+row]]))
				for i, state := range which {
					part.sizes[state] += shares[i]
					part.noise[state] += shares[i] * shares[i]
				}
				index, values := block.Row(row)
				p.addCell(index, values, which, shares)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		p.matrices = append(p.matrices, part)
	}
	return p, nil
}

func (p *pooled) addCell(features []int32, values []float32, states []int32, shares []float32) {
	p.entries += len(features)
	for i, feature := range features {
		value, sums := values[i], p.sums.Row(int(feature))
		p.total += float64(value)
		p.squares[feature] += float64(value * value)
		for j, state := range states {
			sums[state] += shares[j] * value
		}
	}
}

// profile turns the sums into levels, in place. Genes differ from the other modalities in
// having next to no background, so that it means something for a gene to be on in every cell.
func (p *pooled) profile(genes bool) *profile {
	const featuresPerPiece = 512
	result := &profile{p.sums, linalg.NewDense(p.sums.Rows, p.sums.Cols), float32(p.total / float64(max(p.entries, 1)))}
	parallel.Ranges(p.sums.Rows, featuresPerPiece, func(_, lo, hi int) {
		sizes, noise, sorted := make([]float32, p.sums.Cols), make([]float32, p.sums.Cols), make([]float32, 0, p.sums.Cols)
		for feature := lo; feature < hi; feature++ {
			clear(sizes)
			clear(noise)
			for _, matrix := range p.matrices {
				if matrix.measured[feature] {
					linalg.Axpy(1, matrix.sizes, sizes)
					linalg.Axpy(1, matrix.noise, noise)
				}
			}
			levels := p.sums.Row(feature)
			reliability := reliability(levels, sizes, noise, p.squares[feature])
			low, high := toLevels(levels, sizes, sorted)
			result.mark(feature, low, high, reliability, genes)
		}
	})
	return result
}

// reliability returns sqrt(1 - 1/F), where F is how much more a feature's sums differ between states than they would by chance.
func reliability(sums, sizes, noise []float32, squares float64) float32 {
	var total, cells, spread, states float64
	for state, sum := range sums {
		total, cells = total+float64(sum), cells+float64(sizes[state])
	}
	mean := total / cells
	for state, sum := range sums {
		if sizes[state] >= 1 {
			excess := float64(sum) - mean*float64(sizes[state])
			spread, states = spread+excess*excess/float64(noise[state]), states+1
		}
	}
	chance := states * (squares/cells - mean*mean)
	if !(chance > 0 && spread > chance) {
		return 0
	}
	return float32(math.Sqrt(1 - chance/spread))
}

// emptyCells without the feature join each state, lest a tiny one set the highest level.
const emptyCells = 2

// toLevels divides a feature's sums by the states' sizes, and returns its resting and its highest
// level. It rests in any state that did not measure it.
func toLevels(sums, sizes, sorted []float32) (low, high float32) {
	const restingQuantile = 0.05
	for state, size := range sizes {
		if sums[state] /= size + emptyCells; size >= 1 {
			sorted = append(sorted, sums[state])
		}
	}
	if len(sorted) > 0 {
		slices.Sort(sorted)
		low, high = sorted[int(restingQuantile*float64(len(sorted)))], sorted[len(sorted)-1]
	}
	for state, size := range sizes {
		if size < 1 {
			sums[state] = low
		}
	}
	return low, high
}

// mark sets on to (level - low) / high: 1 where a feature peaks, if it rests at zero. Faint features count for less.
// A gene's resting level counts half, which is what names a study of a single type. Any other feature
// is fully on from half its peak, as in a gate: cells that are positive for an antibody differ much in brightness.
func (p *profile) mark(feature int, low, high, reliability float32, genes bool) {
	const faintRise, faintRest = 0.075, 0.025
	rise, rest := reliability/(high+faintRise*p.unit), 0.5/(high+faintRest*p.unit)
	if !genes {
		rise, rest = 2*rise, 0
	}
	on := p.on.Row(feature)
	for state, level := range p.level.Row(feature) {
		if level > 0 {
			on[state] = min(rise*max(level-low, 0), reliability) + rest*min(level, low)
		}
	}
}

// ownShare compares two mixtures of states for each state, given as columns. It returns the share of the first's levels
// that lies in features of its own: those far above their level in the second, by more than one cell could bring.
func (p *profile) ownShare(mixtures, others *linalg.Dense, sizes []float32) []float32 {
	const fold, faint, featuresPerPiece = 3, 0.1, 1024
	states := p.level.Cols
	parts := linalg.NewDense(parallel.Count(p.level.Rows, featuresPerPiece), 2*states)
	parallel.Ranges(p.level.Rows, featuresPerPiece, func(_, lo, hi int) {
		ours, theirs, part := linalg.NewDense(hi-lo, states), linalg.NewDense(hi-lo, states), parts.Row(lo/featuresPerPiece)
		linalg.Mul(ours, p.level.Slice(lo, hi), mixtures)
		linalg.Mul(theirs, p.level.Slice(lo, hi), others)
		for feature := range hi - lo {
			levels := ours.Row(feature)
			linalg.Axpy(1, levels, part[states:])
			for state, other := range theirs.Row(feature) {
				if excess := levels[state] - fold*other - max(faint, 1/(sizes[state]+emptyCells))*p.unit; excess > 0 {
					part[state] += excess
				}
			}
		}
	})
	sums := make([]float32, 2*states)
	for i := range parts.Rows {
		linalg.Axpy(1, parts.Row(i), sums)
	}
	for state, total := range sums[states:] {
		sums[state] /= max(total, 1e-9)
	}
	return sums[:states]
}
