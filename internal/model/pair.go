package model

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/bridge"
	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// pair finds the pairs of cells that connect all views. Cells measured in two
// modalities come first. Matching by linked features joins what they leave
// apart, and a handful of paired cells is the last resort.
func (md *Model) pair(pieces []bridge.Views, seed uint64) ([]bridge.Pairs, error) {
	var all []bridge.Pairs
	part := linalg.Sequence(len(md.Views))
	add := func(pairs bridge.Pairs) {
		all = append(all, pairs)
		kept, merged := part[pairs.Modalities[0]], part[pairs.Modalities[1]]
		for view := range part {
			if part[view] == merged {
				part[view] = kept
			}
		}
	}
	var few []bridge.Pairs
	for a := range md.Views {
		for b := range a {
			if pairs := measuredPairs(pieces, b, a); len(pairs.Weights) >= minPairs {
				add(pairs)
			} else if len(pairs.Weights) > 0 {
				few = append(few, pairs)
			}
		}
	}
	for from, v := range md.Views {
		if v.Guide != nil && part[from] != part[md.view(v.Guide.Modality)] {
			add(matchedPairs(pieces, from, md.view(v.Guide.Modality), seed))
		}
	}
	for _, pairs := range few {
		if part[pairs.Modalities[0]] != part[pairs.Modalities[1]] {
			add(pairs)
		}
	}
	if apart := slices.IndexFunc(part, func(p int32) bool { return p != part[0] }); apart >= 0 {
		return nil, fault.Inputf("nothing ties %s to %s: no cell has both, and no link joins features that were counted; "+
			"add a batch that measures both, or give --links or --genes", md.Views[0].Modality, md.Views[apart].Modality)
	}
	return all, nil
}

// gather stacks one view of the cells that have both it and another. It returns nil if none do.
func gather(pieces []bridge.Views, view, also int) *linalg.Dense {
	var parts []*linalg.Dense
	for _, views := range pieces {
		if views[view] != nil && views[also] != nil {
			parts = append(parts, views[view])
		}
	}
	if parts == nil {
		return nil
	}
	return linalg.Stack(parts...)
}

func measuredPairs(pieces []bridge.Views, a, b int) bridge.Pairs {
	pairs := bridge.Pairs{Modalities: [2]int{a, b}, Points: [2]*linalg.Dense{gather(pieces, a, b), gather(pieces, b, a)}}
	if points := pairs.Points[0]; points != nil {
		pairs.Weights = slices.Repeat([]float32{1 / float32(points.Rows)}, points.Rows)
	}
	return pairs
}

func matchedPairs(pieces []bridge.Views, from, to int, seed uint64) bridge.Pairs {
	source, target := gather(pieces, from, from), gather(pieces, to, to)
	rows, weights := bridge.Match(source.Columns(0, factor.Rank), source.Columns(factor.Rank, 2*factor.Rank), target.Columns(0, factor.Rank), seed)
	return bridge.Pairs{Modalities: [2]int{from, to}, Points: [2]*linalg.Dense{source.Take(rows[0]), target.Take(rows[1])}, Weights: weights}
}
