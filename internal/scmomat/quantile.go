package scmomat

import (
	"math"
	"slices"
	"sort"

	"github.com/scmosaic/scmosaic/internal/parallel"
)

// smallCounts is the number of whole values, from zero, that are tallied and looked up without a search.
const smallCounts = 32

func isSmall(value float32) bool {
	return value >= 0 && value < smallCounts && value == float32(int(value))
}

// tally collects one feature's values other than zero.
type tally struct {
	small [smallCounts]int32
	rest  []float32
}

func (t *tally) add(value float32) {
	if isSmall(value) {
		t.small[int(value)]++
	} else {
		t.rest = append(t.rest, value)
	}
}

// level is a value that some cells have in one feature.
type level struct {
	value, prepared float32
	cells           int32
}

// levels is a feature's distribution, by rising value.
type levels []level

// levels returns the distribution over a number of cells, of which those that were not tallied have zero.
func (t *tally) levels(cells int) levels {
	var all levels
	slices.Sort(t.rest)
	for _, value := range t.rest {
		if len(all) == 0 || all[len(all)-1].value != value {
			all = append(all, level{value: value})
		}
		all[len(all)-1].cells++
	}
	t.small[0] = int32(cells - len(t.rest))
	for _, count := range t.small[1:] {
		t.small[0] -= count
	}
	for value, count := range t.small {
		if count > 0 {
			all = slices.Insert(all, all.below(float32(value)), level{value: float32(value), cells: count})
		}
	}
	return all
}

// below returns the number of levels under a value.
func (l levels) below(value float32) int {
	return sort.Search(len(l), func(i int) bool { return l[i].value >= value })
}

// prepared returns what a value becomes. One that was not tallied counts as the next above it, or the highest.
func (l levels) prepared(value float32) float32 { return l[min(l.below(value), len(l)-1)].prepared }

// mean returns that of the prepared values.
func (l levels) mean() float32 {
	var cells, sum float64
	for _, level := range l {
		cells, sum = cells+float64(level.cells), sum+float64(level.cells)*float64(level.prepared)
	}
	return float32(sum / cells)
}

// binarise sends the values above zero to 1, also those that were not tallied.
func binarise(features []levels) {
	for i, feature := range features {
		zero := feature.below(math.SmallestNonzeroFloat32)
		features[i] = levels{{value: 0}, {value: math.MaxFloat32, prepared: 1}}
		for j, level := range feature {
			if j < zero {
				features[i][0].cells += level.cells
			} else {
				features[i][1].cells += level.cells
			}
		}
	}
}

// quantileNormalise gives every feature the mean sorted profile of all, after a rising transform.
// Ties take their mean rank, rounded down. The largest result is 1.
func quantileNormalise(features []levels, cells int, transform func(float64) float64) {
	profile := make([]float64, cells+1) // at first the step at each rank
	for _, feature := range features {
		rank, previous := int32(0), 0.0
		for _, level := range feature {
			value := transform(float64(level.value))
			profile[rank] += value - previous
			rank, previous = rank+level.cells, value
		}
	}
	for rank := range cells {
		profile[rank+1] += profile[rank]
	}
	largest := 0.0
	for _, feature := range features {
		largest = max(largest, profile[cells-1-int(feature[len(feature)-1].cells/2)])
	}
	if largest == 0 {
		largest = float64(len(features))
	}
	parallel.Ranges(len(features), featureBlock, func(_, lo, hi int) {
		for _, feature := range features[lo:hi] {
			rank := int32(0)
			for i, level := range feature {
				feature[i].prepared = float32(profile[rank+(level.cells-1)/2] / largest)
				rank += level.cells
			}
		}
	})
}
