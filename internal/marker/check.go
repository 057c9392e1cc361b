package marker

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// MaxGroups is the most groups that can have markers: well above the cell types of an atlas.
const MaxGroups = 1000

// strayShare is how small a group's presence in a batch must be, beside both the batch's
// largest group and the group's largest batch, to count as a few misplaced cells.
const strayShare = 0.02

// CheckCount refuses a column with more than [MaxGroups] values, such as one of barcodes.
func CheckCount(groups *frame.Column) error {
	if err := checkCount(groups); err != nil {
		return err
	}
	return nil
}

// Check refuses a grouping that markers cannot describe. Above all that is one confounded
// with batch: two groups that no chain of shared batches connects differ by their
// batches' effects as much as by anything else.
func Check(m *mosaic.Mosaic, groups *frame.Column) error {
	if err := CheckCount(groups); err != nil {
		return err
	}
	cells, largest := make([][]int, len(m.Batches)), make([]int, len(groups.Levels))
	for i, batch := range m.Batches {
		cells[i] = make([]int, len(groups.Levels))
		for _, group := range groups.Codes[batch.First:batch.End] {
			if group >= 0 {
				cells[i][group]++
				largest[group] = max(largest[group], cells[i][group])
			}
		}
	}
	first := slices.IndexFunc(largest, func(n int) bool { return n > 0 })
	if first < 0 || !slices.ContainsFunc(largest[first+1:], func(n int) bool { return n > 0 }) {
		return fault.Inputf("column %q has fewer than two groups, so there is nothing to compare", groups.Name)
	}
	for group, reached := range connectedTo(first, cells, largest) {
		if !reached && largest[group] > 0 {
			return fault.Inputf("column %q is confounded with batch: %q and %q are never in the same batch, so their "+
				"difference cannot be told from the batches'. To compare conditions, run scmosaic pseudobulk and test "+
				"its sums over replicates with edgeR or DESeq2", groups.Name, groups.Levels[first], groups.Levels[group])
		}
	}
	return nil
}

func checkCount(groups *frame.Column) error {
	if len(groups.Levels) > MaxGroups {
		return fault.Inputf("column %q has %d groups, past the limit of %d; use a coarser grouping, or a lower --resolution for clusters",
			groups.Name, len(groups.Levels), MaxGroups)
	}
	return nil
}

// connectedTo marks the groups that shared batches lead to from the first.
func connectedTo(first int, cells [][]int, largest []int) []bool {
	present := make([][]int, len(cells))
	for batch, sizes := range cells {
		top := slices.Max(sizes)
		for group, n := range sizes {
			if float64(n) > strayShare*float64(min(top, largest[group])) {
				present[batch] = append(present[batch], group)
			}
		}
	}
	reached := make([]bool, len(largest))
	reached[first] = true
	for grew := true; grew; {
		grew = false
		for batch, groups := range present {
			if slices.ContainsFunc(groups, func(group int) bool { return reached[group] }) {
				for _, group := range groups {
					reached[group] = true
				}
				present[batch], grew = nil, true
			}
		}
	}
	return reached
}
