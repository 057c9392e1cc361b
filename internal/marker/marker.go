// Package marker finds the features that set groups of cells apart, by the second
// fit of Zhang et al. (2023), doi:10.1038/s41467-023-36066-2.
//
// With the cell factors fixed to the groups, that fit is a least-squares fit of
//
//	normalised value = effect of the group + effect of the batch
//
// to each feature, on the cells in which it was measured. A feature's scores are its
// group effects, centred across the groups by their sizes and scaled by the feature's
// spread. They follow from the sums for each group and batch, so the counts are read once.
package marker

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// DefaultTop is the number of markers listed for each group and modality.
const DefaultTop = 200

// Marker describes one feature in one group. A value that does not apply is NaN.
type Marker struct {
	Group, Modality, Feature string
	// Rank is 1 for the highest score in the group and modality.
	Rank  int
	Score float64
	// LogFoldChange is the base-2 logarithm of the group's level over that of the other cells.
	LogFoldChange float64
	// ShareIn and ShareOut are the shares of cells with a value above zero, in the group and outside it.
	ShareIn, ShareOut float64
	// Consistency is the cosine, across groups, between the feature's scores and the summed
	// scores of the features linked to it, such as a gene's peaks.
	Consistency float64
}

// Table holds the score of every feature in every group.
type Table struct {
	groups []string
	fits   []*fit // one for each modality
}

// Find scores all features of all modalities. A cell whose group is missing takes no part.
func Find(ctx context.Context, m *mosaic.Mosaic, groups *frame.Column) (*Table, error) {
	if err := checkCount(groups); err != nil {
		return nil, err
	}
	stage := progress.Begin(ctx, "markers", len(m.Matrices))
	defer stage.End()
	table := &Table{groups: groups.Levels}
	for modality := range m.Modalities {
		totals, err := sumModality(ctx, m, modality, groups, stage)
		if err != nil {
			return nil, err
		}
		table.fits = append(table.fits, newFit(&m.Modalities[modality], totals))
	}
	for _, links := range m.Links {
		table.fits[links.To].compareWith(table.fits[links.From], links.Pairs)
	}
	return table, ctx.Err()
}

// Scores returns a modality's scores as groups x features, with NaN where a group did not measure a feature.
func (t *Table) Scores(modality int) *linalg.Dense { return t.fits[modality].scores }

// Best returns the n highest-scoring features of a group in a modality.
func (t *Table) Best(modality, group, n int) []int { return t.fits[modality].best(group, n) }

// Top returns the n best markers of each group in each modality, ordered by group, modality and rank.
func (t *Table) Top(n int) []Marker {
	lists := make([][]Marker, len(t.groups)*len(t.fits))
	parallel.For(len(lists), func(i int) {
		group, fit := i/len(t.fits), t.fits[i%len(t.fits)]
		for rank, feature := range fit.best(group, n) {
			marker := fit.describe(group, feature)
			marker.Group, marker.Rank = t.groups[group], rank+1
			lists[i] = append(lists[i], marker)
		}
	})
	return slices.Concat(lists...)
}

// best returns a group's n highest-scoring features, leaving out controls and features that no cell has.
func (f *fit) best(group, n int) []int {
	scores := f.scores.Row(group)
	var kept []int
	floor := float32(math.Inf(-1))
	trim := func() {
		slices.SortFunc(kept, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
		kept = kept[:min(n, len(kept))]
	}
	for feature, score := range scores {
		if !(score > floor) || f.squares[feature] == 0 || f.modality.Control != nil && f.modality.Control[feature] {
			continue
		}
		if kept = append(kept, feature); n > 0 && len(kept)/2 >= n {
			trim()
			floor = scores[kept[n-1]]
		}
	}
	trim()
	return kept
}

func (f *fit) describe(group, feature int) Marker {
	cells := f.cells[f.pattern[feature]]
	in, cellsIn := f.byGroup[group][feature], cells[group]
	all, cellsOut := f.overall[feature], floats.Sum(cells)-cellsIn
	marker := Marker{
		Modality:      f.modality.Name,
		Feature:       f.modality.Features[feature],
		Score:         float64(f.scores.Row(group)[feature]),
		LogFoldChange: math.NaN(),
		ShareIn:       float64(in.positive) / cellsIn,
		ShareOut:      float64(all.positive-in.positive) / cellsOut,
		Consistency:   math.NaN(),
	}
	if !f.signed {
		floor := 1 / (cellsIn + cellsOut) // about one count in all cells, so that the ratio is finite
		levelIn, levelOut := f.level(float64(in.sum)/cellsIn), f.level(float64(max(all.sum-in.sum, 0))/cellsOut)
		marker.LogFoldChange = math.Log2((levelIn + floor) / (levelOut + floor))
	}
	if f.consistency != nil {
		marker.Consistency = f.consistency[feature]
	}
	return marker
}

// level takes a mean of normalised values back to a linear scale.
func (f *fit) level(mean float64) float64 {
	if f.modality.Name == mosaic.ATAC {
		return mean
	}
	return math.Expm1(mean)
}
