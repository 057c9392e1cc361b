package settest

import (
	"cmp"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// part is the sets whose main modality is the same. A ranking is of one modality, so a set is tested in that one.
type part struct {
	features signature.Features
	// sets lists their numbers, and holders, for each feature, the sets that have it.
	sets    []int32
	holders *linalg.CSR
}

// split returns the parts of a collection that is [Collection.InSpace], and each set's size in its part.
func split(space *signature.Space, c *Collection) (parts []part, sizes []int) {
	for _, set := range c.Sets {
		sizes = append(sizes, len(set.Members[set.Main]))
	}
	for modality, features := range space.Modalities {
		p := part{features: features}
		var members linalg.CSR
		members.Reset(len(features.Features))
		for i, set := range c.Sets {
			if set.Main == modality && sizes[i] > 0 {
				p.sets = append(p.sets, int32(i))
				for _, member := range set.Members[modality] {
					members.Add(member, 1)
				}
			}
			members.EndRow()
		}
		if p.sets != nil {
			p.holders = members.Transpose()
			parts = append(parts, p)
		}
	}
	return parts, sizes
}

// Adjust turns each -log10 p into that of its adjusted p-value (Benjamini and Hochberg 1995).
func Adjust(scores []float32) {
	var order []int32
	for i, score := range scores {
		if score > 0 {
			order = append(order, int32(i))
		}
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(scores[b], scores[a]) })
	best := float32(0)
	for rank, i := range slices.Backward(order) {
		if scores[i] > best {
			best = max(best, scores[i]-float32(math.Log10(float64(len(scores))/float64(rank+1))))
		}
		scores[i] = best
	}
}
