package scmomat

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// plainQuantiles normalises dense columns as the definition reads.
func plainQuantiles(columns [][]float32) [][]float64 {
	profile := make([]float64, len(columns[0]))
	for _, column := range columns {
		for rank, value := range slices.Sorted(slices.Values(column)) {
			profile[rank] += math.Log1p(float64(value)) / float64(len(columns))
		}
	}
	normalised, largest := make([][]float64, len(columns)), 0.0
	for j, column := range columns {
		for _, value := range column {
			var ranks, ties int
			for rank, other := range slices.Sorted(slices.Values(column)) {
				if other == value {
					ranks, ties = ranks+rank, ties+1
				}
			}
			normalised[j], largest = append(normalised[j], profile[ranks/ties]), max(largest, profile[ranks/ties])
		}
	}
	for _, column := range normalised {
		for i := range column {
			column[i] /= max(largest, math.SmallestNonzeroFloat64)
		}
	}
	return normalised
}

func TestQuantilesAgreeWithTheirDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.IntRange(1, 30).Draw(t, "cells")
		value := rapid.SampledFrom([]float32{0, 0, 0, 0, 1, 1, 2, 0.5, 2.25, smallCounts - 1, smallCounts, 700})
		columns := rapid.SliceOfN(rapid.SliceOfN(value, cells, cells), 1, 6).Draw(t, "columns")
		features := make([]levels, len(columns))
		for j, column := range columns {
			var counts tally
			for _, value := range column {
				if value != 0 {
					counts.add(value)
				}
			}
			features[j] = counts.levels(cells)
		}
		quantileNormalise(features, cells, math.Log1p)
		for j, want := range plainQuantiles(columns) {
			for i, value := range columns[j] {
				if got := features[j].prepared(value); !(math.Abs(float64(got)-want[i]) < 1e-6) {
					t.Fatalf("cell %d, feature %d: got %v, want %v", i, j, got, want[i])
				}
			}
		}
	})
}
