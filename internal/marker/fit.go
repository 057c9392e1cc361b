package marker

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// batchRidge shrinks each batch's effect as that many cells without one would.
// It is too weak to matter where groups share batches. Where they do not, as
// with a cluster that fills a batch of sorted cells, plain means are compared.
const batchRidge = 1

// minVariance keeps scores finite when no feature varies.
const minVariance = 1e-12

// fit holds one modality's scores.
type fit struct {
	*totals
	modality *mosaic.Modality
	// scores is groups x features, with NaN where there is nothing to compare.
	scores *linalg.Dense
	// Features that the same batches measured share a pattern; cells gives each pattern's group sizes.
	pattern     []int32
	cells       [][]float64
	consistency []float64
}

// newFit solves for the group effects a. With the batch effects eliminated, and n_i and s_i
// holding batch i's group sizes and sums, N_i and S_i their totals, and λ the ridge,
//
//	Σ_i ( diag(n_i) - n_i n_iᵀ / (N_i + λ) ) · a = Σ_i ( s_i - n_i S_i / (N_i + λ) )
//
// over the batches that measured the feature. The right side is the contrast, which the scores replace.
func newFit(modality *mosaic.Modality, t *totals) *fit {
	f := &fit{totals: t, modality: modality, scores: t.contrast}
	if f.scores.Rows == 0 {
		return f
	}
	features := linalg.Group(f.findPatterns())
	f.cells = make([][]float64, len(features))
	parallel.For(len(features), func(pattern int) {
		var system *mat.SymDense
		system, f.cells[pattern] = f.design(features[pattern][0])
		f.solve(system, f.cells[pattern], features[pattern])
	})
	f.standardise()
	return f
}

// standardise divides each feature's scores by sqrt(its variance + the modality's mean variance).
// Without that, abundant genes would lead every list; without the second term, stray counts would.
func (f *fit) standardise() {
	variance, seen := make([]float64, len(f.overall)), 0.0
	for feature, all := range f.overall {
		if n := floats.Sum(f.cells[f.pattern[feature]]); f.squares[feature] > 0 {
			mean := float64(all.sum) / n
			variance[feature] = max(f.squares[feature]/n-mean*mean, 0)
			seen++
		}
	}
	floor := floats.Sum(variance)/max(seen, 1) + minVariance
	factors := make([]float32, len(variance))
	for feature, v := range variance {
		factors[feature] = float32(1 / math.Sqrt(v+floor))
	}
	parallel.For(f.scores.Rows, func(group int) {
		for feature, scores := 0, f.scores.Row(group); feature < len(scores); feature++ {
			scores[feature] *= factors[feature]
		}
	})
}

// findPatterns numbers the distinct sets of batches in which features were measured.
func (f *fit) findPatterns() (pattern []int32, count int) {
	f.pattern = make([]int32, f.scores.Cols)
	numbers, key := map[string]int32{}, make([]byte, len(f.batches))
	for feature := range f.pattern {
		for i, b := range f.batches {
			if key[i] = 0; b.measured[feature] {
				key[i] = 1
			}
		}
		number, known := numbers[string(key)]
		if !known {
			number = int32(len(numbers))
			numbers[string(key)] = number
		}
		f.pattern[feature] = number
	}
	return f.pattern, len(numbers)
}

// design returns the matrix on the left side for a feature, and the sizes of the groups that measured it.
func (f *fit) design(feature int32) (*mat.SymDense, []float64) {
	groups := f.scores.Rows
	system, cells := mat.NewSymDense(groups, nil), make([]float64, groups)
	for _, b := range f.batches {
		if b.measured[feature] {
			system.SymRankOne(system, -1/(floats.Sum(b.cells)+batchRidge), mat.NewVecDense(groups, b.cells))
			floats.Add(cells, b.cells)
		}
	}
	for group, n := range cells {
		system.SetSym(group, group, system.At(group, group)+max(n, 1)) // An empty group solves to zero.
	}
	return system, cells
}

// solve turns the contrasts of features with one pattern into scores.
func (f *fit) solve(system *mat.SymDense, cells []float64, features []int32) {
	var factors mat.Cholesky
	if !factors.Factorize(system) {
		panic("marker: the ridge keeps the design positive definite")
	}
	present := floats.Count(func(n float64) bool { return n > 0 }, cells)
	for piece := range slices.Chunk(features, featuresPerPiece) {
		effects := mat.NewDense(len(cells), len(piece), nil)
		for group := range cells {
			for i, row := 0, effects.RawRowView(group); i < len(piece); i++ {
				row[i] = float64(f.contrast.Row(group)[piece[i]])
			}
		}
		_ = factors.SolveTo(effects, effects) // The only error is a warning about the condition number.
		mean := make([]float64, len(piece))
		for group, n := range cells {
			floats.AddScaled(mean, n/max(floats.Sum(cells), 1), effects.RawRowView(group))
		}
		for group, n := range cells {
			scores := f.scores.Row(group)
			for i, effect := range effects.RawRowView(group) {
				if scores[piece[i]] = float32(effect - mean[i]); n == 0 || present < 2 {
					scores[piece[i]] = float32(math.NaN())
				}
			}
		}
	}
}

// compareWith sets each feature's consistency with the features of another
// modality that are linked to it, over the groups in which both have scores.
func (f *fit) compareWith(from *fit, pairs *linalg.CSR) {
	features := f.scores.Cols
	dot, ownSquares, linkedSquares := make([]float64, features), make([]float64, features), make([]float64, features)
	linked := make([]float64, features)
	for group := range f.scores.Rows {
		clear(linked)
		for source, score := range from.scores.Row(group) {
			if targets, _ := pairs.Row(source); !math.IsNaN(float64(score)) {
				for _, target := range targets {
					linked[target] += float64(score)
				}
			}
		}
		for feature, score := range f.scores.Row(group) {
			if own := float64(score); !math.IsNaN(own) && linked[feature] != 0 {
				dot[feature] += own * linked[feature]
				ownSquares[feature] += own * own
				linkedSquares[feature] += linked[feature] * linked[feature]
			}
		}
	}
	for feature := range dot {
		dot[feature] /= math.Sqrt(ownSquares[feature] * linkedSquares[feature])
		// With links from several modalities, those of ATAC come first.
		if f.consistency != nil && (math.IsNaN(dot[feature]) || from.modality.Name != mosaic.ATAC && !math.IsNaN(f.consistency[feature])) {
			dot[feature] = f.consistency[feature]
		}
	}
	f.consistency = dot
}
