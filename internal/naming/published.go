package naming

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/settest"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// Published is Cell-ID's method: a score is -log10 of the adjusted p-value of [settest.Overlap],
// and names the cell if it is above 2. Sets that share a name, as the signatures of a
// reference's cells do, give it their best score. The sets must be within the space.
func Published(space *signature.Space, c *settest.Collection) Method {
	const threshold = 2
	test, names := settest.NewOverlap(space, c), namesOf(c)
	nameOfSet := make([]int, len(c.Sets))
	for i, set := range c.Sets {
		nameOfSet[i], _ = slices.BinarySearch(names, set.Name)
	}
	return Method{
		Names: names,
		width: len(c.Sets),
		score: func(lo, hi int) (*linalg.Dense, acceptor) {
			ofSets, scores := test.Test(space.Cells.Slice(lo, hi)), linalg.NewDense(hi-lo, len(names))
			for i := range scores.Rows {
				row := scores.Row(i)
				for set, score := range ofSets.Row(i) {
					row[nameOfSet[set]] = max(row[nameOfSet[set]], score)
				}
			}
			return scores, func(_ int, call Call) bool { return call.Score > threshold }
		},
	}
}

func namesOf(c *settest.Collection) []string {
	names := make([]string, len(c.Sets))
	for i, set := range c.Sets {
		names[i] = set.Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}
