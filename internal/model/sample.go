package model

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// share draws about limit items from several lists. Each list gives the same
// number or all that it has, so a small batch is never lost in a large study.
func share(lists [][]int32, limit int, seed uint64) [][]int32 {
	quota := sort.Search(limit, func(quota int) bool {
		total := 0
		for _, list := range lists {
			total += min(len(list), quota)
		}
		return total >= limit
	})
	random, drawn := rand.New(rand.NewPCG(seed, 0)), make([][]int32, len(lists))
	for i, list := range lists {
		drawn[i] = linalg.Pick(list, linalg.Sample(len(list), max(quota, 1), random))
	}
	return drawn
}

// unflagged returns the cells that may steer the fit: all of them if every one is flagged.
func unflagged(cells []int32, flagged []bool) []int32 {
	kept := slices.DeleteFunc(slices.Clone(cells), func(cell int32) bool { return flagged != nil && flagged[cell] })
	if len(kept) == 0 {
		return cells
	}
	return kept
}

// positions returns where each of some rising values is in a rising list that holds them all.
func positions(values, list []int32) []int32 {
	found, at := make([]int32, len(values)), 0
	for i, value := range values {
		for list[at] < value {
			at++
		}
		found[i] = int32(at)
	}
	return found
}
