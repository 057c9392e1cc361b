package evaluate

import (
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// leastDiversity is the chance of meeting another batch under which a group is one batch's own.
	leastDiversity = 0.05
	// fewestApart is the number of cells that a type needs for its isolation to be judged.
	fewestApart = 50
)

// diversity is the chance that two cells of a group, which has these counts by batch,
// come from different batches. A well-mixed group has that share of foreign neighbours.
func diversity(counts []int) float64 {
	total, same := float64(sum(counts)), 0.0
	for _, n := range counts {
		same += float64(n) * float64(n)
	}
	return 1 - same/(total*total)
}

// cellsPerPiece is the number of cells that a thread takes at a time.
const cellsPerPiece = 2048

// neighbourShares returns, for each cell, the share of its neighbours that pass a test.
func neighbourShares(lists *neighbors.Lists, passes func(cell int, neighbour int32) bool) []float64 {
	shares := make([]float64, lists.Rows)
	parallel.Ranges(lists.Rows, cellsPerPiece, func(_, lo, hi int) {
		for cell := lo; cell < hi; cell++ {
			nearest, _ := lists.Row(cell)
			passed := 0
			for _, neighbour := range nearest {
				if passes(cell, neighbour) {
					passed++
				}
			}
			shares[cell] = float64(passed) / float64(max(lists.K, 1))
		}
	})
	return shares
}

// Foreign returns, for each cell, the share of its neighbours that are in another batch.
func Foreign(lists *neighbors.Lists, batch []int32) []float64 {
	return neighbourShares(lists, func(cell int, neighbour int32) bool { return batch[neighbour] != batch[cell] })
}

// groupMeans averages a value of the cells over each group.
func groupMeans(values []float64, group []int32, groups int) []float64 {
	sums := make([]mean, groups)
	for cell, g := range group {
		sums[g].add(values[cell])
	}
	means := make([]float64, groups)
	for g := range means {
		means[g] = sums[g].value()
	}
	return means
}

// mixing averages, over the types that several batches have, the foreign neighbours seen over those expected.
func (c *cells) mixing(lists *neighbors.Lists) float64 {
	var ratios mean
	for label, seen := range groupMeans(Foreign(lists, c.batch), c.label, c.labels) {
		if expected := diversity(c.census[label]); expected > leastDiversity {
			ratios.add(min(seen/expected, 1))
		}
	}
	return ratios.value()
}

// apart averages, over the types that some batches lack, one minus the share of
// neighbours from those batches over their share of all cells.
func (c *cells) apart(lists *neighbors.Lists) float64 {
	sizes := make([]int, c.batches)
	for _, batch := range c.batch {
		sizes[batch]++
	}
	intruders := groupMeans(neighbourShares(lists, func(cell int, neighbour int32) bool {
		return c.census[c.label[cell]][c.batch[neighbour]] == 0
	}), c.label, c.labels)
	var kept mean
	for label, counts := range c.census {
		lacking := 0
		for batch, n := range counts {
			if n == 0 {
				lacking += sizes[batch]
			}
		}
		if lacking > 0 && sum(counts) >= fewestApart {
			kept.add(max(1-intruders[label]*float64(len(c.batch))/float64(lacking), 0))
		}
	}
	return kept.value()
}
