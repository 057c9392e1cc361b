package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// A modality with more than manyFeatures keeps its variableFeatures most variable.
	manyFeatures     int = 3000
	variableFeatures int = 2000
	// maxPeaks is the most peaks kept. Open or shut, a peak's variance tells nothing, so the commonest are.
	maxPeaks int = 100_000
	// trendWindow is the number of features of like mean whose median variance is the expected one.
	trendWindow int = 100
)

// moments describes the normalised values of each feature in one matrix.
type moments struct {
	matrix         *mosaic.Matrix
	mean, variance []float32
	// entries counts the non-zeros.
	entries []int32
}

func measure(ctx context.Context, matrix *mosaic.Matrix, transform normalize.Transform) (moments, error) {
	sums := make([]struct{ values, squares, entries float32 }, len(matrix.Measured))
	err := linalg.Stream(ctx, matrix.Values, func(_, first int, block *linalg.CSR) error {
		transform.Apply(first, block)
		return nil
	}, func(_, _ int, block *linalg.CSR) error {
		for i, feature := range block.Index {
			sum, value := &sums[feature], block.Value[i]
			sum.values, sum.squares, sum.entries = sum.values+value, sum.squares+value*value, sum.entries+1
		}
		return nil
	})
	m := moments{matrix, make([]float32, len(sums)), make([]float32, len(sums)), make([]int32, len(sums))}
	for feature, sum := range sums {
		mean, square := sum.values/float32(len(matrix.Cells)), sum.squares/float32(len(matrix.Cells))
		m.mean[feature], m.entries[feature] = mean, int32(sum.entries)
		// A smaller difference is the rounding of a constant.
		if variance := square - mean*mean; variance > 1e-4*square {
			m.variance[feature] = variance
		}
	}
	return m, err
}

// selectFeatures returns the rising features that enter the fit. Where it must
// choose, preferred features come first, then those that all batches measure.
func selectFeatures(modality *mosaic.Modality, all []moments, preferred []bool) []int32 {
	var candidates []int32
	tier, score := make([]int, len(modality.Features)), make([]float32, len(modality.Features))
	for feature := range modality.Features {
		everywhere := true
		for _, m := range all {
			everywhere = everywhere && m.matrix.Measured[feature]
			score[feature] += float32(m.entries[feature])
		}
		if score[feature] == 0 || modality.Control != nil && modality.Control[feature] {
			continue
		}
		candidates = append(candidates, int32(feature))
		if preferred != nil && preferred[feature] {
			tier[feature] += 2
		}
		if everywhere && modality.Name != mosaic.ATAC {
			tier[feature]++
		}
	}
	keep := maxPeaks
	if modality.Name != mosaic.ATAC && len(candidates) > manyFeatures {
		keep, score = variableFeatures, excessVariance(all, candidates)
	}
	if len(candidates) > keep {
		slices.SortFunc(candidates, func(a, b int32) int {
			return cmp.Or(tier[b]-tier[a], cmp.Compare(score[b], score[a]), int(a-b))
		})
		candidates = candidates[:keep]
		slices.Sort(candidates)
	}
	return candidates
}

// excessVariance sums, over batches, how far each feature's variance exceeds that of features of like mean.
func excessVariance(all []moments, candidates []int32) []float32 {
	excess := linalg.NewDense(len(all), len(all[0].mean))
	parallel.For(len(all), func(i int) {
		m := all[i]
		byMean := slices.DeleteFunc(slices.Clone(candidates), func(feature int32) bool { return m.entries[feature] == 0 })
		slices.SortFunc(byMean, func(a, b int32) int { return cmp.Or(cmp.Compare(m.mean[a], m.mean[b]), int(a-b)) })
		step := trendWindow / 4
		for lo := 0; lo < len(byMean); lo += step {
			hi := min(lo+step, len(byMean))
			reach := min((trendWindow-step)/2, lo, len(byMean)-hi)
			expected := median(linalg.Pick(m.variance, byMean[lo-reach:hi+reach]))
			for _, feature := range byMean[lo:hi] {
				excess.Row(i)[feature] = m.variance[feature] - expected
			}
		}
	})
	return excess.Mean()
}

// median sorts values and returns the middle one of those above zero, or 0 if there are none.
func median(values []float32) float32 {
	slices.Sort(values)
	first, _ := slices.BinarySearch(values, 1e-30)
	if first == len(values) {
		return 0
	}
	return values[(first+len(values))/2]
}

// softScales returns 1/sqrt(variance + floor · median variance). Without the
// floor, features seen in a few cells would count as much as the markers.
func softScales(variances []float32, floor float32) []float32 {
	added, scales := floor*median(slices.Clone(variances))+1e-12, make([]float32, len(variances))
	for i, variance := range variances {
		scales[i] = float32(1 / math.Sqrt(float64(variance+added)))
	}
	return scales
}
